package link

import (
	"context"
	"slices"
	"testing"
)

func TestACallerWhoHangsUpDoesNotLeaveACallHalfDone(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	var written []int
	write := func(ctx context.Context, part []int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		written = append(written, part...)
		hangUp()
		return nil
	}

	items := []int{1, 2, 3}
	if err := writeInParts(ctx, slices.Chunk(items, 1), write); err != nil || !slices.Equal(written, items) {
		t.Errorf("it wrote %v, and gave %v", written, err)
	}
	if err := writeInParts(ctx, slices.Chunk(items, 1), write); err == nil {
		t.Error("a call began after its caller had hung up")
	}
}

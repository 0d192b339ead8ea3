package transfer

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
)

func TestReadingAheadKeepsTheOrderAndEndsWithItsCaller(t *testing.T) {
	hasEnded := false
	count := func(context.Context) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			defer func() { hasEnded = true }()
			for number := 0; yield(number, nil); {
				number++
			}
		}
	}

	var got []int
	for number := range readAhead(t.Context(), count) {
		got = append(got, number)
		if number == 3 {
			break
		}
	}
	if !slices.Equal(got, []int{0, 1, 2, 3}) || !hasEnded {
		t.Errorf("got %v, and the reading has ended: %v", got, hasEnded)
	}
}

func TestAPanicWhileReadingAheadReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %q", cause)
		}
	}()
	broken := func(context.Context) iter.Seq2[int, error] {
		return func(func(int, error) bool) { panic("broken") }
	}
	for number := range readAhead(t.Context(), broken) {
		t.Errorf("got %d", number)
	}
}

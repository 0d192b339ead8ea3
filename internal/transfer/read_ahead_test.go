package transfer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestReadingAheadKeepsTheOrderAndEndsWithItsCaller(t *testing.T) {
	hasEnded := false
	count := func(_ context.Context, send func(int) error) error {
		defer func() { hasEnded = true }()
		for number := 0; ; number++ {
			if err := send(number); err != nil {
				return err
			}
		}
	}

	var got []int
	errEnough := errors.New("enough")
	err := readAhead(t.Context(), count, func(number int) error {
		got = append(got, number)
		if number == 3 {
			return errEnough
		}
		return nil
	})
	if !errors.Is(err, errEnough) || !slices.Equal(got, []int{0, 1, 2, 3}) || !hasEnded {
		t.Errorf("got %v and the error %v, and the reading has ended: %v", got, err, hasEnded)
	}
}

func TestAPanicWhileReadingAheadBecomesAnError(t *testing.T) {
	broken := func(context.Context, func(int) error) error { panic("broken") }
	err := readAhead(t.Context(), broken, func(int) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got the error %v", err)
	}
}

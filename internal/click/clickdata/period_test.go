package clickdata

import (
	"testing"
	"time"
)

func TestARangeKeepsTheClicksOnEitherSideOfANanosecond(t *testing.T) {
	click := time.Date(2024, 3, 1, 0, 0, 0, 5000, time.UTC)
	for shift, isAtOrBefore := range map[time.Duration]bool{-1000: true, -1: true, 0: true, 1: false, 999: false} {
		edge := click.Add(shift)
		isInLater := NewRange(&edge, nil).Holds(click.UnixMicro())
		isInEarlier := NewRange(nil, &edge).Holds(click.UnixMicro())
		if isInLater != isAtOrBefore || isInEarlier == isAtOrBefore {
			t.Errorf("an edge %d ns from a click puts it on the wrong side", shift)
		}
	}
}

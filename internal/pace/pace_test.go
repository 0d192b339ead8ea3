package pace

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyPacedWorkRestsAndOnlyWhileTheServerIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The bubble's clock moves only by sleeping, so this returns exactly the rests in ten runs.
		restsIn := func(ctx context.Context) time.Duration {
			began := time.Now()
			for range 10 {
				time.Sleep(maxRun)
				Pause(ctx)
				Pause(ctx)
			}
			return time.Since(began) - 10*maxRun
		}

		if got := restsIn(t.Context()); got != 0 {
			t.Errorf("work that is not paced rested for %s", got)
		}
		if got := restsIn(While(t.Context(), func() bool { return false })); got != 0 {
			t.Errorf("work on a quiet server rested for %s", got)
		}
		if got := restsIn(While(t.Context(), func() bool { return true })); got != 10*rest {
			t.Errorf("work on a busy server rested for %s, want once for each run", got)
		}
	})
}

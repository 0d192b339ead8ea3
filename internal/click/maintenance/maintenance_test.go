package maintenance

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

func TestClicksWaitInTheHeadByHowManyThereAre(t *testing.T) {
	for name, c := range map[string]struct {
		last    sealer
		waiting int64
		passed  time.Duration
		want    bool
	}{
		"no clicks":                   {passed: time.Hour},
		"one click, too early":        {waiting: 1, passed: 50 * time.Second},
		"one click, after a minute":   {waiting: 1, passed: time.Minute, want: true},
		"many clicks, too early":      {waiting: manyClicks, passed: time.Second},
		"many clicks, after 5 s":      {waiting: manyClicks, passed: 5 * time.Second, want: true},
		"many clicks and a slow seal": {last: sealer{took: time.Second}, waiting: manyClicks, passed: 5 * time.Second},
		"what the last seal left":     {last: sealer{isBehind: true}, waiting: 5, want: true},
		"too many to wait":            {waiting: tooManyClicks, want: true},
	} {
		c.last.sealed = 100
		c.last.sealedAt = time.Now().Add(-c.passed)
		state := &feed.State{Clicks: store.Head{Position: 100 + c.waiting}}
		if got := c.last.isSealDue(state); got != c.want {
			t.Errorf("%s: a seal is due: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSealingStartsAfreshWhenTheDatabaseHasGoneBack(t *testing.T) {
	last := sealer{sealed: 1000, sealedAt: time.Now()}
	if !last.isSealDue(&feed.State{Clicks: store.Head{Position: 10}, Rewinds: 1}) {
		t.Error("no seal is due for the clicks at positions that were sealed before")
	}
}

func TestASlowJobPausesOnlyWhenItIsDoneOrHasFailed(t *testing.T) {
	for name, c := range map[string]struct {
		hasMore   bool
		err       error
		wantSteps int
	}{
		"more to do": {hasMore: true, wantSteps: 3},
		"done":       {wantSteps: 2},
		"failed":     {hasMore: true, err: errors.New("broken"), wantSteps: 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			steps := 0
			job := slowJob(name, func(context.Context) (bool, error) {
				steps++
				return c.hasMore, c.err
			})

			// The bubble's clock moves at once.
			for range 3 {
				_, _ = job.Step(t.Context())
				time.Sleep(slowInterval / 2)
			}
			if steps != c.wantSteps {
				t.Errorf("%s: got %d steps in a minute, want %d", name, steps, c.wantSteps)
			}
		})
	}
}

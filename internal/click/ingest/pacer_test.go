package ingest

import (
	"testing"
	"time"
)

// traffic gives the new clicks and the run queue at each poll of a wait.
type traffic func(pollNumber int) (clicks int64, runQueue float64)

// waitUnder returns how long the pacer lets clicks collect.
func waitUnder(p *pacer, load traffic) time.Duration {
	now := poll{written: p.writtenAtLastPoll}
	for pollNumber := 0; ; pollNumber++ {
		clicks, runQueue := load(pollNumber)
		now = poll{waited: now.waited + pollInterval, written: now.written + clicks, runQueue: runQueue}
		if p.isBatchDue(now) {
			return now.waited
		}
	}
}

func steady(clicks int64, runQueue float64) traffic {
	return func(int) (int64, float64) { return clicks, runQueue }
}

func TestClicksWaitLongOnlyWhileTheProcessorsAreSaturated(t *testing.T) {
	const full = 3 * saturatedRunQueue
	everyOtherPoll := func(pollNumber int) (int64, float64) { return int64(pollNumber%2) * 200, full }
	cases := []struct {
		name     string
		before   traffic
		then     traffic
		from, to time.Duration
	}{
		{"light traffic", steady(1, 0), steady(1, 0), usualWait, usualWait + pollInterval},
		{"brisk traffic", steady(32, 1), steady(32, 1), 2 * pollInterval, 2 * pollInterval},
		{"heavy traffic", steady(200, 1), steady(200, 1), 10 * pollInterval, 10 * pollInterval},
		{"saturation", steady(200, full), steady(200, full), maxWait, maxWait},
		{"a dip in the queue", steady(200, full), steady(200, saturatedRunQueue-1), maxWait, maxWait},
		{"a process that is held up", steady(200, full), everyOtherPoll, maxWait, maxWait},
		{"the end of saturation", steady(200, full), steady(200, 0), pollInterval, 2 * usualWait},
		{"the end of a burst", steady(200, full), steady(0, full), pollInterval, usualWait + pollInterval},
	}
	for _, c := range cases {
		var p pacer
		for range 10 {
			waitUnder(&p, c.before)
		}
		if waited := waitUnder(&p, c.then); waited < c.from || waited > c.to {
			t.Errorf("with %s, clicks wait for %s", c.name, waited)
		}
	}
}

func TestBackgroundWorkRestsOnlyUnderHeavyTrafficThatIsKeptUpWith(t *testing.T) {
	for name, c := range map[string]struct {
		load traffic
		want bool
	}{
		"light traffic":           {load: steady(1, 0)},
		"heavy traffic":           {load: steady(200, 1), want: true},
		"an ingester that's late": {load: steady(10_000, 1)},
		"saturation":              {load: steady(20, 3*saturatedRunQueue)},
	} {
		var p pacer
		for range 10 {
			waitUnder(&p, c.load)
		}
		if got := p.shouldRest(); got != c.want {
			t.Errorf("with %s: got %v, want %v", name, got, c.want)
		}
	}
}

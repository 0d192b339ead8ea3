package cli

import "testing"

const mib = 1 << 20

func TestTheHeapMayGrowByWhatACollectionCostsAndNotByItsCaches(t *testing.T) {
	cases := []struct {
		name        string
		use         heapUse
		wantPercent int
	}{
		{"a small heap at rest", heapUse{live: 8 * mib, scanned: 4 * mib}, 50},
		{"a small heap under load", heapUse{live: 8 * mib, scanned: 4 * mib, allocated: busyBytes}, maxGCPercent},
		{"large caches under load", heapUse{live: 400 * mib, scanned: 20 * mib, allocated: busyBytes}, 8},
		{"many pointers under load", heapUse{live: 400 * mib, scanned: 400 * mib, allocated: busyBytes}, 50},
	}
	for _, c := range cases {
		tuner := gcTuner{percent: defaultGCPercent, quietIntervals: restIntervals}
		tuner.update(c.use)
		if tuner.percent != c.wantPercent {
			t.Errorf("%s may grow by %d%%, not %d%%", c.name, tuner.percent, c.wantPercent)
		}
	}
}

func TestMemoryIsGivenBackOnceAfterEachBusyTime(t *testing.T) {
	tuner := gcTuner{percent: defaultGCPercent}
	use := heapUse{live: 8 * mib}
	for range 2 {
		use.allocated += busyBytes
		rests := 0
		for range 3 * restIntervals {
			if tuner.update(use) {
				rests++
			}
		}
		if rests != 1 {
			t.Errorf("one busy time ended %d times", rests)
		}
	}
}

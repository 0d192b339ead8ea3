package ingest

import "time"

const (
	leastGather = 50 * time.Millisecond
	mostGather  = time.Second
	// A flood is floodClicks in every floodStep: 5,000 clicks a second.
	floodStep   = 10 * time.Millisecond
	floodClicks = 50
)

// gather lets clicks collect, so that they share a transaction. In a flood it waits
// longer, since a batch updates each link's count once however often it was clicked.
func (in *Ingester) gather() {
	began := time.Now()
	time.Sleep(leastGather - floodStep)
	for time.Since(began) < mostGather {
		before := in.journal.Written()
		time.Sleep(floodStep)
		if in.journal.Written()-before < floodClicks {
			return
		}
	}
}

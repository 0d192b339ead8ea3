// Package live follows the click log over a graphql-transport-ws socket, resuming after every break,
// and keeps a bounded summary of it for the screen.
package live

import (
	"slices"
	"sync"

	"github.com/waypost/waypost/app/internal/api"
)

const (
	// RecentClicks is how many clicks the feed keeps.
	RecentClicks = 50
	// countedLinks is how many links' counts are kept at the least; the most is twice that.
	countedLinks = 10_000
)

// Status is the state of the connection.
type Status int

// The states of the connection.
const (
	Connecting Status = iota
	Connected
	Reconnecting
)

// Snapshot is the feed at one moment.
type Snapshot struct {
	Status Status
	// Problem says why the status is Reconnecting.
	Problem string
	// Starts rises each time that following begins from the end of the log. Counts loaded
	// after that miss no click; those loaded before it must be loaded again.
	Starts int
	// Arrived counts all clicks so far, and Bots those of them that bots made.
	Arrived, Bots int64
	// Recent has the last clicks, newest first.
	Recent []api.Click
}

// Feed sums up the clicks that have arrived. It is safe for concurrent use.
type Feed struct {
	changed chan struct{}

	mu  sync.Mutex
	now Snapshot // Its Recent is oldest first.
	// Two generations bound the memory without forgetting a link that was just clicked.
	counts, olderCounts map[string]int64
}

// NewFeed returns an empty feed.
func NewFeed() *Feed {
	return &Feed{changed: make(chan struct{}, 1), counts: map[string]int64{}}
}

// Changed holds one signal for any number of changes, so a burst of clicks needs few renders.
func (f *Feed) Changed() <-chan struct{} { return f.changed }

// Snapshot returns a copy of the present state.
func (f *Feed) Snapshot() Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	snapshot := f.now
	snapshot.Recent = slices.Clone(f.now.Recent)
	slices.Reverse(snapshot.Recent)
	return snapshot
}

// Count is the highest click count seen for a link, or 0.
func (f *Feed) Count(linkID string) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return max(f.counts[linkID], f.olderCounts[linkID])
}

func (f *Feed) add(click api.Click) {
	f.change(func() {
		f.now.Arrived++
		if click.IsBot {
			f.now.Bots++
		}
		f.now.Recent = append(f.now.Recent, click)
		if len(f.now.Recent) > RecentClicks {
			f.now.Recent = f.now.Recent[1:]
		}
		if len(f.counts) >= countedLinks {
			f.olderCounts, f.counts = f.counts, map[string]int64{}
		}
		f.counts[click.Link.Id] = max(f.counts[click.Link.Id], click.Link.ClickCount)
	})
}

// start forgets the counts: after the database was restored, the true ones may be lower.
func (f *Feed) start() {
	f.change(func() {
		f.now.Starts++
		f.counts, f.olderCounts = map[string]int64{}, nil
	})
}

func (f *Feed) setStatus(status Status, problem string) {
	f.change(func() { f.now.Status, f.now.Problem = status, problem })
}

func (f *Feed) change(apply func()) {
	f.mu.Lock()
	apply()
	f.mu.Unlock()
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

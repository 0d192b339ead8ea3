package connections

import (
	"sync"
	"time"
)

// longAgo is later than the time with which net/http interrupts a read, and earlier than any real deadline.
var longAgo = time.Unix(1<<20, 0)

// deadline reaches the connection only once it has passed.
type deadline struct {
	apply func(time.Time) error

	mu        sync.Mutex
	at        time.Time
	isApplied bool
}

func (d *deadline) set(at time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	wasApplied := d.isApplied
	d.at, d.isApplied = at, !at.IsZero() && at.Before(longAgo)
	switch {
	case d.isApplied:
		return d.apply(at)
	case wasApplied:
		return d.apply(time.Time{})
	}
	return nil
}

func (d *deadline) strikeIfDue(now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.isApplied && !d.at.IsZero() && d.at.Before(now) {
		d.isApplied = d.apply(d.at) == nil
	}
}

// Package pace cuts background work into short runs while a server is busy.
//
// Go's scheduler lets a goroutine keep its processor for 10 ms, and the kernel a thread for several. On a machine with
// few cores, requests queue up behind such a run, however little of the time the work takes in all.
package pace

import (
	"context"
	"time"
)

// Paced work runs for about maxRun, and then rests.
const (
	maxRun = 250 * time.Microsecond
	rest   = time.Millisecond
)

type contextKey struct{}

type pacer struct {
	isBusy    func() bool
	resumedAt time.Time
}

// While returns a context whose work rests at each Pause for as long as isBusy says so.
// Only one goroutine at a time may use it.
func While(ctx context.Context, isBusy func() bool) context.Context {
	return context.WithValue(ctx, contextKey{}, &pacer{isBusy: isBusy, resumedAt: time.Now()})
}

// IsPaced reports whether a context comes from While.
func IsPaced(ctx context.Context) bool { return ctx.Value(contextKey{}) != nil }

// Pause marks a place at which work can rest. It does nothing unless the context comes from While.
func Pause(ctx context.Context) {
	p, isPaced := ctx.Value(contextKey{}).(*pacer)
	if !isPaced || time.Since(p.resumedAt) < maxRun {
		return
	}
	if p.isBusy() {
		time.Sleep(rest)
	}
	p.resumedAt = time.Now()
}

package faults_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/apitest"
	"github.com/waypost/waypost/internal/proctest"
)

const (
	maxLoadRequests = 500_000
	maxLoadTime     = 3 * time.Minute
	loadConnections = 8

	// flatOut keeps requests in flight at every moment. steady leaves the cores to other tests through a long wait.
	flatOut = time.Duration(0)
	steady  = 10 * time.Millisecond
)

// load repeats a request on several connections. Each ends at its first error, so it leaves at most one in flight.
type load struct {
	t         *testing.T
	cancel    context.CancelFunc
	workers   sync.WaitGroup
	completed atomic.Int64
	broken    chan error
}

func startLoad(t *testing.T, server *proctest.Process, connections int, pause time.Duration, request func(*visitor) error) *load {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), maxLoadTime)
	l := &load{t: t, cancel: cancel, broken: make(chan error, connections)}
	t.Cleanup(l.stop)
	for range connections {
		v, err := dial(server)
		check(t, err)
		l.workers.Go(func() {
			defer v.Close()
			for ; ctx.Err() == nil && l.completed.Load() < maxLoadRequests; time.Sleep(pause) {
				if err := request(v); err != nil {
					l.broken <- err
					return
				}
				l.completed.Add(1)
			}
		})
	}
	return l
}

// startClicking returns once visits are being answered.
func (l *ledger) startClicking(server *proctest.Process, pause time.Duration) *load {
	l.t.Helper()
	clicking := startLoad(l.t, server, loadConnections, pause, l.visitOnce)
	clicking.waitForMore(50)
	return clicking
}

func (l *load) waitForMore(requests int64) {
	l.t.Helper()
	goal := l.completed.Load() + requests
	apitest.Eventually(l.t, "more requests are answered", func() bool { return l.completed.Load() >= goal })
}

func (l *load) stop() {
	l.cancel()
	l.workers.Wait()
}

// finish stops a load of which every request must have been answered.
func (l *load) finish() {
	l.t.Helper()
	if l.stop(); len(l.broken) > 0 {
		l.t.Fatalf("%d connections broke, the first with: %v", len(l.broken), <-l.broken)
	}
}

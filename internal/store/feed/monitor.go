// Package feed follows the database's ordered logs for a whole process. A Monitor polls their heads, and so also knows
// whether the database is up. The same poll tells the background jobs when they have work, so that an idle process
// asks the database nothing else. SharedPages lets the many readers of a log share one query.
package feed

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/store"
)

const (
	pollInterval = 100 * time.Millisecond
	// The monitor rests once nothing has changed for restAfter. It then polls every restInterval, which still brings
	// another replica's change here within a second.
	restAfter    = 3 * time.Second
	restInterval = 700 * time.Millisecond
	// workInterval is the least time between two polls that also read the waiting work.
	workInterval = 150 * time.Millisecond
	// minPollGap keeps a busy ingester from asking for a poll after each small batch.
	minPollGap = 25 * time.Millisecond
	// pollTimeout is how long the database may be silent before it counts as down.
	pollTimeout = 3 * time.Second
)

// ErrDown is the error of work that needs the database while the database is down.
var ErrDown = errors.New("the database is away")

// State is what the last poll found.
type State struct {
	Links  store.Head
	Clicks store.Head
	// Audited changes with each change to keys, webhooks, accounts or workspaces.
	Audited int64
	Work    store.Work
	// Rewinds counts the times that a log changed its epoch or went back, as after a restore.
	Rewinds int
	// Changed is closed when a newer State exists.
	Changed <-chan struct{}

	changed chan struct{}
}

// Monitor polls the heads of the logs, and so also knows whether the database is up.
type Monitor struct {
	store *store.Store
	// pools all drop their idle connections when a poll fails, since the database may come back on another host.
	pools []*store.Store
	log   *slog.Logger
	wake  chan struct{}
	// instanceID is that of the instance which the first poll found.
	instanceID int64
	// workReadAt is when a poll last read the waiting work.
	workReadAt time.Time

	// activeAt is when a log last moved, a poll failed, or a change was announced.
	activeAt atomic.Pointer[time.Time]
	state    atomic.Pointer[State]
	uptime   atomic.Pointer[uptime]
	domains  atomic.Pointer[store.Domains]
}

// uptime lasts from a poll that reaches the database to the next poll that does not.
type uptime struct {
	// ctx is cancelled when the uptime ends.
	ctx context.Context
	end context.CancelFunc
}

// NewMonitor reads the heads and the domains once. Give it as db a pool that other work cannot exhaust.
func NewMonitor(ctx context.Context, db *store.Store, log *slog.Logger, otherPools ...*store.Store) (*Monitor, error) {
	heads, work, err := db.HeadsAndWork(ctx)
	if err != nil {
		return nil, err
	}

	m := &Monitor{
		store:      db,
		pools:      append(otherPools, db),
		log:        log,
		wake:       make(chan struct{}, 1),
		instanceID: heads.InstanceID,
	}
	m.publish(State{Links: heads.Links, Clicks: heads.Clicks, Audited: heads.Audited, Work: work})
	m.noteActivity()
	m.beginUptime()
	return m, m.reloadDomains(ctx)
}

// Run polls until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	timer := time.NewTimer(pollInterval)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-m.wake:
		}

		began := time.Now()
		m.poll(ctx)
		timer.Reset(m.interval() - time.Since(began))
		time.Sleep(minPollGap)
	}
}

// interval returns the time from the start of one poll to that of the next.
func (m *Monitor) interval() time.Duration {
	if m.isResting() {
		return restInterval
	}
	return pollInterval
}

func (m *Monitor) isResting() bool { return time.Since(*m.activeAt.Load()) >= restAfter }

func (m *Monitor) noteActivity() { m.activeAt.Store(new(time.Now())) }

// ExpectChange ends the monitor's rest, for a write by this process. Unlike Wake, it adds no poll to the usual ones.
func (m *Monitor) ExpectChange() {
	wasResting := m.isResting()
	m.noteActivity()
	if wasResting {
		m.Wake()
	}
}

// Wake asks for a poll now, after a write by this process.
func (m *Monitor) Wake() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// State returns what the last successful poll found.
func (m *Monitor) State() *State { return m.state.Load() }

// IsDown reports whether the database is down, which means that the last poll failed.
func (m *Monitor) IsDown() bool { return m.uptime.Load().ctx.Err() != nil }

// Guard runs work that needs the database. It fails at once with ErrDown while the database is down.
// It cancels the context of work when the database goes down or the timeout passes.
func (m *Monitor) Guard(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	up := m.uptime.Load().ctx
	if up.Err() != nil {
		return ErrDown
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stopWatching := context.AfterFunc(up, cancel)
	defer stopWatching()

	// Work that hangs or fails asks a resting monitor for a poll, so that the rest does not delay news of an outage.
	isResting := m.isResting()
	if isResting {
		slow := time.AfterFunc(pollInterval, m.Wake)
		defer slow.Stop()
	}

	err := work(ctx)
	if err != nil && up.Err() != nil {
		return ErrDown
	}
	if isResting && store.IsOutage(err) {
		m.Wake()
	}
	return err
}

// poll reads the heads, notes whether the database is up, and publishes a new State if anything has changed.
func (m *Monitor) poll(ctx context.Context) {
	heads, work, err := m.readWithRetry(ctx)
	if err != nil {
		m.noteActivity()
		if ctx.Err() == nil && !m.IsDown() {
			m.log.Error("the database is away: cached links still redirect, and their clicks wait in the journal",
				"error", err)
			m.uptime.Load().end()
		}
		m.dropConnections()
		return
	}

	if m.IsDown() {
		m.log.Info("the database is back")
		m.beginUptime()
	}

	last := m.State()
	if heads.Links != last.Links || heads.Clicks != last.Clicks || heads.Audited != last.Audited {
		m.noteActivity()
	} else if work.Equal(last.Work) {
		return
	}

	next := State{Links: heads.Links, Clicks: heads.Clicks, Audited: heads.Audited, Work: work, Rewinds: last.Rewinds}
	if last.isRewoundBy(heads) {
		m.log.Warn("the database went back in time, as after a restore: caches start afresh and subscriptions expire")
		next.Rewinds++
	}
	m.publish(next)
	close(last.changed)
}

// readWithRetry tries a second time on a new connection, since one broken connection is no outage.
func (m *Monitor) readWithRetry(ctx context.Context) (store.Heads, store.Work, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()

	heads, work, err := m.read(ctx)
	if err == nil || ctx.Err() != nil {
		return heads, work, err
	}
	m.dropConnections()
	return m.read(ctx)
}

func (m *Monitor) dropConnections() {
	for _, pool := range m.pools {
		pool.DropIdleConnections()
	}
}

// read reads the heads and the waiting work, and brings the copy of the domains up to them.
// It also fails if the database is one that this process must not serve.
func (m *Monitor) read(ctx context.Context) (store.Heads, store.Work, error) {
	heads, work, err := m.readHeadsAndWork(ctx)
	if err != nil {
		return heads, work, err
	}
	if err := heads.CheckServable(m.instanceID); err != nil {
		return heads, work, err
	}

	if m.State().isRewoundBy(heads) {
		return heads, work, m.reloadDomains(ctx)
	}
	if heads.Domains != m.Domains().Head {
		_, err = m.RefreshDomains(ctx, m.store)
	}
	return heads, work, err
}

// readHeadsAndWork returns the work of an earlier poll if that is recent, which keeps the frequent polls cheap.
func (m *Monitor) readHeadsAndWork(ctx context.Context) (store.Heads, store.Work, error) {
	if time.Since(m.workReadAt) < workInterval {
		heads, err := m.store.Heads(ctx)
		return heads, m.State().Work, err
	}
	m.workReadAt = time.Now()
	return m.store.HeadsAndWork(ctx)
}

func (s *State) isRewoundBy(heads store.Heads) bool {
	return !s.Links.Precedes(heads.Links) || !s.Clicks.Precedes(heads.Clicks)
}

func (m *Monitor) publish(state State) {
	state.changed = make(chan struct{})
	state.Changed = state.changed
	m.state.Store(&state)
}

func (m *Monitor) beginUptime() {
	ctx, end := context.WithCancel(context.Background())
	m.uptime.Store(&uptime{ctx: ctx, end: end})
}

// Pause waits before a retry, and reports whether ctx is still alive.
func Pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollInterval):
		return true
	}
}

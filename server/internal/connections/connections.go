// Package connections limits how many clients are connected, and times them out cheaply. It also keeps down the memory
// of connections that have sent nothing yet (silent.go), and of those that are left open (unused.go).
//
// net/http moves a connection's deadlines six times for each request. Here that is a store to memory and not a timer:
// one goroutine sweeps all connections, and applies the deadlines that have passed.
package connections

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// sweepInterval is how late a deadline can take effect.
const sweepInterval = 250 * time.Millisecond

// Listener accepts a connection only while fewer than its limit are open. The others wait in the kernel's queue.
type Listener struct {
	*net.TCPListener
	limits Limits
	// arrivals has the results for Accept.
	arrivals chan arrival
	// slots is a semaphore with a place for each connection that may be open.
	slots chan struct{}
	// sweepCount serves as a cheap clock.
	sweepCount atomic.Uint64
	// lifetime ends at Close.
	lifetime    context.Context
	endLifetime context.CancelFunc
	// unusedCount is how many connections have isUnused set.
	unusedCount atomic.Int64

	mu   sync.Mutex
	open map[*conn]struct{}
	// isSweeping is true while any connection is open, also after Close, since those still finish their requests.
	isSweeping bool
}

// Limits bound a listener's connections.
type Limits struct {
	Open int
	// Unused is the number of unused connections from which CloseIfCrowded keeps no new one open.
	// While more than that are open at all, Accept returns a new one only once it has sent something.
	Unused int
	// Silence is how long a new connection may send nothing. It should be the server's ReadHeaderTimeout.
	Silence time.Duration
}

// Limit wraps a listener. The http.Server that uses the result must have TrackState as its ConnState,
// and AddToContext as its ConnContext.
func Limit(listener *net.TCPListener, limits Limits) *Listener {
	lifetime, endLifetime := context.WithCancel(context.Background())
	l := &Listener{
		TCPListener: listener,
		limits:      limits,
		arrivals:    make(chan arrival),
		slots:       make(chan struct{}, limits.Open),
		lifetime:    lifetime,
		endLifetime: endLifetime,
		open:        map[*conn]struct{}{},
	}
	go l.acceptUntilClosed()
	return l
}

// arrival is a new connection, or else why none could be accepted.
type arrival struct {
	conn *conn
	err  error
}

// Accept waits for a client.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case next := <-l.arrivals:
		if next.err != nil {
			return nil, next.err
		}
		return next.conn, nil
	case <-l.lifetime.Done():
		return nil, net.ErrClosed
	}
}

func (l *Listener) acceptUntilClosed() {
	for {
		accepted, err := l.acceptOne()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err == nil && len(l.slots) > l.limits.Unused:
			go l.handOverWhenHeard(accepted)
		default:
			l.handOver(arrival{conn: accepted, err: err})
		}
	}
}

// handOver waits for a call of Accept. It closes the connection if the listener is closed first.
func (l *Listener) handOver(next arrival) {
	select {
	case l.arrivals <- next:
	case <-l.lifetime.Done():
		if next.conn != nil {
			_ = next.conn.Close() // Nobody is left to hear of an error.
		}
	}
}

// acceptOne waits for a free slot, and then for a client.
func (l *Listener) acceptOne() (*conn, error) {
	if err := l.acquireSlot(); err != nil {
		return nil, err
	}
	tcp, err := l.AcceptTCP()
	if err != nil {
		<-l.slots
		return nil, err
	}
	accepted := &conn{
		TCPConn:       tcp,
		listener:      l,
		readDeadline:  deadline{apply: tcp.SetReadDeadline},
		writeDeadline: deadline{apply: tcp.SetWriteDeadline},
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[accepted] = struct{}{}
	if !l.isSweeping {
		l.isSweeping = true
		go l.sweepWhileOpen()
	}
	return accepted, nil
}

// acquireSlot fails only if the listener is closed while it waits.
func (l *Listener) acquireSlot() error {
	for {
		if len(l.slots) == cap(l.slots) {
			l.closeOldestIdle()
		}
		select {
		case l.slots <- struct{}{}:
			return nil
		case <-l.lifetime.Done():
			return net.ErrClosed
		case <-time.After(sweepInterval):
		}
	}
}

// closeOldestIdle makes room for new visitors. Browsers keep their connections open for another request, and this
// ends those that have waited longest, up to a sixteenth of the limit.
func (l *Listener) closeOldestIdle() {
	type idleConn struct {
		conn  *conn
		since uint64
	}
	var idle []idleConn
	l.mu.Lock()
	for c := range l.open {
		if since := c.idleSince.Load(); since != 0 {
			idle = append(idle, idleConn{conn: c, since: since})
		}
	}
	l.mu.Unlock()

	slices.SortFunc(idle, func(a, b idleConn) int { return cmp.Compare(a.since, b.since) })
	count := min(len(idle), 1+cap(l.slots)/16)
	for _, oldest := range idle[:count] {
		// A request may have arrived since the list was made.
		if oldest.conn.idleSince.Load() != 0 {
			_ = oldest.conn.CloseRead() // net/http then reads the end of the stream, and closes the connection.
		}
	}
}

// TrackState notes which connections are idle. It is meant for http.Server's ConnState.
func TrackState(accepted net.Conn, state http.ConnState) {
	c := unwrap(accepted)
	if c == nil {
		return
	}

	if state == http.StateActive && c.silence.Load() != 0 {
		c.silence.Store(0)
	}
	if state != http.StateIdle {
		c.idleSince.Store(0)
		c.setUnused(false)
		return
	}
	c.idleSince.Store(1 + c.listener.sweepCount.Load())
	if !c.hasAnswered.Load() {
		c.hasAnswered.Store(true)
		c.setUnused(true)
	}
}

// unwrap returns nil for a connection that no Listener has accepted.
func unwrap(accepted net.Conn) *conn {
	if secured, isTLS := accepted.(*tls.Conn); isTLS {
		accepted = secured.NetConn()
	}
	c, _ := accepted.(*conn)
	return c
}

// Open counts the open connections.
func (l *Listener) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open)
}

// Close stops accepting connections. It closes those that it holds back, and leaves alone those that Accept returned.
func (l *Listener) Close() error {
	l.endLifetime()
	return l.TCPListener.Close()
}

func (l *Listener) sweepWhileOpen() {
	for {
		time.Sleep(sweepInterval)
		if !l.sweep(time.Now()) {
			return
		}
	}
}

// sweep applies the deadlines that have passed, and finds unused connections.
// It reports whether any connection is left to sweep.
func (l *Listener) sweep(now time.Time) bool {
	sweepCount := l.sweepCount.Add(1)

	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		c.readDeadline.applyIfPassed(now)
		c.writeDeadline.applyIfPassed(now)
		c.markIfLongIdle(sweepCount)
	}
	l.isSweeping = len(l.open) > 0
	return l.isSweeping
}

// release frees a connection's slot. It does nothing if it is called again.
func (l *Listener) release(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, isOpen := l.open[c]; isOpen {
		delete(l.open, c)
		c.setUnused(false)
		<-l.slots
	}
}

type conn struct {
	*net.TCPConn
	listener      *Listener
	readDeadline  deadline
	writeDeadline deadline
	// idleSince is 0 while the connection is in use, and otherwise 1 more than the sweepCount at which it fell idle.
	idleSince atomic.Uint64
	// hasAnswered is true once the first request is over.
	hasAnswered atomic.Bool
	isUnused    atomic.Bool
	// silence is the time.Duration for which the listener held the connection back. It is 0 after the first request.
	silence atomic.Int64
}

func (c *conn) SetReadDeadline(t time.Time) error {
	return c.readDeadline.set(c.lessSilence(t))
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	return c.writeDeadline.set(t)
}

func (c *conn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.writeDeadline.set(t)
}

func (c *conn) Close() error {
	c.listener.release(c)
	return c.TCPConn.Close()
}

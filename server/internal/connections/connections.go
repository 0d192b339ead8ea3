// Package connections bounds how many clients are connected, and times them out cheaply.
// net/http moves a connection's deadlines six times a request; here that is a store to memory, not a timer.
package connections

import (
	"net"
	"sync"
	"time"
)

// sweepInterval is how late a deadline can strike.
const sweepInterval = 250 * time.Millisecond

// Listener accepts a connection only while fewer than its limit are open. The others wait in the kernel's queue.
type Listener struct {
	*net.TCPListener
	slots chan struct{}

	mu   sync.Mutex
	open map[*conn]struct{}
	// isSweeping lasts while any connection is open, also after Close, since those still drain.
	isSweeping bool
	closeOnce  sync.Once
	closed     chan struct{}
}

// Limit wraps a listener.
func Limit(listener *net.TCPListener, limit int) *Listener {
	return &Listener{TCPListener: listener, slots: make(chan struct{}, limit), open: map[*conn]struct{}{}, closed: make(chan struct{})}
}

// Accept waits for a free slot, and then for a client.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case l.slots <- struct{}{}:
	case <-l.closed:
		return nil, net.ErrClosed
	}
	tcp, err := l.AcceptTCP()
	if err != nil {
		<-l.slots
		return nil, err
	}
	c := &conn{TCPConn: tcp, listener: l}
	c.read.apply, c.write.apply = tcp.SetReadDeadline, tcp.SetWriteDeadline
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[c] = struct{}{}; !l.isSweeping {
		l.isSweeping = true
		go l.sweep()
	}
	return c, nil
}

// Close stops accepting.
func (l *Listener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return l.TCPListener.Close()
}

func (l *Listener) sweep() {
	for isSweeping := true; isSweeping; {
		time.Sleep(sweepInterval)
		now := time.Now()
		l.mu.Lock()
		for c := range l.open {
			c.read.strikeIfDue(now)
			c.write.strikeIfDue(now)
		}
		isSweeping = len(l.open) > 0
		l.isSweeping = isSweeping
		l.mu.Unlock()
	}
}

type conn struct {
	*net.TCPConn
	listener    *Listener
	read, write deadline
}

func (c *conn) SetReadDeadline(t time.Time) error  { return c.read.set(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.write.set(t) }

func (c *conn) SetDeadline(t time.Time) error {
	if err := c.read.set(t); err != nil {
		return err
	}
	return c.write.set(t)
}

func (c *conn) Close() error {
	c.listener.mu.Lock()
	if _, isOpen := c.listener.open[c]; isOpen {
		delete(c.listener.open, c)
		<-c.listener.slots
	}
	c.listener.mu.Unlock()
	return c.TCPConn.Close()
}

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

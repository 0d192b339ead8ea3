package connections

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// handOverWhenHeard keeps a connection from net/http until it has sent something, as a browser's may never do.
// Waiting here takes a small stack, where net/http would take a larger one and two buffers.
func (l *Listener) handOverWhenHeard(c *conn) {
	start := time.Now()
	// net/http does not know of the connection, and so would leave it open when the server stops.
	cancelClose := context.AfterFunc(l.lifetime, func() { _ = c.Close() })
	err := c.waitForData(start.Add(l.limits.Silence))
	isOpen := cancelClose()
	if err != nil || !isOpen {
		_ = c.Close() // The client has said nothing, and so waits for no answer.
		return
	}
	c.silence.Store(int64(time.Since(start)))
	l.handOver(arrival{conn: c})
}

// waitForData returns when a read would not block, or fails at the deadline. It takes nothing from the connection.
func (c *conn) waitForData(deadline time.Time) error {
	raw, err := c.SyscallConn()
	if err != nil {
		return err
	}
	if err := c.SetReadDeadline(deadline); err != nil {
		return err
	}

	err = raw.Read(func(fd uintptr) (isDone bool) {
		var first [1]byte
		_, _, err := unix.Recvfrom(int(fd), first[:], unix.MSG_PEEK)
		return !errors.Is(err, unix.EAGAIN)
	})
	if err != nil {
		return err
	}
	return c.SetReadDeadline(time.Time{})
}

// lessSilence moves a deadline of the first request forward, so that being held back gives a client no more time.
func (c *conn) lessSilence(deadline time.Time) time.Time {
	silence := time.Duration(c.silence.Load())
	if silence == 0 || deadline.IsZero() {
		return deadline
	}
	return deadline.Add(-silence)
}

package socket

import (
	"bufio"
	"net"
	"net/http"
	"sync"
)

// holdBytes is the most that is held back.
const holdBytes = 16 << 10

var holdBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, holdBytes) }}

// holdingConn can hold writes back and pass them on together. gorilla makes
// a system call for every message, which is most of what a message costs.
type holdingConn struct {
	net.Conn

	mu sync.Mutex
	// held is nil while writes pass straight through.
	held *bufio.Writer
}

func (c *holdingConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.Conn.Write(data)
	}
	return c.held.Write(data)
}

func (c *holdingConn) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held, _ = holdBuffers.Get().(*bufio.Writer)
	c.held.Reset(c.Conn)
}

func (c *holdingConn) release() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.held.Flush()
	c.held.Reset(nil)
	holdBuffers.Put(c.held)
	c.held = nil
	return err
}

// holdingWriter gives gorilla a holdingConn when it takes over the connection.
type holdingWriter struct {
	http.ResponseWriter
	conn *holdingConn
}

func (w *holdingWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	w.conn = &holdingConn{Conn: conn}
	return w.conn, buffers, err
}

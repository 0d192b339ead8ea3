package socket

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

var errTooLarge = errors.New("the message is too large")

// conn is a websocket with deadlines, on which any goroutine may send.
type conn struct {
	raw      *websocket.Conn
	sending  sync.Mutex
	isClosed atomic.Bool
}

func newConn(raw *websocket.Conn) *conn { return &conn{raw: raw} }

func (c *conn) allowSilence(limit time.Duration) {
	_ = c.raw.SetReadDeadline(time.Now().Add(limit)) // A failure shows in the next read.
}

// read applies the size limit itself, since gorilla's would close without naming it.
func (c *conn) read() ([]byte, error) {
	_, reader, err := c.raw.NextReader()
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxMessageBytes+1))
	if len(text) > maxMessageBytes {
		return nil, errTooLarge
	}
	return text, err
}

// send writes a message from parts that are JSON already. A client that does not take it in time is cut off.
func (c *conn) send(messageType string, id, payload []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.write(messageType, id, payload)
}

// sendWhile drops the message of a stopped operation, which must not reach a new one under the same id.
func (c *conn) sendWhile(ctx context.Context, messageType string, id, payload []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if ctx.Err() == nil {
		c.write(messageType, id, payload)
	}
}

func (c *conn) write(messageType string, id, payload []byte) {
	_ = c.raw.SetWriteDeadline(time.Now().Add(writeTimeout)) // It never fails.
	writer, err := c.raw.NextWriter(websocket.TextMessage)
	if err == nil {
		// The writer keeps its first error for Close.
		_, _ = io.WriteString(writer, `{"type":"`+messageType+`"`)
		writeMember(writer, `,"id":`, id)
		writeMember(writer, `,"payload":`, payload)
		_, _ = io.WriteString(writer, "}")
		err = writer.Close()
	}
	if err != nil && !errors.Is(err, websocket.ErrCloseSent) {
		_ = c.raw.Close()
	}
}

func writeMember(writer io.Writer, name string, value []byte) {
	if len(value) > 0 {
		_, _ = io.WriteString(writer, name)
		_, _ = writer.Write(value)
	}
}

func (c *conn) ping() {
	_ = c.raw.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) // The missing pong ends the socket.
}

// close says goodbye once, and gives the client a moment to read it: closing at once could reset the connection first.
func (c *conn) close(code int, reason string) {
	if c.isClosed.CompareAndSwap(false, true) {
		time.AfterFunc(closeTimeout, func() { _ = c.raw.Close() })
		_ = c.raw.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(closeTimeout))
	}
}

// finish reads on until the client has answered the goodbye, if there was one.
func (c *conn) finish() {
	for c.isClosed.Load() {
		if _, _, err := c.raw.NextReader(); err != nil {
			break
		}
	}
	_ = c.raw.Close()
}

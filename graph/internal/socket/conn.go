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
	wire     *holdingConn
	sending  sync.Mutex
	isClosed atomic.Bool
}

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

// sendAll writes the payloads that produce makes, in as few packets as it can. produce runs only when it is its turn
// to write, so a stalled socket holds one page at a time. A stopped operation sends nothing: its id may be in new use.
func (c *conn) sendAll(ctx context.Context, messageType string, id []byte, produce func(send func([]byte)) error) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.wire.hold()
	defer func() {
		if c.wire.release() != nil {
			_ = c.raw.Close()
		}
	}()
	return produce(func(payload []byte) {
		if ctx.Err() == nil {
			c.write(messageType, id, payload)
		}
	})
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

// sendControl waits its turn like a message, since it would otherwise move the deadline of one that is being written.
func (c *conn) sendControl(frameType int, data string) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.raw.WriteControl(frameType, []byte(data), time.Now().Add(writeTimeout)) // Silence ends the socket.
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

package socket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// session is the state of one socket.
type session struct {
	server   *Server
	conn     *conn
	protocol protocol
	// credentials are those of the upgrade request. connection_init can replace the key and the workspace.
	credentials access.Credentials
	// caller is nil until connection_init is accepted.
	caller *access.Caller
	// workers are the goroutines of the operations, and that of keepAlive.
	workers sync.WaitGroup

	mu sync.Mutex
	// running has the function that stops each operation, by the operation's id.
	running map[string]context.CancelFunc
}

func newSession(server *Server, socket *conn, credentials access.Credentials) *session {
	spoken := legacy
	if socket.ws.Subprotocol() == current.name {
		spoken = current
	}
	return &session{
		server:      server,
		conn:        socket,
		protocol:    spoken,
		credentials: credentials,
		running:     map[string]context.CancelFunc{},
	}
}

// run handles messages until the socket closes, and returns when all its operations have ended.
func (s *session) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		// The connection ends before the wait, because a worker can be blocked in a write.
		s.conn.finish()
		s.workers.Wait()
	}()

	s.conn.setReadTimeout(initTimeout)
	s.conn.ws.SetPingHandler(func(data string) error {
		s.conn.sendControl(websocket.PongMessage, data)
		return nil
	})

	for !s.conn.isClosing.Load() {
		text, err := s.conn.read()
		if err != nil {
			s.closeAfterReadError(err)
			return
		}

		var received message
		if !utf8.Valid(text) || json.Unmarshal(text, &received) != nil || received.Type == "" {
			s.conn.close(closeBadRequest, "A message must be a JSON object with a type")
			return
		}
		s.handle(ctx, received)

		// Messages before connection_init do not extend the time for it.
		if s.caller != nil {
			s.conn.setReadTimeout(idleTimeout)
		}
	}
}

// closeAfterReadError tells the client if it has broken a limit. After any other error, nobody is there to tell.
func (s *session) closeAfterReadError(err error) {
	if errors.Is(err, errTooLarge) {
		reason := fmt.Sprintf("The message is too large; the limit is 64 KiB (%d bytes)", maxMessageBytes)
		s.conn.close(websocket.CloseMessageTooBig, reason)
		return
	}

	netErr, isNetErr := errors.AsType[net.Error](err)
	if isNetErr && netErr.Timeout() && s.caller == nil {
		s.conn.close(closeInitTimeout, "Connection initialisation timeout")
	}
}

// handle acts on one message. Its type is never empty, so it cannot match a type that the protocol lacks.
func (s *session) handle(ctx context.Context, received message) {
	switch received.Type {
	case typeInit:
		s.initialise(ctx, received.Payload)
	case s.protocol.subscribe:
		s.start(ctx, received)
	case s.protocol.stop:
		wasRunning := s.stop(received.ID)
		if wasRunning && s.protocol == legacy {
			s.conn.send(typeComplete, received.ID, nil)
		}
	case s.protocol.ping:
		s.conn.send(s.protocol.pong, nil, received.Payload)
	case s.protocol.pong:
		// A pong needs no answer.
	case s.protocol.terminate:
		s.conn.close(websocket.CloseNormalClosure, "")
	default:
		s.conn.close(closeBadRequest, "Unknown message type for "+s.protocol.name)
	}
}

// initialise handles connection_init: it finds the caller, and acknowledges the connection or closes it.
func (s *session) initialise(ctx context.Context, payload json.RawMessage) {
	if s.caller != nil {
		s.conn.close(closeTooManyInits, "Too many initialisation requests")
		return
	}
	var given initPayload
	if len(payload) > 0 && json.Unmarshal(payload, &given) != nil {
		s.conn.close(closeBadRequest, `The payload must be {"Authorization":"Bearer KEY"}`)
		return
	}

	s.credentials.Authorization = cmp.Or(given.Authorization, s.credentials.Authorization)
	s.credentials.Workspace = cmp.Or(given.Workspace, s.credentials.Workspace)
	caller, err := s.server.gate.Access.Authenticate(ctx, s.credentials)
	if err != nil {
		s.refuseConnection(models.AsError(err))
		return
	}
	slot := s.server.accepted.TryAcquire(fair.WithWorkspace(ctx, caller.WorkspaceID()), 1)
	if slot == nil {
		s.refuseConnection(models.Errorf(models.RateLimited, "",
			"Too many websockets are open; the limit is %d for a workspace.", socketsPerWorkspace))
		return
	}
	context.AfterFunc(ctx, slot.Release)
	s.caller = &caller

	stopWatching := s.server.gate.Access.WhenRightsEnd(caller, func() {
		s.conn.close(closeForbidden,
			"Forbidden: The key or sign-in was revoked or has expired, or its role has changed.")
	})
	context.AfterFunc(ctx, stopWatching)

	s.conn.ws.SetPongHandler(func(string) error {
		s.conn.setReadTimeout(idleTimeout)
		return nil
	})
	s.conn.send(typeAck, nil, nil)
	s.workers.Go(func() { s.keepAlive(ctx) })
}

// refuseConnection closes the socket with a code that tells the client whether to try again.
func (s *session) refuseConnection(err *models.Error) {
	if s.protocol.connectionError != "" {
		payload, _ := json.Marshal(connectionErrorPayload{Message: err.Message}) // A string always encodes.
		s.conn.send(s.protocol.connectionError, nil, payload)
	}

	switch err.Code {
	case models.Unauthenticated, models.Forbidden:
		s.conn.close(closeForbidden, "Forbidden: "+err.Message)
	case models.RateLimited:
		s.conn.close(websocket.CloseTryAgainLater, err.Message)
	default:
		s.conn.close(websocket.CloseTryAgainLater, unavailableReason)
	}
}

// keepAlive sends ping frames until ctx ends. Every websocket client answers those by itself, whatever its
// sub-protocol. Clients of the legacy protocol also get its own keep-alive message.
func (s *session) keepAlive(ctx context.Context) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()

	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}

		s.conn.sendControl(websocket.PingMessage, "")
		if s.protocol.keepAlive != "" {
			s.conn.send(s.protocol.keepAlive, nil, nil)
		}
	}
}

// Package socket speaks GraphQL over gorilla/websocket, in graphql-transport-ws and in the legacy graphql-ws.
//
// The Server gives each socket a session. A session reads messages on one goroutine,
// and runs each operation on another.
package socket

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/waypost/waypost/graph/internal/operation"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/api/requestid"
	"github.com/waypost/waypost/models"
)

const (
	maxSockets = 12_000
	// socketsPerWorkspace counts a socket from the time when its caller is known.
	socketsPerWorkspace = 10_000
	maxMessageBytes     = 64 << 10
	// maxOperations is how many operations one socket can run at once.
	maxOperations = 100

	// initTimeout is how long a client has for connection_init.
	initTimeout = 10 * time.Second
	// idleTimeout is how long it may then send neither a message nor a pong.
	idleTimeout  = 60 * time.Second
	pingInterval = 15 * time.Second
	// writeTimeout is how long a client has to take a message.
	writeTimeout = 30 * time.Second
	// closeTimeout is how long a client has to answer a close frame.
	closeTimeout = time.Second
)

// Server accepts sockets and knows the open ones.
type Server struct {
	gate     apihttp.Gate
	runner   *operation.Runner
	budget   *budget.Budget
	log      *slog.Logger
	upgrader websocket.Upgrader

	// closing ends when Close is called.
	closing      context.Context
	beginClosing context.CancelFunc

	// mu guards sockets, and keeps a socket from being added to open while Close waits for that.
	mu      sync.Mutex
	sockets int
	open    sync.WaitGroup

	// accepted has a unit for each socket whose connection_init was accepted.
	accepted      *fair.Semaphore
	subscriptions atomic.Int64
}

// NewServer makes a Server.
func NewServer(gate apihttp.Gate, runner *operation.Runner, memory *budget.Budget, log *slog.Logger) *Server {
	closing, beginClosing := context.WithCancel(context.Background())
	return &Server{
		gate:   gate,
		runner: runner,
		budget: memory,
		log:    log,
		upgrader: websocket.Upgrader{
			Subprotocols:     []string{current.name, legacy.name},
			HandshakeTimeout: initTimeout,
			ReadBufferSize:   1024,
			WriteBufferPool:  &sync.Pool{},
			// A page on any origin may send a key. Its cookie is refused at connection_init.
			CheckOrigin: func(*http.Request) bool { return true },
		},
		accepted:     fair.NewSemaphore(fair.Limits{Total: maxSockets, PerWorkspace: socketsPerWorkspace}),
		closing:      closing,
		beginClosing: beginClosing,
	}
}

// Serve upgrades the request, and returns when the socket has closed. If it returns an error, it has written nothing.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request) error {
	if err := s.addSocket(); err != nil {
		return err
	}
	defer s.removeSocket()

	hijacker := &batchingHijacker{ResponseWriter: w}
	header := http.Header{requestid.Header: w.Header()[requestid.Header]}
	ws, err := s.upgrader.Upgrade(hijacker, r, header)
	if err != nil {
		return nil // The upgrader has answered with the error.
	}
	socket := &conn{ws: ws, network: hijacker.conn}

	stopWatching := context.AfterFunc(s.closing, func() {
		socket.close(websocket.CloseGoingAway, "The server is shutting down")
	})
	defer stopWatching()

	newSession(s, socket, s.gate.CredentialsOf(r)).run(r.Context())
	return nil
}

// Close ends every socket with a code that makes clients reconnect, and waits until they are gone.
func (s *Server) Close() {
	s.mu.Lock()
	s.beginClosing()
	s.mu.Unlock()

	s.open.Wait()
}

// Subscribers counts the open sockets, and the subscriptions that run on them.
func (s *Server) Subscribers() (sockets, subscriptions int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(s.sockets), s.subscriptions.Load()
}

// addSocket counts a new socket. It fails as Unavailable if the server is full or is closing.
func (s *Server) addSocket() error {
	s.mu.Lock()
	defer s.mu.Unlock()

	if s.closing.Err() != nil {
		return models.Errorf(models.Unavailable, "", "The server is shutting down.")
	}
	if s.sockets == maxSockets {
		return models.Errorf(models.Unavailable, "", "Too many websockets are open; the limit is %d.", maxSockets)
	}
	s.sockets++
	s.open.Add(1)
	return nil
}

func (s *Server) removeSocket() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets--
	s.open.Done()
}

// Package server puts Waypost together: its settings, its parts, its routes, and the order in which they start and
// stop. It also does the work of the commands that need the database, such as backup. It is not a promised API.
//
// Run is the place to start reading. It checks the settings (config.go), listens (router.go), and then builds and
// starts everything that needs the database (core.go).
package server

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/waypost/waypost/internal/api/requestid"
	"github.com/waypost/waypost/server/internal/connections"
)

const (
	readHeaderTimeout = 10 * time.Second
	readTimeout       = 60 * time.Second
	writeTimeout      = 120 * time.Second
	idleTimeout       = 120 * time.Second
	maxHeaderBytes    = 32 << 10
	maxConnections    = 16_384
	// maxUnusedConnections bounds the memory of visitors who leave their connections open.
	maxUnusedConnections = 1024
	// shutdownTimeout is how long a stop waits for running requests, and then again for the last clicks to be stored.
	shutdownTimeout = 10 * time.Second
)

// Run serves until ctx ends, and then finishes the running requests and stores the last clicks.
// It listens before the database is there, so that health checks find it alive but not ready.
func Run(ctx context.Context, config Config) error {
	config.Log = requestid.Tagging(config.Log)
	s := &settings{Config: config}
	if err := s.check(); err != nil {
		return err
	}
	if err := s.openPlaces(); err != nil {
		return err
	}
	defer s.places.Close()

	lock, err := lockDataDir(s.DataDir)
	if err != nil {
		return err
	}
	defer lock.Close()

	listener, err := s.listen()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	routes := newRouter(ctx, s, listener)
	httpServer := newHTTPServer(routes, s.Log)
	listeners := []net.Listener{listener}

	if s.authority != nil {
		routes.https, err = openHTTPS(s, routes)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		defer routes.https.certificates.Stop()
		httpServer.Handler = routes.https
		listeners = append(listeners, routes.https.listener())
	}
	routes.registerMetrics()

	serveErrs := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() {
			serveErrs <- httpServer.Serve(listener)
			// If one listener fails, the whole server stops.
			cancel()
		}()
	}

	core := &core{settings: s}
	err = runCore(ctx, core, routes)

	s.Log.Info("stopping")
	shutDown(httpServer)
	err = errors.Join(err, core.stop())
	for range listeners {
		if serveErr := <-serveErrs; !errors.Is(serveErr, http.ErrServerClosed) {
			err = errors.Join(err, serveErr)
		}
	}
	return err
}

// runCore starts the core and hands it to the router. It returns when the server is to stop, or could not start.
func runCore(ctx context.Context, core *core, routes *router) error {
	defer routes.releaseRequests()

	if err := startCore(ctx, core, routes); err != nil {
		if ctx.Err() != nil {
			// Being told to stop while starting is not a failure.
			return nil
		}
		return err
	}
	routes.core.Store(core)
	routes.releaseRequests()
	fmt.Fprintln(core.settings.Output, core.welcome)

	<-ctx.Done()
	// During the delay /readyz fails but requests are still served, so that a balancer can turn away in time.
	routes.isStopping.Store(true)
	time.Sleep(core.settings.StopDelay)
	return nil
}

func startCore(ctx context.Context, core *core, routes *router) error {
	if err := core.start(ctx, routes.setNotReadyCause); err != nil {
		return err
	}
	if routes.https == nil {
		return nil
	}
	return routes.https.start(core)
}

func newHTTPServer(handler http.Handler, logger *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ConnState:         connections.TrackState,
		ConnContext:       connections.AddToContext,
		ErrorLog:          log.New(addressFilter{log: logger}, "", 0),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
	}
}

// listen opens the port for plain HTTP. Without a base URL in the settings, it also sets one from that port.
func (s *settings) listen() (*connections.Listener, error) {
	listener, err := listenTCP(s.Listen)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_LISTEN: %w", err)
	}
	if err := s.setDefaultBase(listener.Addr()); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.Log.Info("listening", "address", listener.Addr().String())
	return listener, nil
}

func listenTCP(address string) (*connections.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	limits := connections.Limits{Open: maxConnections, Unused: maxUnusedConnections, Silence: readHeaderTimeout}
	return connections.Limit(listener, limits), nil
}

// shutDown lets the running requests finish, and cuts off those that take too long.
func shutDown(httpServer *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := httpServer.Shutdown(ctx); err != nil {
		_ = httpServer.Close() // There is nothing left to do if this fails too.
	}
}

// sleep waits for a duration, or until ctx ends. It reports whether ctx is still alive.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

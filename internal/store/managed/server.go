// Package managed runs a private Postgres in a folder, from the binaries on the machine.
// Waypost uses it when no database URL is set, and so do the tests and the benchmark.
//
// Start is the way in: it opens a Cluster, launches a Process, and launches another whenever that one dies.
package managed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 10 * time.Second
	// steadyAfter is how long Postgres must run for the backoff to begin again from firstBackoff.
	steadyAfter = time.Minute
	// reserveInterval is how often the reserve is filled up.
	reserveInterval = time.Minute
)

// Server is the managed database: a Postgres that is started again whenever it dies.
type Server struct {
	cluster *Cluster
	log     *slog.Logger
	// backoff is the wait before the next attempt to start Postgres again. Only the supervising goroutine uses it.
	backoff time.Duration
	cancel  context.CancelFunc
	stopped chan struct{}
	stopErr error // set before stopped is closed
}

// Start runs Postgres in dir, creating the database if there is none, and returns once it accepts
// connections. The caller must keep other processes out of dir. Only the start is bound by ctx.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	cluster, err := Open(ctx, dir, log)
	if err != nil {
		return nil, fmt.Errorf("managed database: %w", err)
	}

	process, err := cluster.Launch(ctx)
	if err != nil {
		err = cluster.explainFullDisk(err)
		return nil, fmt.Errorf("managed database: %w", errors.Join(err, cluster.Close()))
	}
	log.Info("managed database started", "postgres", cluster.install.major, "dir", cluster.folder.path)

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{
		cluster: cluster,
		log:     log,
		backoff: firstBackoff,
		cancel:  cancel,
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(s.stopped)
		s.stopErr = errors.Join(s.supervise(running, process), cluster.Close())
	}()
	return s, nil
}

// URL is a pgx connection string. It works in this process only, through restarts, until Stop.
func (s *Server) URL() string { return s.cluster.URL() }

// Stop ends open sessions, writes a checkpoint and waits for Postgres to exit.
// It may be called more than once.
func (s *Server) Stop() error {
	s.cancel()
	<-s.stopped
	return s.stopErr
}

// supervise starts Postgres again whenever it dies. When ctx ends, it stops Postgres and returns the result of that.
func (s *Server) supervise(ctx context.Context, process *Process) error {
	for {
		startedAt := time.Now()
		s.keepReserve(ctx, process)
		if ctx.Err() != nil {
			return process.Stop()
		}

		if time.Since(startedAt) > steadyAfter {
			s.backoff = firstBackoff
		}
		process = s.relaunch(ctx, process.exitError())
		if process == nil {
			return nil
		}
		s.log.Info("managed database is back")
	}
}

// relaunch logs why Postgres is down, and tries to start it after ever longer waits. It returns nil if ctx ends first.
func (s *Server) relaunch(ctx context.Context, cause error) *Process {
	for {
		s.log.Error("managed database is down", "error", cause, "retry_in", s.backoff)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(s.backoff):
		}
		s.backoff = min(2*s.backoff, maxBackoff)

		process, err := s.cluster.Launch(ctx)
		if err == nil {
			return process
		}
		if ctx.Err() != nil {
			return nil
		}
		cause = err
	}
}

// keepReserve fills the reserve whenever the disk has room, until ctx or the process ends.
func (s *Server) keepReserve(ctx context.Context, process *Process) {
	for {
		if err := s.cluster.fillReserve(ctx); err != nil {
			s.log.Warn("the managed database could not keep room for its next start", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-process.Done():
			return
		case <-time.After(reserveInterval):
		}
	}
}

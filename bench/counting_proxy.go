package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"sync/atomic"

	"github.com/waypost/waypost/internal/store/managed"
)

// countingProxy stands between a server and Postgres, and counts their round trips.
type countingProxy struct {
	socket     string
	roundTrips atomic.Int64
}

// countRoundTrips makes an instance's next process reach its database through a proxy, until the section ends.
func (b *benchmark) countRoundTrips(ctx context.Context, server *instance) (*countingProxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b.atSectionEnd(listener.Close)

	proxy := &countingProxy{socket: filepath.Join(b.postgresDir(), ".s.PGSQL.5432")}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy.forward(ctx, conn)
		}
	}()

	const format = "postgres://%s@%s/%s?sslmode=disable"
	server.databaseURL = fmt.Sprintf(format, managed.Superuser, listener.Addr(), server.name)
	return proxy, nil
}

// forward ends when either side does. The server reports that, if it matters.
func (p *countingProxy) forward(ctx context.Context, server net.Conn) {
	defer server.Close()
	postgres, err := new(net.Dialer).DialContext(ctx, "unix", p.socket)
	if err != nil {
		return
	}

	// A round trip is the first answer after something was asked.
	var isAsked atomic.Bool
	go func() {
		defer postgres.Close()
		_, _ = io.Copy(notifier{to: postgres, notify: func() { isAsked.Store(true) }}, server)
	}()
	onAnswer := func() {
		if isAsked.Swap(false) {
			p.roundTrips.Add(1)
		}
	}
	_, _ = io.Copy(notifier{to: server, notify: onAnswer}, postgres)
}

// notifier calls a function before each write.
type notifier struct {
	to     io.Writer
	notify func()
}

func (n notifier) Write(data []byte) (int, error) {
	n.notify()
	return n.to.Write(data)
}

package faults_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
)

// proxy passes Postgres's messages on, one by one, and can break a connection at a chosen one.
type proxy struct {
	t        *testing.T
	url      string
	upstream string
	// loseCommit makes it hang up in place of the next confirmation of a COMMIT. It is false again once it has.
	loseCommit atomic.Bool
	// holdCopy makes it keep back the rows of the next COPY until release is closed. It is false again once it does.
	holdCopy atomic.Bool
	release  chan struct{}
	// polls counts the monitor's polls, and pollsInARow those since the last round trip that was something else.
	polls       atomic.Int64
	pollsInARow atomic.Int64
}

func startProxy(t *testing.T, databaseURL string) *proxy {
	t.Helper()
	address, err := url.Parse(databaseURL)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{t: t, upstream: address.Host, release: make(chan struct{})}
	address.Host = listener.Addr().String()
	p.url = address.String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	database, err := net.Dial("tcp", p.upstream)
	if err != nil {
		return
	}
	defer database.Close()
	go func() {
		defer database.Close()
		isPoll := false
		// Only a client's first message has no type.
		relay(database, client, 0, func(message []byte) bool {
			isPoll = isPoll || bytes.Contains(message, []byte("FROM waypost_migrations"))
			// A round trip ends with a simple query or with a Sync.
			if message[0] == 'Q' || message[0] == 'S' {
				p.countRoundTrip(isPoll)
				isPoll = false
			}

			if message[0] == 'd' && p.holdCopy.CompareAndSwap(true, false) {
				select {
				case <-p.release:
				case <-p.t.Context().Done():
				}
			}
			return true
		})
	}()
	const committed = "C\x00\x00\x00\x0bCOMMIT\x00"
	relay(client, database, 1, func(message []byte) bool {
		return string(message) != committed || !p.loseCommit.CompareAndSwap(true, false)
	})
}

func (p *proxy) countRoundTrip(isPoll bool) {
	if isPoll {
		p.polls.Add(1)
		p.pollsInARow.Add(1)
	} else {
		p.pollsInARow.Store(0)
	}
}

// relay copies messages, each a type, a length and a body, until one may not pass or a side hangs up.
func relay(to io.Writer, from io.Reader, firstTypeBytes int, mayPass func(message []byte) bool) {
	reader := bufio.NewReader(from)
	for typeBytes := firstTypeBytes; ; typeBytes = 1 {
		header, err := reader.Peek(typeBytes + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeBytes+int(binary.BigEndian.Uint32(header[typeBytes:])))
		if _, err := io.ReadFull(reader, message); err != nil || !mayPass(message) {
			return
		}
		if _, err := to.Write(message); err != nil {
			return
		}
	}
}

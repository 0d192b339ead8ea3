package connections

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"
	"time"
)

const testUnusedLimit = 3

// serveVisits starts a server that treats every request as a visit.
func serveVisits(t *testing.T) (listener *Listener, dial func() net.Conn) {
	listener, dial = listen(t, 100)
	server := &http.Server{Handler: http.HandlerFunc(CloseIfCrowded), ConnState: TrackState, ConnContext: AddToContext}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return listener, dial
}

// visit sends a request, and reports whether its answer leaves the connection open.
func visit(t *testing.T, client net.Conn) (staysOpen bool) {
	t.Helper()
	_ = client.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(client, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(client), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return !response.Close
}

func waitFor(t *testing.T, what string, isTrue func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !isTrue() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(time.Millisecond)
	}
}

func waitForUnused(t *testing.T, listener *Listener, count int64) {
	t.Helper()
	waitFor(t, "the unused connections are counted", func() bool { return listener.unusedCount.Load() == count })
}

func TestVisitorsPastTheLimitOfUnusedConnectionsAreAnsweredAndClosed(t *testing.T) {
	listener, dial := serveVisits(t)
	var kept []net.Conn
	for range testUnusedLimit {
		client := dial()
		if !visit(t, client) {
			t.Fatal("a connection under the limit was closed")
		}
		kept = append(kept, client)
	}
	waitForUnused(t, listener, testUnusedLimit)

	for range 10 {
		if visit(t, dial()) {
			t.Fatal("a connection past the limit stays open")
		}
	}
	waitFor(t, "only the first connections are open", func() bool { return listener.Open() == testUnusedLimit })

	for _, client := range kept {
		if !visit(t, client) {
			t.Error("a connection that was kept is closed after its next request")
		}
		client.Close()
	}
	waitFor(t, "all connections are closed", func() bool { return listener.Open() == 0 })
	waitForUnused(t, listener, 0)
	if !visit(t, dial()) {
		t.Error("a connection is closed although the others have left")
	}
}

func TestAConnectionInUseCountsAsUnusedOnlyAfterAPause(t *testing.T) {
	listener, _ := listen(t, 1)
	// The listener does not know this connection, so only the test sweeps it.
	busy := &conn{listener: listener}
	answerRequest := func() {
		TrackState(busy, http.StateActive)
		TrackState(busy, http.StateIdle)
	}
	expectUnused := func(when string, want int64) {
		t.Helper()
		if got := listener.unusedCount.Load(); got != want {
			t.Errorf("%s, %d connections count as unused", when, got)
		}
	}

	answerRequest()
	expectUnused("after the first request", 1)
	answerRequest()
	busy.markIfLongIdle(unusedSweeps)
	expectUnused("soon after the second request", 0)
	busy.markIfLongIdle(unusedSweeps + 1)
	expectUnused("after a pause", 1)
	answerRequest()
	expectUnused("after the third request", 0)
}

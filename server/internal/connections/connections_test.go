package connections

import (
	"errors"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

func listen(t *testing.T, limit int) (listener *Listener, dial func() net.Conn) {
	return listenWithin(t, Limits{Open: limit, Unused: testUnusedLimit, Silence: time.Minute})
}

func listenWithin(t *testing.T, limits Limits) (listener *Listener, dial func() net.Conn) {
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	listener = Limit(tcp, limits)
	t.Cleanup(func() { listener.Close() })
	return listener, func() net.Conn {
		client, err := net.Dial("tcp", tcp.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { client.Close() })
		return client
	}
}

func accept(t *testing.T, listener *Listener) net.Conn {
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { accepted.Close() })
	return accepted
}

func TestAClientPastTheLimitWaitsForASlot(t *testing.T) {
	listener, dial := listen(t, 1)
	for range 3 {
		dial()
	}
	first := accept(t, listener)
	first.Close()
	first.Close()
	accept(t, listener)
	// The third client is there, so only the limit can keep Accept from it.
	time.AfterFunc(sweepInterval, func() { listener.Close() })
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("the third client got %v", err)
	}
}

func TestIdleConnectionsMakeRoomForNewVisitors(t *testing.T) {
	listener, dial := listen(t, 4)
	server := &http.Server{Handler: http.NotFoundHandler(), ConnState: TrackState}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	for range 10 {
		client := dial()
		_ = client.SetDeadline(time.Now().Add(time.Minute))
		_, writeErr := client.Write([]byte("GET / HTTP/1.1\r\nHost: a\r\n\r\n"))
		if _, err := client.Read(make([]byte, 1)); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
}

func TestADeadlineEndsAReadAndCanThenBeLifted(t *testing.T) {
	listener, dial := listen(t, 1)
	client := dial()
	server := accept(t, listener)
	for _, deadline := range []time.Time{time.Now().Add(time.Millisecond), time.Unix(1, 0)} {
		_ = server.SetReadDeadline(deadline)
		if _, err := server.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("a read past %v gave %v", deadline, err)
		}
		_ = server.SetReadDeadline(time.Now().Add(time.Hour))
		_, writeErr := client.Write([]byte("x"))
		if _, err := server.Read(make([]byte, 1)); err != nil || writeErr != nil {
			t.Fatalf("a read with an hour left gave %v, %v", err, writeErr)
		}
	}
}

package connections

import (
	"errors"
	"io"
	"net/http"
	"testing"
	"time"
)

func TestACrowdedListenerHoldsBackAConnectionUntilItSendsSomething(t *testing.T) {
	listener, dial := listenWithin(t, Limits{Open: 10, Silence: time.Minute})
	silent := dial()
	speaking := dial()
	waitFor(t, "both are connected", func() bool { return listener.Open() == 2 })

	for _, client := range []io.Writer{speaking, silent} {
		if _, err := io.WriteString(client, "hello"); err != nil {
			t.Fatal(err)
		}
		accepted := accept(t, listener)
		_ = accepted.SetReadDeadline(time.Now().Add(time.Minute))
		heard := make([]byte, len("hello"))
		if _, err := io.ReadFull(accepted, heard); err != nil || string(heard) != "hello" {
			t.Fatalf("the accepted connection gave %q and %v", heard, err)
		}
	}
}

func TestAConnectionThatIsHeldBackIsClosedIfItStaysSilent(t *testing.T) {
	listener, dial := listenWithin(t, Limits{Open: 10, Silence: time.Millisecond})
	client := dial()
	_ = client.SetReadDeadline(time.Now().Add(time.Minute))

	if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the client read %v", err)
	}
	if listener.Open() != 0 {
		t.Error("the connection still has its slot")
	}
}

func TestClosingTheListenerEndsTheConnectionsThatItHoldsBack(t *testing.T) {
	listener, dial := listenWithin(t, Limits{Open: 10, Silence: time.Hour})
	client := dial()
	waitFor(t, "the client is connected", func() bool { return listener.Open() == 1 })

	listener.Close()

	_ = client.SetReadDeadline(time.Now().Add(5 * time.Second))
	if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the client read %v", err)
	}
}

func TestSilenceCountsAgainstTheFirstRequestOnly(t *testing.T) {
	held := &conn{}
	held.silence.Store(int64(4 * time.Second))
	now := time.Now()
	timeLeft := func() time.Duration {
		_ = held.SetReadDeadline(now.Add(10 * time.Second))
		return held.readDeadline.at.Sub(now)
	}

	TrackState(held, http.StateNew)
	if left := timeLeft(); left != 6*time.Second {
		t.Errorf("the first request has %s", left)
	}
	TrackState(held, http.StateActive)
	if left := timeLeft(); left != 10*time.Second {
		t.Errorf("the next request has %s", left)
	}
}

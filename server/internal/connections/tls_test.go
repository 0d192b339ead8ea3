package connections

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestACrowdedListenerAnswersAVisitorOverTLSAndThenCloses(t *testing.T) {
	// With a limit of 0, every connection is held back and every answer is the last.
	listener, dial := listenWithin(t, Limits{Open: 10, Unused: 0, Silence: time.Minute})
	server := &httptest.Server{
		Listener: listener,
		Config: &http.Server{
			Handler:           http.HandlerFunc(CloseIfCrowded),
			ConnState:         TrackState,
			ConnContext:       AddToContext,
			ReadHeaderTimeout: time.Minute,
		},
	}
	server.StartTLS()
	defer server.Close()
	trust := server.Client().Transport.(*http.Transport).TLSClientConfig

	client := tls.Client(dial(), &tls.Config{RootCAs: trust.RootCAs, ServerName: "127.0.0.1"})

	if visit(t, client) {
		t.Error("the connection stays open")
	}
	waitFor(t, "the connection has given its slot back", func() bool { return listener.Open() == 0 })
}

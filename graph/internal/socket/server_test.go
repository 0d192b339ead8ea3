package socket

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
)

// startServer serves sockets without a database. Its client has the bootstrap key, and can run no operation.
func startServer(t *testing.T) (*Server, *apitest.Client) {
	const key = "the bootstrap key of the socket tests"
	gate := apihttp.Gate{
		Services:  apihttp.Services{Access: access.NewService(nil, access.Config{BootstrapKey: key})},
		AddressOf: func(*http.Request) netip.Addr { return netip.IPv6Loopback() },
		HostsOf:   func(*http.Request) []string { return nil },
	}
	server := NewServer(gate, nil, budget.New(), slog.New(slog.DiscardHandler))
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := server.Serve(w, r); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(listener.Close)
	t.Cleanup(server.Close)
	return server, apitest.New(t, listener.URL, key)
}

func TestAWorkspaceAtItsLimitOfSocketsIsToldToTryAgainUntilOneCloses(t *testing.T) {
	t.Parallel()
	server, client := startServer(t)
	inWorkspace := fair.WithWorkspace(t.Context(), store.DefaultWorkspace)
	server.accepted.TryAcquire(inWorkspace, socketsPerWorkspace-1)
	last := client.Connect(apitest.CurrentProtocol)

	refused := client.Dial(apitest.CurrentProtocol, http.Header{"Authorization": {"Bearer " + client.Key}})
	refused.Send(apitest.Object{"type": "connection_init"})
	closed := refused.ExpectClose()
	if closed.Code != websocket.CloseTryAgainLater || !strings.Contains(closed.Text, "10000 for a workspace") {
		t.Errorf("the socket closed with %d %q", closed.Code, closed.Text)
	}

	_ = last.Conn.Close()
	apitest.Eventually(t, "the closed socket's place is free", func() bool {
		slot := server.accepted.TryAcquire(inWorkspace, 1)
		slot.Release()
		return slot != nil
	})
	client.Connect(apitest.CurrentProtocol)
}

func TestAnotherWorkspacesSocketsLeaveRoom(t *testing.T) {
	t.Parallel()
	server, client := startServer(t)
	if server.accepted.TryAcquire(fair.WithWorkspace(t.Context(), 2), socketsPerWorkspace) == nil {
		t.Fatal("a workspace cannot have as many sockets as its limit")
	}

	client.Connect(apitest.CurrentProtocol)
}

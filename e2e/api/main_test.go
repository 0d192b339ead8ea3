// Package api tests the public contract against a whole server on real Postgres.
// The server runs inside the test binary, where the race detector sees it.
package api

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/models"
	"github.com/waypost/waypost/server"
)

type object = apitest.Object

const somewhere = "https://example.com/"

func TestMain(m *testing.M) { pgtest.Main(m) }

type waypost struct {
	*apitest.Client
	t      *testing.T
	config server.Config
	stop   func()
}

// start runs a server on a new database, and makes the test parallel.
func start(t *testing.T, adjust ...func(*server.Config)) *waypost {
	t.Parallel()
	config := server.Config{
		DatabaseURL:    pgtest.URL(t),
		BootstrapKey:   "a-bootstrap-key-for-the-tests",
		CacheMiB:       32,
		JournalMiB:     64,
		ReportCacheMiB: 32,
		Schemes: []string{
			"mailto",
			"tel",
		},
		Output: io.Discard,
		Log:    slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	for _, change := range adjust {
		change(&config)
	}
	return run(t, config)
}

// replica runs another server on the same database.
func (w *waypost) replica() *waypost { return run(w.t, w.config) }

func run(t *testing.T, config server.Config) *waypost {
	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	config.Listen, config.DataDir = "127.0.0.1:"+strconv.Itoa(port), t.TempDir()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := server.Run(ctx, config); err != nil {
			t.Errorf("the server failed: %v", err)
		}
	})
	w := &waypost{
		apitest.New(t, "http://"+config.Listen, config.BootstrapKey),
		t,
		config,
		func() { cancel(); running.Wait() },
	}
	t.Cleanup(w.stop)
	apitest.Eventually(t, "the server is ready", func() bool {
		response, err := http.Get(w.URL + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return w
}

func (w *waypost) database() *pgx.Conn {
	conn, err := pgx.Connect(w.t.Context(), w.config.DatabaseURL)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func (w *waypost) exec(sql string, args ...any) {
	if _, err := w.database().Exec(w.t.Context(), sql, args...); err != nil {
		w.t.Fatal(err)
	}
}

// otherWorkspace makes one, and gives its ADMIN key.
func (w *waypost) otherWorkspace() *apitest.Client { return w.NewWorkspace("Other") }

// link makes a link to somewhere+code.
func (w *waypost) link(code string, tags ...string) *models.Link {
	w.t.Helper()
	return w.MustCreate(object{"destinationUrl": somewhere + code, "code": code, "tags": tags})
}

func together[T any](count int, work func(i int) T) []T {
	results := make([]T, count)
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { results[i] = work(i) })
	}
	all.Wait()
	return results
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func equalList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func refused(t *testing.T, payload apitest.Payload, code models.ErrorCode, field, cause string) {
	t.Helper()
	if fault := payload.FirstError(); payload.Link != nil || fault.Code != code || fault.Field != field ||
		!strings.Contains(fault.Message, cause) {
		t.Errorf("got %+v %+v, want %s on %s with %q", payload.Link, payload.UserErrors, code, field, cause)
	}
}

func failed(t *testing.T, fault apitest.GraphQLError, code, cause string) {
	t.Helper()
	if fault.Extensions.Code != code || !strings.Contains(fault.Message, cause) {
		t.Errorf("got %.300v, want %s with %q", fault, code, cause)
	}
}

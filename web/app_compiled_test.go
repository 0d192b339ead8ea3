//go:build !embedapp

package web

import (
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func module(body string) fs.FS {
	return fstest.MapFS{
		"go.mod":           {Data: []byte("module example.com/tiny\n\ngo 1.26\n")},
		"go.sum":           {},
		"models/models.go": {Data: []byte("package models\n")},
		"app/main.go":      {Data: []byte("package main\n\nfunc main() {" + body + "}\n")},
	}
}

// useHome moves the user's folders, but leaves the toolchain its warm build cache.
func useHome(t *testing.T, home string) {
	t.Helper()
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", t.TempDir())
}

func removeToolchain(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GOROOT", "")
}

func start(t *testing.T, source fs.FS) http.Handler {
	return NewHandler(t.Context(), source, slog.New(slog.NewTextHandler(t.Output(), nil)))
}

func expectOutcome(t *testing.T, h http.Handler, want state, words string) {
	t.Helper()
	for get(h, statePath).Body.String() == string(stateCompiling) {
		time.Sleep(10 * time.Millisecond)
	}
	got, page := get(h, statePath).Body.String(), get(h, "/admin/").Body.String()
	if got != string(want) || !strings.Contains(page, words) {
		t.Fatalf("the state is %s, want %s with %q in:\n%s", got, want, words, page)
	}
}

func TestTwoStartsAtOnceCompileAndALaterOneNeedsNoToolchain(t *testing.T) {
	useHome(t, t.TempDir())
	t.Setenv("GOFLAGS", "-mod=vendor -race")
	t.Setenv("GOWORK", filepath.Join(t.TempDir(), "go.work"))
	t.Setenv("GO111MODULE", "off")
	first, second := start(t, module("")), start(t, module(""))
	expectOutcome(t, first, stateReady, ".wasm")
	expectOutcome(t, second, stateReady, ".wasm")

	removeToolchain(t)
	later := start(t, module(""))
	if wasm := get(later, wasmPath(later)).Body.String(); !strings.HasPrefix(wasm, "\x00asm") {
		t.Errorf("the cached app starts with %.20q", wasm)
	}
	expectOutcome(t, start(t, module("println()")), stateNoToolchain, "make build")
}

func TestWithoutAHomeTheAppIsCachedInTheTemporaryFolder(t *testing.T) {
	useHome(t, "")
	expectOutcome(t, start(t, module("")), stateReady, ".wasm")
	removeToolchain(t)
	expectOutcome(t, start(t, module("")), stateReady, ".wasm")

	// Once others could have written there, what it holds is not served.
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), "waypost-admin-*"))
	if len(folders) != 1 || os.Chmod(folders[0], 0o777) != nil {
		t.Fatalf("the cache folders are %q", folders)
	}
	expectOutcome(t, start(t, module("")), stateNoToolchain, "needs Go")
}

func TestADamagedCacheIsMended(t *testing.T) {
	useHome(t, t.TempDir())
	expectOutcome(t, start(t, module("")), stateReady, ".wasm")
	cache, _ := os.UserCacheDir()
	files, _ := filepath.Glob(filepath.Join(cache, "waypost", "admin", "*", "app.wasm.gz"))
	if len(files) != 1 || os.Truncate(files[0], 1000) != nil {
		t.Fatalf("the cached files are %q", files)
	}
	expectOutcome(t, start(t, module("")), stateReady, ".wasm")

	removeToolchain(t)
	h := start(t, module(""))
	if size := request(h, http.MethodGet, wasmPath(h), "gzip").Body.Len(); size < 100_000 {
		t.Errorf("the app has %d bytes", size)
	}
}

func TestAFailedCompilationPointsToTheLog(t *testing.T) {
	useHome(t, t.TempDir())
	expectOutcome(t, start(t, module("not Go")), stateFailed, "log has the cause")
}

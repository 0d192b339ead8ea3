package managed

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/waypost/waypost/internal/testkit/pstest"
)

func TestANewDatabase(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server, logs := start(t, dir)
	url := server.URL()

	t.Run("is durable, in UTF-8 and byte order, without JIT", func(t *testing.T) {
		expect(t, url, "SHOW fsync", "on")
		expect(t, url, "SHOW synchronous_commit", "on")
		expect(t, url, "SHOW data_checksums", "on")
		expect(t, url, "SHOW server_encoding", "UTF8")
		expect(t, url, "SHOW jit", "off")
		expect(t, url, "SELECT 'Z' < 'a'", "t")
	})
	t.Run("has only a private socket", func(t *testing.T) {
		expect(t, url, "SHOW listen_addresses", "")
		for _, path := range []string{dir, filepath.Join(dir, ".s.PGSQL."+socketPort)} {
			info, err := os.Stat(path)
			check(t, err)
			if info.Mode().Perm() != 0o700 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
		}
	})
	t.Run("runs unprivileged, out of reach of Ctrl-C", func(t *testing.T) {
		process, found := pstest.Find(t, postmaster(t, dir))
		if !found || process.UID == 0 || process.Group == syscall.Getpgrp() {
			t.Errorf("Postgres is %+v, and our group is %d", process, syscall.Getpgrp())
		}
	})
	t.Run("logs no statement and no value", func(t *testing.T) {
		for _, statement := range []string{
			"SELECT 'secret'::int",
			"CREATE TABLE once (t text UNIQUE); INSERT INTO once VALUES ('secret'), ('secret')",
			"DO $$ BEGIN RAISE WARNING 'secret'; RAISE 'secret'; END $$",
		} {
			_, err := ask(t, url, statement)
			expectError(t, err, "SQLSTATE")
		}
		expect(t, url, "DO $$ BEGIN RAISE LOG 'last line'; END $$ -- secret", "")
		waitFor(t, "the log", func() bool { return logs.has("last line") })
		if logs.has("secret") {
			t.Error("the log quotes a statement or a value")
		}
	})
	t.Run("stops cleanly and leaves no process", func(t *testing.T) {
		pid := postmaster(t, dir)
		family := append(pstest.Descendants(t, pid), pid)
		check(t, server.Stop())
		if left := pstest.Running(t, family...); len(left) > 0 || !logs.has("database system is shut down") {
			t.Errorf("no clean shutdown; still running: %v", left)
		}
	})
}

func TestAnOperatorCanTuneButNotExposeTheDatabase(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server, _ := start(t, dir)
	expect(t, server.URL(), "ALTER SYSTEM SET work_mem = '7MB'", "")
	expect(t, server.URL(), "ALTER SYSTEM SET listen_addresses = '127.0.0.1'", "")
	check(t, server.Stop())

	server, _ = start(t, dir)
	expect(t, server.URL(), "SHOW work_mem", "7MB")
	expect(t, server.URL(), "SHOW listen_addresses", "")
}

func TestADeadPostgresIsRestartedUntilItComesBack(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server, logs := start(t, dir)
	expect(t, server.URL(), "CREATE TABLE kept AS SELECT 42 AS n", "")

	config := filepath.Join(dir, dataName, "postgresql.auto.conf")
	check(t, os.WriteFile(config, []byte("no_such_setting = 1\n"), 0o600))
	check(t, syscall.Kill(postmaster(t, dir), syscall.SIGKILL))
	waitFor(t, "attempts that back off", func() bool { return logs.has("retry_in=400ms") })
	if !logs.has(`unrecognized configuration parameter \"no_such_setting\"`) {
		t.Error("the log does not say why Postgres fails to start")
	}

	check(t, os.WriteFile(config, nil, 0o600))
	waitFor(t, "the restart", func() bool { return logs.has("managed database is back") })
	expect(t, server.URL(), "SELECT n FROM kept", "42")
}

func TestAStartCanBeCancelledAndMadeAgain(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		_, err := Start(ctx, dir, slog.New(slog.DiscardHandler))
		result <- err
	}()
	waitFor(t, "initdb", func() bool { return exists(filepath.Join(dir, scratchName)) })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the cancellation", err)
	}

	ctx, cancel = context.WithCancel(t.Context())
	server, err := Start(ctx, dir, slog.New(slog.DiscardHandler))
	cancel() // once started, the database no longer depends on it
	check(t, err)
	expect(t, server.URL(), "SELECT 1", "1")
	check(t, server.Stop())
}

func TestALongPrivateRelativeAndOddPathWorks(t *testing.T) {
	t.Parallel()
	workDir := t.TempDir()
	parent := filepath.Join(`a b,c 'd' "e" $HOME %41 größe`, strings.Repeat("long", 50))
	check(t, os.MkdirAll(filepath.Join(workDir, parent), 0o700))
	startOwner(t, workDir, filepath.Join(parent, "postgres")).expectStart(t, 1)
	if !exists(filepath.Join(workDir, parent, "postgres", dataName, "PG_VERSION")) {
		t.Error("the data is not where it was asked for")
	}
}

func TestTheUsersPostgresVariablesAreIgnored(t *testing.T) {
	t.Parallel()
	startOwner(t, "", newDir(t),
		"PGDATA=/nonexistent", "PGHOST=/nonexistent", "PGPORT=1", "PGUSER=other", "PGDATABASE=other",
		"PGSERVICE=other", "PGOPTIONS=-c default_transaction_read_only=on", "LC_ALL=xx_XX.none",
	).expectStart(t, 1)
}

func TestWithoutProcALinkInTmpServesAsTheAlias(t *testing.T) {
	t.Parallel()
	// Without /proc, Postgres's own account must be able to cross the parents.
	dir := filepath.Join(publicDir(t), "a, b", strings.Repeat("long", 50))
	check(t, os.MkdirAll(dir, 0o755))
	folder, err := openFolder(dir)
	check(t, err)
	if folder.linkDir == "" {
		check(t, folder.aliasByLink())
	}
	cluster := &Cluster{folder: folder, log: slog.New(slog.DiscardHandler)}
	check(t, cluster.prepare(t.Context()))
	process, err := cluster.Launch(t.Context())
	check(t, err)
	expect(t, cluster.URL(), "SHOW unix_socket_directories", filepath.Join(folder.linkDir, "db"))
	check(t, process.Stop())
	check(t, cluster.Close())
	if exists(folder.linkDir) || !exists(filepath.Join(dir, dataName)) {
		t.Error("closing must remove the link and keep the data")
	}
}

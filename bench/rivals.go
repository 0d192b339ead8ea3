package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// All rivals serve the small instance's links.
const rivalLinks = `SELECT code, destination_url FROM links ORDER BY id LIMIT 10000`

func (r *rig) startRivals(ctx context.Context) (err error) {
	if _, err := r.small.db.Exec(ctx, `
		DROP TABLE IF EXISTS naive_links, naive_clicks;
		CREATE TABLE naive_links AS `+rivalLinks+`; ALTER TABLE naive_links ADD PRIMARY KEY (code);
		CREATE TABLE naive_clicks (id bigserial PRIMARY KEY, code text, at timestamptz DEFAULT now(), address text, agent text)`); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for name, into := range map[string]**process{"bare": &r.bare, "naive": &r.naive} {
		*into, err = r.launch(ctx, "/none", http.StatusNotFound, func(address string) (*exec.Cmd, error) {
			return exec.Command(self, "-rival", name, address, r.databaseURL(r.small.db.Config().Database)), nil
		})
		if err != nil {
			return err
		}
	}
	r.nginx, err = r.launch(ctx, "/none", http.StatusNotFound, func(address string) (*exec.Cmd, error) { return r.nginxCommand(ctx, address) })
	return err
}

func readRivalLinks(ctx context.Context, db *pgx.Conn) (map[string]string, error) {
	links := map[string]string{}
	var code, destination string
	rows, _ := db.Query(ctx, rivalLinks) // ForEachRow has the error.
	_, err := pgx.ForEachRow(rows, []any{&code, &destination}, func() error {
		links[code] = destination
		return nil
	})
	return links, err
}

func (r *rig) nginxCommand(ctx context.Context, address string) (*exec.Cmd, error) {
	links, err := readRivalLinks(ctx, r.small.db)
	if err != nil {
		return nil, err
	}
	// nginx's map ignores letter case, and refuses two keys that differ only in it.
	entries := map[string]string{}
	for code, destination := range links {
		entries[strings.ToLower(code)] = destination
	}
	var config strings.Builder
	config.WriteString("daemon off; worker_processes auto; pid nginx.pid; error_log stderr; events {}\nhttp {\n")
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		fmt.Fprintf(&config, "%s_temp_path nginx-temp;\n", kind)
	}
	config.WriteString("access_log nginx-access.log; keepalive_requests 1000000; map_hash_max_size 65536; map_hash_bucket_size 128;\nmap $uri $to {\n")
	for code, destination := range entries {
		fmt.Fprintf(&config, "/%s %q;\n", code, destination)
	}
	fmt.Fprintf(&config, "}\nserver { listen %s reuseport; if ($to = '') { return 404; } add_header Cache-Control no-store; return 302 $to; }\n}\n", address)
	path := filepath.Join(r.dir, "nginx.conf")
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	return exec.Command(program, "-e", "stderr", "-p", r.dir, "-c", path), os.WriteFile(path, []byte(config.String()), 0o600)
}

// serveRival runs "bare", which redirects from a map and records nothing, or "naive", which selects and then inserts.
func serveRival(ctx context.Context, name, address, databaseURL string) error {
	pool, err := pgxpool.New(ctx, databaseURL+"&pool_max_conns=16")
	if err != nil {
		return err
	}
	defer pool.Close()
	var links map[string]string
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) (err error) {
		links, err = readRivalLinks(ctx, conn.Conn())
		return err
	})
	if err != nil {
		return err
	}
	find := func(_ *http.Request, code string) string { return links[code] }
	if name == "naive" {
		find = func(r *http.Request, code string) (destination string) {
			if pool.QueryRow(ctx, `SELECT destination_url FROM naive_links WHERE code = $1`, code).Scan(&destination) != nil {
				return ""
			}
			if _, err := pool.Exec(ctx, `INSERT INTO naive_clicks (code, address, agent) VALUES ($1, $2, $3)`, code, r.RemoteAddr, r.UserAgent()); err != nil {
				return ""
			}
			return destination
		}
	}
	server := &http.Server{Addr: address, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		destination := find(r, r.URL.Path[1:])
		if destination == "" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Location", destination)
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusFound)
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

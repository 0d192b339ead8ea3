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

// The rivals are other ways to redirect: nginx, and two Go servers that are this program run with -rival.
const (
	// bareRival redirects from a map, and records nothing.
	bareRival = "bare"
	// naiveRival selects each link from Postgres, and then inserts its click.
	naiveRival = "naive"
)

// rivalLinksSQL reads the links of an instance, which a rival then serves too.
const rivalLinksSQL = `SELECT code, destination_url FROM links`

const naiveTablesSQL = `
	CREATE TABLE naive_links AS ` + rivalLinksSQL + `;
	ALTER TABLE naive_links ADD PRIMARY KEY (code);
	CREATE TABLE naive_clicks (
		id bigserial PRIMARY KEY, code text, at timestamptz DEFAULT now(), address text, agent text
	)`

// nginxConfig takes the entries of the map, and the address.
const nginxConfig = `
daemon off;
worker_processes auto;
pid nginx.pid;
error_log stderr;
events {}
http {
	client_body_temp_path nginx-temp;
	proxy_temp_path nginx-temp;
	fastcgi_temp_path nginx-temp;
	uwsgi_temp_path nginx-temp;
	scgi_temp_path nginx-temp;
	access_log nginx-access.log;
	keepalive_requests 1000000;
	map_hash_max_size 65536;
	map_hash_bucket_size 128;
	map $uri $to {
		%s
	}
	server {
		listen %s reuseport;
		if ($to = '') { return 404; }
		add_header Cache-Control no-store;
		return 302 $to;
	}
}
`

// startRival runs the bare or the naive rival with an instance's links, until the section ends.
func (b *benchmark) startRival(ctx context.Context, name string, linksOf *instance) (*process, error) {
	if name == naiveRival {
		if _, err := linksOf.db.Exec(ctx, naiveTablesSQL); err != nil {
			return nil, err
		}
	}

	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}

	command := exec.Command(self, "-rival", name, address, b.databaseURL(linksOf.name))
	return b.launchRival(ctx, command, address)
}

// startNginx runs nginx with an instance's links, until the section ends.
func (b *benchmark) startNginx(ctx context.Context, linksOf *instance) (*process, error) {
	links, err := readRivalLinks(ctx, b.databaseURL(linksOf.name))
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}

	configFile := filepath.Join(b.dir, "nginx.conf")
	config := fmt.Sprintf(nginxConfig, nginxMapEntries(links), address)
	if err := os.WriteFile(configFile, []byte(config), 0o600); err != nil {
		return nil, err
	}

	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	command := exec.Command(program, "-e", "stderr", "-p", b.dir, "-c", configFile)
	return b.launchRival(ctx, command, address)
}

func (b *benchmark) launchRival(ctx context.Context, command *exec.Cmd, address string) (*process, error) {
	rival, err := b.launch(ctx, command, address, readiness{path: "/none", status: http.StatusNotFound})
	if err != nil {
		return nil, err
	}
	b.atSectionEnd(func() error {
		rival.stop()
		return nil
	})
	return rival, nil
}

func nginxMapEntries(links map[string]string) string {
	// nginx's map ignores letter case, and refuses two keys that differ only in it.
	caseless := map[string]string{}
	for code, destination := range links {
		caseless[strings.ToLower(code)] = destination
	}

	var entries strings.Builder
	for code, destination := range caseless {
		fmt.Fprintf(&entries, "/%s %q;\n", code, destination)
	}
	return entries.String()
}

// readRivalLinks maps each code to its destination.
func readRivalLinks(ctx context.Context, databaseURL string) (map[string]string, error) {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)

	links := map[string]string{}
	var code, destination string
	rows, _ := conn.Query(ctx, rivalLinksSQL) // ForEachRow has the error.
	_, err = pgx.ForEachRow(rows, []any{&code, &destination}, func() error {
		links[code] = destination
		return nil
	})
	return links, err
}

// serveRival runs the bare or the naive rival until ctx ends.
func serveRival(ctx context.Context, name, address, databaseURL string) error {
	if name == naiveRival {
		pool, err := pgxpool.New(ctx, databaseURL+"&pool_max_conns=16")
		if err != nil {
			return err
		}
		defer pool.Close()
		return serveRedirects(ctx, address, func(r *http.Request, code string) string {
			return selectThenInsert(ctx, pool, r, code)
		})
	}

	links, err := readRivalLinks(ctx, databaseURL)
	if err != nil {
		return err
	}
	return serveRedirects(ctx, address, func(_ *http.Request, code string) string { return links[code] })
}

// selectThenInsert records a click and returns its destination. It returns "" for an unknown code or after an error.
func selectThenInsert(ctx context.Context, pool *pgxpool.Pool, r *http.Request, code string) string {
	var destination string
	err := pool.QueryRow(ctx, `SELECT destination_url FROM naive_links WHERE code = $1`, code).Scan(&destination)
	if err != nil {
		return ""
	}

	_, err = pool.Exec(ctx, `INSERT INTO naive_clicks (code, address, agent) VALUES ($1, $2, $3)`,
		code, r.RemoteAddr, r.UserAgent())
	if err != nil {
		return ""
	}
	return destination
}

// serveRedirects redirects each request to the destination that find returns, or answers 404 if that is empty.
func serveRedirects(ctx context.Context, address string, find func(r *http.Request, code string) string) error {
	handler := func(w http.ResponseWriter, r *http.Request) {
		destination := find(r, r.URL.Path[1:])
		if destination == "" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Location", destination)
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusFound)
	}

	server := &http.Server{Addr: address, Handler: http.HandlerFunc(handler)}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

package admin_test

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy stands between the browser and a server, as a load balancer or a poor network does.
type proxy struct {
	url  string
	host atomic.Pointer[string]
	// loseAnswer lets the next API request do its work, and answers it with 502.
	loseAnswer atomic.Bool
	// wasm, while locked, holds the download of the app.
	wasm sync.RWMutex
}

func startProxy(t *testing.T, s server) *proxy {
	p := &proxy{}
	p.sendTo(s)
	forward := &httputil.ReverseProxy{
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", *p.host.Load()
		},
		ModifyResponse: func(r *http.Response) error {
			if strings.HasSuffix(r.Request.URL.Path, ".wasm") {
				p.wasm.RLock()
				defer p.wasm.RUnlock()
			}
			if r.Request.Method == http.MethodPost && p.loseAnswer.Swap(false) {
				return errors.New("lost on purpose")
			}
			return nil
		},
	}
	p.url = serve(t, forward.ServeHTTP)
	return p
}

func (p *proxy) sendTo(s server) {
	host := strings.TrimPrefix(s.URL, "http://")
	p.host.Store(&host)
}

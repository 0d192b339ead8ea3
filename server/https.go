package server

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/server/internal/certs"
	"github.com/waypost/waypost/server/internal/connections"
)

// httpsHandler stands in front of the router when Waypost gets its own certificates.
// On plain HTTP it answers the authority's challenges, and redirects visitors to HTTPS.
type httpsHandler struct {
	routes       *router
	base         destination.Base
	certificates *certs.Manager
	connections  *connections.Listener
	// monitor is nil until the database has been reached.
	monitor atomic.Pointer[feed.Monitor]
}

// openHTTPS reads the saved certificates, and opens the port for HTTPS.
func openHTTPS(s *settings, routes *router) (*httpsHandler, error) {
	certificates, err := certs.Open(filepath.Join(s.DataDir, certificatesFolder), *s.authority, s.Log)
	if err != nil {
		return nil, fmt.Errorf("open the folder of certificates: %w", err)
	}
	listener, err := listenTCP(s.HTTPS.HTTPSListen)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_HTTPS_LISTEN: %w", err)
	}
	s.Log.Info("listening for HTTPS", "address", listener.Addr().String())
	return &httpsHandler{routes: routes, base: s.base, certificates: certificates, connections: listener}, nil
}

// listener offers no HTTP/2, since the limit on connections would not bound its streams.
func (h *httpsHandler) listener() net.Listener {
	return tls.NewListener(h.connections, &tls.Config{
		GetCertificate: h.certificates.GetCertificate,
		NextProtos:     []string{"http/1.1"},
	})
}

// start allows certificates to be ordered, now that the domains and the instance's secret are known.
func (h *httpsHandler) start(core *core) error {
	h.monitor.Store(core.monitor)
	return h.certificates.Start(core.database.instance.Secret, h.needOf)
}

// needOf keeps only the hosts of short URLs renewed. A domain's twin with or without "www.", or a removed domain,
// may well have left DNS, and its renewals would then fail for ever.
func (h *httpsHandler) needOf(name string) certs.Need {
	domain := h.monitor.Load().Domains().Known(h.base, name)
	switch {
	case domain == nil:
		return certs.Never
	case name == h.base.Name(), name == domain.Name && !domain.IsRemoved:
		return certs.Always
	}
	return certs.WhenVisited
}

func (h *httpsHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.TLS != nil {
		h.routes.ServeHTTP(w, r)
		return
	}

	name := destination.NameInHeader(r.Host)
	if answer, isChallenge := h.certificates.AnswerChallenge(name, r.URL.Path); isChallenge {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, answer) // It fails only when the authority has left.
		return
	}

	// Other hosts are served over plain HTTP, so that health checks and scrapes can go by address.
	base, isServed := h.baseOf(name)
	if !isServed || h.routes.proxies.SentOverHTTPS(r) {
		h.routes.ServeHTTP(w, r)
		return
	}

	// The slash is always added, since a target that starts without one could otherwise add to the host.
	target := strings.TrimPrefix(r.URL.RequestURI(), "/")
	connections.CloseIfCrowded(w, r)
	w.Header().Set("Location", base.String()+"/"+target)
	w.Header().Set("Cache-Control", "private, no-store")
	w.WriteHeader(http.StatusPermanentRedirect)
}

// baseOf returns the start of the short URLs that a host stands for. A removed or unknown host has none.
func (h *httpsHandler) baseOf(name string) (base destination.Base, isServed bool) {
	monitor := h.monitor.Load()
	if monitor == nil {
		return h.base, name == h.base.Name()
	}

	domain := monitor.Domains().Known(h.base, name)
	switch {
	case domain == nil || domain.IsRemoved:
		return destination.Base{}, false
	case domain.IsDefault():
		return h.base, true
	}
	host := destination.Host{Name: domain.Name, Port: domain.Port}
	return h.base.On(host.String()), true
}

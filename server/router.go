package server

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/waypost/waypost/graph"
	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/redirect/proxy"
	"github.com/waypost/waypost/models"
	"github.com/waypost/waypost/server/internal/calls"
	"github.com/waypost/waypost/server/internal/connections"
	"github.com/waypost/waypost/server/internal/reference"
	"github.com/waypost/waypost/server/internal/rest"
	"github.com/waypost/waypost/server/internal/signin"
	"github.com/waypost/waypost/server/internal/yourls"
	"github.com/waypost/waypost/web"
)

// startGracePeriod is how long into a start requests wait for the core, rather than fail.
// A balancer goes on sending requests to a process that is restarted before its health checks have failed.
const startGracePeriod = 3 * time.Second

// router chooses a handler by the request's host and then, on the default domain, by its path.
// It stands in for http.ServeMux, which would rewrite a path such as "/code/." before the redirect saw it.
type router struct {
	// isEdge leaves out the API and the admin app.
	isEdge  bool
	base    destination.Base
	proxies *proxy.Resolver

	// These need no database.
	admin       http.Handler
	reference   reference.Handler
	calls       *calls.Middleware
	metrics     *prometheus.Registry
	bootstrap   access.BootstrapCheck
	connections *connections.Listener
	// https is nil without automatic HTTPS.
	https *httpsHandler

	// core is nil until the database has been reached.
	core atomic.Pointer[core]
	// notReadyCause is nil unless the start has found the instance's data missing.
	notReadyCause atomic.Pointer[string]
	// isStopping is true from the signal to stop on.
	isStopping atomic.Bool
	// Requests that need the core wait for gracePeriod to end, which releaseRequests can make it do early.
	gracePeriod     context.Context
	releaseRequests context.CancelFunc
}

func newRouter(ctx context.Context, s *settings, listener *connections.Listener) *router {
	metrics := prometheus.NewRegistry()
	rt := &router{
		isEdge:      s.isEdge,
		base:        s.base,
		proxies:     s.proxies,
		calls:       calls.NewMiddleware(s.Log, s.proxies.MaySetRequestID, metrics),
		metrics:     metrics,
		bootstrap:   access.NewBootstrapCheck(s.BootstrapKey),
		connections: listener,
	}
	rt.gracePeriod, rt.releaseRequests = context.WithTimeout(ctx, startGracePeriod)
	if !s.isEdge {
		rt.admin = web.NewHandler(ctx, s.AppSource, s.Log)
	}
	return rt
}

func (rt *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	core := rt.core.Load()
	if core == nil && rt.waitsForCore(r) {
		core = rt.waitForCore(r.Context())
	}
	if core == nil {
		rt.serveWhileStarting(w, r)
		return
	}

	domain := core.redirect.DomainOf(r)
	path := r.URL.Path
	api, isCall := apiOf(path)
	switch {
	case domain.IsRemoved:
		connections.CloseIfCrowded(w, r)
		core.redirect.ServeRemoved(w)
	case !domain.IsDefault():
		// A custom domain has nothing but links.
		connections.CloseIfCrowded(w, r)
		core.redirect.Serve(w, r, domain)
	case isCall:
		rt.calls.Serve(api, w, r, rt.serveCall)
	case path == "/healthz":
		writeText(w, http.StatusOK, "alive")
	case path == "/readyz":
		rt.serveReadiness(w, core)
	case core.probe.Answer(w, r):
		// The request came from `waypost doctor`, and has been answered.
	default:
		connections.CloseIfCrowded(w, r)
		core.redirect.Serve(w, r, domain)
	}
}

// apiOf returns the group of routes that a path belongs to. isCall is false for a path that may be a short link.
func apiOf(path string) (api calls.API, isCall bool) {
	firstSegment, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch {
	case firstSegment == "admin":
		return calls.Admin, true
	case path == "/graphql":
		return calls.GraphQL, true
	case path == "/metrics":
		return calls.Metrics, true
	case firstSegment != "v1":
		return calls.YOURLS, yourls.Serves(path)
	case signin.Serves(path):
		return calls.SignIn, true
	case path == "/v1/imports", path == "/v1/exports":
		return calls.Files, true
	}
	return calls.REST, true
}

// serveCall answers a request to the API, the admin app or the metrics, with or without a core.
func (rt *router) serveCall(api calls.API, w http.ResponseWriter, r *http.Request) {
	core := rt.core.Load()
	switch {
	case api == calls.Metrics:
		if err := rt.serveMetrics(w, r, core); err != nil {
			rest.WriteProblem(w, err)
		}
	case rt.isEdge:
		const message = "This Waypost only redirects. The API and the admin app are on its other replicas."
		writeText(w, http.StatusNotFound, message)
	case r.URL.Path == "/admin":
		redirectToAdmin(w, r)
	case api == calls.Admin:
		rt.admin.ServeHTTP(w, r)
	case apihttp.ShareAcrossOrigins(w, r):
		// The request was a CORS preflight, which needs neither a key nor the database, and has been answered.
	case api == calls.REST && reference.Serves(r.URL.Path):
		rt.reference.ServeHTTP(w, r)
	case core == nil:
		refuseCallWhileStarting(api, w, r)
	case api == calls.GraphQL:
		core.graph.ServeHTTP(w, r)
	case api == calls.SignIn:
		core.signIn.ServeHTTP(w, r)
	case api == calls.YOURLS:
		core.yourls.ServeHTTP(w, r)
	default:
		core.rest.ServeHTTP(w, r)
	}
}

// serveReadiness stays ready through an outage of the database, since cached links still redirect.
func (rt *router) serveReadiness(w http.ResponseWriter, core *core) {
	switch {
	case rt.isStopping.Load():
		writeText(w, http.StatusServiceUnavailable, "Waypost is stopping.")
	case !core.redirect.IsWarm():
		writeText(w, http.StatusServiceUnavailable, "Waypost is warming its cache.")
	default:
		writeText(w, http.StatusOK, "ready")
	}
}

// waitsForCore is false for health checks and scrapes, and for the admin app's files on the default domain.
func (rt *router) waitsForCore(r *http.Request) bool {
	path := r.URL.Path
	api, isCall := apiOf(path)
	switch {
	case path == "/healthz", path == "/readyz", isCall && api == calls.Metrics:
		return false
	case isCall && api == calls.Admin:
		return rt.mayBeForCustomDomain(r)
	}
	return true
}

// waitForCore returns nil if there is still no core at the end of the grace period.
func (rt *router) waitForCore(ctx context.Context) *core {
	select {
	case <-rt.gracePeriod.Done():
	case <-ctx.Done():
	}
	return rt.core.Load()
}

// serveWhileStarting answers a request before the database has been reached.
func (rt *router) serveWhileStarting(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	api, isCall := apiOf(path)
	leadsToAdmin := path == "/" || isCall && api == calls.Admin
	cause := rt.notReadyCause.Load()
	switch {
	case leadsToAdmin && rt.mayBeForCustomDomain(r):
		// The admin app must never show on a custom domain.
		writeText(w, http.StatusServiceUnavailable, errStarting().Message)
	case isCall:
		rt.calls.Serve(api, w, r, rt.serveCall)
	case path == "/healthz":
		writeText(w, http.StatusOK, "alive")
	case path == "/" && !rt.isEdge:
		redirectToAdmin(w, r)
	case path == "/readyz" && cause != nil:
		writeText(w, http.StatusServiceUnavailable, "Waypost is not ready: "+*cause+".")
	default:
		writeText(w, http.StatusServiceUnavailable, errStarting().Message)
	}
}

func (rt *router) setNotReadyCause(cause string) {
	rt.notReadyCause.Store(&cause)
}

// mayBeForCustomDomain is for the time before the domains are known. It is false if a request is for the base URL's
// host, or for one that no domain can have, such as an IP address.
func (rt *router) mayBeForCustomDomain(r *http.Request) bool {
	return slices.ContainsFunc(rt.proxies.HostsOf(r), func(name string) bool {
		_, err := destination.ParseHost(name)
		return err == nil && name != rt.base.Name()
	})
}

func errStarting() *models.Error {
	return models.Errorf(models.Unavailable, "", "Waypost is waiting for its database. Try again in a moment.")
}

// refuseCallWhileStarting writes the error in the form that the API's clients expect.
func refuseCallWhileStarting(api calls.API, w http.ResponseWriter, r *http.Request) {
	switch api {
	case calls.GraphQL:
		graph.WriteError(w, r, errStarting())
	case calls.YOURLS:
		yourls.WriteError(w, r, errStarting())
	default:
		rest.WriteProblem(w, errStarting())
	}
}

func redirectToAdmin(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "private, no-store")
	http.Redirect(w, r, "/admin/", http.StatusFound)
}

func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-store")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "2")
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text+"\n") // It fails only when the client has left.
}

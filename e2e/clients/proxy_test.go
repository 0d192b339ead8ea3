package clients

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"
)

// failure is an answer that takes the place of the server's.
type failure struct {
	status     int
	retryAfter string
}

// flakyProxy passes every call on, and then loses some of the answers, as a gateway in trouble does.
type flakyProxy struct {
	*httptest.Server

	mu sync.Mutex
	// Both are by idempotency key.
	failures map[string][]failure
	calls    map[string][]time.Time
}

// startFlakyProxy answers the first calls for each destination with its failures.
func startFlakyProxy(t *testing.T, serverURL string, failures map[string][]failure) *flakyProxy {
	t.Helper()
	target, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	p := &flakyProxy{failures: map[string][]failure{}, calls: map[string][]time.Time{}}
	for destination, list := range failures {
		p.failures[keyOf(destination)] = list
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fault, isLost := p.record(r.Header.Get("Idempotency-Key"))
		if !isLost {
			forward.ServeHTTP(w, r)
			return
		}
		forward.ServeHTTP(httptest.NewRecorder(), r)
		if fault.retryAfter != "" {
			w.Header().Set("Retry-After", fault.retryAfter)
		}
		http.Error(w, http.StatusText(fault.status), fault.status)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *flakyProxy) record(key string) (fault failure, isLost bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier := len(p.calls[key])
	p.calls[key] = append(p.calls[key], time.Now())
	if earlier >= len(p.failures[key]) {
		return failure{}, false
	}
	return p.failures[key][earlier], true
}

// callsFor tells when calls came with the SHA-256 of this destination as their key.
func (p *flakyProxy) callsFor(destination string) []time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls[keyOf(destination)]
}

func keyOf(destination string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(destination))) }

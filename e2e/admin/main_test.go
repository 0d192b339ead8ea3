// Package admin_test drives the admin app in Chromium, against the real binary and real Postgres.
// Every test also fails on a console error, which includes any breach of the content security policy.
package admin_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/waypost/waypost/internal/pgtest"
	"github.com/waypost/waypost/internal/proctest"
)

const (
	personAgent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	botAgent    = "curl/8.5.0"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// server is a running Waypost, used as another client would use it.
type server struct {
	*proctest.Process
	t *testing.T
}

func startServer(t *testing.T, options proctest.Options) server {
	t.Helper()
	return server{proctest.Start(t, options), t}
}

type link struct {
	ID             string   `json:"id,omitempty"`
	Code           string   `json:"code,omitempty"`
	DestinationURL string   `json:"destinationUrl,omitempty"`
	Title          string   `json:"title,omitempty"`
	Tags           []string `json:"tags,omitempty"`
}

// mutate runs a mutation whose one variable is $input.
func mutate[I any](s server, mutation string, input I) {
	s.t.Helper()
	if answer := graphQL(s, mutation, input); bytes.Contains(answer, []byte(`"message"`)) {
		s.t.Fatalf("%s: %s", mutation, answer)
	}
}

func graphQL[I any](s server, query string, input I) []byte {
	s.t.Helper()
	encoded, err := json.Marshal(input)
	if err != nil {
		s.t.Fatal(err)
	}
	body := fmt.Appendf(nil, `{"query":%q,"variables":{"input":%s}}`, query, encoded)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %d %s %v", query, response.StatusCode, answer, err)
	}
	return answer
}

// create makes links in order. One without a destination gets a made-up one.
func (s server) create(links ...link) {
	s.t.Helper()
	for i := range links {
		if links[i].DestinationURL == "" {
			links[i].DestinationURL = "https://example.com/page"
		}
	}
	mutate(s, `mutation($input: [CreateLinkInput!]!) { createLinks(inputs: $input) { userErrors { message } } }`, links)
}

func (s server) update(change link) {
	s.t.Helper()
	mutate(s, `mutation($input: UpdateLinkInput!) { updateLink(input: $input) { userErrors { message } } }`, change)
}

// links lists those outside the trash, oldest first.
func (s server) links() []link {
	s.t.Helper()
	var answer struct {
		Data struct{ Links struct{ Nodes []link } }
	}
	const query = `query($input: LinkOrder!) { links(orderBy: $input) { nodes { id code destinationUrl title tags } } }`
	if err := json.Unmarshal(graphQL(s, query, "OLDEST"), &answer); err != nil {
		s.t.Fatal(err)
	}
	return answer.Data.Links.Nodes
}

// visit requests a short link without following it. It may run on any goroutine.
func (s server) visit(code, agent, referrer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.URL+"/"+code, nil)
	if err != nil {
		s.t.Error(err)
		return
	}
	request.Header.Set("User-Agent", agent)
	request.Header.Set("Referer", referrer)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusFound {
		s.t.Errorf("/%s gave %d %v", code, response.StatusCode, err)
	}
}

// serve runs a server on loopback until the test ends, and returns its URL.
func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

package ops_test

import (
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/hooktest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

func TestMetricsCountEachKindOfVisit(t *testing.T) {
	t.Parallel()
	server, c := start(t, proctest.Options{})
	c.MustCreate(object{"code": "plain", "destinationUrl": destination})
	c.MustCreate(object{"code": "locked", "destinationUrl": destination, "password": "open sesame"})
	c.MustCreate(object{"code": "once", "destinationUrl": destination, "maxClicks": 1, "confirm": false})
	// A start warms the cache, so that no miss depends on the moment.
	server.Restart()
	times := func(count int, visit func()) {
		for range count {
			visit()
		}
	}
	// The first click is sealed at once, and the others then wait for a minute.
	c.Visit("plain")
	expectMetrics(t, c, series{"waypost_clicks_stored_total": 1, "waypost_rollup_lag_clicks": 0})
	times(8, func() { c.Visit("plain") })
	times(1+2, func() { c.Visit("once") })
	times(3, func() { c.Do(http.MethodHead, "/plain", "") })
	times(4, func() { c.Visit("locked") })
	times(5, func() { c.Visit("nothing") })
	times(6, func() { c.Do(http.MethodPut, "/plain", "") })
	times(7, func() { c.Visit("plain", "Sec-Purpose", "prefetch") })
	got := expectMetrics(t, c, series{
		`waypost_redirects_total{outcome="click"}`:       10,
		`waypost_redirects_total{outcome="gone"}`:        2,
		`waypost_redirects_total{outcome="diverted"}`:    3,
		`waypost_redirects_total{outcome="page"}`:        4,
		`waypost_redirects_total{outcome="not_found"}`:   5,
		`waypost_redirects_total{outcome="refused"}`:     6,
		`waypost_redirects_total{outcome="prefetch"}`:    7,
		`waypost_redirects_total{outcome="unavailable"}`: 0,
		`waypost_cache_lookups_total{result="hit"}`:      9 + 3 + 3 + 4 + 4 + 6,
		`waypost_cache_lookups_total{result="miss"}`:     1,
		"waypost_cache_entries":                          3,
		"waypost_cache_limit_bytes":                      256 << 20,
		"waypost_clicks_stored_total":                    10,
		"waypost_clicks_uncounted_total":                 0,
		"waypost_journal_lag_bytes":                      0,
		"waypost_journal_lag_seconds":                    0,
		"waypost_rollup_lag_clicks":                      9,
		"waypost_database_up":                            1,
		"waypost_ready":                                  1,
	})
	if size := got["waypost_cache_bytes"]; size < float64(3*len(destination)) || size > 1000 {
		t.Errorf("three links take %v bytes of the cache", size)
	}
	answer := askForMetrics(c)
	equal(t, "the type", answer.Header.Get("Content-Type"), "text/plain; version=0.0.4; charset=utf-8")
	if !namesBuild(answer.Body, "all") {
		t.Errorf("the build is not named in\n%s", answer.Body)
	}

	edge := proctest.Start(
		t,
		proctest.Options{
			DatabaseURL: server.DatabaseURL,
			Key:         server.Key,
			Env:         []string{"WAYPOST_ROLE=redirect", "WAYPOST_STOP_DELAY=1m"},
		},
	)
	atEdge := apitest.New(t, edge.URL, edge.Key)
	atEdge.Visit("plain")
	expectMetrics(
		t,
		atEdge,
		series{`waypost_redirects_total{outcome="click"}`: 1, "waypost_clicks_stored_total": 1, "waypost_ready": 1},
	)
	equal(t, "the edge names its role", namesBuild(askForMetrics(atEdge).Body, "redirect"), true)
	check(t, syscall.Kill(edge.PID(), syscall.SIGTERM))
	expectMetrics(t, atEdge, series{"waypost_ready": 0})
	edge.Kill()
}

// namesBuild reports whether a page of metrics has the build's series, with this compiler and role.
func namesBuild(page, role string) bool {
	labels := regexp.QuoteMeta(`goversion="` + runtime.Version() + `",role="` + role + `"`)
	return regexp.MustCompile(`(?m)^waypost_build_info\{.*` + labels + `.*\} 1$`).MatchString(page)
}

func TestMetricsCountCallsSubscribersAndWebhooks(t *testing.T) {
	t.Parallel()
	_, c := start(
		t,
		proctest.Options{Env: []string{"WAYPOST_OUTBOUND_ALLOW=127.0.0.1/32", "WAYPOST_WEBHOOK_RETRY=10ms,10ms"}},
	)
	first, second := c.Watch(nil), c.Watch(nil)
	c.Connect(apitest.CurrentProtocol)
	expectMetrics(t, c, series{"waypost_websockets": 3, "waypost_subscriptions": 2})
	first.Send(object{"type": "complete", "id": "clicks"})
	expectMetrics(t, c, series{"waypost_websockets": 3, "waypost_subscriptions": 1})
	check(t, second.Conn.Close())
	expectMetrics(t, c, series{"waypost_websockets": 2, "waypost_subscriptions": 0})

	for _, status := range []int{http.StatusOK, http.StatusInternalServerError, http.StatusGone} {
		hooktest.Subscribe(t, c, hooktest.Start(t, status).URL, "LINK_CREATED")
	}
	equal(t, "a create", c.Post("/v1/links", `{"destination_url":"`+destination+`"}`).Status, http.StatusCreated)
	c.Post("/v1/links", `{"destination_url":"nowhere"}`)
	c.WithKey("wrong").Post("/v1/links", `{}`)
	expectMetrics(t, c, series{
		`waypost_webhook_attempts_total{outcome="delivered"}`: 1,
		`waypost_webhook_attempts_total{outcome="retry"}`:     2,
		`waypost_webhook_attempts_total{outcome="given_up"}`:  2,
		"waypost_webhooks_disabled":                           1,
		"waypost_webhook_pending_deliveries":                  0,
		"waypost_webhook_lag_seconds":                         0,

		`waypost_api_requests_total{api="rest",outcome="ok"}`:               1,
		`waypost_api_requests_total{api="rest",outcome="refused"}`:          2,
		`waypost_api_request_duration_seconds_count{api="rest"}`:            3,
		`waypost_api_request_duration_seconds_bucket{api="rest",le="+Inf"}`: 3,
		// The socket that was closed is a request, but has no duration.
		`waypost_api_requests_total{api="graphql",outcome="ok"}`:    3 + 1,
		`waypost_api_request_duration_seconds_count{api="graphql"}`: 3,
	})
}

func TestMetricsShowTheDeliveriesThatWait(t *testing.T) {
	t.Parallel()
	server, c := start(
		t,
		proctest.Options{Env: []string{"WAYPOST_OUTBOUND_ALLOW=127.0.0.1/32", "WAYPOST_WEBHOOK_RETRY=1h"}},
	)
	hooktest.Subscribe(t, c, hooktest.Start(t, http.StatusInternalServerError).URL, "LINK_CREATED")
	c.MustCreate(object{"destinationUrl": destination})
	// One that waits for its retry is not late.
	expectMetrics(
		t,
		c,
		series{
			`waypost_webhook_attempts_total{outcome="retry"}`: 1,
			"waypost_webhook_pending_deliveries":              1,
			"waypost_webhook_lag_seconds":                     0,
		},
	)

	// A receiver that hangs takes all of its turns, and the other deliveries fall due.
	hooktest.Subscribe(t, c, hooktest.Start(t, hooktest.Hang).URL, "LINK_CREATED")
	inputs := make([]object, 40)
	for i := range inputs {
		inputs[i] = object{"destinationUrl": destination}
	}
	c.CreateMany(inputs)
	expectMetrics(t, c, series{"waypost_webhook_pending_deliveries": 1 + 2*40})
	apitest.Eventually(t, "deliveries are late", func() bool { return scrape(t, c)["waypost_webhook_lag_seconds"] > 1 })
	server.Kill() // A stop would wait for the attempts.
}

func TestMetricsNeedAnOwnersKeyOrTheScope(t *testing.T) {
	t.Parallel()
	_, owner := start(t, proctest.Options{NoBootstrapKey: true})
	id, scraper := newKey(t, owner, "METRICS")
	_, admin := newKey(t, owner, "ADMIN")
	for what, c := range map[string]struct {
		client *apitest.Client
		want   int
	}{
		"an owner's key": {owner, http.StatusOK},
		"METRICS":        {scraper, http.StatusOK},
		"ADMIN":          {admin, http.StatusForbidden},
		"a wrong key":    {owner.WithKey("wrong"), http.StatusUnauthorized},
		"no key":         {owner.WithKey(""), http.StatusUnauthorized},
	} {
		answer := askForMetrics(c.client)
		equal(t, what, answer.Status, c.want)
		equal(t, what+" sees metrics", strings.Contains(answer.Body, "waypost_"), c.want == http.StatusOK)
	}
	equal(t, "a post", owner.Post("/metrics", "").Status, http.StatusMethodNotAllowed)
	equal(
		t,
		"METRICS reads links",
		scraper.Do(http.MethodGet, "/v1/links", "", scraper.Credentials()...).Status,
		http.StatusForbidden,
	)
	mutate(t, owner, `revokeApiKey(id: "`+id+`")`)
	equal(t, "a revoked key", askForMetrics(scraper).Status, http.StatusUnauthorized)
}

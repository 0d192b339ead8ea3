package contract

import (
	"archive/zip"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

// strictDocument is the served document with its objects closed, so that a field which it lacks is a fault too.
func (s *server) strictDocument() *openapi3.T {
	text := s.Do(http.MethodGet, "/v1/openapi.json", "").Body
	if err := loadDocument(s.t, text).Validate(s.t.Context(), openapi3.EnableSchemaFormatValidation()); err != nil {
		s.t.Fatal(err)
	}
	return loadDocument(
		s.t,
		strings.ReplaceAll(text, `"properties": {`, `"additionalProperties": false, "properties": {`),
	)
}

func routesOf(document *openapi3.T) (routes []*routers.Route) {
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			routes = append(
				routes,
				&routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: operation},
			)
		}
	}
	return routes
}

// Images are checked for their type here, and decoded in e2e/api.
func init() {
	openapi3filter.RegisterBodyDecoder("image/png", openapi3filter.FileBodyDecoder)
	openapi3filter.RegisterBodyDecoder("image/svg+xml", openapi3filter.FileBodyDecoder)
}

func validateAnswer(t *testing.T, route *routers.Route, answer apitest.Answer) error {
	return openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: httptest.NewRequest(route.Method, "/", nil),
			Route:   route,
		},
		Status:  answer.Status,
		Header:  answer.Header,
		Body:    io.NopCloser(strings.NewReader(answer.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

func TestEveryDocumentedStatusOfEveryOperationIsAnsweredAsDocumented(t *testing.T) {
	cluster := pgtest.NewCluster(t)
	s := start(t, proctest.Options{DatabaseURL: cluster.URL(), Env: []string{"WAYPOST_RATE_LIMIT=1000/24h"}})
	routes, unseen := routesOf(s.strictDocument()), map[string]bool{}
	expect := func(route *routers.Route, c call, status int) {
		t.Helper()
		answer := s.send(c)
		if err := validateAnswer(t, route, answer); err != nil || answer.Status != status {
			t.Errorf("%s %s gave %d %.300s, want %d: %v", c.method, c.path, answer.Status, answer.Body, status, err)
		}
		delete(unseen, route.Operation.OperationID+" "+strconv.Itoa(answer.Status))
	}
	_, useless := s.newKey("METRICS")
	_, spent := s.newKey("ADMIN")
	s.send(call{http.MethodPost, "/v1/links/bulk", `{"inputs":[{}` + strings.Repeat(",{}", 999) + `]}`, spent})

	for _, route := range routes {
		for status := range route.Operation.Responses.Map() {
			unseen[route.Operation.OperationID+" "+status] = true
		}
		c := s.example(route, s.newSubject(route))
		expect(route, c, map[bool]int{true: 201, false: 200}[route.Operation.Responses.Status(201) != nil])
		for key, status := range map[string]int{"": 401, useless: 403, spent: 429} {
			if key == spent && route.Path == importsPath {
				status = http.StatusOK // Imports are exempt.
			}
			expect(route, call{c.method, c.path, c.body, key}, status)
		}
		if strings.Contains(route.Path, "{id}") {
			expect(route, s.example(route, "999999"), 404)
		} else if route.Operation.Responses.Status(404) != nil {
			expect(route, c, 404) // Its tag is gone now.
		}
		if route.Path == importsPath {
			expect(route, call{c.method, c.path, workbookOfFourGiB(t), c.key}, 413)
		}
		if c.method == http.MethodGet || route.Path == importsPath {
			expect(route, call{c.method, c.path + "?%", "", c.key}, 400)
			expect(route, call{c.method, c.path + "?x=1", "", c.key}, 422)
			continue
		}
		for body, status := range map[string]int{"{": 400, `{"x":1}`: 422, strings.Repeat("[", 100_001): 413} {
			expect(route, call{c.method, c.path, body, c.key}, status)
		}
	}
	domainID := s.newDomain()
	// These operations read none of the tables below, so only the look-up of a stored key can fail in them.
	_, stored := s.newKey("ADMIN")
	keys := map[string]string{"explainDraft": stored, "listDomains": stored, "getDomain": stored}
	expectOfAll := func(status int) {
		for _, route := range routes {
			c := s.example(route, "1")
			if route.Operation.OperationID == "deleteDomain" {
				c = s.example(route, domainID)
			}
			c.key = cmp.Or(keys[route.Operation.OperationID], c.key)
			expect(
				route,
				call{c.method, c.path, strings.Replace(c.body, "links.example.com", "other.example.com", 1), c.key},
				status,
			)
		}
	}
	conn := s.database()
	for _, table := range []string{"links", "link_versions", "clicks", "tags", "api_keys", "domains"} {
		check(conn.Exec(t.Context(), `ALTER TABLE `+table+` RENAME TO lost_`+table))(t)
	}
	expectOfAll(500)
	cluster.Stop()
	expectOfAll(503)
	if len(unseen) > 0 {
		t.Errorf("these are documented, but were never answered: %q", slices.Sorted(maps.Keys(unseen)))
	}
}

// workbookOfFourGiB only says that it unpacks to so much.
func workbookOfFourGiB(t *testing.T) string {
	var file strings.Builder
	archive := zip.NewWriter(&file)
	check(
		archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 4 << 30}),
	)(
		t,
	)
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestFullAnswersMatchTheDocumentAndAlteredOnesDoNot(t *testing.T) {
	s := start(t, proctest.Options{})
	link := s.MustCreate(apitest.Object{"destinationUrl": "https://example.com/", "title": "T"})
	s.newLink()
	_, writer := s.newKey("LINKS_WRITE")
	full := s.WithKey(writer).MustCreate(apitest.Object{
		"destinationUrl": "https://example.com/",
		"startsAt":       "2020-01-01T00:00:00Z",
		"expiresAt":      "2999-01-01T00:00:00Z",
		"maxClicks":      5,
		"fallbackUrl":    "https://example.com/over",
		"password":       "secret",
		"variants":       apitest.Object{"destinationUrl": "https://example.com/a", "weight": 1},
		"rules": []apitest.Object{
			{"destinationUrl": "https://example.com/de", "countries": "DE"},
			{
				"destinationUrl": "https://example.com/all",
				"name":           "All",
				"languages":      "de",
				"platforms":      "IOS",
				"weekdays":       "MONDAY",
				"fromTime":       "09:00",
				"untilTime":      "17:00",
				"timeZone":       "Europe/Berlin",
				"startsAt":       "2020-01-01T00:00:00Z",
				"endsAt":         "2999-01-01T00:00:00Z",
				"query":          apitest.Object{"name": "a"},
			},
		},
	})
	s.Visit(link.Code, "Referer", "https://news.example/")
	s.WaitForClicks(link.ID, 1)
	const keyed = `{"destination_url":"https://example.com/","idempotency_key":"k"}`
	calls := map[string]call{
		"listLinks":      {http.MethodGet, "/v1/links?limit=1", "", s.Key},
		"createLinks":    {http.MethodPost, "/v1/links/bulk", `{"inputs":[` + keyed + `,` + keyed + `,{}]}`, s.Key},
		"getLinkHistory": {http.MethodGet, "/v1/links/" + full.ID + "/history", "", s.Key},
		"explainVisit":   {http.MethodPost, "/v1/links/" + full.ID + "/explain", "{}", s.Key},
		"getQrCode":      {http.MethodGet, "/v1/links/" + full.ID + "/qr?format=svg", "", s.Key},
		"importFile": {
			http.MethodPost,
			importsPath,
			"short_url,destination,created\nold.example/a,https://example.com/,2020-01-01\nolder.example/a,https://example.com/b,",
			s.Key,
		},
		"deleteLinks": {http.MethodPost, "/v1/links/bulk/delete", `{"ids":["0"]}`, s.Key},
		"getStats": {
			http.MethodGet,
			"/v1/stats?interval=HOUR&breakdown=LINK&breakdown=CITY&to=" + link.CreatedAt.AddDate(0, 0, 1).
				Format("2006-01-02T15:04:05Z"),
			"",
			s.Key,
		},
	}
	for _, route := range routesOf(s.strictDocument()) {
		c, isChosen := calls[route.Operation.OperationID]
		if !isChosen {
			continue
		}
		delete(calls, route.Operation.OperationID)
		answer := s.send(c)
		if err := validateAnswer(t, route, answer); err != nil || answer.Status != http.StatusOK {
			t.Errorf("%s gave %d %s: %v", c.path, answer.Status, answer.Body, err)
		}
		if slices.Contains(
			[]string{"explainVisit", "getQrCode", "deleteLinks", "importFile"},
			route.Operation.OperationID,
		) {
			continue // They hold no link to alter.
		}
		for _, instead := range []string{`"version":"1",`, `"version":null,`, `"version":1,"extra":1,`, ``} {
			altered := apitest.Answer{
				Status: answer.Status,
				Header: answer.Header,
				Body:   strings.Replace(answer.Body, `"version":1,`, instead, 1),
			}
			if validateAnswer(t, route, altered) == nil {
				t.Errorf("%s passes with %q in a link", c.path, instead)
			}
		}
	}
	if len(calls) > 0 {
		t.Errorf("the document lacks %v", calls)
	}
}

func TestTheDescriptionsAreServedWhileTheDatabaseIsAwaited(t *testing.T) {
	t.Parallel()
	cluster := pgtest.NewCluster(t)
	cluster.Stop()
	process := proctest.Launch(t, proctest.Options{DatabaseURL: cluster.URL()})
	process.WaitListening()
	api := apitest.New(t, process.URL, "")
	for _, path := range []string{"/v1/docs", "/v1/docs/main.js", "/v1/openapi.json"} {
		if answer := api.Do(http.MethodGet, path, ""); answer.Status != http.StatusOK {
			t.Errorf("%s gave %d", path, answer.Status)
		}
	}
	served, written := loadSchema(
		t,
		api.Do(http.MethodGet, "/v1/schema.graphql", "").Body,
	), loadSchema(
		t,
		source(t, schemaFiles),
	)
	if !maps.Equal(schemaFacts(served), schemaFacts(written)) {
		t.Error("the schema that is served is not the one in graph/")
	}
	if answer := api.Do(
		http.MethodGet,
		"/v1/links",
		"",
	); answer.Status != 503 ||
		answer.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("a call gave %+v", answer)
	}
}

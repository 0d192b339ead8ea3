package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

// imports checks the counts, as "created unchanged failed".
func imports(t *testing.T, c *apitest.Client, query, file, want string) models.ImportReport {
	t.Helper()
	report := restBody[models.ImportReport](t, restAs(c, "POST /v1/imports?"+query, file), http.StatusOK)
	if got := fmt.Sprint(report.Created, report.Unchanged, report.Failed); got != want {
		t.Fatalf("?%s gave %s, want %s: %.2000s", query, got, want, apitest.JSON(report))
	}
	return report
}

// rehearsesAndImports also checks that a dry run says the same, and writes nothing.
func (w *waypost) rehearsesAndImports(query, file, want string) models.ImportReport {
	w.t.Helper()
	const written = `SELECT (SELECT sum(position) FROM logs WHERE name IN ('links', 'domains')) + (SELECT count(*) FROM links) + (SELECT count(*) FROM tags)
		+ (SELECT count(*) FROM idempotency_keys) + (SELECT count(*) FROM former_codes)
		+ (SELECT coalesce(sum(last_import), 0) FROM imported_key_states)`
	before := w.count(written)
	rehearsal := imports(w.t, w.Client, query+"&dry_run=true", file, want)
	equal(w.t, "what is stored after a dry run", w.count(written), before)
	report := imports(w.t, w.Client, query, file, want)
	for i, failure := range report.Failures {
		equal(w.t, "the line that a dry run fails", rehearsal.Failures[i].Line, failure.Line)
	}
	return report
}

func exports(t *testing.T, c *apitest.Client, query string) string {
	t.Helper()
	answer := restAs(c, "GET /v1/exports?"+query, "")
	if answer.Status != http.StatusOK {
		t.Fatalf("?%s gave %d %s", query, answer.Status, answer.Body)
	}
	return answer.Body
}

func importEvents(t *testing.T, c *apitest.Client, query, file string) (events []models.ImportEvent) {
	t.Helper()
	for line := range strings.Lines(restAs(c, "POST /v1/imports?"+query, file, "Accept", "application/x-ndjson").Body) {
		var event models.ImportEvent
		check(t, json.Unmarshal([]byte(line), &event))
		events = append(events, event)
	}
	return events
}

func noted(t *testing.T, report models.ImportReport, text string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(report.Notes), text) {
		t.Errorf("the notes are %q, want %q", report.Notes, text)
	}
}

// failures checks each against "line code field", and then words of its message or options.
func failures(t *testing.T, report models.ImportReport, want ...string) {
	t.Helper()
	for i, f := range report.Failures {
		head, cause, _ := strings.Cut(want[i], ": ")
		if fmt.Sprint(f.Line, " ", f.Code, " ", f.Field) != head ||
			!strings.Contains(fmt.Sprint(f.Message, f.Options), cause) {
			t.Errorf("got %+v, want %s", f, want[i])
		}
	}
}

func (w *waypost) hasLink(code, fields, want string) {
	w.t.Helper()
	reads(w.t, w.Client, fmt.Sprintf(`linkByCode(code: %q) { %s }`, code, fields), want)
}

func rowsOf(count int, row func(i int) string) string {
	var rows strings.Builder
	for i := range count {
		rows.WriteString(row(i) + "\n")
	}
	return rows.String()
}

func (w *waypost) keyWith(scopes ...string) *apitest.Client {
	return w.WithKey(createKey(w.Client, object{"name": "Test", "scopes": scopes}).Secret)
}

package ledgertest

import (
	"cmp"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// Gather collects the evidence: the visits, the stored rows, and what a server says of them.
// No load may be running.
func (l *Ledger) Gather(server Server, rows []Row) Evidence {
	l.t.Helper()
	l.Subscriber.Resume(server)
	l.Subscriber.ReadUpTo(len(rows))
	l.Subscriber.HangUp()

	evidence := Evidence{
		Outcomes:    l.Outcomes,
		Rows:        rows,
		Streamed:    l.Subscriber.IDs,
		ClickCounts: ClickCounts(l.t, server),
		Stats:       ReadStats(l.t, server),
	}
	for _, link := range l.Links {
		evidence.LinkIDs = append(evidence.LinkIDs, link.ID)
	}
	return evidence
}

// ReadRows reads the clicks from the database itself, in the order of the log.
func ReadRows(t *testing.T, url string) []Row {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer conn.Close(t.Context())

	var instance store.Instance
	err = conn.QueryRow(t.Context(), `SELECT secret, unsealed_clicks FROM instance`).
		Scan(&instance.Secret, &instance.UnsealedClicks)
	check(t, err)
	sealer := instance.Sealer()

	var rows []Row
	for _, click := range storetest.Clicks(t, url) {
		rows = append(rows, Row{
			Position: int(click.Position),
			ID:       sealer.ClickID(click.Position, click.SegmentID, click.SegmentOffset),
			LinkID:   strconv.FormatInt(click.LinkID, 10),
			Host:     click.Traits[clickdata.Referrer],
		})
	}
	return rows
}

// ClickCounts reads the clickCount of the oldest links, by id. It is empty while the database is down.
func ClickCounts(t *testing.T, server Server) map[string]int {
	t.Helper()
	counts := map[string]int{}
	response := api(t, server).GraphQL(`{ links(first: 1000, orderBy: OLDEST) { nodes { id clickCount } } }`, nil)
	if response.FirstError().Extensions.Code == string(models.Unavailable) {
		return counts
	}

	var data struct{ Links struct{ Nodes []models.Link } }
	if err := json.Unmarshal(response.Data, &data); err != nil || len(response.Errors) > 0 {
		t.Fatalf("reading the counts gave %d: %s", response.Status, response.Body)
	}
	for _, link := range data.Links.Nodes {
		counts[link.ID] = int(link.ClickCount)
	}
	return counts
}

// TotalClicks adds up ClickCounts.
func TotalClicks(t *testing.T, server Server) int {
	t.Helper()
	total := 0
	for _, count := range ClickCounts(t, server) {
		total += count
	}
	return total
}

// Stats is the number of clicks that the statistics report, in all and by the id of each link.
type Stats struct {
	Total  int
	ByLink map[string]int
}

// ReadStats asks a server for the workspace's statistics.
func ReadStats(t *testing.T, server Server) Stats {
	t.Helper()
	answer := apitest.Result[struct {
		Clicks    int
		Breakdown []models.Slice
	}](api(t, server), `{ result: stats { clicks breakdown(by: LINK, first: 1000) { value clicks } } }`, nil)

	stats := Stats{Total: answer.Clicks, ByLink: map[string]int{}}
	for _, slice := range answer.Breakdown {
		linkID := cmp.Or(slice.Value, new("unknown"))
		stats.ByLink[*linkID] = int(slice.Clicks)
	}
	return stats
}

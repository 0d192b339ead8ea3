package transfer

import (
	"slices"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
)

const testLinkID = 7

var clickTime = time.Date(2026, 3, 1, 9, 15, 0, 0, time.UTC)

// Imports store these keys. A change would count every history twice that is imported again.
func TestAClicksKeyKeepsItsStoredForm(t *testing.T) {
	for want, row := range map[int64]format.Click{
		8340542368373597035: {ID: "c1", At: clickTime},
		625461931996101832:  {At: clickTime, UserAgent: "curl/8.0", Traits: clickdata.Traits{clickdata.Country: "DE"}},
	} {
		meaning := meaningOf(&row, testLinkID)
		if got := numberedKey(testLinkID, meaning[:], 0).Key; got != want {
			t.Errorf("%+v has the key %d, want %d", row, got, want)
		}
	}
}

// historyRow is a row of a history. Rows with the same cells have the same byte there.
type historyRow struct {
	cells byte
	id    string
	agent string
}

// countNew imports rows, batchSize at a time, and returns how many clicks are new.
func countNew(rows []historyRow, batchSize int, stored store.StoredClicks) int {
	var records []string
	for _, row := range rows {
		value := &format.Click{ID: row.id, At: clickTime, UserAgent: row.agent}
		meaning := meaningOf(value, testLinkID)
		records = append(records, encodeClick(value, testLinkID, meaning, format.RowKey{row.cells}, Agent{}))
	}
	slices.Sort(records)

	var decoder clickDecoder
	var sorted []sortedClick
	for _, record := range records {
		if next := decoder.decode(record); !next.repeatsID {
			sorted = append(sorted, next)
		}
	}

	var picker newClickPicker
	count := 0
	for batch := range slices.Chunk(sorted, batchSize) {
		clicks, _ := picker.pick(batch, stored)
		count += len(clicks)
	}
	return count
}

func TestAClickIsNewOnlyIfNeitherOfItsKeysIsStored(t *testing.T) {
	for name, c := range map[string]struct {
		before, now []historyRow
		want        int
	}{
		"rows that are alike":         {nil, []historyRow{{cells: 1}, {cells: 1}}, 2},
		"rows with one id":            {nil, []historyRow{{cells: 1, id: "a"}, {cells: 2, id: "a"}}, 1},
		"the same file again":         {[]historyRow{{cells: 1}, {cells: 1}}, []historyRow{{cells: 1}, {cells: 1}}, 0},
		"one more that is alike":      {[]historyRow{{cells: 1}}, []historyRow{{cells: 1}, {cells: 1}}, 1},
		"saved in another way":        {[]historyRow{{cells: 1}}, []historyRow{{cells: 2}}, 0},
		"read with other options":     {[]historyRow{{cells: 1}}, []historyRow{{cells: 1, agent: "curl"}}, 0},
		"another click":               {[]historyRow{{cells: 1}}, []historyRow{{cells: 2, agent: "curl"}}, 1},
		"a new row that sorts before": {[]historyRow{{cells: 2}}, []historyRow{{cells: 1}, {cells: 2}}, 1},
	} {
		for _, batchSize := range []int{1, 10} {
			stored := store.StoredClicks{}
			countNew(c.before, batchSize, stored)
			if got := countNew(c.now, batchSize, stored); got != c.want {
				t.Errorf("%s, in batches of %d: %d clicks are new, want %d", name, batchSize, got, c.want)
			}
		}
	}
}

func TestWhatTheFileSaysOfAVisitorComesBeforeTheAgent(t *testing.T) {
	row := &format.Click{At: clickTime, IsBot: new(false), Traits: clickdata.Traits{clickdata.Browser: "Firefox"}}
	agent := Agent{IsBot: true, Browser: "Chrome", OS: "Linux"}

	got := new(clickDecoder).decode(encodeClick(row, testLinkID, clickMeaning{}, format.RowKey{}, agent)).Click

	want := clickdata.Traits{clickdata.Browser: "Firefox", clickdata.OS: "Linux"}
	if got.IsBot || got.Traits != want || got.LinkID != testLinkID || !got.At().Equal(clickTime) {
		t.Errorf("got %+v", got)
	}
}

package transfer

import (
	"bytes"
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
		if got := numberedKey(testLinkID, meaning, 0).Key; got != want {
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

// countNew imports rows, and returns how many clicks are new.
func countNew(rows []historyRow, stored map[store.ImportedClick]bool) int {
	var records [][]byte
	for _, row := range rows {
		value := &format.Click{ID: row.id, At: clickTime, UserAgent: row.agent}
		meaning := meaningOf(value, testLinkID)
		records = append(records, appendRecord(nil, value, testLinkID, meaning, format.RowKey{row.cells}, Agent{}))
	}
	slices.SortFunc(records, bytes.Compare)

	var maker keyMaker
	var picker newClickPicker
	taken := newTakenKeys(int64(len(rows)))
	count := 0
	for _, record := range records {
		keys := maker.keysOf(record)
		if keys.repeatsID {
			continue
		}
		for _, key := range []fileKey{keys.byMeaning, keys.byCells} {
			if stored[key.ImportedClick] {
				taken.add(key.place)
			}
		}
		if byMeaning, byCells, isNew := picker.pick(&keys, taken); isNew {
			stored[byMeaning.ImportedClick] = true
			stored[byCells.ImportedClick] = true
			count++
		}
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
		stored := map[store.ImportedClick]bool{}
		countNew(c.before, stored)
		if got := countNew(c.now, stored); got != c.want {
			t.Errorf("%s: %d clicks are new, want %d", name, got, c.want)
		}
	}
}

func TestWhatTheFileSaysOfAVisitorComesBeforeTheAgent(t *testing.T) {
	row := &format.Click{At: clickTime, IsBot: new(false), Traits: clickdata.Traits{clickdata.Browser: "Firefox"}}
	agent := Agent{IsBot: true, Browser: "Chrome", OS: "Linux"}

	got := clickOf(string(appendRecord(nil, row, testLinkID, clickMeaning{}, format.RowKey{}, agent)))

	want := clickdata.Traits{clickdata.Browser: "Firefox", clickdata.OS: "Linux"}
	if got.IsBot || got.Traits != want || got.LinkID != testLinkID || !got.At().Equal(clickTime) {
		t.Errorf("got %+v", got)
	}
}

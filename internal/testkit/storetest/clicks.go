package storetest

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
)

// Clicks reads every single click that the database holds, in the order of the log. A server can move rows of
// the table clicks into blocks at any moment, so a test cannot find them with SQL.
//
// It includes the clicks that have expired or belong to erased links, for as long as they are stored.
func Clicks(t testing.TB, databaseURL string) []*clickdata.Click {
	t.Helper()
	db, err := store.Open(databaseURL, 1)
	must(t, err)
	defer db.Close()

	var clicks []*clickdata.Click
	must(t, db.ReadClicks(t.Context(), func(snapshot *store.Snapshot) error {
		const maxClicks = 1_000_000
		clicks, err = snapshot.ClicksAfter(t.Context(), store.ClickFilter{}, 0, snapshot.Head.Position, maxClicks)
		return err
	}))
	return clicks
}

// BlocksHolding counts the blocks of any kind that have a text in one of their values. A number, such as a link's id,
// is found by its digits. The blocks are compressed, so a search of the table would find nothing.
func BlocksHolding(t testing.TB, databaseURL, text string) int {
	t.Helper()
	conn := Connect(t, databaseURL)
	defer conn.Close(t.Context())

	rows, err := conn.Query(t.Context(), `SELECT block_id, data FROM click_block_parts WHERE part <> $1`,
		int16(block.LinkFilter))
	must(t, err)
	holding := map[int64]bool{}
	for rows.Next() {
		var blockID int64
		var data []byte
		must(t, rows.Scan(&blockID, &data))
		if fileHolds(t, data, text) {
			holding[blockID] = true
		}
	}
	must(t, rows.Err())
	return len(holding)
}

// fileHolds searches every column of a Parquet file. It shares no code with the server's reader.
func fileHolds(t testing.TB, data []byte, text string) bool {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	for _, group := range file.RowGroups() {
		for _, chunk := range group.ColumnChunks() {
			if chunkHolds(t, chunk, text) {
				return true
			}
		}
	}
	return false
}

func chunkHolds(t testing.TB, chunk parquet.ColumnChunk, text string) bool {
	t.Helper()
	pages := chunk.Pages()
	defer pages.Close()

	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return false
		}
		must(t, err)
		if dictionary := page.Dictionary(); dictionary != nil {
			// It has the values of all pages, and could have some that no row uses.
			return pageHolds(t, dictionary.Page(), text)
		}
		if pageHolds(t, page, text) {
			return true
		}
	}
}

func pageHolds(t testing.TB, page parquet.Page, text string) bool {
	t.Helper()
	reader := page.Values()
	values := make([]parquet.Value, 1024)
	for {
		count, err := reader.ReadValues(values)
		for _, value := range values[:count] {
			if strings.Contains(value.String(), text) {
				return true
			}
		}
		if errors.Is(err, io.EOF) {
			return false
		}
		must(t, err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("storetest: %v", err)
	}
}

// PauseMaintenance makes every attempt of a server to seal, combine, convert, expire or erase clicks fail, until resume
// is called. The store that it returns is exempt, so a test can take those steps one at a time.
func PauseMaintenance(t testing.TB, databaseURL string) (exempt *store.Store, resume func()) {
	t.Helper()
	address, err := url.Parse(databaseURL)
	must(t, err)
	query := address.Query()
	query.Set("application_name", "exempt")
	address.RawQuery = query.Encode()
	exempt = OpenAt(t, address.String())

	conn := Connect(t, databaseURL)
	_, err = conn.Exec(t.Context(), `
		CREATE FUNCTION refuse_maintenance() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF current_setting('application_name') <> 'exempt' THEN
				RAISE 'a test has paused the maintenance';
			END IF;
			RETURN NULL;
		END $$;
		CREATE TRIGGER pause BEFORE DELETE ON click_blocks EXECUTE FUNCTION refuse_maintenance();
		CREATE TRIGGER pause BEFORE DELETE ON clicks EXECUTE FUNCTION refuse_maintenance();
		CREATE TRIGGER pause BEFORE DELETE ON rollups EXECUTE FUNCTION refuse_maintenance()`)
	must(t, err)

	return exempt, func() {
		// Dropping the triggers would lock their tables, in another order than a running server does.
		_, err := conn.Exec(t.Context(), `
			CREATE OR REPLACE FUNCTION refuse_maintenance() RETURNS trigger LANGUAGE plpgsql AS
				'BEGIN RETURN NULL; END'`)
		must(t, err)
	}
}

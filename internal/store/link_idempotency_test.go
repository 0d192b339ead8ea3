package store

import (
	"fmt"
	"testing"
)

// A connection keeps its plans, and an import into a new instance makes them while the tables are empty.
func TestReadingKeysReadsNoOtherLinksThoughItsPlanWasMadeForAnEmptyTable(t *testing.T) {
	t.Parallel()
	const links = 500
	c := newCountedLinks(t)
	c.store.db.SetMaxOpenConns(1)
	needs := Needs{IdempotencyKeys: []string{fmt.Sprint(links - 1)}}

	c.check(c.store.WriteLinks(t.Context(), DefaultWorkspace, needs, func(w *LinkWriter) error {
		for i := range links {
			code := fmt.Sprint(i)
			link := &Link{DomainID: DefaultDomain, Code: code, FoldedCode: code}
			w.Add(link)
			w.BindKey(IdempotencyKey{Key: code, Fingerprint: []byte{1}, LinkID: link.ID}, Created)
		}
		return nil
	}))

	c.check(c.store.WriteLinks(t.Context(), DefaultWorkspace, needs, func(w *LinkWriter) error {
		if _, isBound := w.BoundKey(needs.IdempotencyKeys[0]); !isBound {
			t.Error("the key is not bound")
		}
		var scans int
		err := w.conn.NewRaw(`SELECT pg_stat_get_xact_numscans('links_by_age'::regclass)`).Scan(t.Context(), &scans)
		if scans != 0 {
			t.Error("the key's link was looked for among all links by age")
		}
		return err
	}))
}

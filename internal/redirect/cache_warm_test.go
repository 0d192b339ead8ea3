package redirect

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// numberedLinksSQL makes the links "link1", "link2" and so on, each with its number as its id.
const numberedLinksSQL = `
	INSERT INTO links (id, workspace_id, domain_id, created_at, updated_at, version, is_custom,
		code, folded_code, destination_url, tag_ids, search_text)
	SELECT i, 1, 1, now(), now(), 1, true, 'link' || i, 'link' || i, 'https://example.com/' || i, '{}', ''
	FROM generate_series(1, $1) AS i`

// newColdCache returns a cache that is not running, on a database with so many numbered links.
func newColdCache(t *testing.T, links int) (*cache, *pgx.Conn) {
	t.Helper()
	url := pgtest.URL(t)
	db := storetest.OpenAt(t, url)
	conn := storetest.Connect(t, url)
	if _, err := conn.Exec(t.Context(), numberedLinksSQL, links); err != nil {
		t.Fatal(err)
	}

	log := slog.New(slog.DiscardHandler)
	monitor, err := feed.NewMonitor(t.Context(), db, log)
	if err != nil {
		t.Fatal(err)
	}
	return newCache(db, monitor, log, 32<<20), conn
}

func execute(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func numberedKey(number int) store.CodeKey {
	return store.CodeKey{DomainID: store.DefaultDomain, FoldedCode: fmt.Sprint("link", number)}
}

func targetsOf(packed entry) map[target]bool {
	targets := map[target]bool{}
	for packed != "" {
		var link target
		link, packed = packed.cutTarget()
		targets[link] = true
	}
	return targets
}

// expectAsLookedUp checks that the cache has the entry which a visit would load for each key of a link.
func expectAsLookedUp(t *testing.T, c *cache, conn *pgx.Conn) {
	t.Helper()
	rows, _ := conn.Query(t.Context(), `
		SELECT domain_id, folded_code FROM links UNION SELECT domain_id, folded_code FROM former_codes`)
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByName[store.CodeKey])
	if err != nil {
		t.Fatal(err)
	}
	lookedUp, err := c.store.Targets(t.Context(), keys)
	if err != nil {
		t.Fatal(err)
	}

	for _, key := range keys {
		got := targetsOf(c.known.get(key))
		want := targetsOf(c.packEntry(t.Context(), lookedUp[key]))
		if len(got) == 0 || !maps.Equal(got, want) {
			t.Fatalf("%v is cached as %v, and looked up as %v", key, got, want)
		}
	}
}

func TestTheWarmUpCachesEveryCodeAsAVisitWouldLoadIt(t *testing.T) {
	c, conn := newColdCache(t, warmUpPageLinks+100)
	execute(t, conn, `
		-- The oldest link shares its fold with one on an earlier page.
		UPDATE links SET code = 'LINK1', folded_code = 'link1' WHERE id = 1000;
		UPDATE links SET deleted_at = now() WHERE id = 2;
		UPDATE links SET deleted_at = now(), erased_at = now(), destination_url = '' WHERE id = 3;
		UPDATE links SET behaviour = '{"paused":true}', is_custom = false WHERE id = 4;
		INSERT INTO former_codes (link_id, workspace_id, domain_id, replaced_at, is_custom, code, folded_code)
		VALUES (5, 1, 1, now(), true, 'before', 'before'), (2000, 1, 1, now(), true, 'Link6', 'link6');

		-- Two erased links have left their codes, and one of those shares its fold with a link.
		DELETE FROM links WHERE id IN (10, 11);
		INSERT INTO former_codes (link_id, workspace_id, domain_id, replaced_at, is_custom, code, folded_code)
		VALUES (10, 1, 1, now(), true, 'link10', 'link10'), (11, 1, 1, now(), true, 'LINK12', 'link12');

		-- A link on a domain shares its fold with another that was printed there.
		INSERT INTO domains (id, workspace_id, host) VALUES (2, 1, 'go.example');
		UPDATE links SET domain_id = 2 WHERE id IN (7, 8);
		INSERT INTO printed_codes (workspace_id, link_id, last_domain_id, folded_code, code, host)
		VALUES (1, 9, 1, 'link7', 'LINK7', 'go.example')`)

	if err := c.warmUp(t.Context()); err != nil {
		t.Fatal(err)
	}

	expectAsLookedUp(t, c, conn)
	if printed := c.known.get(store.CodeKey{DomainID: 2, FoldedCode: "link7"}); len(targetsOf(printed)) != 2 {
		t.Errorf("the printed code's key has %v", targetsOf(printed))
	}
}

func TestTheWarmUpDoesNotCacheALinkAsItWasBeforeAChange(t *testing.T) {
	changed := []store.CodeKey{numberedKey(1)}
	notices := map[string]func(*cache){
		"by this process": func(c *cache) { c.refresh(changed) },
		"in the link log": func(c *cache) { c.beginReload([]store.LoggedKey{{CodeKey: changed[0]}}) },
		"by a restore":    (*cache).evictAll,
	}
	for name, notice := range notices {
		t.Run(name, func(t *testing.T) {
			c, conn := newColdCache(t, 3)

			err := c.store.ScanTargets(t.Context(), func(scan *store.TargetScan) error {
				execute(t, conn, `UPDATE links SET destination_url = 'https://example.com/new' WHERE id = 1`)
				notice(c)
				return c.fill(t.Context(), scan, nil)
			})
			if err != nil {
				t.Fatal(err)
			}

			expectAsLookedUp(t, c, conn)
		})
	}
}

func TestACacheThatIsTooSmallGetsTheClickedLinksAndThenTheNewest(t *testing.T) {
	const links = 1000
	c, _ := newColdCache(t, links)
	c.known.maxBytes = 10_000

	err := c.store.ScanTargets(t.Context(), func(scan *store.TargetScan) error {
		return c.fill(t.Context(), scan, []int64{2})
	})
	if err != nil {
		t.Fatal(err)
	}

	var cached []int
	for _, number := range []int{1, 2, 3, links / 2, links - 1, links} {
		if c.known.has(numberedKey(number)) {
			cached = append(cached, number)
		}
	}
	if !slices.Equal(cached, []int{2, links - 1, links}) {
		t.Errorf("the cache has the links %v", cached)
	}
}

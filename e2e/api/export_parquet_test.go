//go:build alltests

package api

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/duckdb"
)

// askDuckDB runs a query in a folder, and returns its rows with commas between the values.
func askDuckDB(t *testing.T, folder, sql string) string {
	t.Helper()
	program, err := duckdb.Find()
	check(t, err)
	command := exec.CommandContext(t.Context(), program, "-init", os.DevNull, "-list", "-separator", ",", "-noheader",
		"-c", "SET autoinstall_known_extensions = false; "+sql)
	command.Dir = folder
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", sql, err, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func TestAParquetExportHidesTheURLsOfAGuardedLinkFromAKeyWithoutLinksRead(t *testing.T) {
	w := start(t)
	splitBetween := func(site string) []object {
		return []object{{"weight": 1, "destinationUrl": site + "a"}, {"weight": 1, "destinationUrl": site + "b"}}
	}
	guarded := w.linkWith("guarded", object{"variants": splitBetween("https://secret.example/")})
	w.linkWith("open", object{"variants": splitBetween("https://open.example/")})
	w.Visit("guarded")
	w.Visit("open")
	w.settle()
	w.Update(object{"id": guarded.ID, "password": "open sesame"})

	variantsFor := func(c *apitest.Client) string {
		folder := t.TempDir()
		file := exports(t, c, "clicks=true&format=parquet")
		check(t, os.WriteFile(filepath.Join(folder, "clicks.parquet"), []byte(file), 0o600))
		return askDuckDB(t, folder, `SELECT string_agg(variant[:10], ', ' ORDER BY code) FROM 'clicks.parquet'`)
	}
	equal(t, "the variants for the owner", variantsFor(w.Client), "https://se, https://op")
	equal(t, "the variants for an analyst", variantsFor(w.keyWith("STATS_READ")), "Hidden URL, https://op")
}

func TestDuckDBReadsAParquetExportAndGetsTheSumsOfStats(t *testing.T) {
	w := start(t)
	codes := []string{"a", "b", "größe"}
	for _, code := range codes {
		w.link(code)
	}
	countries := []string{"DE", "DE", "DE", "FR", "FR", "US", "", "DE", "DE", "US", "US"}
	first := utc("2024-03-01 00:00")
	history := rowsOf(3000, func(i int) string {
		at := first.Add(time.Duration(i) * (time.Minute + time.Microsecond)).Format(time.RFC3339Nano)
		return fmt.Sprintf("%s,%s,%s,São Paulo %d,%t,%t", codes[i%3], at, countries[i%11], i%5, i%7 == 0, i%2 == 0)
	})
	imports(t, w.Client, "clicks=true", "code,clicked_at,country,city,is_bot,is_first\n"+history, "3000 0 0")
	w.Visit("a")
	w.settle()

	folder := t.TempDir()
	for name, query := range map[string]string{
		"clicks.parquet": "format=parquet",
		"clicks.json":    "format=json",
		"none.parquet":   "format=parquet&country=IT",
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(exports(t, w.Client, "clicks=true&"+query)), 0o600))
	}
	ask := func(sql string) string { return askDuckDB(t, folder, sql) }

	reads(t, w.Client, `stats { clicks botClicks visitors }`, ask(`
		SELECT format('{{clicks:{},botClicks:{},visitors:{}}}',
			countif(NOT is_bot), countif(is_bot), countif(is_first AND NOT is_bot))
		FROM 'clicks.parquet'`))
	reads(t, w.Client, `stats { breakdown(by: COUNTRY) { value clicks } }`, ask(`
		SELECT '{breakdown:[' ||
			string_agg(format('{{value:{},clicks:{}}}', coalesce(country, 'null'), n), ',' ORDER BY n DESC) || ']}'
		FROM (SELECT country, count(*) AS n FROM 'clicks.parquet' WHERE NOT is_bot GROUP BY country)`))
	const days = `stats(from: "2024-03-01T00:00:00Z", to: "2024-03-04T00:00:00Z") { timeseries(interval: DAY) { clicks } }`
	reads(t, w.Client, days, ask(`
		SELECT '{timeseries:[' || string_agg(format('{{clicks:{}}}', n), ',' ORDER BY day) || ']}'
		FROM (SELECT epoch_us(clicked_at) // 86400000000 AS day, count(*) AS n FROM 'clicks.parquet'
			WHERE NOT is_bot AND clicked_at < TIMESTAMPTZ '2024-03-04 00:00:00+00' GROUP BY day)`))

	equal(t, "the types", ask(`
		SELECT DISTINCT typeof(clicked_at), typeof(is_bot), typeof(is_first), typeof(city) FROM 'clicks.parquet'`),
		"TIMESTAMP WITH TIME ZONE,BOOLEAN,BOOLEAN,VARCHAR")
	equal(t, "the rows that JSON has too", ask(`
		SELECT count(*) FROM (FROM 'clicks.parquet' INTERSECT
			SELECT * REPLACE (clicked_at::TIMESTAMPTZ AS clicked_at) FROM (
				SELECT unnest(clicks, recursive := true)
				FROM read_json('clicks.json', sample_size = -1, timestampformat = 'none')))`),
		ask(`SELECT count(*) FROM 'clicks.parquet'`))
	equal(t, "the rows of an empty export", ask(`SELECT count(*) FROM 'none.parquet'`), "0")
}

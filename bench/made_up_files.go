package main

import (
	"context"
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

// writeClicksFile writes a data set's clicks as a file to import.
func writeClicksFile(ctx context.Context, path string, set dataSet, links []linkName) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(newClickMaker(set, links).writeCSV(ctx, file), file.Close())
}

// writeShlinkExport writes five years of links, newest first as Shlink lists them.
func writeShlinkExport(path string, rows int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}

	// The CSV writer keeps its first error, which Error then returns.
	table := csv.NewWriter(file)
	_ = table.Write([]string{"createdAt", "domain", "shortCode", "shortUrl", "longUrl", "title", "tags", "visits"})

	newest := time.Date(2025, time.March, 1, 10, 15, 0, 0, time.FixedZone("", 3600))
	gap := 5 * 365 * 24 * time.Hour / time.Duration(rows)
	for i := range rows {
		createdAt := newest.Add(-time.Duration(i) * gap)
		_ = table.Write(shlinkRow(i, createdAt))
	}

	table.Flush()
	return errors.Join(table.Error(), file.Close())
}

// shlinkRow makes up the row with an index. Every third has the common tag, and every tenth has no code.
func shlinkRow(index int, createdAt time.Time) []string {
	link := newLink()
	if index%3 == 0 {
		link.Tags = append(link.Tags, commonTag)
	}

	var code, shortURL string
	if index%10 != 9 {
		code = scatteredCode(index)
		shortURL = "https://s.example/" + code
	}

	tags := strings.Join(link.Tags, "|")
	visits := strconv.Itoa(int(rand.ExpFloat64() * 40))
	return []string{createdAt.Format(time.RFC3339), "", code, shortURL, link.DestinationURL, link.Title, tags, visits}
}

// scatteredCode gives each index five characters of its own. The codes come in no order, so that an import writes all
// over the database's index of codes.
func scatteredCode(index int) string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

	// The factor shares no divisor with 62, so no two indexes get the same code.
	rest := (index + 1) * 566_201_239
	code := make([]byte, 5)
	for i := range code {
		code[i] = digits[rest%len(digits)]
		rest /= len(digits)
	}
	return string(code)
}

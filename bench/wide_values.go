package main

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// bulkSize is how many links or clicks a step sends at once.
const bulkSize = 100

// spareDatabase takes what is restored.
const spareDatabase = "spare"

// wideValues returns the values that stay the same through one run of a case.
func (b *benchmark) wideValues(server *instance) map[string]string {
	busy := server.links[0]
	quiet := server.links[len(server.links)-1]
	return map[string]string{
		// No other run of a case has this word.
		"unique": strings.ToLower(rand.Text()[:12]),

		"busy":      strconv.FormatInt(busy.ID, 10),
		"busyCode":  busy.Code,
		"quiet":     strconv.FormatInt(quiet.ID, 10),
		"quietCode": quiet.Code,

		// The made-up clicks end at ${end}. The others are so long before it.
		"end":      clicksEndAt.Format(time.RFC3339),
		"lastDay":  clicksEndAt.Add(-day).Format(time.RFC3339),
		"month":    clicksEndAt.Add(-30 * day).Format(time.RFC3339),
		"midpoint": clicksEndAt.Add(-server.set.shape.length / 2).Format(time.RFC3339),

		"host":          server.address,
		"key":           b.key,
		"receiver":      b.receiver.server.URL + livePath,
		"backup":        filepath.Join(b.dir, "backup"),
		"spareDatabase": b.databaseURL(spareDatabase),
		"spareFolder":   filepath.Join(b.dir, spareDatabase),
	}
}

// newValues are made up anew wherever they stand.
var newValues = map[string]func(*instance) string{
	"newURL": func(*instance) string { return newDestination() },
	"newURLs": func(*instance) string {
		return repeatText("\n", newDestination)
	},
	"newInputs": func(*instance) string {
		input := func() string { return fmt.Sprintf(`{destinationUrl: %q, tags: ["new"]}`, newDestination()) }
		return "[" + repeatText(",", input) + "]"
	},
	"newRESTInputs": func(*instance) string {
		input := func() string { return fmt.Sprintf(`{"destination_url": %q, "tags": ["new"]}`, newDestination()) }
		return "[" + repeatText(",", input) + "]"
	},
	// These clicks fall amid the stored ones.
	"newClicks": func(server *instance) string {
		at := clicksEndAt.Add(-server.set.shape.length / 2).Format(time.RFC3339)
		click := func() string { return rand.Text() + "," + server.links[0].Code + "," + at }
		return "id,code,clicked_at\n" + repeatText("\n", click)
	},
}

func repeatText(separator string, makeUp func() string) string {
	texts := make([]string, bulkSize)
	for i := range texts {
		texts[i] = makeUp()
	}
	return strings.Join(texts, separator)
}

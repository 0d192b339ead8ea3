package ingest

import (
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/server/internal/agent"
	"github.com/waypost/waypost/server/internal/journal"
)

const (
	maxHostBytes = 253
	maxMemoSize  = 16_384
)

// enricher turns a raw record into what the database keeps, which is never the address or a whole header.
type enricher struct {
	bots      memo[bool]
	referrers memo[string]
}

func (e *enricher) click(offset int64, record *journal.Record) store.Click {
	return store.Click{
		At:            time.UnixMicro(record.UnixMicro),
		WorkspaceID:   record.WorkspaceID,
		LinkID:        record.LinkID,
		SegmentOffset: int32(offset),
		IsBot:         e.bots.get(record.Agent, agent.IsBot),
		ReferrerHost:  e.referrers.get(record.Referrer, referrerHost),
	}
}

// referrerHost is empty unless the header has a host that Postgres can store; one that it cannot would block the batch.
func referrerHost(referrer string) string {
	// Only the start is parsed, since a bad path or one that was cut short says nothing against the host.
	scheme, rest, found := strings.Cut(referrer, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if !found || err != nil || !utf8.ValidString(parsed.Host) {
		return ""
	}
	host := strings.ToLower(parsed.Hostname())
	if len(host) > maxHostBytes || strings.ContainsFunc(host, unicode.IsControl) {
		return ""
	}
	return host
}

// memo remembers what was worked out from headers, since most of them repeat.
type memo[V any] map[string]V

func (m *memo[V]) get(header string, compute func(string) V) V {
	value, known := (*m)[header]
	if !known {
		if *m == nil || len(*m) == maxMemoSize {
			*m = memo[V]{}
		}
		value = compute(header)
		(*m)[header] = value
	}
	return value
}

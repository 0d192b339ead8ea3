package faults_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/waypost/waypost/internal/apitest"
	"github.com/waypost/waypost/internal/proctest"
	"github.com/waypost/waypost/models"
)

// fate is what became of a visit, and so says how often it may be stored.
type fate int

const (
	inFlight    fate = iota // No answer came: once or never.
	answered                // Once.
	turnedAway              // No answer came from a server that stopped in good order: never.
	damaged                 // The test spoiled its record: never.
	metFullDisk             // Once, or else counted in the log.
)

// ledger numbers every visit, and sends the number as the referring host, which the server stores.
// So a lost click cannot hide behind a doubled one, as it could in a total.
type ledger struct {
	t     *testing.T
	links []*models.Link
	// padding goes in each referrer and query string, to fill a journal with few visits.
	padding    string
	subscriber *subscriber

	mu    sync.Mutex
	fates []fate
}

// newLedger makes links and visits each, which puts it in the server's cache.
func newLedger(t *testing.T, server *proctest.Process, links int) *ledger {
	t.Helper()
	l := &ledger{t: t, subscriber: newSubscriber(t, server)}
	inputs := make([]apitest.Object, links)
	for i := range inputs {
		inputs[i] = apitest.Object{"destinationUrl": fmt.Sprintf("https://example.com/%d", i)}
	}
	for _, made := range api(t, server).CreateMany(inputs) {
		l.links = append(l.links, made.Link)
	}
	l.visit(server, links)
	return l
}

func api(t *testing.T, server *proctest.Process) *apitest.Client {
	return apitest.New(t, server.URL, server.Key)
}

func hostOf(visit int) string { return fmt.Sprintf("visit-%d.test", visit) }

// visit makes visits that must all be redirected.
func (l *ledger) visit(server *proctest.Process, count int) {
	l.t.Helper()
	v, err := dial(server)
	check(l.t, err)
	defer v.Close()
	for range count {
		check(l.t, l.visitOnce(v))
	}
}

func (l *ledger) visitOnce(v *visitor) error {
	l.mu.Lock()
	visit := len(l.fates)
	l.fates = append(l.fates, inFlight)
	l.mu.Unlock()

	link := l.links[visit%len(l.links)]
	status, location, err := v.get(link.Code+"?"+l.padding, "https://"+hostOf(visit)+"/"+l.padding)
	if err != nil {
		return err
	}
	if status != http.StatusFound || location != link.DestinationURL {
		err = fmt.Errorf("/%s gave %d to %q, want 302 to %s", link.Code, status, location, link.DestinationURL)
		l.t.Error(err)
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fates[visit] = answered
	return nil
}

// reclassify changes a fate among the visits from first on. No load may be running.
func (l *ledger) reclassify(first int, from, to fate) {
	for visit := first; visit < len(l.fates); visit++ {
		if l.fates[visit] == from {
			l.fates[visit] = to
		}
	}
}

func (l *ledger) count(wanted fate) (count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.fates {
		if f == wanted {
			count++
		}
	}
	return count
}

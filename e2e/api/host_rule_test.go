package api

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/pgtest"
	"github.com/waypost/waypost/models"
	"github.com/waypost/waypost/server"
)

// assignDomainTo gives a domain to the workspace of a key.
func (w *waypost) assignDomainTo(owner *apitest.Client, id string) {
	w.t.Helper()
	does(w.t, w.Client, `assignDomain(id: %q, workspaceId: %q)`, id, owner.Viewer().Workspace.ID)
}

// onHost is a visitor who asks for a host.
func (w *waypost) onHost(host string) guest { return w.guest().with("Host", host) }

func TestAHostAndItsWWWTwinAreOneDomain(t *testing.T) {
	w := start(t, atOneAddress)
	w.otherWorkspace().MustCreate(object{"code": "sale", "destinationUrl": somewhere + "theirs"})
	twins := map[string]string{"pub.example": "www.pub.example", "www.shop.example": "shop.example"}
	for registered, twin := range twins {
		w.register(registered)
		link := w.linkWith("sale", object{"domain": registered})
		for _, spelling := range []string{twin, strings.ToUpper(twin) + ".:8443"} {
			w.onHost(spelling).gets("sale", "302 sale")
			w.onHost(spelling).gets("admin/", "404")
			w.onHost(spelling).gets("v1/links", "404")
		}
		reads(t, w.Client, `linkByCode(code: "sale", domain: "`+twin+`") { id }`, "{id:"+link.ID+"}")
		reads(t, w.Client, `links(filter: {domain: "`+twin+`"}) { totalCount }`, "{totalCount:1}")
		equal(t, "a new link's domain", w.linkWith("new", object{"domain": twin}).Domain, registered)

		shortURL := "https://" + twin + "/sale"
		expanded := w.Do(http.MethodGet, yourlsPath+"?action=expand&signature="+w.Key+"&shorturl="+shortURL, "")
		shows(t, expanded, http.StatusOK, link.ShortURL)
		search := `findLinks(search: "` + shortURL + `") { nodes { link { id } } }`
		reads(t, w.Client, search, "{nodes:[{link:{id:"+link.ID+"}}]}")
		loop := w.Update(object{"id": link.ID, "destinationUrl": shortURL})
		refused(t, loop, models.Invalid, "destinationUrl", "loop; "+twin+" counts as "+registered)
	}

	w.onHost("www.short.example").gets("sale", "302 theirs")
	onTwin := w.linkWith("a", object{"domain": "www.short.example"})
	equal(t, "a link on the base URL's twin", onTwin.Domain, "short.example")
	loop := w.Create(object{"code": "b", "destinationUrl": "https://www.short.example/b"})
	refused(t, loop, models.Invalid, "destinationUrl", "loop")
}

func TestTwinsThatAreBothRegisteredAreTwoDomains(t *testing.T) {
	w := start(t, func(c *server.Config) { c.BaseURL = "https://www.base.example" })
	w.link("sale")
	for _, host := range []string{"pub.example", "www.pub.example", "base.example"} {
		w.register(host)
		w.linkWith("sale", object{"domain": host, "destinationUrl": somewhere + host})
	}
	for _, host := range []string{"pub.example", "www.pub.example", "base.example"} {
		w.onHost(host).gets("sale", "302 "+host)
	}
	w.onHost("www.base.example").gets("sale", "302 sale")
	w.linkWith("site", object{"domain": "pub.example", "destinationUrl": "https://www.pub.example/site"})

	w.register("www.localhost")
	w.onHost("localhost").gets("healthz", "200")
}

func TestAHostThatWasEverRegisteredNeverServesTheDefaultDomain(t *testing.T) {
	w := start(t)
	w.link("sale")
	equal(t, "errors", len(deleteDomain(w.Client, w.register("removed.example")).UserErrors), 0)
	other := w.otherWorkspace()
	w.assignDomainTo(other, w.register("closed.example"))
	other.MustCreate(object{"domain": "closed.example", "code": "sale", "destinationUrl": somewhere})
	does(t, w.Client, `deleteWorkspace(input: {id: %q, name: "Other"})`, other.Viewer().Workspace.ID)

	w.config.Role = "redirect"
	for _, node := range []*waypost{w, w.replica()} {
		for _, host := range []string{"removed.example", "www.removed.example", "closed.example", "www.closed.example"} {
			node.onHost(host).comesToGet("", "410")
			for _, path := range []string{"sale", "unknown", "admin/", "v1/links"} {
				node.onHost(host).gets(path, "410")
			}
		}
	}
	expand := yourlsPath + "?action=expand&signature=" + w.Key + "&shorturl=https://removed.example/sale"
	equal(t, "a look-up by short URL", w.Do(http.MethodGet, expand, "").Status, http.StatusNotFound)
	onRemoved := w.Create(object{"domain": "removed.example", "destinationUrl": somewhere})
	refused(t, onRemoved, models.Invalid, "domain", "removed.example")

	w.register("closed.example")
	w.linkWith("new", object{"domain": "closed.example"})
	w.onHost("www.closed.example").gets("new", "302 new")
	w.onHost("closed.example").gets("sale", "410")

	w.config.Role, w.config.BaseURL = "", "https://removed.example"
	rebased := w.replica()
	rebased.onHost("removed.example").gets("sale", "302 sale")
	rebased.onHost("www.removed.example").gets("sale", "302 sale")
}

func TestARemovedHostJoinsItsTwinOnlyInTheSameWorkspace(t *testing.T) {
	w := start(t)
	w.register("pub.example")
	w.linkWith("sale", object{"domain": "pub.example"})
	deleteDomain(w.Client, w.register("www.pub.example"))
	w.onHost("www.pub.example").gets("sale", "302 sale")

	other := w.otherWorkspace()
	id := w.register("www.pub.example")
	w.assignDomainTo(other, id)
	deleteDomain(other, id)
	w.onHost("www.pub.example").gets("sale", "410")
}

func TestAForwardedHostCannotLeadFromARegisteredHostToTheDefaultDomain(t *testing.T) {
	w := start(t, behindAProxy, atOneAddress)
	w.link("sale")
	w.register("pub.example")
	visitor := w.onHost("pub.example").with("X-Forwarded-Host", "short.example")
	visitor.gets("sale", "404")
	visitor.gets("admin/", "404")
}

func TestTheHostThatACallComesThroughCannotBeRegistered(t *testing.T) {
	w := start(t, behindAProxy, atOneAddress)
	admin := w.guest().with("Authorization", "Bearer "+w.Key, "Content-Type", "application/json")
	register := func(through guest, host string) apitest.Answer {
		return through.send(http.MethodPost, "v1/domains", fmt.Sprintf(`{"host": %q}`, host))
	}
	for _, through := range []guest{
		admin.with("Host", "Admin.example:8443"),
		admin.with("Host", "www.admin.example"),
		admin.with("X-Forwarded-Host", "admin.example"),
		admin.with("Host", "admin.example", "X-Forwarded-Host", "short.example"),
	} {
		answer := register(through, "admin.example")
		shows(t, answer, http.StatusUnprocessableEntity, "lock you out", "https://short.example")
	}
	shows(t, register(admin.with("Host", "short.example"), "www.short.example"), http.StatusCreated)
	shows(t, register(admin.with("Host", "short.example"), "admin.example"), http.StatusCreated)
}

func TestAServerDoesNotStartWithABaseURLThatWouldHideADomainsLinks(t *testing.T) {
	w := start(t)
	w.register("empty.example")
	w.register("pub.example")
	w.linkWith("sale", object{"domain": "pub.example"})

	config := w.config
	config.Listen, config.DataDir, config.BaseURL = "127.0.0.1:0", t.TempDir(), "https://pub.example"
	ctx, cancel := context.WithTimeout(t.Context(), apitest.Timeout)
	defer cancel()
	err := server.Run(ctx, config)
	if err == nil || !strings.Contains(err.Error(), "pub.example, which is a registered") {
		t.Errorf("the start ended with %v", err)
	}

	w.config.BaseURL = "https://empty.example"
	w.replica().onHost("empty.example").gets("", "302 /admin/")
}

func TestAServerThatDoesNotKnowTheDomainsYetOffersTheAdminAppOnlyOnItsOwnHosts(t *testing.T) {
	w := startWithoutDatabase(t)
	for _, path := range []string{"", "admin"} {
		w.onHost("short.example").gets(path, "302 /admin/")
		w.guest().gets(path, "302 /admin/")
		w.onHost("pub.example").gets(path, "503")
	}
	w.onHost("waypost.internal").gets("healthz", "200")
}

// startWithoutDatabase runs a server whose database is on a socket that nobody listens on.
func startWithoutDatabase(t *testing.T) *waypost {
	t.Parallel()
	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	config := server.Config{
		Listen: fmt.Sprintf("127.0.0.1:%d", port), BaseURL: "https://short.example", DataDir: t.TempDir(),
		DatabaseURL: "postgres:///waypost?host=" + t.TempDir(), CacheMiB: 32, JournalMiB: 1,
		ReportCacheMiB: 32,
		Output:         io.Discard, Log: slog.New(slog.DiscardHandler),
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := server.Run(t.Context(), config); err != nil {
			t.Errorf("the server failed: %v", err)
		}
	})
	t.Cleanup(running.Wait)
	apitest.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", config.Listen)
		return err == nil && conn.Close() == nil
	})
	return &waypost{Client: apitest.New(t, "http://"+config.Listen, ""), t: t, config: config}
}

func TestBlockingAWWWHostBlocksItsTwin(t *testing.T) {
	w := start(t)
	w.linkWith("bare", object{"destinationUrl": "https://spam.example/offer"})
	w.linkWith("neighbour", object{"destinationUrl": "https://blog.spam.example/"})
	does(t, w.Client, `blockHost(host: "https://www.spam.example/offer")`)
	w.guest().gets("bare", "410")
	w.guest().gets("neighbour", "302 https://blog.spam.example/")
}

func TestTheAuditLogOfADomainHoldsOnlyWhatChanged(t *testing.T) {
	w := start(t)
	id := createDomain(w.Client, object{"host": "pub.example", "rootUrl": somewhere}).Domain.ID
	form := object{
		"id":                      id,
		"rootUrl":                 somewhere,
		"notFoundUrl":             nil,
		"appleAppSiteAssociation": nil,
		"assetLinks":              nil,
	}
	updateDomain(w.Client, form)
	updateDomain(w.Client, merged(form, object{"assetLinks": "[]"}))
	updateDomain(w.Client, merged(form, object{"assetLinks": "[]", "rootUrl": nil, "notFoundUrl": somewhere}))
	reads(t, w.Client, `auditLog { nodes { action detail } }`, "{nodes:["+
		"{action:domain.updated,detail:rootUrl cleared; notFoundUrl "+somewhere+"},"+
		"{action:domain.updated,detail:assetLinks set},"+
		"{action:domain.created,detail:rootUrl "+somewhere+"}]}")
}

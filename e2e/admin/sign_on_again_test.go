package admin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/oidctest"
	"github.com/waypost/waypost/internal/testkit/proctest"
)

func (s server) ageSignInsByADay() {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.DatabaseURL)
	if err != nil {
		s.t.Fatal(err)
	}
	defer conn.Close(s.t.Context())
	// Open sockets learn of the change because it is counted as an audited one is.
	_, err = conn.Exec(s.t.Context(), `UPDATE sign_ins SET created_at = now() - interval '25 hours';
		UPDATE logs SET position = position + 1 WHERE name = 'team'`)
	if err != nil {
		s.t.Fatal(err)
	}
}

// tabAtProvider is the id of the browser's tab that shows the provider's form, or is empty.
func (b *tab) tabAtProvider(issuer string) target.ID {
	b.t.Helper()
	targets, err := chromedp.Targets(b.ctx)
	if err != nil {
		b.t.Fatal(err)
	}
	for _, info := range targets {
		if strings.HasPrefix(info.URL, issuer) {
			return info.TargetID
		}
	}
	return ""
}

func TestSigningOnAgainAfterADayKeepsAnOpenFormsText(t *testing.T) {
	t.Parallel()
	provider := oidctest.Start(t, oidctest.InUserInfo)
	s := startServer(t, proctest.Options{Env: provider.Env()})
	s.enrol(s.SetupLink(), "ann@example.com")
	s.create(link{Code: "sale"})
	b := ownBrowser(t)
	b.failingRequests = true
	b.open(s.inviteTo("", "bob@example.com", "EDITOR"))
	b.click("#sign-on")
	b.expect("document.activeElement.name", "login")
	b.press("bob@example.com" + kb.Enter)
	b.click(edit)
	b.fill("#edit-title", "Typed")

	// The socket closes, and so the page learns of it.
	s.ageSignInsByADay()
	b.click(".cover #sign-on")
	apitest.Eventually(t, "a tab shows the provider", func() bool { return b.tabAtProvider(provider.Issuer) != "" })
	id := b.tabAtProvider(provider.Issuer)
	ctx, detach := chromedp.NewContext(b.ctx, chromedp.WithTargetID(id))
	t.Cleanup(detach)
	other := watchTab(ctx, t)
	other.expect("document.activeElement.name", "login")
	other.press("bob@example.com")
	other.evaluate("setTimeout(() => document.forms[0].requestSubmit())")

	b.expectCount(".cover", 0)
	apitest.Eventually(t, "the provider's tab has closed", func() bool {
		targets, err := chromedp.Targets(b.ctx)
		return err == nil && !slices.ContainsFunc(targets, func(info *target.Info) bool { return info.TargetID == id })
	})
	b.expectValue("dialog[open] #edit-title", "Typed")
	b.click(save)
	b.expectWords(".toast", "Saved /sale")
	s.expectLatest("title", `{"title":"Typed"}`)
}

package redirect

import (
	"crypto/rand"
	"net/http"
	"strconv"

	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/link/utm"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// serveGuarded answers a GET or a HEAD of a link with a password, a click limit or a confirmation.
// Such a link shows its destination only to a request that is counted, and shows all others a form.
func (v *visit) serveGuarded() {
	needsForm := v.plan.PasswordHash != "" || v.plan.Confirms()
	isClick := v.r.Method == http.MethodGet && !needsForm && !v.visitor.IsBot()
	if _, ok := v.checkLimit(store.ClickClaim{Takes: isClick}); !ok {
		return
	}

	if isClick {
		v.redirect(v.plan.Status(), true)
	} else {
		v.showForm(http.StatusOK, "")
	}
}

// serveForm answers a press of the form's button.
// A form that is sent again needs the password again and is redirected again, but is not counted again.
func (v *visit) serveForm(form postedForm) {
	// The Referer header of the post names only the form's own page.
	v.record.Referrer = form.Get(referrerField)
	v.record.Marks = journal.Posted
	formID := form.id(v.link.linkID, v.record.Agent)

	if v.plan.PasswordHash != "" {
		// This claim takes no click: it only keeps a used-up link from checking passwords.
		if _, ok := v.checkLimit(store.ClickClaim{FormID: formID}); !ok {
			return
		}
		if !v.checkPassword(form.Get(passwordField)) {
			return
		}
	}

	result, ok := v.checkLimit(store.ClickClaim{FormID: formID, Takes: true})
	if !ok {
		return
	}
	isRepeated := result == store.ClaimRepeated
	if v.plan.MaxClicks == 0 && formID != nil {
		isRepeated = v.handler.forms.isRepeated(formID, v.input.At) ||
			v.handler.limits.isRepeatedForm(v.link.linkID, formID)
	}
	v.redirect(http.StatusSeeOther, !isRepeated)
}

// askLimit makes a claim on the link's click limit. A link without one grants every claim.
func (v *visit) askLimit(claim store.ClickClaim) (store.ClaimResult, error) {
	if v.plan.MaxClicks == 0 {
		return store.ClaimGranted, nil
	}
	claim.LinkID = v.link.linkID
	return v.handler.limits.ask(v.r.Context(), claim, v.plan.MaxClicks)
}

// checkLimit makes a claim, and reports whether the visit may go on. If not, it has answered the request.
func (v *visit) checkLimit(claim store.ClickClaim) (result store.ClaimResult, ok bool) {
	result, err := v.askLimit(claim)
	if err != nil {
		v.showPage(unavailablePage)
		return result, false
	}
	if result == store.ClaimUsedUp {
		v.serveNotLive(models.StateUsedUp)
		return result, false
	}
	return result, true
}

// checkPassword reports whether the typed password is right. If not, it has answered the request.
func (v *visit) checkPassword(typed string) bool {
	if typed == "" {
		v.showForm(http.StatusForbidden, "Type the password to go on.")
		return false
	}

	ctx := fair.WithWorkspace(v.r.Context(), v.link.workspaceID)
	passwords := v.handler.passwords
	isRight, retryAfter, err := passwords.Check(ctx, v.link.linkID, v.record.Address, typed, v.plan.PasswordHash)
	switch {
	case err != nil:
		v.showPage(unavailablePage)
	case retryAfter > 0:
		v.w.Header().Set("Retry-After", strconv.Itoa(retryAfter))
		problem := "There have been too many wrong passwords. Try again in " + minutesInWords(retryAfter) + "."
		v.showForm(http.StatusTooManyRequests, problem)
	case !isRight:
		v.showForm(http.StatusForbidden, "That password is not right.")
	}
	return isRight
}

// minutesInWords rounds seconds up to whole minutes.
func minutesInWords(seconds int) string {
	if seconds <= 60 {
		return "a minute"
	}
	return strconv.Itoa((seconds+59)/60) + " minutes"
}

// showForm shows the page with the button, and with problem if that is not empty.
// The page never submits itself, since mail scanners run scripts.
func (v *visit) showForm(status int, problem string) {
	formPage := page{
		status: status,
		Title:  "Open this link?",
		Form:   &pageForm{Token: rand.Text(), Problem: problem, Referrer: utm.Origin(v.record.Referrer)},
	}
	switch {
	case v.plan.PasswordHash != "":
		formPage.Title = "This link needs a password"
		formPage.Text = "Whoever shared the link can tell you what it is."
		formPage.Form.AsksPassword = true
	case v.plan.MaxClicks == 1:
		formPage.Text = "This link can be opened only once."
	case v.plan.MaxClicks > 1:
		formPage.Text = "This link can be opened only a limited number of times."
	default:
		formPage.Text = "Press the button to go on."
	}
	v.showPage(formPage.render())
}

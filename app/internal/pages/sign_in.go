package pages

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/models"
)

// signIn asks for a key and checks it with the server.
type signIn struct {
	app.Compo
	// OfferedKey is tried without asking.
	OfferedKey string
	Notice     string
	OnSignedIn func(key string)

	key, keyError, problem string
	busy                   bool
}

// CompoID implements app.DismountEnforcer, so that each offered key gets its try.
func (s *signIn) CompoID() string { return s.OfferedKey }

func (s *signIn) OnMount(ctx app.Context) {
	browser.SetTitle("Sign in")
	browser.Focus("key")
	if s.OfferedKey != "" {
		s.key = s.OfferedKey
		s.check(ctx)
	}
}

func (s *signIn) Render() app.UI {
	return app.Main().Class("sign-in").Body(
		components.Brand(),
		app.Form().Class("card").
			OnSubmit(func(ctx app.Context, e app.Event) {
				e.PreventDefault()
				s.check(ctx)
			}).
			Body(
				app.H1().Text("Sign in"),
				components.Alert(s.Notice),
				&components.Field{
					ID: "key", Type: "password", Label: "API key", Value: s.key, Error: s.keyError,
					Hint:    "Waypost prints a key the first time that it starts.",
					OnInput: func(typed string) { s.key, s.keyError = typed, "" },
				},
				components.Alert(s.problem),
				components.SubmitButton("Sign in", s.busy),
			),
	)
}

func (s *signIn) check(ctx app.Context) {
	if s.busy {
		return
	}
	client := &api.Client{Key: strings.TrimSpace(s.key), Post: browser.Post}
	if client.Key == "" {
		s.keyError = "Enter your key."
		return
	}
	s.busy, s.keyError, s.problem = true, "", ""
	components.Request(ctx, func() (string, error) { return client.LatestClickCursor(ctx) }, func(_ string, err error) {
		s.busy = false
		switch {
		case err == nil:
			s.OnSignedIn(client.Key)
		case api.HasCode(err, models.Unauthenticated):
			s.keyError = "This key is not valid. Check that you copied all of it."
			browser.Focus("key")
		default:
			s.problem = err.Error()
		}
	})
}

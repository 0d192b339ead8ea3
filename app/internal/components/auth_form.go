package components

import (
	"context"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/models"
)

// AuthForm is a form on a page that lets a person in. Its inputs' names are also their ids.
type AuthForm struct {
	app.Compo
	// Name tells one form from another that takes its place.
	Name string
	// Action is the label of the button that submits.
	Action string
	// Inputs must outlast a render, since they hold what is typed.
	Inputs []*Input
	// AutoSubmit submits the form as soon as it appears.
	AutoSubmit bool
	// Send runs off the UI goroutine.
	Send func(context.Context) error

	busy bool
	err  formError
}

// CompoID implements app.DismountEnforcer.
func (f *AuthForm) CompoID() string { return f.Name }

// OnMount implements app.Mounter. It puts the focus on the first empty input.
func (f *AuthForm) OnMount(ctx app.Context) {
	selector := "input:not([readonly]), button"
	if i := slices.IndexFunc(f.Inputs, func(input *Input) bool { return input.Text == "" }); i >= 0 {
		selector = "#" + f.Inputs[i].Name
	}
	// This waits for a render, because a dialog around the form is not open yet.
	browser.AfterRender(ctx, func(app.Context) { f.JSValue().Call("querySelector", selector).Call("focus") })
	if f.AutoSubmit {
		f.submit(ctx)
	}
}

// Render implements app.Composer.
func (f *AuthForm) Render() app.UI {
	clearError := func() { f.err = formError{} }
	var parts []app.UI
	for _, input := range f.Inputs {
		parts = append(parts, input.render(input.Name, f.err.messageFor(input), nil, clearError))
	}
	parts = append(parts, Alert(f.err.messageFor(nil)), SubmitButton(f.Action, f.busy))
	return app.Form().Attr("method", "post").OnSubmit(f.onSubmit).Body(parts...)
}

func (f *AuthForm) onSubmit(ctx app.Context, e app.Event) {
	e.PreventDefault()
	f.submit(ctx)
}

func (f *AuthForm) submit(ctx app.Context) {
	if f.busy {
		return
	}
	for _, input := range f.Inputs {
		if input.Text == "" && input.IfBlank != "" {
			f.showError(&models.Error{Field: input.Name, Message: input.IfBlank})
			return
		}
	}

	f.busy = true
	f.err = formError{}
	ctx.Async(func() {
		err := f.Send(ctx)
		ctx.Dispatch(func(app.Context) {
			f.busy = false
			if err != nil {
				f.showError(err)
			}
		})
	})
}

func (f *AuthForm) showError(err error) {
	f.err = newFormError(err, f.Inputs)
	if f.err.input != nil {
		browser.Focus(f.err.input.Name)
	}
}

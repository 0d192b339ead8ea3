package components

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/models"
)

// CreateForm makes links, and offers the last one for copying.
type CreateForm struct {
	app.Compo
	Client *api.Client
	// Created is the link to offer, if any. The page owns it, since the link may be deleted.
	Created   api.Link
	OnCreated func(api.Link)
	OnCopy    func(api.Link)

	form        linkForm
	showOptions bool
	// failed hides the last link, which could be taken for the result of the attempt that failed.
	failed bool
}

// OnInit implements app.Initializer.
func (c *CreateForm) OnInit() {
	c.form = linkForm{name: "new", draft: draft{strategy: models.CodeRandom}}
}

// Render implements app.Composer.
func (c *CreateForm) Render() app.UI {
	f := &c.form
	return app.Form().Class("card create").Aria("label", "Shorten a link").OnSubmit(c.submit).Body(
		app.Div().Class("create-main").Body(f.destinationField(), SubmitButton("Shorten", f.busy)),
		Button("disclosure").ID("new-options-toggle").Aria("expanded", c.showOptions).Aria("controls", "new-options").
			Body(IconChevron.UI(), app.Text("Code, title and tags")).
			OnClick(func(app.Context, app.Event) { c.showOptions = !c.showOptions }),
		c.renderOptions(),
		Alert(f.errorFor("")),
		app.Div().Role("status").Body(When(c.Created.Id != "" && !c.failed, c.renderCreated)),
	)
}

func (c *CreateForm) renderOptions() app.UI {
	f := &c.form
	code := f.textField(fieldCode, "Custom code", &f.code)
	code.Hint = "Leave it empty for a generated one."
	strategy := &Select{
		ID: "new-strategy", Label: "Generated code", Value: string(f.strategy), Disabled: strings.TrimSpace(f.code) != "",
		Choices: []Choice{
			{string(models.CodeRandom), "Random: hard to guess"},
			{string(models.CodeSequential), "Sequential: shortest"},
			{string(models.CodeHash), "Hash of the destination"},
		},
		OnChange: func(value string) { f.strategy = models.CodeStrategy(value) },
	}
	return app.Div().ID("new-options").Class("create-options").Hidden(!c.showOptions).
		Body(code, strategy, f.textField(fieldTitle, "Title", &f.title), f.tagField(c.Client))
}

func (c *CreateForm) renderCreated() app.UI {
	return app.Div().Class("created").Body(
		app.Div().Body(app.Span().Class("hint").Text("Your short link"), shortLink(c.Created)),
		Button("").ID("copy-created").Body(IconCopy.UI(), app.Text("Copy")).
			OnClick(func(app.Context, app.Event) { c.OnCopy(c.Created) }),
	)
}

func (c *CreateForm) submit(ctx app.Context, e app.Event) {
	e.PreventDefault()
	f := &c.form
	if !f.begin() {
		return
	}
	input := api.CreateLinkInput{
		DestinationUrl: f.destination,
		Code:           strings.TrimSpace(f.code),
		Title:          strings.TrimSpace(f.title),
		Tags:           f.allTags(),
		IdempotencyKey: f.idempotencyKey,
	}
	if input.Code == "" {
		input.CodeStrategy = f.strategy
	}
	Request(ctx, func() (api.Link, error) { return c.Client.Create(ctx, input) }, func(link api.Link, err error) {
		f.busy, c.failed = false, err != nil
		if err != nil {
			f.fail(ctx, err)
			c.showOptions = c.showOptions || f.fault.Field != "" && f.fault.Field != fieldDestination
			return
		}
		// On a slow connection the next link may be half typed already.
		if f.fingerprint() == f.sent {
			f.draft = draft{strategy: f.strategy}
			ctx.Defer(func(app.Context) { browser.Focus("copy-created") })
		}
		f.sent = ""
		c.OnCreated(link)
	})
}

package editor

import (
	"encoding/json"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/app/internal/draft"
	"github.com/waypost/waypost/models"
)

const fieldDestination = "destinationUrl"

// form is what the form for shortening and the editor share: a draft, its inputs, and the error that is on screen.
// It calls a field by the API's name for it, such as rules[2].countries.
type form struct {
	draft.Link
	// idPrefix starts the ids of the form's inputs.
	idPrefix string
	// ctx is the whole component's, because go-app drops what a button defers if the button has left the page by then.
	ctx app.Context
	key components.IdempotencyKey

	problem string
	// problemID is the id of the element that problem is shown beside. It is empty for a problem of the whole form.
	problemID string
}

// asJSON writes an input as it would be sent, so that two inputs can be compared.
func asJSON[Input api.CreateLinkInput | api.UpdateLinkInput](input Input) string {
	text, _ := json.Marshal(input) // An input that cannot be written fails when it is sent.
	return string(text)
}

var idReplacer = strings.NewReplacer("[", "-", "]", "", ".", "-")

// id returns the id of a field's element, such as edit-rules-2-countries.
func (f *form) id(field string) string { return f.idPrefix + "-" + idReplacer.Replace(field) }

// focus moves the keyboard to a field once that is rendered.
func (f *form) focus(field string) { browser.FocusAfterRender(f.ctx, f.id(field)) }

func (f *form) setProblem(message, id string) {
	f.problem = message
	f.problemID = id
}

func (f *form) clearProblem() { f.setProblem("", "") }

// showError shows an error beside its field, or else beside the nearest part of the form that holds that field.
// It first waits for a render, in which the field's section may unfold.
func (f *form) showError(err error) {
	f.ctx.Update()
	browser.AfterRender(f.ctx, func(ctx app.Context) {
		id := nearestOnPage(f.id(models.AsError(err).Field))
		ctx.Dispatch(func(ctx app.Context) {
			f.setProblem(errorSentence(err), id)
			if id != "" {
				browser.FocusAfterRender(ctx, id)
			}
		})
	})
}

// nearestOnPage cuts parts off the end of an id until the page has such an element. It returns "" if it never has.
func nearestOnPage(id string) string {
	for !app.Window().GetElementByID(id).Truthy() {
		end := strings.LastIndexByte(id, '-')
		if end < 0 {
			return ""
		}
		id = id[:end]
	}
	return id
}

func (f *form) errorFor(field string) string {
	if f.problemID != f.id(field) {
		return ""
	}
	return f.problem
}

func (f *form) generalError() string {
	if f.problemID != "" {
		return ""
	}
	return f.problem
}

// onEdited takes back an error about this field, or about a list or a rule that the field is in.
func (f *form) onEdited(field string) {
	if f.problemID != "" && strings.HasPrefix(f.id(field)+"-", f.problemID+"-") {
		f.clearProblem()
	}
}

// setter returns the function that stores what is typed into a field.
func (f *form) setter(field string, value *string) func(string) {
	return func(typed string) {
		*value = typed
		f.onEdited(field)
	}
}

func (f *form) textField(field, label, hint string, value *string) *components.Field {
	return &components.Field{
		ID:      f.id(field),
		Label:   label,
		Hint:    hint,
		Value:   *value,
		Error:   f.errorFor(field),
		OnInput: f.setter(field, value),
	}
}

func (f *form) numberField(field, label, hint string, value *string) *components.Field {
	input := f.textField(field, label, hint, value)
	input.InputMode = "numeric"
	return input
}

func (f *form) urlField(field, label, hint string, value *string) *components.Field {
	input := f.textField(field, label, hint, value)
	input.InputMode = "url"
	input.Placeholder = "https://example.com/a/long/address"
	return input
}

func (f *form) dateTimeField(field, label string, value *draft.DateTime) *components.Field {
	input := f.textField(field, label, "", &value.Text)
	input.Type = "datetime-local"
	return input
}

func (f *form) timeField(field, label string, value *string) *components.Field {
	input := f.textField(field, label, "", value)
	input.Type = "time"
	return input
}

// dateTimePair puts a start beside an end, with a note on their time zone.
func dateTimePair(start, end app.UI) app.UI {
	return components.Box("tight",
		components.Box("pair", start, end),
		components.Hint("Times are in "+browser.Zone{}.Name()+"."),
	)
}

// switchField draws a switch. go-app keeps its first handler, so isOn must point into the form itself.
func (f *form) switchField(field, label, hint string, isOn *bool) app.UI {
	id := f.id(field)
	toggle := func() { *isOn = !*isOn }
	return app.Div().Body(
		components.Switch(id, label, *isOn, toggle).Aria("describedby", components.NoteID(id)),
		components.Hint(hint).ID(components.NoteID(id)),
	)
}

// control draws a field that draft.Fields describes in full.
func (f *form) control(field draft.Field) app.UI {
	label := field.Control.Label
	hint := field.Control.Hint
	switch value := field.Value.(type) {
	case draft.BoolValue:
		return f.switchField(field.Name, label, hint, value(&f.Link))
	case draft.AddressValue:
		return f.urlField(field.Name, label, hint, &value(&f.Link).Text)
	case draft.DateTimeValue:
		input := f.dateTimeField(field.Name, label, value(&f.Link))
		input.Hint = hint
		return input
	case draft.TextValue:
		if len(field.Control.Choices) > 0 {
			return f.selectField(field, value(&f.Link))
		}
		return f.textField(field.Name, label, hint, value(&f.Link))
	default:
		return nil // No control suits the other kinds of value. A test fails for a field that gets here.
	}
}

func (f *form) selectField(field draft.Field, value *string) app.UI {
	list := &components.Select{
		ID:       f.id(field.Name),
		Label:    field.Control.Label,
		Hint:     field.Control.Hint,
		Value:    *value,
		Error:    f.errorFor(field.Name),
		OnChange: f.setter(field.Name, value),
	}
	for _, choice := range field.Control.Choices {
		list.Choices = append(list.Choices, components.Choice{Value: choice.Value, Label: choice.Label})
		if choice.Value == *value && choice.Hint != "" {
			list.Hint = choice.Hint
		}
	}
	return list
}

func (f *form) titleField() app.UI { return f.textField("title", "Title", "", &f.Title) }

func (f *form) tagField(client *api.Client) app.UI {
	return &components.TagField{
		ID:     f.id("tags"),
		Label:  "Tags",
		Hint:   "Press Enter after each tag.",
		Error:  f.errorFor("tags"),
		Client: client,
		Tags:   f.Tags,
		Typed:  f.TypedTag,
		OnChange: func(tags []string, typed string) {
			f.Tags = tags
			f.TypedTag = typed
			f.onEdited("tags")
		},
	}
}

func (f *form) newCodeField() app.UI {
	return f.textField("code", "Custom code", "Leave it empty for a generated one.", &f.Code)
}

func (f *form) strategyField() app.UI {
	return &components.Select{
		ID:       f.id("strategy"),
		Label:    "Generated code",
		Value:    string(f.Strategy),
		Disabled: strings.TrimSpace(f.Code) != "",
		OnChange: func(value string) { f.Strategy = models.CodeStrategy(value) },
		Choices: []components.Choice{
			{Value: string(models.CodeRandom), Label: "Random: hard to guess"},
			{Value: string(models.CodeSequential), Label: "Sequential: shortest"},
			{Value: string(models.CodeHash), Label: "Hash of the destination"},
		},
	}
}

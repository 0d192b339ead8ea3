package components

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/view"
	"github.com/waypost/waypost/models"
)

// The API's names for a link's fields, as its errors give them.
const (
	fieldDestination = "destinationUrl"
	fieldCode        = "code"
	fieldTitle       = "title"
	fieldTags        = "tags"
)

// draft is what was typed into a form.
type draft struct {
	destination, code, title, typedTag string
	strategy                           models.CodeStrategy
	tags                               []string
	// version is that of the link being edited.
	version int
}

// allTags includes a tag that was typed but not ended with Enter.
func (d draft) allTags() []string { return append([]string{}, view.AddTag(d.tags, d.typedTag)...) }

func (d draft) fingerprint() string {
	return fmt.Sprintf("%q %q %q %q %q %d", d.destination, d.code, d.title, d.strategy, d.allTags(), d.version)
}

// linkForm is what the forms that create and edit a link share.
type linkForm struct {
	draft
	// name starts the ids of the form's inputs.
	name  string
	busy  bool
	fault models.Error

	sent, idempotencyKey string
}

// begin reports whether to send the draft. The same draft keeps its idempotency key, so sending it
// again after a lost answer does nothing twice.
func (f *linkForm) begin() bool {
	if f.busy {
		return false
	}
	if strings.TrimSpace(f.destination) == "" {
		f.fault = models.Error{Field: fieldDestination, Message: "Enter the address that the link should lead to."}
		browser.Focus(f.id(fieldDestination))
		return false
	}
	if fingerprint := f.fingerprint(); fingerprint != f.sent {
		f.sent, f.idempotencyKey = fingerprint, rand.Text()
	}
	f.busy, f.fault = true, models.Error{}
	return true
}

// fail shows err beside its field, or for the whole form if it has none here.
func (f *linkForm) fail(ctx app.Context, err error) {
	f.fault = *models.AsError(err)
	f.fault.Message = sentence(f.fault)
	id := f.id(f.fault.Field)
	if !app.Window().GetElementByID(id).Truthy() {
		f.fault.Field = ""
		return
	}
	ctx.Defer(func(app.Context) { browser.Focus(id) })
}

// sentence rewords a message that starts with the API's name for a field.
func sentence(fault models.Error) string {
	subject, known := map[string]string{
		fieldDestination: "The destination ", fieldCode: "The code ", fieldTitle: "The title ", fieldTags: "This field ",
	}[fault.Field]
	rest, found := strings.CutPrefix(fault.Message, fault.Field+" ")
	if !known || !found {
		return fault.Message
	}
	if !strings.HasSuffix(rest, "?") && !strings.HasSuffix(rest, ".") {
		rest += "."
	}
	return subject + rest
}

func (f *linkForm) id(field string) string { return f.name + "-" + field }

// errorFor gives the form's own error for an empty field name.
func (f *linkForm) errorFor(field string) string {
	if f.fault.Field == field {
		return f.fault.Message
	}
	return ""
}

func (f *linkForm) edited(field string) {
	if f.fault.Field == field {
		f.fault = models.Error{}
	}
}

func (f *linkForm) textField(field, label string, value *string) *Field {
	return &Field{ID: f.id(field), Label: label, Value: *value, Error: f.errorFor(field), OnInput: func(typed string) {
		*value = typed
		f.edited(field)
	}}
}

func (f *linkForm) destinationField() *Field {
	field := f.textField(fieldDestination, "Destination", &f.destination)
	field.InputMode, field.Placeholder = "url", "https://example.com/a/long/address"
	return field
}

func (f *linkForm) tagField(client *api.Client) *TagField {
	return &TagField{
		ID: f.id(fieldTags), Label: "Tags", Hint: "Press Enter after each tag.", Error: f.errorFor(fieldTags),
		Client: client, Tags: f.tags, Typed: f.typedTag,
		OnChange: func(tags []string, typed string) {
			f.tags, f.typedTag = tags, typed
			f.edited(fieldTags)
		},
	}
}

package transfer

import (
	"net/url"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/app/internal/period"
	"github.com/waypost/waypost/app/internal/view"
	"github.com/waypost/waypost/models"
)

// statusID is the heading that says how an import stands. It takes the focus from a button that is about to go.
const statusID = "import-state"

// Screen returns the page "Import and export".
func (j *Jobs) Screen(client *api.Client) app.UI {
	return &screen{Jobs: j, Client: client, Revision: j.revision}
}

type screen struct {
	app.Compo
	Jobs   *Jobs
	Client *api.Client
	// Revision differs after each change to a job, so that go-app renders the screen again.
	Revision int

	ctx     app.Context
	job     *importJob
	domains components.HostList

	showsOptions     bool
	showsAllFailures bool
	showsAllSamples  bool
}

func (s *screen) OnInit() { s.job = s.Jobs.importFor(s.Client) }

func (s *screen) OnMount(ctx app.Context) {
	s.ctx = ctx
	browser.SetTitle("Import and export")
	browser.FocusInPlace(statusID)
}

func (s *screen) Render() app.UI {
	const (
		importIntro = "Bring links or a click history from another shortener, a spreadsheet or a list of URLs."
		exportIntro = "To export only some, use Export in the list of links or in analytics."
	)
	return components.Box("manage-cards transfer",
		app.H1().Class("visually-hidden").Text("Import and export"),
		card("import", "Import", importIntro, s.renderImport()...),
		card("export", "Export", exportIntro, s.renderExports()),
	)
}

func card(id, heading, intro string, content ...app.UI) app.UI {
	headingID := id + "-heading"
	parts := []app.UI{components.Box("manage-heading", app.H2().ID(headingID).Text(heading), components.Muted(intro))}
	return app.Section().ID(id).Class("card").Aria("labelledby", headingID).Body(append(parts, content...)...)
}

func (s *screen) renderImport() []app.UI {
	if !s.Client.Can(models.ScopeLinksWrite) {
		const refusal = "Your role or key does not allow importing. An owner of the workspace can change that."
		return []app.UI{app.P().Class("part muted").Text(refusal)}
	}
	return []app.UI{s.renderFile(), s.renderOptions(), components.When(s.job.hasFile(), s.renderAttempt)}
}

func (s *screen) renderFile() app.UI {
	name := "Drop a file anywhere in the app"
	detail := "CSV, TSV, XLSX, JSON or one URL a line, up to 2 GiB. " +
		"Exports of Bitly, Chhoto URL, Dub, golink, Kutt, Polr, Rebrandly, Shlink, Short.io, " +
		"Sink and YOURLS are recognised."
	chooseLabel := "Choose a file"
	if s.job.hasFile() {
		name = s.job.file.Name
		detail = components.Size(s.job.file.Size)
		chooseLabel = "Choose another file"
	}

	input := app.Input().
		ID("import-file").
		Type("file").
		Class("visually-hidden").
		Aria("describedby", "file-detail").
		Disabled(s.job.isWriting()).
		OnChange(s.onFileChosen)
	return components.Box("part",
		app.Div().Class("chosen-file").DataSet("empty", !s.job.hasFile()).Body(
			components.IconUpload.UI(),
			app.Div().Body(
				app.Strong().ID("file-name").Body(app.Bdi().Text(name)),
				components.Hint(detail).ID("file-detail"),
			),
			input,
			app.Label().For("import-file").Class("button").Text(chooseLabel),
		),
		components.Note("import-remark", s.job.remark),
	)
}

func (s *screen) onFileChosen(ctx app.Context, _ app.Event) {
	input := ctx.JSSrc()
	s.job.chooseFile(browser.Files(input.Get("files")))
	// The input is emptied, or the same file could not be chosen again after it was corrected.
	input.Set("value", "")
}

func (s *screen) preview() { s.start(true) }

func (s *screen) startImport() { s.start(false) }

func (s *screen) start(isDryRun bool) {
	if !s.job.hasFile() || s.job.isWriting() {
		return
	}
	s.showsAllFailures = false
	s.showsAllSamples = false
	s.job.remark = ""
	s.job.start(isDryRun)
	browser.Focus(statusID)
}

func (s *screen) renderExports() app.UI {
	allLinks := view.List{}.ExportQuery()
	allClicks := view.Analysis{Bots: true}.ExportQuery(period.Span{})
	return app.Ul().Class("exports").Body(
		s.renderExport("Links", "All but those in the trash. JSON holds every setting of a link.", allLinks),
		components.When(s.Client.Can(models.ScopeStatsRead), func() app.UI {
			return s.renderExport("Clicks", "Every click that is still kept, with those of bots marked.", allClicks)
		}),
	)
}

func (s *screen) renderExport(label, detail string, query url.Values) app.UI {
	var buttons []app.UI
	for _, format := range exportFormats(query) {
		buttons = append(buttons, s.exportButton(query, format))
	}
	return app.Li().Class("part").Body(
		app.Div().Body(app.Strong().Text(label), components.Hint(detail)),
		buttonRow(buttons...),
	)
}

func (s *screen) exportButton(query url.Values, format components.Choice) app.UI {
	noun := exportNoun(query)
	return button("export-"+noun+"-"+format.Value, "", func() { s.Jobs.export(s.Client, query, format.Value) }).
		Aria("label", "Export "+noun+" as "+format.Label).
		Body(components.IconDownload.Labelled(format.Label)...)
}

// button takes a double click as one, since on this screen the first click often puts another button in its place.
// go-app keeps a handler for as long as the id is the same, so onClick must depend on nothing else.
func button(id, class string, onClick func()) app.HTMLButton {
	return components.OnSingleClick(components.Button(class).ID(id), id, onClick)
}

func buttonRow(buttons ...app.UI) app.UI { return components.Box("actions", buttons...) }

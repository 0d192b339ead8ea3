package transfer

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
)

// savedExportDuration is how long an export that has been saved stays in the tray.
const savedExportDuration = 6 * time.Second

// exportJob is one download. Its file is saved only once all of it has come.
type exportJob struct {
	job
	// noun is "links" or "clicks".
	noun     string
	address  string
	received int64

	// A job that has ended has either the name that its file was saved under, or a problem.
	savedAs string
	problem string
	// notice says what the saved file lacks. It keeps the export in the tray until that is dismissed.
	notice string
}

// ExportForm returns a form that asks in which format to export what a query selects. intro says what that is.
func (j *Jobs) ExportForm(client *api.Client, query url.Values, intro string) *components.Form {
	format := &components.Input{
		Name:    "format",
		Kind:    components.InputRadios,
		Label:   "Format",
		Text:    "csv",
		Choices: exportFormats(query),
	}
	return &components.Form{
		Heading: "Export " + exportNoun(query),
		Intro:   intro,
		Action:  "Export",
		Inputs:  []*components.Input{format},
		Save: func(context.Context, string, api.Progress) error {
			j.update(func() { j.export(client, query, format.Text) })
			return nil
		},
	}
}

// exportFormats lists the formats in which what a query selects can be exported.
func exportFormats(query url.Values) []components.Choice {
	formats := []components.Choice{
		{Value: "csv", Label: "CSV", Hint: "For a spreadsheet."},
		{Value: "json", Label: "JSON", Hint: "For a program, or for another Waypost."},
	}
	if query.Has("clicks") {
		const hint = "For DuckDB, pandas or a data warehouse. It cannot be imported here."
		formats = append(formats, components.Choice{Value: "parquet", Label: "Parquet", Hint: hint})
	}
	return formats
}

func exportNoun(query url.Values) string {
	if query.Has("clicks") {
		return "clicks"
	}
	return "links"
}

// export starts a download, unless the same one is running.
func (j *Jobs) export(client *api.Client, query url.Values, format string) {
	address := api.ExportsPath + "?format=" + format
	if format == "csv" {
		address += "&bom=true"
	}
	if filters := query.Encode(); filters != "" {
		address += "&" + filters
	}

	for _, existing := range j.exports {
		if existing.address != address || existing.client != client {
			continue
		}
		if !existing.isRunning() {
			existing.start()
		}
		return
	}
	added := &exportJob{job: job{jobs: j, client: client}, noun: exportNoun(query), address: address}
	j.exports = append(j.exports, added)
	added.start()
}

func (j *exportJob) start() {
	j.received = 0
	j.savedAs = ""
	j.problem = ""

	var received int64
	countBytes := func(size int64) { received += size }
	showProgress := func() { j.received = received }
	j.run(showProgress, func(ctx context.Context) func() {
		download, err := browser.FetchFile(ctx, j.address, j.client.Credentials(), countBytes)
		return func() { j.finish(download, err) }
	})
}

func (j *exportJob) finish(download browser.Download, err error) {
	if err != nil {
		j.problem = "The connection broke before the end, or the browser has no room for the file."
		return
	}
	if download.Status != http.StatusOK {
		problem := j.client.TransferProblem(download.Status, download.ErrorBody)
		j.problem = components.Sentence(problem.Detail)
		return
	}

	download.File.Save()
	j.savedAs = download.File.Name
	j.received = download.File.Size
	j.notice = download.Notice
	j.jobs.ctx.After(savedExportDuration, func(app.Context) {
		// The job may have been started again meanwhile.
		if j.savedAs != "" && j.notice == "" {
			j.dismiss()
		}
	})
}

func (j *exportJob) dismiss() {
	j.stop()
	j.jobs.exports = slices.DeleteFunc(j.jobs.exports, func(other *exportJob) bool { return other == j })
}

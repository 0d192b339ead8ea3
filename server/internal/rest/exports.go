package rest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/waypost/waypost/internal/api/wire"
	"github.com/waypost/waypost/internal/transfer"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

// errHeadersOnly stops an export once the answer to HEAD has its headers.
var errHeadersOnly = errors.New("the answer to HEAD is complete")

var exportContentTypes = map[format.Format]string{
	format.CSV:     "text/csv; charset=utf-8",
	format.JSON:    "application/json",
	format.Parquet: "application/vnd.apache.parquet",
}

// exportFile exports links or clicks. The parameter "clicks" decides which, and so the scope and the other parameters.
func exportFile(c *call) error {
	// A value that is not valid is refused later, with the other parameters.
	wantsClicks, _ := asBool(c.r.URL.Query().Get("clicks"))
	if wantsClicks {
		return exportClicks(c)
	}
	return exportLinks(c)
}

func exportLinks(c *call) error {
	var filter models.LinkFilter
	file, err := c.newDownload("links", models.ScopeLinksRead, linkFilterParameters(&filter))
	if err != nil {
		return err
	}
	if file.format == format.Parquet {
		return invalid("format", "can be parquet only with clicks=true; export links as csv or json")
	}

	err = c.Transfer.ExportLinks(c.r.Context(), c.caller, filter, file.format, file)
	return file.finish(wire.Renamed(err, "tagsAll", "tag"))
}

func exportClicks(c *call) error {
	input := transfer.ExportClicksInput{
		Filter:   models.ClickFilter{IncludeBots: true},
		OnNotice: func(notice string) { c.w.Header().Set(models.NoticeHeader, notice) },
	}
	query := newClickQuery(&input.Filter)
	filters := slices.Concat(query.parameters(&input.From, &input.To), linkChoiceParameters(&input.Filter))
	file, err := c.newDownload("clicks", models.ScopeStatsRead, filters)
	if err != nil {
		return err
	}
	if err := query.finish(); err != nil {
		return err
	}

	err = c.Transfer.ExportClicks(c.r.Context(), c.caller, input, file.format, file)
	return file.finish(renameLinkChoice(err))
}

// download is the writer through which an export reaches the client.
type download struct {
	*stream
	fileName string
	format   format.Format
	withBOM  bool
}

// newDownload checks the caller's scope, and reads the filters and the parameters that every export has.
// contents is "links" or "clicks".
func (c *call) newDownload(contents string, scope models.Scope, filters []parameter) (*download, error) {
	if err := c.caller.Needs(scope); err != nil {
		return nil, err
	}

	file := &download{format: format.CSV}
	common := []parameter{
		plain("clicks", asBool, new(bool)), // exportFile has acted on its value.
		plain("format", asChoice(format.CSV, format.JSON, format.Parquet), &file.format),
		plain("bom", asBool, &file.withBOM),
	}
	if err := c.readQuery(slices.Concat(common, filters)...); err != nil {
		return nil, err
	}
	if file.format != format.CSV && file.withBOM {
		return nil, invalid("bom", "is for CSV only; JSON and Parquet must not start with one")
	}

	file.stream = c.newStream(scope, exportContentTypes[file.format])
	file.fileName = fmt.Sprintf("waypost-%s.%s", contents, file.format)
	return file, nil
}

func (d *download) Write(data []byte) (int, error) {
	if err := d.checkCaller(); err != nil {
		return 0, err
	}
	if !d.hasBegun {
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.fileName+`"`)
		if d.withBOM {
			_, _ = d.stream.Write([]byte("\uFEFF")) // The next write reports a failure.
		}
	}

	written, err := d.stream.Write(data)
	if err != nil {
		return written, err
	}
	if d.r.Method == http.MethodHead {
		// Flushing keeps net/http from taking these first bytes for the length of the file.
		_ = d.control.Flush()
		return written, errHeadersOnly
	}
	return written, nil
}

// finish takes the export's error, and returns it if it can still be sent as a problem.
func (d *download) finish(err error) error {
	if err == nil || errors.Is(err, errHeadersOnly) {
		return nil
	}
	if d.hasBegun {
		// Only a broken connection keeps a part of a file from passing for the whole.
		panic(http.ErrAbortHandler)
	}
	return err
}

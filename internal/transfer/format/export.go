package format

import (
	"bufio"
	"fmt"
	"io"

	"github.com/waypost/waypost/internal/transfer/format/delimited"
	"github.com/waypost/waypost/models"
)

// Format is the form of an export.
type Format string

// These are the formats.
const (
	CSV  Format = "csv"
	JSON Format = "json"
	// Parquet is only for clicks, and cannot be imported.
	Parquet Format = "parquet"
)

const exportBufferBytes = 64 << 10

// Writer writes an export row by row, through a buffer of its own.
type Writer[Value Link | Click] interface {
	Write(*Value) error
	// Finish ends the file, which may have no rows.
	Finish() error
}

// NewLinkWriter starts an export of links. Only JSON lists the registered domains.
func NewLinkWriter(to io.Writer, format Format, domains []*models.Domain) Writer[Link] {
	return newLinkWriter(to, format, domains, linkColumns)
}

func newLinkWriter(to io.Writer, format Format, domains []*models.Domain, columns []exportColumn[Link]) Writer[Link] {
	if format != JSON {
		return newCSVWriter(to, columns)
	}

	w := newJSONWriter(to, columns)
	w.openList("domains")
	for _, domain := range domains {
		entry := jsonText(exportedDomain(*domain))
		_ = w.writeEntry([]byte(entry)) // The buffer keeps an error for the next write.
	}
	w.closeList()
	w.openList("links")
	return w
}

// NewClickWriter starts an export of clicks.
func NewClickWriter(to io.Writer, format Format) Writer[Click] {
	if format == Parquet {
		return newParquetWriter(to)
	}
	if format != JSON {
		return newCSVWriter(to, clickColumns)
	}
	w := newJSONWriter(to, clickColumns)
	w.openList("clicks")
	return w
}

// exportedDomain is a models.Domain without its id, which means nothing to another instance.
type exportedDomain struct {
	ID                      string  `json:"-"`
	Host                    string  `json:"host"`
	IsDefault               bool    `json:"is_default"`
	RootURL                 *string `json:"root_url"`
	NotFoundURL             *string `json:"not_found_url"`
	AppleAppSiteAssociation *string `json:"apple_app_site_association"`
	AssetLinks              *string `json:"asset_links"`
}

// size adds up the bytes of the domain's texts.
func (d *exportedDomain) size() int {
	size := len(d.Host)
	for _, text := range []*string{d.RootURL, d.NotFoundURL, d.AppleAppSiteAssociation, d.AssetLinks} {
		if text != nil {
			size += len(*text)
		}
	}
	return size
}

type csvWriter[Value Link | Click] struct {
	to      *bufio.Writer
	columns []exportColumn[Value]
	// cells and line are used again for each row.
	cells []string
	line  []byte
}

func newCSVWriter[Value Link | Click](to io.Writer, columns []exportColumn[Value]) *csvWriter[Value] {
	w := &csvWriter[Value]{to: bufio.NewWriterSize(to, exportBufferBytes), columns: columns}
	for _, column := range columns {
		w.cells = append(w.cells, column.name)
	}
	_ = w.writeCells() // The header fits the buffer.
	return w
}

func (w *csvWriter[Value]) Write(value *Value) error {
	for i, column := range w.columns {
		w.cells[i] = column.value(value).csvCell()
	}
	return w.writeCells()
}

func (w *csvWriter[Value]) writeCells() error {
	w.line = delimited.AppendRow(w.line[:0], w.cells)
	_, err := w.to.Write(w.line)
	return err
}

func (w *csvWriter[Value]) Finish() error {
	return w.to.Flush()
}

// jsonWriter writes one object with lists, in which each entry has a line of its own.
type jsonWriter[Value Link | Click] struct {
	to      *bufio.Writer
	columns []exportColumn[Value]
	// line is used again for each row.
	line []byte
	// hasEntries is true once the open list has an entry.
	hasEntries bool
}

func newJSONWriter[Value Link | Click](to io.Writer, columns []exportColumn[Value]) *jsonWriter[Value] {
	w := &jsonWriter[Value]{to: bufio.NewWriterSize(to, exportBufferBytes), columns: columns}
	fmt.Fprintf(w.to, `{"format":%q,"version":%d`, ownFormat, OwnVersion)
	return w
}

func (w *jsonWriter[Value]) openList(key string) {
	fmt.Fprintf(w.to, `,%q:[`, key)
	w.hasEntries = false
}

func (w *jsonWriter[Value]) writeEntry(text []byte) error {
	if w.hasEntries {
		fmt.Fprint(w.to, ",")
	}
	fmt.Fprintln(w.to)
	w.hasEntries = true
	_, err := w.to.Write(text)
	return err
}

func (w *jsonWriter[Value]) closeList() {
	if w.hasEntries {
		fmt.Fprintln(w.to)
	}
	fmt.Fprint(w.to, "]")
}

func (w *jsonWriter[Value]) Write(value *Value) error {
	w.line = append(w.line[:0], '{')
	for i, column := range w.columns {
		if i > 0 {
			w.line = append(w.line, ',')
		}
		w.line = append(w.line, '"')
		w.line = append(w.line, column.name...)
		w.line = append(w.line, `":`...)
		w.line = column.value(value).appendJSON(w.line)
	}
	w.line = append(w.line, '}')
	return w.writeEntry(w.line)
}

func (w *jsonWriter[Value]) Finish() error {
	w.closeList()
	fmt.Fprintln(w.to, "}")
	return w.to.Flush()
}

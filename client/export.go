package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/waypost/waypost/models"
)

// ExportFormat is the file type of an export.
type ExportFormat string

// The file types of an export. CSV and JSON hold every setting of a link, and JSON also holds the settings of domains.
// Parquet is for analysing clicks with tools such as DuckDB. It cannot hold links, and Import does not read it.
const (
	CSV     ExportFormat = "csv"
	JSON    ExportFormat = "json"
	Parquet ExportFormat = "parquet"
)

func (f ExportFormat) mediaType() string {
	switch f {
	case JSON:
		return "application/json"
	case Parquet:
		return "application/vnd.apache.parquet"
	default:
		return "text/csv"
	}
}

// endBytes is how much of its end tells whether a file is whole.
const endBytes = 8

// isWhole reports whether a file of some size ends as one of this format must.
func (f ExportFormat) isWhole(size int64, end []byte) bool {
	if f != Parquet {
		return bytes.HasSuffix(end, []byte("\n"))
	}
	// Parquet ends with its footer, the footer's length and a mark. The mark alone also starts the file.
	if len(end) < endBytes || !bytes.HasSuffix(end, []byte("PAR1")) {
		return false
	}
	footerBytes := int64(binary.LittleEndian.Uint32(end))
	return footerBytes > 0 && footerBytes < size-endBytes
}

// ExportOptions says how an export is written.
type ExportOptions struct {
	// Format is CSV by default.
	Format ExportFormat
	// BOM starts the file with the byte-order mark by which Excel recognises UTF-8.
	BOM bool
	// OnNotice is called at the end of an export whose file lacks something, such as the clicks that retention
	// has removed. The notice is a sentence for people.
	OnNotice func(notice string)
}

// ExportLinks writes the links that match the query, oldest first, as a file that Import reads.
// The query's PageSize is ignored, and its Order must be empty or Oldest.
//
// An export may take any time. Config.Timeout bounds only the server's silence, and does not run while your writer
// does. A failed attempt is retried only if nothing has been written. An export that is cut off later fails with
// Unreachable, and what it wrote is not the whole file. An error from the writer is returned as it is.
func (c *Client) ExportLinks(ctx context.Context, to io.Writer, query LinkQuery, options ExportOptions) error {
	if cmp.Or(query.Order, Oldest) != Oldest {
		return invalid("Order", "cannot be chosen: an export has the oldest link first")
	}
	if options.Format == Parquet {
		return invalid("Format", "can be Parquet only for clicks; export links as CSV or JSON")
	}

	parameters := queryString{
		"tag":       query.TagsAll,
		"tags_any":  query.TagsAny,
		"tags_none": query.TagsNone,
	}
	parameters.setText("search", query.Search)
	parameters.setTime("created_after", query.CreatedAfter)
	parameters.setTime("created_before", query.CreatedBefore)
	parameters.setFlag("deleted", query.Deleted)
	parameters.setText("domain", query.Domain)
	parameters.setText("destination_url", query.DestinationURL)
	if query.Broken != nil {
		parameters.setText("broken", strconv.FormatBool(*query.Broken))
	}
	return c.export(ctx, to, parameters, options)
}

// ExportClicks writes the clicks that match the query as a file that Import reads, or as Parquet. It leaves out the
// clicks of bots unless the filter has IncludeBots. [Client.ExportLinks] describes the timeout and the retries.
func (c *Client) ExportClicks(ctx context.Context, to io.Writer, query ClickQuery, options ExportOptions) error {
	filter := query.Filter
	parameters := queryString{
		"link_id": filter.LinkIDs,
		"tag":     filter.Tags,
	}
	parameters.setFlag("clicks", true)
	parameters.setText("include_bots", strconv.FormatBool(filter.IncludeBots))
	parameters.setTime("from", query.From)
	parameters.setTime("to", query.To)

	for _, dimension := range slices.Sorted(maps.Keys(filter.Where)) {
		name := strings.ToLower(string(dimension))
		values := filter.Where[dimension]
		switch {
		case len(values) == 0:
			return invalid("Where", "has no value for "+name)
		case dimension == ByLink && len(filter.LinkIDs) > 0:
			return errorf(Invalid, "an export takes its links by name or by the dimension link, and not by both")
		case dimension == ByLink:
			parameters["link_id"] = values
		default:
			addDimension(parameters, name, values)
		}
	}
	return c.export(ctx, to, parameters, options)
}

// addDimension adds the values that a dimension may have. REST has a parameter of its own for the unknown value.
func addDimension(parameters queryString, name string, values []string) {
	if slices.Contains(values, "") {
		parameters["unknown"] = append(parameters["unknown"], name)
	}
	parameters[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

func (c *Client) export(ctx context.Context, to io.Writer, parameters queryString, options ExportOptions) error {
	options.Format = cmp.Or(options.Format, CSV)
	parameters.setText("format", string(options.Format))
	parameters.setFlag("bom", options.BOM)

	retries := c.api.newRetrier()
	for {
		failure, err := c.exportOnce(ctx, to, parameters, options)
		if failure == nil {
			return err
		}
		if err := retries.wait(ctx, failure); err != nil {
			return err
		}
	}
}

// exportOnce makes one attempt at an export. It returns a failure of the request as its first result.
// An error that is never retried, such as one from the caller's writer, is its second.
func (c *Client) exportOnce(
	ctx context.Context,
	to io.Writer,
	parameters queryString,
	options ExportOptions,
) (*Error, error) {
	request, err := c.api.newFileRequest(ctx, http.MethodGet, exportPath, parameters, nil)
	if err != nil {
		return nil, err
	}
	defer request.close()

	response, failure := request.do(options.Format.mediaType())
	if failure != nil {
		return failure, nil
	}
	defer response.Close()

	output := &exportWriter{to: to}
	_, err = io.CopyBuffer(output, response, make([]byte, fileBufferBytes))
	if output.err != nil {
		return nil, output.err
	}
	// A gateway can cut a body short and still end it properly.
	if err == nil && !options.Format.isWhole(output.size, output.lastBytes) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		failure := request.brokeOff(err)
		failure.retryable = output.size == 0
		return failure, nil
	}

	notice := response.header.Get(models.NoticeHeader)
	if notice != "" && options.OnNotice != nil {
		options.OnNotice(notice)
	}
	return nil, nil
}

// exportWriter passes an export on to the caller's writer, and remembers how far it got.
type exportWriter struct {
	to   io.Writer
	size int64
	// lastBytes has up to endBytes.
	lastBytes []byte
	// err is the error of the caller's writer.
	err error
}

func (w *exportWriter) Write(data []byte) (int, error) {
	_, w.err = w.to.Write(data)
	if w.err != nil {
		return 0, w.err
	}
	w.size += int64(len(data))
	w.lastBytes = append(w.lastBytes, data[max(len(data)-endBytes, 0):]...)
	w.lastBytes = w.lastBytes[max(len(w.lastBytes)-endBytes, 0):]
	return len(data), nil
}

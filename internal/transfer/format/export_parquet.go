package format

import (
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/waypost/waypost/internal/click/clickdata"
)

const (
	// rowGroupBytes bounds an export's memory, since a row group is held until it is complete.
	rowGroupBytes = 8 << 20
	// parquetRowsPerWrite is how many rows go to the library at once, which takes them column by column.
	parquetRowsPerWrite = 512
)

// parquetClick is a row of an export in Parquet. It has the columns of clickColumns, and is a stored format too.
// An optional text that is empty is written as null.
type parquetClick struct {
	ID          string `parquet:"id,plain"`
	ShortURL    string `parquet:"short_url,dict"`
	Domain      string `parquet:"domain,optional,dict"`
	Code        string `parquet:"code,dict"`
	LinkID      string `parquet:"link_id,dict"`
	ClickedAt   int64  `parquet:"clicked_at,timestamp(microsecond:utc)"`
	IsBot       bool   `parquet:"is_bot"`
	IsFirst     bool   `parquet:"is_first"`
	Country     string `parquet:"country,optional,dict"`
	City        string `parquet:"city,optional,dict"`
	Referrer    string `parquet:"referrer,optional,dict"`
	Device      string `parquet:"device,optional,dict"`
	Browser     string `parquet:"browser,optional,dict"`
	OS          string `parquet:"os,optional,dict"`
	Language    string `parquet:"language,optional,dict"`
	UTMSource   string `parquet:"utm_source,optional,dict"`
	UTMMedium   string `parquet:"utm_medium,optional,dict"`
	UTMCampaign string `parquet:"utm_campaign,optional,dict"`
	Rule        string `parquet:"rule,optional,dict"`
	Variant     string `parquet:"variant,optional,dict"`
	Channel     string `parquet:"channel,optional,dict"`
}

// parquetCodec is shared, so that exports reuse its compressors.
var parquetCodec = &zstd.Codec{Level: zstd.SpeedFastest}

// parquetWriter writes clicks as a Parquet file.
type parquetWriter struct {
	file *parquet.GenericWriter[parquetClick]
	// rows wait to be handed to file.
	rows []parquetClick
	// groupStart is the size that the file had when its open row group began.
	groupStart int64
}

func newParquetWriter(to io.Writer) *parquetWriter {
	file := parquet.NewGenericWriter[parquetClick](to,
		parquet.Compression(parquetCodec),
		// Every reader knows the first version of pages.
		parquet.DataPageVersion(1),
		parquet.DataPageStatistics(false),
		parquet.WriteBufferSize(exportBufferBytes),
	)
	return &parquetWriter{file: file}
}

func (w *parquetWriter) Write(click *Click) error {
	w.rows = append(w.rows, parquetClick{
		ID:          click.ID,
		ShortURL:    click.ShortURL,
		Domain:      click.Host,
		Code:        click.Code,
		LinkID:      click.LinkID,
		ClickedAt:   click.At.UnixMicro(),
		IsBot:       click.IsBot != nil && *click.IsBot,
		IsFirst:     click.IsFirst,
		Country:     click.Traits[clickdata.Country],
		City:        click.Traits[clickdata.City],
		Referrer:    click.Traits[clickdata.Referrer],
		Device:      click.Traits[clickdata.Device],
		Browser:     click.Traits[clickdata.Browser],
		OS:          click.Traits[clickdata.OS],
		Language:    click.Traits[clickdata.Language],
		UTMSource:   click.Traits[clickdata.UTMSource],
		UTMMedium:   click.Traits[clickdata.UTMMedium],
		UTMCampaign: click.Traits[clickdata.UTMCampaign],
		Rule:        click.Traits[clickdata.Rule],
		Variant:     click.Traits[clickdata.Variant],
		Channel:     click.Traits[clickdata.Channel],
	})
	if len(w.rows) < parquetRowsPerWrite {
		return nil
	}
	return w.writeRows()
}

// writeRows hands the waiting rows on, and ends the row group if it is full.
func (w *parquetWriter) writeRows() error {
	if _, err := w.file.Write(w.rows); err != nil {
		return err
	}
	w.rows = w.rows[:0]
	if w.file.Size()-w.groupStart < rowGroupBytes {
		return nil
	}

	err := w.file.Flush()
	w.groupStart = w.file.Size()
	return err
}

func (w *parquetWriter) Finish() error {
	if err := w.writeRows(); err != nil {
		return err
	}
	return w.file.Close()
}

package format

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/waypost/waypost/internal/click/calendar"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/transfer/format/dates"
	"github.com/waypost/waypost/internal/transfer/format/record"
)

// The first release knew an imported row by the values that it read from it, with options that it did not record.
// If those options were others than today's, it read other values from the same row. This file lists what it may
// have read, so that the package transfer can find the links and clicks that it stored.

// PossibleValues holds what the cells of a row of links can be read as, with any options.
type PossibleValues struct {
	// Destinations come from the column of URLs.
	Destinations []string
	// Texts come from all other columns.
	Texts  []string
	is1904 bool
}

// PossibleValues lists each cell of a row in each usual encoding. For a hyperlink it lists the text and the target.
func (f *File) PossibleValues(row *RawRow) PossibleValues {
	values := PossibleValues{is1904: f.dates.Is1904}
	add := func(column int, cell string) {
		if column == f.layout.columnOf[fieldURL] {
			values.Destinations = append(values.Destinations, f.inEveryEncoding(cell)...)
		} else if cell != "" {
			values.Texts = append(values.Texts, f.inEveryEncoding(cell)...)
		}
	}
	for column, cell := range row.record.Cells {
		add(column, cell)
	}
	for _, link := range row.record.Hyperlinks {
		add(link.Column, link.Text)
	}
	return values
}

// inEveryEncoding returns a text, and what it would have been if the file had been read in another usual encoding.
func (f *File) inEveryEncoding(text string) []string {
	all := []string{text}
	if isASCII(text) {
		return all
	}

	original := []byte(f.originalBytes(text))
	for _, usual := range usualEncodings {
		all = append(all, strings.TrimSpace(usual.decode(original)))

		// The file may have been in this encoding then, and been saved as UTF-8 since.
		savedAs, _ := htmlindex.Get(usual.name) // Every name in the list is known.
		if earlierBytes, err := savedAs.NewEncoder().String(text); err == nil {
			all = append(all, decodeWindows1252(earlierBytes))
		}
	}
	return all
}

// decodeWindows1252 reads bytes as the first release did if they were not UTF-8 and no encoding was named.
func decodeWindows1252(raw string) string {
	text, _ := charmap.Windows1252.NewDecoder().String(raw) // A decoder replaces what it cannot read.
	return text
}

// codeInFirstReleaseEncoding returns a code as the first release read it if no encoding was named.
// It returns an empty text if that is the same code.
func (f *File) codeInFirstReleaseEncoding(code string) string {
	if f.encoding == nil || isASCII(code) {
		return ""
	}
	misread := decodeWindows1252(f.originalBytes(code))
	if misread == code {
		return ""
	}
	return misread
}

// HasTime reports whether some cell can mean an instant, in some time zone and some order of day and month.
func (v PossibleValues) HasTime(at time.Time) bool {
	return slices.ContainsFunc(v.Texts, func(cell string) bool {
		for _, order := range dateOrders {
			parser := dates.Parser{Order: order, DottedOrder: order, Is1904: v.is1904}
			inUTC, err := parser.Parse(cell)
			if err != nil {
				continue
			}
			offset := inUTC.Truncate(time.Microsecond).Sub(at.Truncate(time.Microsecond))
			if offset == 0 || isZoneOffset(offset) && dates.NeedsZone(cell) {
				return true
			}
		}
		return false
	})
}

// isZoneOffset reports whether a time zone can be so far from UTC.
func isZoneOffset(offset time.Duration) bool {
	return -12*time.Hour <= offset && offset <= 14*time.Hour && offset%(15*time.Minute) == 0
}

// ClickReading is one way to read a click history. The zero value is the way that the file's options say.
type ClickReading struct {
	zone  *time.Location
	order dates.Order
	// isWindows1252 takes the file's bytes for that encoding.
	isWindows1252 bool
	// omitted is a field that is read from no column.
	omitted field
}

// zoneNames has a zone for each offset and rule of summer time that many people have lived by in recent years.
const zoneNames = `
	Pacific/Pago_Pago Pacific/Honolulu America/Adak America/Anchorage America/Los_Angeles America/Phoenix
	America/Denver America/Mazatlan America/Guatemala America/Chicago America/Mexico_City America/Bogota
	America/New_York America/Havana America/Puerto_Rico America/Halifax America/Santiago America/Asuncion
	America/St_Johns America/Sao_Paulo America/Argentina/Buenos_Aires America/Noronha Atlantic/Cape_Verde
	Atlantic/Azores UTC Europe/London Africa/Casablanca Africa/Lagos Europe/Berlin Africa/Johannesburg
	Europe/Athens Africa/Cairo Asia/Jerusalem Asia/Beirut Asia/Amman Europe/Moscow Europe/Istanbul Asia/Riyadh
	Asia/Tehran Asia/Dubai Asia/Kabul Asia/Karachi Asia/Kolkata Asia/Kathmandu Asia/Almaty Asia/Dhaka Asia/Yangon
	Asia/Bangkok Asia/Shanghai Asia/Tokyo Australia/Darwin Australia/Adelaide Australia/Brisbane Australia/Sydney
	Pacific/Noumea Pacific/Fiji Pacific/Auckland Pacific/Tongatapu Pacific/Kiritimati`

// ReadingsWithoutOptions lists the ways in which the first release read a history if it was given no options.
func (f *File) ReadingsWithoutOptions() []ClickReading {
	return []ClickReading{{zone: time.UTC}, {zone: time.UTC, isWindows1252: true}}
}

// ReadingsWithOptions lists the ways in which the first release may have read this history with options: in each zone
// and order of day and month, and without each of its columns.
func (f *File) ReadingsWithOptions() []ClickReading {
	// The zone nil is the one that today's options give.
	zones := []*time.Location{nil}
	for name := range strings.FieldsSeq(zoneNames) {
		if zone, err := calendar.Zone(name); err == nil {
			zones = append(zones, zone)
		}
	}

	var readings []ClickReading
	for _, zone := range zones {
		for _, order := range dateOrders {
			readings = append(readings, ClickReading{zone: zone, order: order})
			if f.encoding != nil {
				readings = append(readings, ClickReading{zone: zone, order: order, isWindows1252: true})
			}
		}
	}
	for omitted := fieldID; omitted < firstFurtherSetting; omitted++ {
		if f.layout.has(omitted) {
			readings = append(readings, ClickReading{omitted: omitted}, ClickReading{zone: time.UTC, omitted: omitted})
		}
	}
	return readings
}

// Reread returns a row's click as a reading has it. A time that cannot be read in that way is zero.
func (f *File) Reread(row *Row[Click], reading ClickReading) *Click {
	if reading == (ClickReading{}) {
		return &row.Value
	}

	withOtherDates := *f
	if reading.zone != nil {
		withOtherDates.dates.Zone = reading.zone
	}
	if reading.order != "" {
		withOtherDates.dates.Order = reading.order
		withOtherDates.dates.DottedOrder = reading.order
	}
	reader := rowReader{File: &withOtherDates, row: &row.record}
	click := row.Value
	click.At, _ = reader.time(fieldClickedAt)

	click.ID = f.rereadText(fieldID, click.ID, reading)
	click.UserAgent = f.rereadText(fieldUserAgent, click.UserAgent, reading)
	for trait := range clickdata.TraitCount {
		click.Traits[trait] = f.rereadText(traitField(trait), click.Traits[trait], reading)
	}
	return &click
}

func (f *File) rereadText(of field, text string, reading ClickReading) string {
	if of == reading.omitted {
		return ""
	}
	if reading.isWindows1252 && f.encoding != nil {
		return decodeWindows1252(f.originalBytes(text))
	}
	return text
}

// SampleClicks returns up to 100 rows from all through a history.
func (f *File) SampleClicks() []*Row[Click] {
	var rows []*Row[Click]
	reader := rowReader{File: f}
	for _, sampled := range f.clickSample.rows {
		row := &Row[Click]{RawRow: RawRow{Line: sampled.Line, record: sampled}}
		reader.start(&row.record)
		reader.readClick(&row.Value)
		row.Err = reader.err
		rows = append(rows, row)
	}
	return rows
}

const (
	maxEvenSampleRows     = 100
	maxEvenSampleRowBytes = 16 << 10
)

// evenSample keeps short rows at even distances through a file of unknown length. Whenever it is full, it drops
// every other row and doubles the distance.
type evenSample struct {
	rows      []record.Record
	seen      int64
	doublings int
}

func (s *evenSample) add(row *record.Record) {
	s.seen++
	distance := int64(1) << s.doublings
	if s.seen%distance != 0 || row.Size() > maxEvenSampleRowBytes {
		return
	}
	s.rows = append(s.rows, *row)
	if len(s.rows) < maxEvenSampleRows {
		return
	}

	for i := range maxEvenSampleRows / 2 {
		s.rows[i] = s.rows[2*i+1]
	}
	s.rows = s.rows[:maxEvenSampleRows/2]
	s.doublings++
}

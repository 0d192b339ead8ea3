package format

import (
	"cmp"
	"context"
	"hash/maphash"
	"strings"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// usualTagSeparators are in the order in which they are preferred.
const usualTagSeparators = "|,;"

// survey reads every row once, and gathers what only the whole file can tell.
type survey struct {
	file   *File
	reader rowReader

	dates      dateSurvey
	ids        clickIDSurvey
	duplicates duplicateSurvey

	skippedLines     occurrences
	unknownStatuses  occurrences
	unknownCountries occurrences
	urlsWithSpace    occurrences

	isHostListed   map[string]bool
	isColumnFilled []bool
	// hasTagSeparator has an entry for each of usualTagSeparators.
	hasTagSeparator [len(usualTagSeparators)]bool
}

// occurrences counts the rows in which something was seen, and keeps the first for a message.
type occurrences struct {
	count int64
	line  int64
	// quoted is the first row's value, ready for a message.
	quoted string
}

func (o *occurrences) add(line int64, value string) {
	o.count++
	if o.count == 1 {
		o.line = line
		o.quoted = record.Quote(value)
	}
}

func (f *File) survey(ctx context.Context) error {
	f.Kind = cmp.Or(f.layout.origin.name, f.Kind)
	f.IsOwn = f.layout.origin.isOwn
	s := &survey{
		file:           f,
		reader:         rowReader{File: f},
		ids:            clickIDSurvey{firstTimes: map[uint64]uint64{}},
		isHostListed:   map[string]bool{},
		isColumnFilled: make([]bool, record.MaxColumns),
	}
	defer s.duplicates.close()

	// The survey's progress fills what the passes before it have left.
	doneBefore := f.doneBytes
	hooks := readHooks{
		progress: func(done, total int64) {
			share := float64(done) / float64(max(total, 1))
			f.progress(doneBefore+int64(float64(f.source.Size-doneBefore)*share), f.source.Size)
		},
		skipped: func(row *record.Record) { s.skippedLines.add(row.Line, row.FirstFilled()) },
	}

	// The row is declared outside the loop, so that each one is not moved to the heap.
	var row record.Record
	for next, err := range f.records(ctx, hooks) {
		if err != nil {
			return err
		}
		f.Rows++
		if next.Err != nil {
			continue
		}
		row = next
		if err := s.addRow(&row); err != nil {
			return err
		}
	}
	f.progress(1, 1)
	return s.conclude()
}

func (s *survey) addRow(row *record.Record) error {
	s.reader.start(row)
	s.addColumns(row)
	s.addValues(row)

	address, aliases := s.reader.addresses()
	if s.reader.err != nil {
		return nil //nolint:nilerr // The row fails alone when it is imported.
	}
	s.addHost(address.Host)
	for _, alias := range aliases {
		s.addHost(alias.Host)
	}

	options := &s.file.parsed
	if options.isClicks {
		s.ids.add(&s.reader, address)
		s.file.clickSample.add(row)
		return nil
	}
	if address.Code == "" && options.duplicates == "" && s.reader.cell(fieldURL) != "" {
		return s.duplicates.add(s.file, row)
	}
	return nil
}

// addColumns notes which columns have values. A sheet can have more columns in a later row than in its sample.
func (s *survey) addColumns(row *record.Record) {
	layout := s.file.layout
	for column, cell := range row.Cells {
		if cell != "" && !s.isColumnFilled[column] {
			s.isColumnFilled[column] = true
			layout.resize(max(len(layout.names), column+1))
		}
	}
}

// addValues notes what a row's values say about the whole file, and those that deserve a note.
func (s *survey) addValues(row *record.Record) {
	layout := s.file.layout
	for _, f := range timeFields {
		if layout.has(f) {
			s.dates.add(row.Line, s.reader.cell(f))
		}
	}

	if tags := s.reader.cell(fieldTags); tags != "" && tags[0] != '[' {
		for i := range s.hasTagSeparator {
			s.hasTagSeparator[i] = s.hasTagSeparator[i] || strings.IndexByte(tags, usualTagSeparators[i]) >= 0
		}
	}

	url := s.reader.cell(fieldURL)
	if layout.origin.isHandwritten && strings.Contains(url, " ") && hasScheme(url) && !hasSecondURL(url) {
		s.urlsWithSpace.add(row.Line, url)
	}
	for _, column := range layout.pauseColumns {
		if layout.fields[column] == fieldStatus && parseStatus(row.Cell(column)) == statusUnknown {
			s.unknownStatuses.add(row.Line, row.Cell(column))
		}
	}
	if country := s.reader.cell(traitField(clickdata.Country)); !isNone(country) && countryCode(country) == "" {
		s.unknownCountries.add(row.Line, country)
	}
}

func (s *survey) addHost(host string) {
	if host == "" || s.isHostListed[host] || len(s.file.Hosts) >= models.MaxDomains {
		return
	}
	// The copy lets go of the row's text.
	host = strings.Clone(host)
	s.isHostListed[host] = true
	s.file.Hosts = append(s.file.Hosts, host)
}

// conclude gives the file its notes and the rest of its form. It fails if the user must settle something first.
func (s *survey) conclude() error {
	f := s.file
	f.Columns = f.layout.reportColumns(s.isColumnFilled)
	s.settleTagSeparator()
	s.addNotes()
	f.noteOrigin()

	if err := s.dates.settle(f); err != nil {
		return err
	}
	if err := s.ids.check(f); err != nil {
		return err
	}
	if err := s.duplicates.check(f); err != nil {
		return err
	}
	f.settleKeyColumns()
	f.settleRetryOptions(&s.dates)
	return nil
}

// settleTagSeparator takes the option's separator, the shortener's, or else the first usual one that any row has.
func (s *survey) settleTagSeparator() {
	f := s.file
	f.tagSeparators = cmp.Or(f.parsed.tagSeparator, f.layout.origin.tagSeparators)
	if f.tagSeparators != "" {
		return
	}

	var seen []string
	for i, isSeen := range s.hasTagSeparator {
		if isSeen {
			seen = append(seen, usualTagSeparators[i:i+1])
		}
	}
	f.tagSeparators = ","
	if len(seen) > 0 {
		f.tagSeparators = seen[0]
	}
	if len(seen) > 1 {
		f.note([]string{"tag_separator=NAME"}, "Tags were split at %q, so %q is part of a tag.", seen[0], seen[1])
	}
}

func (s *survey) addNotes() {
	f := s.file
	skipped := s.skippedLines
	if skipped.count == 1 {
		f.note(nil, "Line %d was skipped as a title, a comment or a total: %s.", skipped.line, skipped.quoted)
	} else if skipped.count > 1 {
		f.note(nil, "%d lines were skipped as titles, comments or totals. The first is line %d: %s.",
			skipped.count, skipped.line, skipped.quoted)
	}

	noteFirst := func(seen occurrences, text string) {
		if seen.count > 0 {
			f.note(nil, "%s The first is %s, on line %d.", text, seen.quoted, seen.line)
		}
	}
	noteFirst(s.unknownStatuses, "A status that Waypost does not know counts as active.")
	noteFirst(s.unknownCountries, "A country that is neither an ISO code nor a name in English counts as unknown.")
	noteFirst(s.urlsWithSpace, "What follows a space in a URL is taken as part of that URL, not as a title or a code.")
}

// maxSurveyedIDs bounds the survey's memory. A column that does not tell clicks apart shows that long before.
const maxSurveyedIDs = 1 << 15

var surveySeed = maphash.MakeSeed()

// clickIDSurvey notices ids that belong to links or visitors, and not to clicks.
// All clicks with one such id would become one.
type clickIDSurvey struct {
	// firstTimes has a hash of the first click's time, under a hash of each address and id.
	firstTimes map[uint64]uint64
	reused     occurrences
}

func (s *clickIDSurvey) add(r *rowReader, address Address) {
	id := r.cell(fieldID)
	if isNone(id) || len(s.firstTimes) == maxSurveyedIDs {
		return
	}

	key := maphash.Comparable(surveySeed, [...]string{address.Host, address.Code, id})
	at := maphash.Comparable(surveySeed, [...]string{r.cell(fieldClickedAt), r.row.Cell(r.layout.clockColumn)})
	first, isKnown := s.firstTimes[key]
	if !isKnown {
		s.firstTimes[key] = at
	} else if first != at {
		s.reused.add(r.row.Line, id)
	}
}

// check returns an error if an id was reused, unless the user has chosen its column.
func (s *clickIDSurvey) check(f *File) error {
	if s.reused.count == 0 || f.parsed.isChosen(fieldID) {
		return nil
	}
	column := f.layout.columnOf[fieldID]
	return record.NeedsOption("column", []string{"column=id=", f.layout.optionFor(fieldID, column)},
		"The id %s on line %d is also that of a click at another time, so %s may not tell clicks apart. "+
			"Rows of one link and id count as one click.",
		s.reused.quoted, s.reused.line, f.layout.label(column))
}

package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// maxListed bounds the columns or sheets that a message names.
const maxListed = 12

var (
	errIsClicks = record.NeedsOption("clicks", []string{"clicks=true"},
		"The file holds a history of clicks, not links.")
	errIsLinks = record.NeedsOption("clicks", []string{"clicks=false"},
		"The file holds links, not a history of clicks.")
)

// layout says what each column of a file is taken for.
type layout struct {
	origin *origin

	// names, keys and fields have an entry for each column. A column without a name has an empty name and key.
	names  []string
	keys   []string
	fields []field

	// columnOf has the column of each field, or -1. The columns of fields that can pause are in pauseColumns instead.
	columnOf     []int
	pauseColumns []int
	// clockColumn holds a click's time of day if that is apart from its date. Otherwise it is -1.
	clockColumn int
	// codeChoices are the columns that may hold codes, if no column is known to.
	codeChoices []models.ImportChoice
}

func newLayout(names []string) *layout {
	return &layout{
		origin:      unknownOrigin,
		names:       names,
		keys:        keysOf(names),
		fields:      make([]field, len(names)),
		columnOf:    slices.Repeat([]int{-1}, len(fieldNames)),
		clockColumn: -1,
	}
}

func (l *layout) has(f field) bool {
	return l.columnOf[f] >= 0
}

// resize adds columns without a name, or drops the last ones.
func (l *layout) resize(width int) {
	for len(l.names) < width {
		l.names = append(l.names, "")
		l.keys = append(l.keys, "")
		l.fields = append(l.fields, noField)
	}
	l.names = l.names[:width]
	l.keys = l.keys[:width]
	l.fields = l.fields[:width]
}

// assignFields gives the columns their fields: by the options, then by their names, and then by the values in the
// first rows. It fails if a field that every row needs has no column, or if two columns have an equal claim.
func (l *layout) assignFields(options *parsedOptions, sample []record.Record) error {
	if err := l.checkKind(options); err != nil {
		return err
	}
	for _, choice := range options.columns {
		if err := l.assignChosen(choice); err != nil {
			return err
		}
	}
	for f := noField + 1; int(f) < len(fieldNames); f++ {
		if options.isChosen(f) {
			continue
		}
		if err := l.assignByName(f, namesFor(options.isClicks)); err != nil {
			return err
		}
	}

	if options.isClicks {
		return l.completeForClicks(options, sample)
	}
	return l.completeForLinks(options, sample)
}

func (l *layout) assign(column int, f field) {
	l.fields[column] = f
	if f.canPause() {
		l.pauseColumns = append(l.pauseColumns, column)
	} else {
		l.columnOf[f] = column
	}
}

// assignChosen finds a chosen column by its number, its exact name or its key, in that order.
func (l *layout) assignChosen(choice columnChoice) error {
	if choice.column == "" {
		return nil
	}
	column := slices.Index(l.names, choice.column)
	if key := keyOf(choice.column); column < 0 && key != "" {
		column = slices.Index(l.keys, key)
	}
	if number, err := strconv.Atoi(choice.column); err == nil && number >= 1 && number <= len(l.names) {
		column = number - 1
	}

	if column < 0 {
		return record.Invalid("column", "The file has no column %s. %s", record.Quote(choice.column), l.listColumns())
	}
	if l.fields[column] != noField {
		return record.Invalid("column", "The %s is chosen both as %s and as %s.",
			l.label(column), l.fields[column], choice.field)
	}
	l.assign(column, choice.field)
	return nil
}

// meaningOf returns what a column's name stands for. What it means to the file's origin comes first.
func (l *layout) meaningOf(column int, names *columnNames) meaning {
	if f, ok := l.origin.specialKeys[l.keys[column]]; ok {
		return meaning{field: f}
	}
	return names.byKey[l.keys[column]]
}

// assignByName gives a field the free column whose name has the lowest rank, or all of them if the field can pause.
func (l *layout) assignByName(f field, names *columnNames) error {
	var best []int
	bestRank := 0
	for column := range l.names {
		found := l.meaningOf(column, names)
		if found.field != f || l.fields[column] != noField {
			continue
		}
		switch {
		case f.canPause():
			l.assign(column, f)
		case best == nil || found.rank < bestRank:
			best = []int{column}
			bestRank = found.rank
		case found.rank == bestRank:
			best = append(best, column)
		}
	}
	return l.assignOneOf(f, best)
}

// assignOneOf gives a field the only candidate, if there is one. With several, it returns an error that asks which.
func (l *layout) assignOneOf(f field, candidates []int) error {
	switch len(candidates) {
	case 0:
		return nil
	case 1:
		l.assign(candidates[0], f)
		return nil
	}

	var labels, options []string
	for _, column := range firstListed(candidates) {
		labels = append(labels, l.label(column))
		options = append(options, l.optionFor(f, column))
	}
	what := strings.ReplaceAll(f.String(), "_", " ")
	if f == fieldURL {
		what = "destination URL"
	}
	return record.NeedsOption("column", options, "Either %s could hold the %s.", strings.Join(labels, " or "), what)
}

// checkKind notices a click history that is given as links, and the reverse.
func (l *layout) checkKind(options *parsedOptions) error {
	// A user who chooses one of these columns knows what the file is.
	choseLink := options.isClicks && options.isChosen(fieldShortURL)
	if choseLink || options.isChosen(fieldURL) || options.isChosen(fieldClickedAt) {
		return nil
	}

	var hasURL, hasAnyTime, hasClickTime, hasVisitor bool
	visitorFields := []field{fieldUserAgent, traitField(clickdata.Referrer), traitField(clickdata.Country)}
	for _, key := range l.keys {
		asClick := clickNames.byKey[key]
		hasURL = hasURL || linkNames.fieldOf(key) == fieldURL
		hasAnyTime = hasAnyTime || asClick.field == fieldClickedAt
		// Only the names of the first rank, such as "clicked at", cannot be a link's time.
		hasClickTime = hasClickTime || asClick == meaning{field: fieldClickedAt, rank: 0}
		hasVisitor = hasVisitor || slices.Contains(visitorFields, asClick.field)
	}
	isKnownOrigin := l.origin != unknownOrigin

	if !options.isClicks {
		isHistory := !isKnownOrigin && (hasClickTime || findOrigin(l.keys, clickOrigins) != unknownOrigin)
		hasOnlyVisitors := hasVisitor && !hasURL && slices.ContainsFunc(l.keys, isMainKey)
		if isHistory || hasOnlyVisitors {
			return errIsClicks
		}
		return nil
	}

	if isKnownOrigin || !hasURL || hasClickTime || hasVisitor {
		return nil
	}
	if !hasAnyTime || originOf(l.keys, false, true) != unknownOrigin {
		return errIsLinks
	}
	return record.NeedsOption("clicks", []string{"clicks=false", "column=clicked_at=NAME"},
		"The file seems to hold links, not a history of clicks. %s", l.listColumns())
}

// freeColumnsWhereMost lists the columns without a field in which at least half of the values pass a test.
func (l *layout) freeColumnsWhereMost(sample []record.Record, test func(string) bool) []int {
	var columns []int
	for column, f := range l.fields {
		if f != noField || l.isRetryColumn(column) {
			continue
		}
		var values []string
		for _, row := range sample {
			if cell := row.Cell(column); cell != "" {
				values = append(values, cell)
			}
		}
		if len(values) > 0 && isMostly(values, test) {
			columns = append(columns, column)
		}
	}
	return columns
}

// isMostly reports whether at least half of the values pass a test.
func isMostly(values []string, test func(string) bool) bool {
	passed := 0
	for _, value := range values {
		if test(value) {
			passed++
		}
	}
	return 2*passed >= len(values)
}

// completeForLinks finds the destinations by their looks, if no name has told where they are.
func (l *layout) completeForLinks(options *parsedOptions, sample []record.Record) error {
	if !l.has(fieldURL) && !options.isChosen(fieldURL) {
		candidates := l.freeColumnsWhereMost(sample, hasScheme)
		if candidates == nil {
			candidates = l.freeColumnsWhereMost(sample, looksLikeURL)
		}
		if err := l.assignOneOf(fieldURL, candidates); err != nil {
			return err
		}
	}
	if !l.has(fieldURL) {
		return record.NeedsOption("column", []string{"column=url=NAME"},
			"No column of the file holds destination URLs. %s", l.listColumns())
	}

	l.findCodeChoices(options, sample)
	return nil
}

// completeForClicks checks that a history says which link was clicked and when, and finds a separate time of day.
func (l *layout) completeForClicks(options *parsedOptions, sample []record.Record) error {
	if !l.has(fieldCode) && !l.has(fieldShortURL) {
		isURLList := len(l.names) == 1 && l.freeColumnsWhereMost(sample, hasScheme) != nil
		if isURLList {
			return errIsLinks
		}
		return record.NeedsOption("column", []string{"column=short_url=NAME", "column=code=NAME"},
			"No column of the file says which short link was clicked. %s", l.listColumns())
	}
	if !l.has(fieldClickedAt) {
		return record.NeedsOption("column", []string{"column=clicked_at=NAME"},
			"No column of the file holds the time of each click. %s", l.listColumns())
	}
	if !options.isChosen(fieldClickedAt) {
		if err := l.refuseSums(sample); err != nil {
			return err
		}
	}

	// Reading only the date would put every click at midnight.
	for _, column := range l.freeColumnsWhereMost(sample, looksLikeClock) {
		if clickNames.fieldOf(l.keys[column]) == fieldClickedAt {
			l.clockColumn = column
			l.fields[column] = fieldClickedAt
			break
		}
	}
	return nil
}

// refuseSums notices a table of sums, such as clicks by day, of which each row would count as one click.
func (l *layout) refuseSums(sample []record.Record) error {
	for column, key := range l.keys {
		isCount := key == "count" || linkNames.fieldOf(key) == fieldClicks
		if !isCount || l.fields[column] != noField {
			continue
		}
		for _, row := range sample {
			if count, ok := parseCount(row.Cell(column), false); ok && count != 1 {
				return record.NeedsOption("column", []string{l.optionFor(fieldClickedAt, l.columnOf[fieldClickedAt])},
					"A history has a row for each click, but line %d counts %d in %s. Sums cannot be imported. "+
						"If each row is one click all the same, choose the column of its time.",
					row.Line, count, l.label(column))
			}
		}
	}
	return nil
}

// label names a column in a message.
func (l *layout) label(column int) string {
	if l.names[column] == "" {
		return "column " + strconv.Itoa(column+1)
	}
	return "column " + record.Quote(l.names[column])
}

// optionFor returns the option that takes a column for a field. It uses the column's name if that is short, plain and
// unique, and otherwise its number.
func (l *layout) optionFor(f field, column int) string {
	name := l.names[column]
	key := l.keys[column]
	isPlain := key != "" && !isDigits(name) && record.Quote(name) == `"`+name+`"`
	isUnique := slices.Index(l.keys, key) == column && !slices.Contains(l.keys[column+1:], key)
	if !isPlain || !isUnique {
		name = strconv.Itoa(column + 1)
	}
	return "column=" + f.String() + "=" + name
}

// listColumns returns a sentence that tells the user which columns the file has.
func (l *layout) listColumns() string {
	var names []string
	for _, name := range l.names {
		if name != "" {
			names = append(names, name)
		}
	}
	if names == nil {
		return "It has no header, and " + strconv.Itoa(len(l.names)) + " column(s)."
	}
	return "Its columns are " + quoteAll(names) + "."
}

// reportColumns lists the columns for the report. It leaves out those that have no name, no value and no field.
func (l *layout) reportColumns(isFilled []bool) []models.ImportColumn {
	columns := []models.ImportColumn{}
	for column, name := range l.names {
		if name == "" && (isFilled[column] || l.fields[column] != noField) {
			name = l.label(column)
		}
		if name != "" && !l.isRetryColumn(column) {
			columns = append(columns, models.ImportColumn{Name: record.Shorten(name), Field: l.fields[column].String()})
		}
	}
	return columns
}

// firstListed returns as many of the items as a message names.
func firstListed[Item any](items []Item) []Item {
	return items[:min(len(items), maxListed)]
}

func quoteAll(texts []string) string {
	var quoted []string
	for _, text := range firstListed(texts) {
		quoted = append(quoted, record.Quote(text))
	}
	if len(texts) > maxListed {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

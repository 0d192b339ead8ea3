package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/waypost/waypost/models"
)

// importedLinks is how many rows the file of links has.
const importedLinks = 300_000

// importer imports a file into a new instance in each round.
type importer struct {
	contender
	// The other fields describe the last round.
	server *instance
	file   string
	// whole is the cost of the import and of the background work after it.
	whole cost
	// grownBytes is how much larger the database has become.
	grownBytes float64
	// serverPeak and commandPeak are peak memory, in MB.
	serverPeak  float64
	commandPeak float64
}

// transfer is the same file's way in and out, through this release, the earlier one, and Postgres's own COPY.
type transfer struct {
	// subject says what the rows are, such as "300,000 links".
	subject string
	ours    *importer
	// earlier is nil without -earlier.
	earlier *importer
	copyIn  *contender
	copyOut *contender
}

// measureTransfers times the commands import and export.
func (b *benchmark) measureTransfers(ctx context.Context) error {
	links, err := b.measureImport(ctx, dataSet{links: b.scaled(importedLinks)}, atLeast(3))
	if err != nil {
		return err
	}
	for _, format := range []string{"csv", "json"} {
		// Each link has one question mark, in its destination.
		export := exportCase{format: format, mark: '?', marks: links.rows(), goal: atLeast(4)}
		if err := b.measureExport(ctx, links, export); err != nil {
			return err
		}
	}

	recent := b.usualSize(popularShape)
	recent.links = b.fewLinks().links
	clicks, err := b.measureImport(ctx, recent, atLeast(4))
	if err != nil {
		return err
	}
	export := exportCase{format: "csv", isOfClicks: true, mark: '\n', marks: clicks.rows() + 1}
	if err := b.measureExport(ctx, clicks, export); err != nil {
		return err
	}
	if err := b.compareWithEarlierDashboard(ctx, clicks); err != nil {
		return err
	}
	return b.measureHistoryImport(ctx, clicks.ours)
}

func (t transfer) rows() int { return int(t.ours.results[0].answered) }

// measureImport imports a data set's clicks if it has any, and otherwise as many links as it has.
func (b *benchmark) measureImport(ctx context.Context, set dataSet, goal target) (transfer, error) {
	t := transfer{subject: count(set.links) + " links", ours: b.newImporter(ctx, set)}
	if set.clicks > 0 {
		t.subject = count(set.clicks) + " clicks"
	}
	var earlier *contender
	if b.earlier != "" {
		set.isEarlier = true
		t.earlier = b.newImporter(ctx, set)
		earlier = &t.earlier.contender
	}

	b.progress("importing " + t.subject)
	if err := sandwich(&t.ours.contender, earlier); err != nil {
		return t, err
	}
	t.copyIn, t.copyOut = t.ours.copiers(ctx)
	for range t.ours.results {
		if err := t.copyIn.runRound(); err != nil {
			return t, err
		}
	}

	b.addTransferRows("Import of "+t.subject, &t.ours.contender, earlier, t.copyIn, goal)
	if t.earlier != nil {
		b.report.add(row{
			figure: "That import's processor time with all background work, against the earlier release",
			values: samples{t.ours.whole.processor.Seconds() / t.earlier.whole.processor.Seconds()},
			unit:   "×",
			detail: number(t.ours.whole.processor.Seconds()) + " s in the server and Postgres",
		})
	}
	b.report.add(row{
		figure: "The server's memory in that import",
		values: samples{t.ours.serverPeak},
		unit:   " MB",
		detail: "peak resident; the command's is " + number(t.ours.commandPeak) + " MB",
	})
	return t, nil
}

// addTransferRows reports a rate against the earlier release's, if there is one, and against that of COPY.
func (b *benchmark) addTransferRows(figure string, ours, earlier, copier *contender, goal target) {
	against := func(figure string, base *contender, goal target) row {
		detail := ours.perSecond() + " against " + base.perSecond()
		return row{figure: figure, values: ours.rateOver(base), unit: "×", target: goal, detail: detail}
	}
	if earlier != nil {
		b.report.add(against(figure+": rate against the earlier release", earlier, goal))
	}
	b.report.add(against(figure+": rate against Postgres's `COPY`", copier, target{}))
}

func (b *benchmark) newImporter(ctx context.Context, set dataSet) *importer {
	im := &importer{file: filepath.Join(b.dir, "import.csv")}
	im.label = "import"
	im.run = func() (roundResult, error) {
		if err := b.prepareImport(ctx, im, set); err != nil {
			return roundResult{}, err
		}
		return b.timeImport(ctx, im, set)
	}
	return im
}

// prepareImport starts a new instance, and writes the file for it.
func (b *benchmark) prepareImport(ctx context.Context, im *importer, set dataSet) error {
	before := dataSet{isEarlier: set.isEarlier}
	if set.clicks > 0 {
		before.links = set.links
	}

	var err error
	im.server, err = b.freshInstance(ctx, before)
	if err != nil {
		return err
	}
	if set.clicks > 0 {
		return writeClicksFile(ctx, im.file, set, im.server.links)
	}
	return writeShlinkExport(im.file, set.links)
}

// timeImport runs the command, and fails unless that has created something for every row.
func (b *benchmark) timeImport(ctx context.Context, im *importer, set dataSet) (roundResult, error) {
	result := roundResult{answered: int64(set.links)}
	args := []string{"import", "--json", "--attempts=1", im.file}
	if set.clicks > 0 {
		result.answered = int64(set.clicks)
		args = append(args, "--clicks")
	}
	sizeBefore, err := b.databaseBytes(ctx, im.server.name)
	if err != nil {
		return result, err
	}

	var output bytes.Buffer
	im.whole, err = b.costOf(ctx, im.server, func() (err error) {
		began := time.Now()
		im.commandPeak, err = runCommand(b.command(ctx, im.server, &output, args...))
		result.took = time.Since(began)
		if err != nil {
			return err
		}
		return b.finishBackgroundWork(ctx, im.server)
	})
	if err != nil {
		return result, err
	}

	var counts models.ImportCounts
	if err := json.Unmarshal(output.Bytes(), &counts); err != nil {
		return result, err
	}
	if counts != (models.ImportCounts{Created: result.answered}) {
		return result, fmt.Errorf("%d rows gave %+v", result.answered, counts)
	}

	if err := im.server.vacuum(ctx); err != nil {
		return result, err
	}
	sizeAfter, err := b.databaseBytes(ctx, im.server.name)
	if err != nil {
		return result, err
	}
	im.grownBytes = sizeAfter - sizeBefore
	im.serverPeak, err = readMegabytes(im.server.pid(), peakMemory)
	return result, err
}

// copiers returns contenders that copy the importer's file into a table of text columns with no index, and out again.
func (im *importer) copiers(ctx context.Context) (in, out *contender) {
	conn := im.server.db.PgConn()
	copyIn := func() (roundResult, error) {
		file, err := os.Open(im.file)
		if err != nil {
			return roundResult{}, err
		}
		defer file.Close()
		content := bufio.NewReader(file)
		header, err := content.ReadString('\n')
		if err != nil {
			return roundResult{}, err
		}
		columns := strings.ReplaceAll(header, ",", " text,") + " text"
		_, err = im.server.db.Exec(ctx, "DROP TABLE IF EXISTS copied; CREATE TABLE copied ("+columns+")")
		if err != nil {
			return roundResult{}, err
		}

		began := time.Now()
		tag, err := conn.CopyFrom(ctx, content, "COPY copied FROM STDIN (FORMAT csv)")
		return roundResult{answered: tag.RowsAffected(), took: time.Since(began)}, err
	}
	copyOut := func() (roundResult, error) {
		began := time.Now()
		tag, err := conn.CopyTo(ctx, io.Discard, "COPY copied TO STDOUT (FORMAT csv)")
		return roundResult{answered: tag.RowsAffected(), took: time.Since(began)}, err
	}
	return &contender{label: "COPY", run: copyIn}, &contender{label: "COPY", run: copyOut}
}

// exportCase is an export, which must hold a byte so many times.
type exportCase struct {
	format     string
	isOfClicks bool
	mark       byte
	marks      int
	goal       target
}

// measureExport exports what a transfer has imported.
func (b *benchmark) measureExport(ctx context.Context, t transfer, export exportCase) error {
	args := []string{"export", "--attempts=1", "--format", export.format}
	if export.isOfClicks {
		args = append(args, "--clicks")
	}
	exporter := func(server *instance) *contender {
		return &contender{label: "export", run: func() (roundResult, error) {
			counter := &markCounter{mark: export.mark}
			began := time.Now()
			_, err := runCommand(b.command(ctx, server, counter, args...))
			if err == nil && counter.found != export.marks {
				err = fmt.Errorf("the file has %q %d times, not %d", export.mark, counter.found, export.marks)
			}
			return roundResult{answered: int64(t.rows()), took: time.Since(began)}, err
		}}
	}

	ours := exporter(t.ours.server)
	contenders := []*contender{t.copyOut, ours}
	var earlier *contender
	if t.earlier != nil {
		earlier = exporter(t.earlier.server)
		contenders = append(contenders, earlier)
	}
	if err := interleave(min(b.rounds, 2), contenders...); err != nil {
		return err
	}

	figure := "Export of " + t.subject + " as " + strings.ToUpper(export.format)
	b.addTransferRows(figure, ours, earlier, t.copyOut, export.goal)
	return nil
}

// compareWithEarlierDashboard asks both releases for the clicks that they have imported. Importing ten times as many
// would take the earlier release too long, so this release's larger size is compared with the same figure.
func (b *benchmark) compareWithEarlierDashboard(ctx context.Context, clicks transfer) error {
	if clicks.earlier == nil {
		return nil
	}
	large, err := b.sharedInstance(ctx, b.largeSize(popularShape))
	if err != nil {
		return err
	}

	ours := clicks.ours.server.dashboardCaller(ctx, everyClick, callsPerRound)
	earlier := clicks.earlier.server.dashboardCaller(ctx, everyClick, callsPerRound)
	oursOnMore := large.dashboardCaller(ctx, everyClick, callsPerRound)
	if err := interleave(b.rounds, ours, earlier, oursOnMore); err != nil {
		return err
	}

	b.report.add(
		timeRow("Dashboard, no filter, over "+clicks.subject+", against the earlier release", ours, earlier, atMost(1)),
		timeRow("Ours over "+count(large.set.clicks)+" clicks, against the same", oursOnMore, earlier, target{}),
	)
	return nil
}

// measureHistoryImport compares an import of five years of clicks with one of 30 days.
func (b *benchmark) measureHistoryImport(ctx context.Context, recent *importer) error {
	set := b.largeSize(historyShape)
	set.links = b.fewLinks().links
	history := b.newImporter(ctx, set)
	if err := history.runRound(); err != nil {
		return err
	}

	forEachClick := func(im *importer) float64 { return im.whole.processor.Seconds() / float64(im.results[0].answered) }
	b.report.add(
		row{
			figure: "Processor time a click to import " + count(set.clicks) + " over five years, against 30 days",
			values: samples{forEachClick(history) / forEachClick(recent)},
			unit:   "×",
			target: atMost(2),
			detail: number(history.whole.processor.Seconds()) + " s in all, with the background work",
		},
		row{
			figure: "Stored for each of those clicks",
			values: samples{history.grownBytes / float64(set.clicks)},
			unit:   " bytes",
			target: atMost(maxClickBytes),
			detail: "with what keeps a second import from adding it again",
		},
	)
	return nil
}

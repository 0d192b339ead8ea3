package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/waypost/waypost/internal/testkit/duckdb"
)

// loadClicksSQL reads the output of clickMaker.writeCSV.
const loadClicksSQL = `
	CREATE TABLE clicks AS SELECT * EXCLUDE (id, code) FROM read_csv('/dev/stdin', header = true, auto_detect = false,
		columns = {
			id: 'VARCHAR', code: 'VARCHAR', link_id: 'BIGINT', clicked_at: 'TIMESTAMP', is_bot: 'BOOLEAN',
			is_first: 'BOOLEAN', country: 'VARCHAR', city: 'VARCHAR', referrer: 'VARCHAR', device: 'VARCHAR',
			browser: 'VARCHAR', os: 'VARCHAR', language: 'VARCHAR', utm_source: 'VARCHAR', utm_medium: 'VARCHAR',
			utm_campaign: 'VARCHAR'})`

const loadTagsSQL = `
	CREATE TABLE tagged AS FROM read_csv('/dev/stdin', header = false, auto_detect = false,
		columns = {tag: 'VARCHAR', link_id: 'BIGINT'})
	ORDER BY tag, link_id`

// duckDB is DuckDB's command line, which keeps running so that a query pays for no start and finds its data cached.
type duckDB struct {
	queries io.Writer
	answers *bufio.Scanner
}

// startDuckDB runs DuckDB with 2 threads on the same clicks as an instance has, until the section ends.
func (b *benchmark) startDuckDB(ctx context.Context, server *instance) (*duckDB, error) {
	if _, err := duckdb.Find(); err != nil {
		return nil, err
	}
	file := filepath.Join(b.dir, server.set.name()+".duckdb")
	if _, err := os.Stat(file); err != nil {
		b.progress("making " + filepath.Base(file))
		if err := b.makeDuckDBFile(ctx, file, server); err != nil {
			return nil, err
		}
	}

	command := duckDBCommand(ctx, "-readonly", "-list", "-noheader", "-cmd", "SET threads = 2", file)
	queries, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	b.atSectionEnd(func() error { return errors.Join(queries.Close(), command.Wait()) })
	return &duckDB{queries: queries, answers: bufio.NewScanner(answers)}, nil
}

// duckDBCommand prepares a run that ends at the first error, and downloads no extension.
func duckDBCommand(ctx context.Context, args ...string) *exec.Cmd {
	flags := []string{"-batch", "-bail", "-cmd", "SET autoinstall_known_extensions = false"}
	command := exec.CommandContext(ctx, "duckdb", append(flags, args...)...)
	command.Stderr = os.Stderr
	return command
}

// makeDuckDBFile makes the clicks up again, so that nothing in the file has passed through Waypost.
func (b *benchmark) makeDuckDBFile(ctx context.Context, file string, server *instance) error {
	making := filepath.Join(b.dir, "making.duckdb")
	if err := os.RemoveAll(making); err != nil {
		return err
	}

	var tagged strings.Builder
	for index, link := range server.links {
		for _, tag := range server.set.tagsOf(index) {
			tagged.WriteString(tag + "," + strconv.FormatInt(link.ID, 10) + "\n")
		}
	}
	loadTags := duckDBCommand(ctx, making, loadTagsSQL)
	loadTags.Stdin = strings.NewReader(tagged.String())
	if err := loadTags.Run(); err != nil {
		return fmt.Errorf("load the tags into DuckDB: %w", err)
	}

	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(newClickMaker(server.set, server.links).writeCSV(ctx, writer)) }()
	loadClicks := duckDBCommand(ctx, making, loadClicksSQL)
	loadClicks.Stdin = reader
	if err := loadClicks.Run(); err != nil {
		return fmt.Errorf("load the clicks into DuckDB: %w", err)
	}
	return os.Rename(making, file)
}

// query returns the lines that a statement prints.
func (d *duckDB) query(statement string) ([]string, error) {
	const end = "end-of-answer"
	if _, err := fmt.Fprintf(d.queries, "%s;\n.print %s\n", statement, end); err != nil {
		return nil, err
	}

	var lines []string
	for d.answers.Scan() {
		if d.answers.Text() == end {
			return lines, nil
		}
		lines = append(lines, d.answers.Text())
	}
	return nil, errors.Join(errors.New("DuckDB has ended"), d.answers.Err())
}

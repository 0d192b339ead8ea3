package cli

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/waypost/waypost/cli/internal/terminal"
	"github.com/waypost/waypost/client"
)

// These groups hold the flags that fit only one kind of export.
const (
	linksGroup  = "Links"
	clicksGroup = "Clicks"
)

type exportCommand struct {
	Clicks      bool             `help:"Export clicks in place of links."`
	Format      string           `enum:",csv,json,parquet" default:"" placeholder:"TYPE" help:"csv; json, which also holds the settings of domains; or with --clicks parquet, for tools such as DuckDB. Default: what the file's name ends in, and otherwise csv."`
	BOM         bool             `name:"bom" help:"Start a CSV file with the byte-order mark by which Excel knows UTF-8."`
	Output      string           `short:"o" placeholder:"FILE" help:"Write this file whole, or leave it as it was. A new file can be read only by its owner. Default: standard output."`
	Tags        []string         `name:"tag" short:"t" sep:"none" placeholder:"TAG" help:"Only links with this tag. Repeat it to ask for all of several, or with --clicks for any."`
	Zone        string           `default:"UTC" help:"The IANA zone of the dates and times in flags, such as Europe/Berlin."`
	LinkFilter  linkExportFlags  `embed:"" group:"Links"`
	ClickFilter clickExportFlags `embed:"" group:"Clicks"`
	Remote      remote           `embed:""`
}

type linkExportFlags struct {
	Common        linkFlags `embed:""`
	NotBroken     bool      `help:"Only links that are not broken."`
	TagsAny       []string  `sep:"none" placeholder:"TAG" help:"Only links with this tag. Repeat it to ask for any of several."`
	TagsNone      []string  `sep:"none" placeholder:"TAG" help:"Only links without this tag. Repeat it for more."`
	CreatedAfter  string    `placeholder:"TIME" help:"Only links made since this time."`
	CreatedBefore string    `placeholder:"TIME" help:"Only links made before this time."`
}

type clickExportFlags struct {
	Common commonClickFlags `embed:""`
	Bots   bool             `default:"true" negatable:"" help:"Include the clicks of bots, which is the default."`
	From   string           `placeholder:"TIME" help:"Only clicks from this time on."`
	To     string           `placeholder:"TIME" help:"Only clicks up to this time, and not including it."`
}

func (*exportCommand) Help() string {
	const scopes = "the scope LINKS_READ, and LINKS_WRITE for the file to hold password hashes. " +
		"With --clicks it needs " + clickScopes

	return `It writes every link outside the trash, oldest first, or with --clicks every click. Flags narrow that down,
and a flag for the other kind of export is refused. "waypost import" reads the file, unless it is Parquet.

Standard error says how many clicks retention has removed, if any. An export that is cut off exits with 4,
and standard output then has only a part. On a terminal, control characters are shown as escapes.

` + pastTimeHelp + "\n\n" + dimensionsHelp() + `

Examples:

  waypost export > links.csv
  waypost export --output links.json
  waypost export --tag spring --bom --output spring.csv
  waypost export --clicks sale --from 30d --no-bots
  waypost export --clicks --output clicks.parquet` + remoteHelp(scopes)
}

func (c *exportCommand) Run(env *environment, parsed *kong.Context) error {
	if err := c.checkKind(parsed); err != nil {
		return err
	}
	job, err := c.newJob()
	if err != nil {
		return err
	}
	job.api, err = c.Remote.connect(env.ctx)
	if err != nil {
		return err
	}

	if isStandardOutput(c.Output) {
		err = job.writeToStandardOutput(env.ctx)
	} else {
		err = job.writeToFile(env.ctx, c.Output)
	}
	if err != nil {
		return withExitCode(err)
	}

	if job.notice != "" {
		notef("%s", job.notice)
	}
	return nil
}

// checkKind refuses a filter for the other kind of export, because an export that ignored it would look right.
func (c *exportCommand) checkKind(parsed *kong.Context) error {
	for _, given := range parsed.Path {
		if given.Positional != nil && !c.Clicks {
			return usagef("a link is named only with --clicks; for a file, give --output")
		}

		flag := given.Flag
		if flag == nil || flag.Group == nil {
			continue
		}
		if flag.Group.Key == clicksGroup && !c.Clicks {
			return usagef("--%s picks clicks, and needs --clicks", flag.Name)
		}
		if flag.Group.Key == linksGroup && c.Clicks {
			return usagef("--%s picks links, and does not go with --clicks", flag.Name)
		}
	}
	return nil
}

// newJob checks the flags, and returns a job that lacks only its client.
func (c *exportCommand) newJob() (*exportJob, error) {
	format, err := c.chooseFormat()
	if err != nil {
		return nil, err
	}
	job := &exportJob{format: format, bom: c.BOM}

	times, err := newTimeParser(c.Zone, past)
	if err != nil {
		return nil, err
	}
	if c.Clicks {
		job.clicks, err = c.ClickFilter.export(c.Tags, times)
	} else {
		job.links, err = c.LinkFilter.query(c.Tags, times)
	}
	if err != nil {
		return nil, err
	}
	return job, nil
}

// chooseFormat returns the format that the flags or the file's name ask for, unless it does not go with the rest.
func (c *exportCommand) chooseFormat() (client.ExportFormat, error) {
	format := client.ExportFormat(outputFormat(c.Format, c.Output))
	if format != client.JSON && format != client.Parquet {
		return client.CSV, nil
	}
	if c.BOM {
		return "", usagef("--bom is for CSV; JSON and Parquet must not have one")
	}
	if format == client.Parquet && !c.Clicks {
		return "", usagef("Parquet is for clicks; give --clicks, or export links with --format csv or json")
	}
	if format == client.Parquet && isStandardOutput(c.Output) && terminal.IsTerminal(os.Stdout) {
		return "", usagef("Parquet is not text; give --output, or send standard output to a file or a pipe")
	}
	return format, nil
}

func (f *linkExportFlags) query(tags []string, times timeParser) (client.LinkQuery, error) {
	createdAfter, err := times.parse("--created-after", f.CreatedAfter)
	if err != nil {
		return client.LinkQuery{}, err
	}
	createdBefore, err := times.parse("--created-before", f.CreatedBefore)
	if err != nil {
		return client.LinkQuery{}, err
	}
	if f.NotBroken && f.Common.Broken {
		return client.LinkQuery{}, usagef("give --broken or --not-broken, and not both")
	}

	query := f.Common.query(tags)
	query.TagsAny = f.TagsAny
	query.TagsNone = f.TagsNone
	query.CreatedAfter = createdAfter
	query.CreatedBefore = createdBefore
	if f.NotBroken {
		query.Broken = new(false)
	}
	return query, nil
}

// clickExport says which clicks to export. Its query gets its filter from the flags once there is a client.
type clickExport struct {
	flags clickFlags
	query client.ClickQuery
}

func (f *clickExportFlags) export(tags []string, times timeParser) (*clickExport, error) {
	from, err := times.parse("--from", f.From)
	if err != nil {
		return nil, err
	}
	to, err := times.parse("--to", f.To)
	if err != nil {
		return nil, err
	}
	return &clickExport{
		flags: clickFlags{Common: f.Common, Tags: tags, Bots: f.Bots},
		query: client.ClickQuery{From: from, To: to},
	}, nil
}

// exportJob is an export whose flags have been checked.
type exportJob struct {
	api    *client.Client
	format client.ExportFormat
	bom    bool
	// clicks is nil for an export of links.
	clicks *clickExport
	links  client.LinkQuery
	// notice is what the server says that the file lacks.
	notice string
}

func (j *exportJob) writeToStandardOutput(ctx context.Context) error {
	if !terminal.IsTerminal(os.Stdout) {
		return j.write(ctx, os.Stdout)
	}
	screen := terminal.NewSafeWriter(os.Stdout)
	writeErr := j.write(ctx, screen)
	return cmp.Or(writeErr, screen.Flush())
}

func (j *exportJob) writeToFile(ctx context.Context, path string) error {
	file, err := createAtomicFile(ctx, "--output", path)
	if err != nil {
		return err
	}
	defer file.close()

	if err := j.write(ctx, file); err != nil {
		notef("%s was not written", path)
		return err
	}
	return file.commit()
}

func (j *exportJob) write(ctx context.Context, to io.Writer) error {
	options := client.ExportOptions{
		Format:   j.format,
		BOM:      j.bom,
		OnNotice: func(notice string) { j.notice = notice },
	}
	if j.clicks == nil {
		return j.api.ExportLinks(ctx, to, j.links, options)
	}

	selection, err := j.clicks.flags.resolve(ctx, j.api)
	if err != nil {
		return err
	}
	query := j.clicks.query
	query.Filter = selection.filter
	return j.api.ExportClicks(ctx, to, query, options)
}

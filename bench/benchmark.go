package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/store/managed"
)

// benchmark is one run: a folder, one Postgres in it, the servers that are measured, and the report.
type benchmark struct {
	options
	began  time.Time
	report report

	// key is the bootstrap key of every instance.
	key string
	// log takes the output of Postgres and of every server.
	log *os.File
	// admin is a connection to Postgres that belongs to no instance.
	admin *pgx.Conn
	// visitors has the header lines of each made-up visitor.
	visitors []string
	// receiver is where every webhook goes.
	receiver *receiver

	// shared has the instances that serve until the run ends.
	shared map[dataSet]*instance
	// topRate is the highest rate of redirects, or 0 until a section has measured it.
	topRate float64

	processes []*process
	// cleanUps run when the run ends, and sectionCleanUps when the current section does. The last one runs first.
	cleanUps        []func() error
	sectionCleanUps []func() error
}

// run measures the sections. One that fails is reported, and the others still run.
func (b *benchmark) run(ctx context.Context, sections []section) error {
	if err := b.open(ctx); err != nil {
		return err
	}
	b.report.begin(b.describeMachine())

	var failures []error
	for _, section := range sections {
		b.progress("measuring " + section.name)
		err := section.measure(b, ctx)
		err = errors.Join(err, runBackwards(b.sectionCleanUps))
		b.sectionCleanUps = nil
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			b.report.addFailure(section.name, err)
			failures = append(failures, fmt.Errorf("%s: %w", section.name, err))
		}
	}

	b.progress("done")
	return errors.Join(failures...)
}

func (b *benchmark) progress(step string) {
	fmt.Fprintf(os.Stderr, "%4.0fs %s\n", time.Since(b.began).Seconds(), step)
}

// open prepares the folder, starts Postgres, and makes up the visitors.
func (b *benchmark) open(ctx context.Context) error {
	if err := b.makeDir(); err != nil {
		return err
	}
	b.key = rand.Text()

	log, err := os.Create(filepath.Join(b.dir, "log"))
	if err != nil {
		return err
	}
	b.log = log
	b.cleanUps = append(b.cleanUps, log.Close)

	// This is the managed database as Waypost would run it: durable, and with the same settings.
	postgres, err := managed.Start(ctx, b.postgresDir(), slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		return err
	}
	b.cleanUps = append(b.cleanUps, postgres.Stop)

	b.admin, err = pgx.Connect(ctx, b.databaseURL(managed.Database))
	if err != nil {
		return err
	}
	b.cleanUps = append(b.cleanUps, func() error { return b.admin.Close(context.WithoutCancel(ctx)) })

	b.receiver = startReceiver()
	b.cleanUps = append(b.cleanUps, b.receiver.close)

	return b.writeVisitors()
}

// makeDir makes the folder that -dir names, or else a temporary one, and leaves its absolute path in b.dir.
func (b *benchmark) makeDir() error {
	if b.dir == "" {
		temporary, err := os.MkdirTemp("", "waypost-bench-")
		if err != nil {
			return err
		}
		b.dir = temporary
		b.cleanUps = append(b.cleanUps, func() error { return os.RemoveAll(temporary) })
	}

	dir, err := filepath.Abs(b.dir)
	if err != nil {
		return err
	}
	b.dir = dir
	return os.MkdirAll(dir, 0o700)
}

// close stops every server and then Postgres, and removes a temporary folder.
func (b *benchmark) close() error {
	for _, process := range b.processes {
		process.stop()
	}
	return runBackwards(b.cleanUps)
}

// atSectionEnd has a function run when the current section ends.
func (b *benchmark) atSectionEnd(cleanUp func() error) {
	b.sectionCleanUps = append(b.sectionCleanUps, cleanUp)
}

func runBackwards(cleanUps []func() error) error {
	var errs []error
	for _, cleanUp := range slices.Backward(cleanUps) {
		errs = append(errs, cleanUp())
	}
	return errors.Join(errs...)
}

// describeMachine returns the line that stands above the report.
func (b *benchmark) describeMachine() string {
	cpuInfo, _ := os.ReadFile("/proc/cpuinfo") // The report can do without the processor's name.
	_, rest, _ := strings.Cut(string(cpuInfo), "model name\t: ")
	model, _, _ := strings.Cut(rest, "\n")
	postgresVersion, _, _ := strings.Cut(b.admin.PgConn().ParameterStatus("server_version"), " ")

	line := fmt.Sprintf("%d cores (%s), %s, Postgres %s; %d rounds of %s.",
		runtime.NumCPU(), model, runtime.Version(), postgresVersion, b.rounds, b.roundTime)
	if b.scale < 1 {
		line += fmt.Sprintf(" Sizes are scaled by %g, but the targets are meant for the full sizes.", b.scale)
	}
	return line
}

// Bench measures Waypost against other programs, against an earlier release and against itself at other sizes, in one
// run. All load goes to loopback and is bounded in time. docs/performance.md has the results and the method.
//
// Each section of the run has a file of its name, with a function that adds rows to the report. A section asks for
// instances that serve made-up data (data_sets.go), sets up contenders on them, and runs those in interleaved rounds
// (rounds.go), so that it can report ratios on a noisy machine. The wide section times every feature instead, from the
// tables in the files wide_*.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// section is a part of the run that can be asked for alone.
type section struct {
	name    string
	measure func(*benchmark, context.Context) error
}

// sections share instances, so those that only read come before those that add clicks or links.
var sections = []section{
	{"storage", (*benchmark).measureStorage},
	{"dashboards", (*benchmark).measureDashboards},
	{"lists", (*benchmark).measureLists},
	{"start", (*benchmark).measureStart},
	{"redirects", (*benchmark).measureRedirects},
	{"latency", (*benchmark).measureLatency},
	{"feed", (*benchmark).measureFeed},
	{"connections", (*benchmark).measureConnections},
	{"creates", (*benchmark).measureCreates},
	{"ceilings", (*benchmark).measureCeilings},
	{"transfers", (*benchmark).measureTransfers},
	{"idle", (*benchmark).measureIdle},
	{"neighbours", (*benchmark).measureNeighbours},
	{"erasure", (*benchmark).measureErasure},
	{"wide", (*benchmark).measureWide},
}

// options are the command's flags.
type options struct {
	binary    string
	earlier   string
	dir       string
	agents    string
	chart     string
	only      string
	feature   string
	rival     string
	scale     float64
	rounds    int
	roundTime time.Duration
}

func parseFlags() options {
	var o options
	flag.StringVar(&o.binary, "binary", "bin/waypost", "the server to measure")
	flag.StringVar(&o.earlier, "earlier", "",
		"an earlier release's binary, to compare the start, imports, exports and a dashboard with")
	flag.StringVar(&o.dir, "dir", "", "keep the made-up data in this folder, and use it again")
	flag.StringVar(&o.agents, "agents", "",
		"a CSV file of kind,user_agent whose human rows replace the built-in agents")
	flag.StringVar(&o.chart, "chart", "", "draw the redirect rates to this SVG file")
	flag.StringVar(&o.only, "only", "", "run only these sections, of "+strings.Join(sectionNames(), ","))
	flag.StringVar(&o.feature, "feature", "", "in the wide section, run only the cases with this text in a step")
	flag.Float64Var(&o.scale, "scale", 1, "multiply every size by this, from 0.002 to 1")
	flag.IntVar(&o.rounds, "rounds", 5, "how many interleaved rounds")
	flag.DurationVar(&o.roundTime, "round", 2*time.Second, "the length of a round, in whole seconds")
	flag.StringVar(&o.rival, "rival", "", "used by the benchmark itself, to run a rival in its own process")
	flag.Parse()
	return o
}

func (o options) validate() error {
	if o.rounds < 1 || o.rounds > 100 || o.roundTime < time.Second || o.roundTime > time.Minute {
		return errors.New("-rounds must be from 1 to 100, and -round from 1s to 1m")
	}
	if o.scale < 0.002 || o.scale > 1 {
		return errors.New("-scale must be from 0.002 to 1")
	}
	return nil
}

// scaled shrinks a full size by -scale.
func (o options) scaled(size int) int { return max(1, int(float64(size)*o.scale+0.5)) }

func sectionNames() []string {
	var names []string
	for _, section := range sections {
		names = append(names, section.name)
	}
	return names
}

// chooseSections returns the sections that a comma-separated list names, or all of them for an empty list.
func chooseSections(only string) ([]section, error) {
	if only == "" {
		return sections, nil
	}

	names := strings.Split(only, ",")
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !slices.Contains(names, s.name) })
	if len(chosen) != len(names) {
		return nil, fmt.Errorf("-only %s names a section that does not exist", only)
	}
	return chosen, nil
}

func main() {
	if err := run(parseFlags()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if o.rival != "" {
		return serveRival(ctx, o.rival, flag.Arg(0), flag.Arg(1))
	}

	chosen, err := chooseSections(o.only)
	if err != nil {
		return err
	}
	if err := o.validate(); err != nil {
		return err
	}

	b := &benchmark{options: o, began: time.Now(), report: report{to: os.Stdout}, shared: map[dataSet]*instance{}}
	defer func() { err = errors.Join(err, b.close()) }()
	return b.run(ctx, chosen)
}

package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// untimed gives the reason for each feature that the wide section leaves out.
var untimed = map[string]string{
	"waypost serve":   "The section start times it.",
	"waypost drain":   "It stores a journal's clicks as the server does, which the section redirects times.",
	"waypost version": "It reads no data.",
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func loadSchema(t *testing.T) *ast.Schema {
	t.Helper()
	paths, err := filepath.Glob("../graph/*.graphqls")
	if err != nil {
		t.Fatal(err)
	}
	var sources []*ast.Source
	for _, path := range paths {
		sources = append(sources, &ast.Source{Name: path, Input: readFile(t, path)})
	}
	return gqlparser.MustLoadSchema(sources...)
}

// features lists every root field, route and command. Other tests hold the two baselines to the product.
func features(t *testing.T, schema *ast.Schema) []string {
	t.Helper()
	var all []string
	for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
		for _, field := range root.Fields {
			if !strings.HasPrefix(field.Name, "__") {
				all = append(all, strings.ToLower(root.Name)+" "+field.Name)
			}
		}
	}

	routes := regexp.MustCompile(`(?m)^[A-Z]+ /[^ :]+`)
	all = append(all, routes.FindAllString(readFile(t, "../e2e/contract/testdata/openapi.txt"), -1)...)
	commands := regexp.MustCompile(`(?m)^[a-z-]+$`)
	for _, command := range commands.FindAllString(readFile(t, "../cli/testdata/promised.txt"), -1) {
		all = append(all, "waypost "+command)
	}

	slices.Sort(all)
	return slices.Compact(all)
}

// featureOf names what a step calls, and fails if its GraphQL does not fit the schema.
func featureOf(t *testing.T, schema *ast.Schema, s step) string {
	t.Helper()
	switch s.kind {
	case httpStep:
		route, _, _ := strings.Cut(s.call, "?")
		return os.Expand(route, func(string) string { return "{id}" })
	case commandStep:
		return "waypost " + strings.Fields(s.call)[0]
	default:
		// Every value stands either in a string or for a list.
		document := os.Expand(s.document(), func(string) string { return "[]" })
		parsed, problems := gqlparser.LoadQueryWithRules(schema, document, nil)
		if len(problems) > 0 {
			t.Fatalf("%s: %v", s.label(), problems)
		}
		return string(s.kind) + " " + parsed.Operations[0].SelectionSet[0].(*ast.Field).Name
	}
}

func TestEveryRootFieldRouteAndCommandHasACaseOrAReason(t *testing.T) {
	t.Parallel()
	schema := loadSchema(t)
	timed := map[string]bool{}
	for _, c := range wideCases() {
		for _, s := range c.steps {
			timed[featureOf(t, schema, s)] = true
		}
	}

	all := features(t, schema)
	for _, known := range []string{"query links", "subscription clicks", "GET /v1/links/{id}", "waypost shorten"} {
		if !slices.Contains(all, known) {
			t.Errorf("the list of features lacks %s", known)
		}
	}
	for _, feature := range all {
		if !timed[feature] && untimed[feature] == "" {
			t.Errorf("%s needs a case in bench/wide_*.go, or a reason in untimed", feature)
		}
	}
	for feature := range untimed {
		if timed[feature] || !slices.Contains(all, feature) {
			t.Errorf("%s needs no reason in untimed", feature)
		}
	}
}

func TestTheWideTableHasFailuresAndThenTheWorstGapsFirst(t *testing.T) {
	t.Parallel()
	took := func(label string, usual, large float64) wideResult {
		times := shapeTimes{
			usual: stepTimes{milliseconds: samples{usual}},
			large: stepTimes{milliseconds: samples{large}},
		}
		return wideResult{label: label, byShape: []shapeTimes{times}}
	}
	proportional := took("in proportion", 1000, 9000)
	proportional.isProportional = true
	failed := took("broken", 1, 1)
	failed.byShape[0].large.failure = errors.New("no answer")

	var table strings.Builder
	err := report{to: &table}.addWide([]wideResult{
		took("grows unnoticed", 1, 10), proportional, took("slow", 300, 300), took("grows", 9, 90), failed,
	})

	want := `| **failed** | broken | failed |
| 4.50 | grows | 9.00 → 90.0 |
| 3.00 | slow | 300 → 300 |
| 0.75 | in proportion | 1,000 → 9,000 |
| 0.50 | grows unnoticed | 1.00 → 10.0 |
`
	if got := table.String(); !strings.HasSuffix(got, want) || !strings.Contains(got, "| 2 of 5 |") {
		t.Errorf("got\n%s\nwant 2 of 5, and then\n%s", got, want)
	}
	if err == nil {
		t.Error("a failed step did not fail the section")
	}
}

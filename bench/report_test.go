package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRoundsAlternateInOrderAndTheWarmUpIsNotCounted(t *testing.T) {
	t.Parallel()
	var turns string
	named := func(label string) *contender {
		return &contender{label: label, run: func() (roundResult, error) {
			turns += label
			return roundResult{answered: int64(len(turns)), took: time.Second}, nil
		}}
	}
	first := named("a")

	if err := interleave(2, first, named("b"), named("c")); err != nil {
		t.Fatal(err)
	}

	if turns != "cba"+"abc"+"cba" {
		t.Errorf("the contenders ran in the order %s", turns)
	}
	if got := first.rates(); !slices.Equal(got, samples{4, 9}) {
		t.Errorf("the first contender has the rates %v, want those of its last two turns", got)
	}
}

func TestARowShowsItsMedianAndSpreadAndWhetherTheTargetIsMet(t *testing.T) {
	t.Parallel()
	tests := map[string]row{
		"0.78× (0.65–0.94) | ≥ 0.75×: met":     {values: samples{0.94, 0.65, 0.78}, unit: "×", target: atLeast(0.75)},
		"2.50× (2.00–3.00) | ≥ 3×: **missed**": {values: samples{3, 2}, unit: "×", target: atLeast(3)},
		"0.062× | ≥ 0.1×: **missed**":          {values: samples{0.062}, unit: "×", target: atLeast(0.1)},
		"60.0 MB | ≤ 60 MB: met":               {values: samples{60}, unit: " MB", target: atMost(60)},
		"345 MB | ≤ 60 MB: **missed**":         {values: samples{345}, unit: " MB", target: atMost(60)},
		"1,284,048 clicks/s | ":                {values: samples{1284048}, unit: " clicks/s"},
	}
	for want, figure := range tests {
		var table strings.Builder
		report{to: &table}.add(figure)

		if got := table.String(); !strings.Contains(got, "| "+want+" |") {
			t.Errorf("got %q, want a row with %q", got, want)
		}
	}
}

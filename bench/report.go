package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// samples are one figure's values, round by round.
type samples []float64

func (s samples) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[int(math.Round(q*float64(len(sorted)-1)))]
}

func (s samples) median() float64 { return s.quantile(0.5) }

// over divides round by round, so that what slowed the whole machine in a round cancels out.
func (s samples) over(base samples) samples {
	ratios := make(samples, len(s))
	for i := range s {
		ratios[i] = s[i] / base[i]
	}
	return ratios
}

// target is a bound on a figure. The zero target is none.
type target struct {
	bound   float64
	isFloor bool
}

func atLeast(bound float64) target { return target{bound, true} }
func atMost(bound float64) target  { return target{bound, false} }

func (t target) judge(value float64, unit string) string {
	if t.bound == 0 {
		return ""
	}
	sign, verdict := "≤", "met"
	if t.isFloor {
		sign = "≥"
	}
	if t.isFloor && value < t.bound || !t.isFloor && value > t.bound {
		verdict = "**missed**"
	}
	return fmt.Sprintf("%s %g%s: %s", sign, t.bound, unit, verdict)
}

// report is a Markdown table.
type report struct {
	rows []string
}

// add writes the median of a figure, its spread, and what it was made from.
func (r *report) add(what string, figure samples, unit string, goal target, detail string) {
	result := number(figure.median()) + unit
	if len(figure) > 1 {
		result += fmt.Sprintf(" (%s–%s)", number(figure.quantile(0)), number(figure.quantile(1)))
	}
	r.rows = append(r.rows, fmt.Sprintf("| %s | %s | %s | %s |", what, result, goal.judge(figure.median(), unit), detail))
}

func (r *report) String() string {
	return "| Figure | Median (least–most) | Target | Behind it |\n|---|---|---|---|\n" + strings.Join(r.rows, "\n") + "\n"
}

// number writes about three digits, and thousands with commas.
func number(value float64) string {
	switch {
	case value < 0.1:
		return fmt.Sprintf("%.3f", value)
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	text := fmt.Sprintf("%.0f", value)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

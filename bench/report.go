package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// samples are one figure's values, round by round.
type samples []float64

func (s samples) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[int(math.Round(q*float64(len(sorted)-1)))]
}

// median is the mean of the middle two values, if their number is even.
func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread formats the least and the most, such as "0.65–0.94".
func (s samples) spread() string { return number(slices.Min(s)) + "–" + number(slices.Max(s)) }

// over divides round by round, so that what slowed the whole machine in a round cancels out.
// It leaves out the rounds that only one of the two has run.
func (s samples) over(base samples) samples {
	ratios := make(samples, min(len(s), len(base)))
	for i := range ratios {
		ratios[i] = s[i] / base[i]
	}
	return ratios
}

// target is a bound on a figure. The zero value is no target.
type target struct {
	bound   float64
	isFloor bool
}

func atLeast(bound float64) target { return target{bound: bound, isFloor: true} }
func atMost(bound float64) target  { return target{bound: bound} }

// judge states the target and whether the value meets it. It is empty if there is no target.
func (t target) judge(value float64, unit string) string {
	if t.bound == 0 {
		return ""
	}

	sign := "≤"
	isMet := value <= t.bound
	if t.isFloor {
		sign = "≥"
		isMet = value >= t.bound
	}

	if isMet {
		return fmt.Sprintf("%s %g%s: met", sign, t.bound, unit)
	}
	return fmt.Sprintf("%s %g%s: **missed**", sign, t.bound, unit)
}

// row is one figure of the report.
type row struct {
	figure string
	values samples
	// unit follows the number. It begins with a space where it needs one.
	unit   string
	target target
	// detail says what the figure was made from.
	detail string
}

// timeRow compares the time that two contenders take for one answer.
func timeRow(figure string, subject, base *contender, goal target) row {
	return row{
		figure: figure,
		values: subject.timeOver(base),
		unit:   "×",
		target: goal,
		detail: subject.milliseconds() + " against " + base.milliseconds(),
	}
}

// report writes the table that docs/performance.md shows, each row as soon as it is known.
type report struct {
	to io.Writer
}

func (r report) begin(machine string) {
	fmt.Fprintf(r.to, "%s\n\n| Figure | Median (least–most) | Target | Behind it |\n|---|---|---|---|\n", machine)
}

func (r report) add(rows ...row) {
	for _, row := range rows {
		median := row.values.median()
		result := number(median) + row.unit
		if len(row.values) > 1 {
			result += " (" + row.values.spread() + ")"
		}
		r.writeCells(row.figure, result, row.target.judge(median, row.unit), row.detail)
	}
}

func (r report) addFailure(section string, err error) {
	r.writeCells("The section "+section, "", "**failed**", fmt.Sprintf("%.300s", err))
}

// writeCells writes one line of a table.
func (r report) writeCells(cells ...string) {
	escaper := strings.NewReplacer("\n", " ", "|", `\|`)
	for _, cell := range cells {
		fmt.Fprintf(r.to, "| %s ", escaper.Replace(cell))
	}
	fmt.Fprintln(r.to, "|")
}

// count formats a whole number, with commas between its thousands.
func count(value int) string {
	text := strconv.Itoa(value)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// number formats a value with about three digits, and its thousands with commas.
func number(value float64) string {
	switch {
	case value < 0.1:
		return fmt.Sprintf("%.3f", value)
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return count(int(math.Round(value)))
}

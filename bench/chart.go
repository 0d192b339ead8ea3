package main

import (
	"fmt"
	"html"
	"os"
	"strings"
)

type bar struct {
	label  string
	ratios samples
	isOurs bool
}

// drawChart writes a bar for each median, with a line from the least round to the most.
func drawChart(path string, bars []bar) error {
	const width, left, right, top, step = 760, 270, 60, 64, 34
	longest := 0.0
	for _, b := range bars {
		longest = max(longest, b.ratios.quantile(1))
	}
	x := func(ratio float64) float64 { return left + ratio/longest*(width-left-right) }
	height := top + step*len(bars) + 8

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="system-ui, sans-serif" font-size="14" fill="#1f2933">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="600">Redirects per second, against a Go handler that records nothing</text>
<text x="16" y="46" fill="#52606d">Median of %d interleaved rounds; the line runs from the least to the most</text>
`, width, height, len(bars[0].ratios))
	for i, b := range bars {
		y, colour := top+step*i, "#b8c2cc"
		if b.isOurs {
			colour = "#2f9e8f"
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>
<rect x="%d" y="%d" width="%.1f" height="22" fill="%s"/>
<path d="M%.1f %dH%.1f" stroke="#1f2933"/>
<text x="%.1f" y="%d">%.2f×</text>
`, left-10, y+16, html.EscapeString(b.label), left, y, x(b.ratios.median())-left, colour,
			x(b.ratios.quantile(0)), y+11, x(b.ratios.quantile(1)), x(b.ratios.quantile(1))+8, y+16, b.ratios.median())
	}
	return os.WriteFile(path, []byte(svg.String()+"</svg>\n"), 0o644)
}

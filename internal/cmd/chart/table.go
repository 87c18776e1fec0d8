package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
)

func writeTable(w io.Writer, r results) error {
	var b strings.Builder
	b.WriteString("| Workload | µs |")
	for _, library := range libraries {
		fmt.Fprintf(&b, " %s |", library.Name)
	}
	fmt.Fprintf(&b, " gpuelem ÷ best |\n|%s\n", strings.Repeat("---|", len(libraries)+3))

	line := func(name, microseconds string, row row) {
		fmt.Fprintf(&b, "| %s | %s | **%s** |", name, microseconds, formatRatio(row.ratios[0]))
		for _, ratio := range row.ratios[1:] {
			fmt.Fprintf(&b, " %s |", formatRatio(ratio))
		}
		fmt.Fprintf(&b, " %s |\n", formatRatio(row.againstBest))
	}
	for _, row := range r.rows {
		line("`"+row.name+"`", humanize.FormatFloat("#,###.", row.microseconds), row)
	}
	line(r.mean.name, "", r.mean)
	_, err := io.WriteString(w, b.String())
	return err
}

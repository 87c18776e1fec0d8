package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/internal/tools/bench"
)

type report struct {
	device  string
	copying bench.Timing
	rows    []row
}

type row struct {
	name string
	bench.Timing
}

func (r report) ratio(row row) float64 { return row.Microseconds / row.Floor(r.copying) }

func (r report) printTable(w io.Writer) error {
	// A kernel that moves no bytes has no floor to compare with.
	rated := slices.DeleteFunc(slices.Clone(r.rows), func(row row) bool { return row.Bytes == 0 })
	width := 0
	for _, row := range r.rows {
		width = max(width, len(row.name))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: copies at %.1f GB/s\n\n", r.device, r.copying.GBps())
	fmt.Fprintf(&b, "%-*s %11s %9s %14s\n", width, "", "µs", "GB/s", "time ÷ floor")
	for _, row := range r.rows {
		fmt.Fprintf(&b, "%-*s %11.1f %9.1f %14.3f\n",
			width, row.name, row.Microseconds, row.GBps(), r.ratio(row))
	}
	if len(rated) > 1 {
		logs := 0.0
		for _, row := range rated {
			logs += math.Log(r.ratio(row))
		}
		worst := slices.MaxFunc(rated, func(a, b row) int { return cmp.Compare(r.ratio(a), r.ratio(b)) })
		fmt.Fprintf(&b, "\n%-*s %14.3f\n", width+22, "geometric mean", math.Exp(logs/float64(len(rated))))
		fmt.Fprintf(&b, "%-*s %14.3f\n", width+22, "worst: "+worst.name, r.ratio(worst))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (r report) printJSON(w io.Writer) error {
	us := map[string]map[string]float64{}
	for _, row := range r.rows {
		us[row.name] = map[string]float64{"floor": row.Floor(r.copying), "gpuelem": row.Microseconds}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(struct {
		Device   string                        `json:"device"`
		CopyGBps float64                       `json:"copy_GBps"`
		US       map[string]map[string]float64 `json:"us"`
	}{r.device, r.copying.GBps(), us})
}

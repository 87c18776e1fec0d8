package main

import (
	_ "embed"
	"io"
	"math"
	"slices"
	"text/template"
)

//go:embed chart.svg.tmpl
var svgText string

var svgTemplate = template.Must(template.New("chart").Parse(svgText))

// The layout, in pixels. The template has the rest.
const (
	plotLeft, plotRight = 200, 740
	plotTop             = 84
	rowHeight           = 20
	meanGap             = 8
	legendStep          = 116
)

type picture struct {
	Device                  string
	Libraries               []library
	Legend                  []mark
	Ticks                   []tick
	Lines                   []line
	Top, PlotHeight, Height int
}

type tick struct{ X, Ratio float64 }

type line struct {
	Y          int
	Name, Ours string
	Shaded     bool
	IsMean     bool
	Marks      []mark
}

type mark struct {
	Library int
	X       float64
}

// writeSVG draws a dot plot on a logarithmic axis.
func writeSVG(w io.Writer, r results) error {
	low, high := 1.0, 2.0
	for _, row := range r.rows {
		low, high = min(low, minPositive(row.ratios[:])), max(high, slices.Max(row.ratios[:]))
	}
	low /= 1.1 // room for a marker
	x := func(ratio float64) float64 {
		return math.Round(10*(plotLeft+(plotRight-plotLeft)*math.Log(ratio/low)/math.Log(high/low))) / 10
	}

	p := picture{Device: r.device, Libraries: libraries[:], Top: plotTop, PlotHeight: (len(r.rows)+1)*rowHeight + meanGap}
	p.Height = p.Top + p.PlotHeight + 30
	for l := range libraries {
		p.Legend = append(p.Legend, mark{l, float64(plotLeft + l*legendStep)})
	}
	for decade := 1.0; decade <= high; decade *= 10 {
		for _, ratio := range []float64{decade, 2 * decade, 5 * decade} {
			if ratio <= high {
				p.Ticks = append(p.Ticks, tick{x(ratio), ratio})
			}
		}
	}
	for i, row := range append(slices.Clip(r.rows), r.mean) {
		l := line{
			Y:      plotTop + i*rowHeight + rowHeight/2,
			Name:   row.name,
			Ours:   formatRatio(row.ratios[0]),
			Shaded: i%2 == 0,
			IsMean: i == len(r.rows),
		}
		if l.IsMean {
			l.Y, l.Shaded = l.Y+meanGap, true
		}
		for library, ratio := range slices.Backward(row.ratios[:]) { // so that gpuelem is on top
			if ratio > 0 {
				l.Marks = append(l.Marks, mark{library, x(ratio)})
			}
		}
		p.Lines = append(p.Lines, l)
	}
	return svgTemplate.Execute(w, p)
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
)

// library is gpuelem or one of its peers.
type library struct {
	Name   string
	Colour string   // from Okabe and Ito's palette, which the colour-blind can tell apart
	Marker string   // an SVG path round the origin
	keys   []string // in the JSON; the quickest counts
}

// libraries has gpuelem first.
var libraries = [...]library{
	{"gpuelem", "#000000", "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z", []string{"gpuelem"}},
	{"CuPy", "#009e73", "M-4.5-4.5h9v9h-9z", []string{"cupy", "cupy_kernel"}},
	{"PyTorch", "#d55e00", "M0-6l6 10h-12z", []string{"torch"}},
	{"torch.compile", "#0072b2", "M0-7l7 7-7 7-7-7z", []string{"torch_compile"}},
	{"JAX", "#cc79a7", "M-5-5l10 10m0-10l-10 10", []string{"jax"}},
}

// row is one workload's results.
type row struct {
	name         string
	microseconds float64                 // gpuelem's
	ratios       [len(libraries)]float64 // time ÷ floor, or 0 for a library that did not run it
	againstBest  float64                 // gpuelem's time ÷ that of the best peer, or the floor if that is longer
}

type results struct {
	device string
	rows   []row
	mean   row // geometric, over the rows that every library ran
}

// report is one JSON file.
type report struct {
	Device string                        `json:"device"`
	US     map[string]map[string]float64 `json:"us"`
}

// load merges the files' times for some workloads. Of two for one library, the later file's counts.
func load(names, paths []string) (results, error) {
	r := results{rows: make([]row, len(names))}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return r, err
		}
		if err := r.merge(names, text); err != nil {
			return r, fmt.Errorf("%s: %w", path, err)
		}
	}
	for i, name := range names {
		row := &r.rows[i]
		if row.ratios[0] == 0 {
			return r, fmt.Errorf("no file has gpuelem's time for %s", name)
		}
		row.name, row.againstBest = name, row.ratios[0]/max(minPositive(row.ratios[1:]), 1)
	}
	return r, r.average()
}

func (r *results) merge(names []string, text []byte) error {
	var file report
	if err := json.Unmarshal(text, &file); err != nil {
		return err
	}
	if r.device != "" && file.Device != r.device {
		return fmt.Errorf("its times are from %q, but the earlier files' are from %q", file.Device, r.device)
	}
	r.device = file.Device
	for i, name := range names {
		us, ok := file.US[name]
		if ok && us["floor"] <= 0 {
			return fmt.Errorf("%s has no floor", name)
		}
		for l, library := range libraries {
			var times []float64
			for _, key := range library.keys {
				times = append(times, us[key])
			}
			if time := minPositive(times); time > 0 {
				r.rows[i].ratios[l] = time / us["floor"]
			}
		}
		if time := us["gpuelem"]; time > 0 {
			r.rows[i].microseconds = time
		}
	}
	return nil
}

func (r *results) average() error {
	complete := slices.DeleteFunc(slices.Clone(r.rows), func(row row) bool { return slices.Contains(row.ratios[:], 0) })
	if len(complete) == 0 {
		return errors.New("no workload has a time for every peer, so there is no mean")
	}
	mean := func(of func(row) float64) float64 {
		sum := 0.0
		for _, row := range complete {
			sum += math.Log(of(row))
		}
		return math.Exp(sum / float64(len(complete)))
	}
	r.mean = row{name: "geometric mean", againstBest: mean(func(row row) float64 { return row.againstBest })}
	if len(complete) < len(r.rows) {
		r.mean.name += fmt.Sprint(" of ", len(complete))
	}
	for l := range libraries {
		r.mean.ratios[l] = mean(func(row row) float64 { return row.ratios[l] })
	}
	return nil
}

// minPositive returns the least positive value, or 0 if there is none.
func minPositive(values []float64) (found float64) {
	for _, v := range values {
		if v > 0 && (found == 0 || v < found) {
			found = v
		}
	}
	return found
}

// formatRatio keeps about three digits.
func formatRatio(ratio float64) string {
	switch {
	case ratio == 0:
		return ""
	case ratio < 10:
		return fmt.Sprintf("%.2f", ratio)
	case ratio < 100:
		return fmt.Sprintf("%.1f", ratio)
	}
	return fmt.Sprintf("%.0f", ratio)
}

package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	workloads = `kernel = [{name = "mul", body = "c = a*b"}, {name = "add", body = "c = a+b"}, {name = "ema", body = "c = a"}]`

	ours = `{"device": "A & B", "us": {
		"add": {"floor": 100, "gpuelem": 400}, "mul": {"floor": 1000, "gpuelem": 1000}, "ema": {"floor": 10, "gpuelem": 20}}}`
	peers = `{"device": "A & B", "us": {
		"mul": {"floor": 10, "cupy": 90, "cupy_kernel": 20, "torch": 10, "torch_compile": 5, "jax": 40},
		"add": {"floor": 10, "cupy": 80, "torch": 160, "torch_compile": 20, "jax": 40},
		"ema": {"floor": 10, "cupy": 1280, "torch": 640, "jax": 80, "numba": 10},
		"other": {"floor": 1, "cupy": 1}}}`
)

func output(t *testing.T, write func(io.Writer, results) error, reports ...string) (string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	save := func(name, text string) string {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	var paths []string
	for i, text := range reports {
		paths = append(paths, save(fmt.Sprint(i, ".json"), text))
	}
	var b strings.Builder
	err := run(&b, write, save("workloads.toml", workloads), paths)
	return b.String(), err
}

func TestTable(t *testing.T) {
	want := strings.ReplaceAll(`| Workload | µs | gpuelem | CuPy | PyTorch | torch.compile | JAX | gpuelem ÷ best |
|---|---|---|---|---|---|---|---|
| 'mul' | 1,000 | **1.00** | 2.00 | 1.00 | 0.50 | 4.00 | 1.00 |
| 'add' | 400 | **4.00** | 8.00 | 16.0 | 2.00 | 4.00 | 2.00 |
| 'ema' | 20 | **2.00** | 128 | 64.0 |  | 8.00 | 0.25 |
| geometric mean of 2 |  | **2.00** | 4.00 | 4.00 | 1.00 | 4.00 | 1.41 |
`, "'", "`")
	got, err := output(t, writeTable, ours, peers)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v; table (-want +got):\n%s", err, diff)
	}
}

func TestMarkersLieOnALogarithmicAxis(t *testing.T) {
	text, err := output(t, writeSVG, ours, peers)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Groups []struct {
			Texts []string `xml:"text"`
			Uses  []struct {
				Href string  `xml:"href,attr"`
				X    float64 `xml:"x,attr"`
			} `xml:"use"`
		} `xml:"g"`
	}
	if err := xml.Unmarshal([]byte(text), &svg); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, g := range svg.Groups[len(libraries)+1:] { // after the legend and the axis
		for _, use := range g.Uses {
			got[g.Texts[0]] += fmt.Sprintf("%s=%.0f ", use.Href, use.X)
		}
	}
	// Each doubling is 66 pixels, from 0.5 at 209 to 128 at 740.
	want := map[string]string{
		"mul":                 "#m4=408 #m3=209 #m2=276 #m1=342 #m0=276 ",
		"add":                 "#m4=408 #m3=342 #m2=541 #m1=475 #m0=408 ",
		"ema":                 "#m4=475 #m2=674 #m1=740 #m0=342 ",
		"geometric mean of 2": "#m4=408 #m3=276 #m2=408 #m1=408 #m0=342 ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("markers (-want +got):\n%s", diff)
	}
}

func TestBadInput(t *testing.T) {
	for want, reports := range map[string][]string{
		"name the JSON files that have the times":                                 nil,
		"0.json: unexpected end of JSON input":                                    {"{"},
		"0.json: mul has no floor":                                                {`{"us": {"mul": {"gpuelem": 1}}}`},
		"no file has gpuelem's time for mul":                                      {peers},
		"no workload has a time for every peer, so there is no mean":              {ours},
		`1.json: its times are from "C", but the earlier files' are from "A & B"`: {ours, `{"device": "C"}`},
	} {
		if _, err := output(t, writeTable, reports...); fmt.Sprint(err) != want {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}

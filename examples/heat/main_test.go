package main

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var noError = fixture.NoError

// A step multiplies a product of sines by a constant, the decay. So heating of that
// shape gives a plate of that shape, whose height is a geometric series in the decay.
func TestASineModeWarmsAsItsSeriesSays(t *testing.T) {
	dev := devicetest.Open(t)
	// The second is large enough for the tiled variant, and takes only one replay.
	plates := []struct{ rows, columns, replays int }{{41, 67, 3}, {513, 530, 1}}
	for _, c := range plates[:fixture.SampleSize(2, 1)] {
		down, across := math.Pi/float64(c.rows-1), 2*math.Pi/float64(c.columns-1)
		decay := 1 - 2*rate*(2-math.Cos(down)-math.Cos(across))
		mode := make([]float32, c.rows*c.columns)
		for i := range mode {
			mode[i] = float32(math.Sin(down*float64(i/c.columns)) * math.Sin(across*float64(i%c.columns)))
		}
		heating, err := elemwise.FromSlice(dev, mode, c.rows, c.columns)
		noError(t, err)
		p, err := newPlate(dev, heating)
		noError(t, err)
		noError(t, p.advance(c.replays))
		got, err := elemwise.ToSlice[float32](p.u)
		noError(t, err)
		residual, err := p.readResidual(t.Context())
		noError(t, err)

		steps := float64(c.replays * stepsPerReplay)
		height, peak, worst := (1-math.Pow(decay, steps))/(1-decay), 0.0, 0.0
		for i, m := range mode {
			peak, worst = max(peak, float64(m)), max(worst, math.Abs(float64(got[i])-height*float64(m)))
		}
		if !(worst < 1e-5*height) {
			t.Errorf("%+v: a cell is %g off, where the hottest should be %g", c, worst, height)
		}
		if diff := cmp.Diff(peak*math.Pow(decay, steps-1), float64(residual), cmpopts.EquateApprox(1e-3, 0)); diff != "" {
			t.Errorf("%+v: the residual (-want +got):\n%s", c, diff)
		}
	}
}

func TestThePictureShowsTheHeaters(t *testing.T) {
	const size = 50
	path := filepath.Join(t.TempDir(), "heat.png")
	noError(t, run(t.Context(), devicetest.Open(t), io.Discard, size, path))
	file, err := os.Open(path)
	noError(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	noError(t, err)
	if diff := cmp.Diff(image.Rect(0, 0, size, size), picture.Bounds()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	for what, c := range map[string]struct {
		x, y        int
		least, most color.RGBA
	}{
		"the edge is black":           {0, 25, color.RGBA{0, 0, 0, 255}, color.RGBA{0, 0, 0, 255}},
		"the largest heater is white": {14, 15, color.RGBA{255, 255, 240, 255}, color.RGBA{255, 255, 255, 255}},
		"the next is yellow":          {37, 20, color.RGBA{255, 240, 0, 255}, color.RGBA{255, 255, 128, 255}},
		"its mirror image is cooler":  {20, 37, color.RGBA{255, 0, 0, 255}, color.RGBA{255, 200, 0, 255}},
	} {
		got := color.RGBAModel.Convert(picture.At(c.x, c.y)).(color.RGBA)
		if got.R < c.least.R || got.G < c.least.G || got.B < c.least.B || got.A < c.least.A || got.R > c.most.R || got.G > c.most.G || got.B > c.most.B {
			t.Errorf("%s: want %v to %v, got %v", what, c.least, c.most, got)
		}
	}
}

func TestAPlateWithNoInsideIsAnError(t *testing.T) {
	if err := run(t.Context(), devicetest.Open(t), io.Discard, 2, filepath.Join(t.TempDir(), "heat.png")); err == nil {
		t.Error("it gave no error")
	}
}

// BenchmarkReplay counts a step's bytes as two arrays read and one written.
func BenchmarkReplay(b *testing.B) {
	const size = 8192
	dev := devicetest.Open(b)
	heating, err := elemwise.Full(dev, dtype.Float32, 1, size, size)
	noError(b, err)
	p, err := newPlate(dev, heating)
	noError(b, err)
	replay := func() {
		noError(b, p.advance(1))
		_, err := p.readResidual(b.Context())
		noError(b, err)
	}
	replay() // the first uploads the graph
	b.SetBytes(stepsPerReplay * 3 * 4 * size * size)
	for b.Loop() {
		replay()
	}
	b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*stepsPerReplay), "µs/step")
}

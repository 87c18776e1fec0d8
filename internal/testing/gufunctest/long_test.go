package gufunctest_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/elemwise"
)

// A long body is written in other ways, to compile fast. These tests follow each with a loop in Go.

func wave(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = math.Cos(float64(i))
	}
	return x
}

func total(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func wantClose(t *testing.T, got *elemwise.Array, want []float64) {
	t.Helper()
	if diff := cmp.Diff(want, elements[float64](t, got), cmpopts.EquateApprox(1e-10, 1e-10)); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}

func TestThePassesOfALongBodyShareItsParts(t *testing.T) {
	t.Parallel()
	const rounds, lines = 5, 45
	var body strings.Builder
	body.WriteString("y = x; first = 2*x\n")
	x := wave(70)
	want := append([]float64(nil), x...)
	for round := range rounds {
		body.WriteString(strings.Repeat("y = sin(y)/2 + x\n", lines))
		body.WriteString("if k > 1 { y = y + k*k }\nm = mean(y); assert m < 100\ny = y - m + cumsum(x)/n\n")
		for i := range want {
			for range lines {
				want[i] = math.Sin(want[i])/2 + x[i]
			}
			want[i] += 4
		}
		mean := total(want) / float64(len(x))
		for i := range want {
			want[i] += total(x[:i+1])/float64(len(x)) - mean
			if round == rounds-1 {
				want[i] += 2 * x[i]
			}
		}
	}
	k := newKernel(t, "x[n], k -> out[n]", body.String()+"out = y + first")
	wantClose(t, must(k.Call(x, 2, elemwise.On(dev))), want)
	wantError(t, must(k.Call(x, 20, elemwise.On(dev))).Wait(t.Context()), elemwise.ErrFault, "assert")
}

func TestMoreSumsThanOnePassHolds(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("-short leaves out this long compile")
	}
	var body strings.Builder
	x, want := wave(70), 0.0
	for i := range 80 {
		fmt.Fprintf(&body, "out += %d * sum(x + %[1]d)\n", i)
		want += float64(i) * (total(x) + float64(i*len(x)))
	}
	k := newKernel(t, "x[n] -> out", "out = 0\n"+body.String())
	wantClose(t, must(k.Call(x, elemwise.On(dev))), []float64{want})
}

func TestAGroupRunsTheLoopsOfALongBody(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("-short leaves out this long compile")
	}
	const rounds = 36
	k := newKernel(t, "x[h,w] -> y[h,w]",
		"y = x[::-1]\n"+strings.Repeat("s = sum(y[1:]) / (h*w)\ny = sin(y) + x - s\n", rounds))
	for _, shape := range [][2]int{{70, 3}, {5, 70}} {
		h, w := shape[0], shape[1]
		x := wave(h * w)
		var want []float64
		for row := h - 1; row >= 0; row-- {
			want = append(want, x[row*w:][:w]...)
		}
		for range rounds {
			s := total(want[w:]) / float64(h*w)
			for i := range want {
				want[i] = math.Sin(want[i]) + x[i] - s
			}
		}
		wantClose(t, must(k.Call(must(elemwise.FromSlice(dev, x, h, w)))), want)
	}
}

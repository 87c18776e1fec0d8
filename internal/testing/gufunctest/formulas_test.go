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

// A program that writes its kernel from a model's equations can write a long one.
func TestAKernelOfManyFormulas(t *testing.T) {
	t.Parallel()
	statements := 2000
	if testing.Short() {
		statements = 100
	}
	const points, variables = 3, 7
	x, p := make([]float64, points*variables), []float64{0.5, 1.25, -0.75}
	for i := range x {
		x[i] = float64(i) / 16
	}

	var body strings.Builder
	want := make([]float64, points*statements)
	for i := range statements {
		a, b, c := i%len(p), i%variables, i/variables%variables
		fmt.Fprintf(&body, "y[%d] = exp(-p[%d]*x[%d]) + sin(pi*x[%d]) + %d\n", i, a, b, c, i)
		for point := range points {
			x := x[point*variables:]
			want[point*statements+i] = math.Exp(-p[a]*x[b]) + math.Sin(math.Pi*x[c]) + float64(i)
		}
	}

	k := newKernel(t, "(n0),(n1)->(n); x, p -> y", body.String())
	y, err := k.Call(must(elemwise.FromSlice(dev, x, points, variables)), p, elemwise.Dim("n", statements))
	noError(t, err)
	if diff := cmp.Diff(want, elements[float64](t, y), cmpopts.EquateApprox(1e-14, 1e-14)); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}

func TestTheLocalsOfALongBodyLastFromPartToPart(t *testing.T) {
	t.Parallel()
	const statements = 600
	var body strings.Builder
	body.WriteString("s0 = x\n")
	want := []float64{0.25, 1, 3}
	for i := 1; i <= statements; i++ {
		fmt.Fprintf(&body, "s%d = cos(s%d) + x / %[1]d\n", i, i-1)
		if i == statements/2 {
			body.WriteString("assert x < 5\n")
		}
		for k, x := range []float64{0.25, 1, 3} {
			want[k] = math.Cos(want[k]) + x/float64(i)
		}
	}
	fmt.Fprintf(&body, "out = s%d", statements)
	k := newKernel(t, "x -> out", body.String())
	out, err := k.Call([]float64{0.25, 1, 3}, elemwise.On(dev))
	noError(t, err)
	if diff := cmp.Diff(want, elements[float64](t, out), cmpopts.EquateApprox(1e-14, 0)); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
	out, err = k.Call([]float64{0.25, 1, 7}, elemwise.On(dev))
	noError(t, err)
	wantError(t, out.Wait(t.Context()), elemwise.ErrFault, "assert")
}

package reducetest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var functions = map[string]*elemwise.Kernel{
	"sum": ufunc.Sum, "prod": ufunc.Prod, "min": ufunc.Min, "max": ufunc.Max, "all": ufunc.All, "any": ufunc.Any,
	"argmin": ufunc.ArgMin, "argmax": ufunc.ArgMax, "mean": ufunc.Mean, "var": ufunc.Var, "std": ufunc.Std,
	"cumsum": ufunc.CumSum, "cumprod": ufunc.CumProd, "cummin": ufunc.CumMin, "cummax": ufunc.CumMax,
}

type axesCase struct {
	Function string
	X        fixture.Array
	Results  []struct {
		Axes []int // nil if the call names none
		Want answer
	}
}

// layouts returns the same elements in C order, in F order, and with gaps and reversed axes.
func layouts(t *testing.T, x fixture.Array) []*elemwise.Array {
	t.Helper()
	c := stored{Array: x}.upload()
	larger, index := make([]int, len(x.Shape)), []string{"::-2", "1::2", "::2", "::-2"}[:len(x.Shape)]
	for axis, n := range x.Shape {
		larger[axis] = 2 * n
	}
	// A stray load from a gap would spoil nearly any result.
	strided := must(elemwise.Full(dev, dtype.Float32, 1e9, larger...)).Slice(strings.Join(index, ", "))
	noError(t, elemwise.MustKernel("", "out = x").Run(c, strided, elemwise.Generic()))
	return []*elemwise.Array{c, must(c.Copy(elemwise.OrderF, elemwise.Generic())), strided}
}

func TestEverySubsetOfAxes(t *testing.T) {
	t.Parallel()
	for i, c := range fixture.Sample(8, fixture.Load[struct{ Axes []axesCase }](t).Axes) {
		t.Run(fmt.Sprint(c.Function, c.X.Shape), func(t *testing.T) {
			t.Parallel()
			for j, x := range layouts(t, c.X) {
				for k, r := range c.Results {
					c.check(t, x, r.Axes, r.Want, elemwise.Generic())
					// Each function takes its turn at another layout and subset.
					if turn := i / 4; !isThinned() || len(c.X.Shape) == 4 && j == turn%3 && k == 2+turn {
						c.check(t, x, r.Axes, r.Want)
					}
				}
			}
		})
	}
}

func (c axesCase) check(t *testing.T, x *elemwise.Array, axes []int, want answer, options ...any) {
	t.Helper()
	try := func(what string, args ...any) {
		got := must(functions[c.Function].Call(slices.Concat(args, options, []any{x})...))
		defer got.Close()
		if diff := want.diff(got); diff != "" {
			t.Errorf("strides %v, %s %v, generic %v (-NumPy +got):\n%s", x.Strides(), what, axes, len(options) > 0, diff)
		}
	}
	named, again := []any{}, []any{elemwise.AllAxes()}
	kept := slices.Repeat([]int{1}, len(c.X.Shape))
	if axes != nil {
		kept = slices.Clone(c.X.Shape)
		var backwards []int
		for _, axis := range slices.Backward(axes) {
			backwards, kept[axis] = append(backwards, axis-len(kept)), 1
		}
		named, again = []any{elemwise.Axis(axes...)}, []any{elemwise.Axis(backwards...)}
	}
	try("axes", named...)
	if !strings.HasPrefix(c.Function, "cum") {
		again, want.Shape = append(again, elemwise.KeepDims()), kept
	}
	try("another spelling of axes", again...)
}

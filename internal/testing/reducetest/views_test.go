package reducetest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// viewCase is one that testdata/views.py has the results of.
type viewCase struct {
	DType                string
	Size, Offset         int
	Shape, Strides, Axes []int
	IsWindows            bool
	Want                 uint32
}

func (c viewCase) String() string { return fmt.Sprint(c.DType, c.Shape, c.Strides) }

func viewCases(t *testing.T, areWindows bool) []viewCase {
	t.Helper()
	cases := fixture.Load[struct{ Views []viewCase }](t).Views
	cases = slices.DeleteFunc(cases, func(c viewCase) bool { return c.IsWindows != areWindows })
	return cases[:fixture.SampleSize(len(cases), 2)]
}

func (c viewCase) view(scope *elemwise.Scope) *elemwise.Array {
	flat := must(elemwise.FromSlice(scope, steps(0, c.Size)))
	return must(flat.Convert(must(dtype.Parse(c.DType)))).AsStrided(c.Shape, c.Strides, c.Offset)
}

// check runs a kernel, whose variant must have a word in its name.
func (c viewCase) check(t *testing.T, k *elemwise.Kernel, word string, args ...any) {
	t.Helper()
	args = append(args, elemwise.Axis(c.Axes...))
	wantVariant(t, k, word, args...)
	if diff := cmp.Diff(c.Want, digest(must(k.CallAll(args...))...)); diff != "" {
		t.Errorf("the digest is not NumPy's (-want +got):\n%s", diff)
	}
}

func TestRowsThatRunBackwards(t *testing.T) {
	t.Parallel()
	scan := elemwise.MustKernel("x[n] -> y[n], top", "y = cumsum(float32(x)); top = argmax(x)")
	for _, c := range viewCases(t, false) {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			scope := elemwise.NewScope(dev)
			y := must(elemwise.Zeros(scope, dtype.Float32, c.Shape...))
			c.check(t, scan, "reversed", c.view(scope), elemwise.Named("y", y.Slice(":, ::-1")))
			noError(t, scope.Close())
		})
	}
}

func TestWindowsThatOverlap(t *testing.T) {
	t.Parallel()
	filter := elemwise.MustKernel("x[n], w[n] -> y, top", "y = sum((float32(x) - max(x)) * w); top = argmax(x)")
	for _, c := range viewCases(t, true) {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			scope := elemwise.NewScope(dev)
			shape := slices.Concat(slices.Repeat([]int{1}, c.Axes[0]), c.Shape[c.Axes[0]:])
			weights := must(elemwise.FromSlice(scope, steps(1, layout.Size(shape)), shape...))
			c.check(t, filter, "window-rows", c.view(scope), weights)
			noError(t, scope.Close())
		})
	}
}

// Placeholders all have one address, which must not make a bundle's variant differ from the call's.
func TestADryRunOfWindowsFindsTheirVariant(t *testing.T) {
	x := elemwise.Placeholder(dtype.Float32, 5, 100_000, 3)
	e, err := elemwise.MustKernel("x[n] -> out", "out = sum(x)").Explain(x, elemwise.Axis(0, 2))
	fixture.NoError(t, err)
	if got := e.Kernels[0].Variant; !strings.HasPrefix(got, "window-rows ") {
		t.Errorf("got the variant %q, want window-rows", got)
	}
}

package functest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestCompositesInBodiesAgreeWithNumPy(t *testing.T) {
	for _, c := range fixture.Sample(3, fixture.Load[answers](t).Composites) {
		t.Run(c.Name, c.run)
	}
}

type readyCase struct {
	call
	Name, DType       string
	Axes              []int
	AllAxes, KeepDims bool
	Scalars           map[string]any
}

func (c readyCase) options(t *testing.T) (options []any) {
	t.Helper()
	for name, value := range c.Scalars {
		options = append(options, elemwise.Named(name, value))
	}
	if c.Axes != nil {
		options = append(options, elemwise.Axis(c.Axes...))
	}
	if c.AllAxes {
		options = append(options, elemwise.AllAxes())
	}
	if c.KeepDims {
		options = append(options, elemwise.KeepDims())
	}
	if c.DType != "" {
		options = append(options, elemwise.DType(fixture.Type(t, c.DType)))
	}
	return options
}

func TestReadyCompositesAgreeWithNumPy(t *testing.T) {
	for _, c := range fixture.Sample(4, fixture.Load[answers](t).Ready) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, elemwise.Ufunc(c.Name), c.options(t)...)
		})
	}
}

func TestEveryCompositeHasAReadyCase(t *testing.T) {
	tested := map[string]bool{}
	all := fixture.Load[answers](t)
	for _, c := range slices.Concat(all.Ready, all.Order.Ready) {
		function, _, _ := strings.Cut(c.Name, "_") // as in digitize_right
		tested[c.Name], tested[function] = true, true
	}
	for _, f := range codegen.Composites() {
		if !tested[f.Name] || f.Doc == "" {
			t.Errorf("%s needs a comment above it, and a case in testdata/ready.py", f.Name)
		}
	}
}

func TestCompositesRefuseWhatNumPyDoes(t *testing.T) {
	square := must(elemwise.FromSlice(dev, []float64{1, 2, 3, 4}, 2, 2))
	nans := must(elemwise.MustKernel("", "out = x * nan").Call(square))
	empty, powers := square.Reshape(4).Slice(":0"), must(elemwise.FromSlice(dev, []int64{2, -1}))
	inBody := elemwise.MustKernel
	for _, c := range []struct {
		kernel   *elemwise.Kernel
		operands []any
		kind     error
		message  string
	}{
		{ufunc.Norm, []any{square, elemwise.Named("ord", 1)}, elemwise.ErrShape, "with ord, the kernel takes one axis, not 2"},
		{ufunc.Norm, []any{square, 1}, elemwise.ErrArgs, "an axis goes in an option"},
		{ufunc.Norm, []any{square, elemwise.DType(dtype.Float32)}, elemwise.ErrArgs, "norm takes no result type"},
		{ufunc.Softmax, []any{square, elemwise.Where(true)}, elemwise.ErrArgs, "softmax takes no mask"},
		{ufunc.Softmax, []any{empty}, elemwise.ErrShape, "max of an empty array has no value"},
		{ufunc.NanMin, []any{empty}, elemwise.ErrShape, "of an empty array has no value"},
		{ufunc.Average, []any{square, elemwise.Named("weights", []float64{1, 2})}, elemwise.ErrShape, "lie along the one axis"},
		{ufunc.Average, []any{powers, elemwise.Named("weights", []int64{1, -1})}, elemwise.ErrFault, "the weights sum to zero"},
		{ufunc.NanArgMax, []any{nans}, elemwise.ErrFault, "in nanargmax: all the elements are NaN"},
		{ufunc.Convolve, []any{square, empty}, elemwise.ErrShape, "in convolve: an operand is empty"},
		{inBody("x[n] -> out", "assert n > 0; out = power.reduce(x)"), []any{powers}, elemwise.ErrFault, "body:1:21: "},
		{inBody("x[n] -> out", "assert n > 0; out = power.reduce(x[:])"), []any{powers}, elemwise.ErrFault, "body:1:21: "},
	} {
		out, err := c.kernel.Call(c.operands...)
		if err == nil {
			_, err = out.Bytes()
		}
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("got %v\nwant %q, with %q", err, c.kind, c.message)
		}
	}
}

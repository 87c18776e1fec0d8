package functest_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

type orderAnswers struct {
	Bodies         []kernelCase
	Ready, Bundled []readyCase
}

func TestOrderFunctionsInBodiesGiveNumPysBits(t *testing.T) {
	for _, c := range fixture.Sample(1, fixture.Load[answers](t).Order.Bodies) {
		for i := range c.Calls {
			c.Calls[i].isExact = true
		}
		t.Run(c.Name, c.run)
	}
}

// Each call is made again with its operands and its output in other layouts, whose axes merge only after a copy.
func TestReadyOrderKernelsGiveNumPysBits(t *testing.T) {
	for _, c := range fixture.Sample(2, fixture.Load[answers](t).Order.Ready) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			k, want, options := elemwise.Ufunc(c.Name), c.Outputs[0], c.options(t)
			if devicetest.IsThinned() {
				options = append(options, elemwise.Generic())
			}
			c.isExact = true
			c.check(t, k, options...)

			for _, c.arrange = range []func(*elemwise.Array) *elemwise.Array{inFortranOrder, withGaps} {
				c.check(t, k, options...)
				out := c.arrange(must(elemwise.Zeros(dev, fixture.Type(t, want.Type), want.Shape...)))
				c.check(t, k, append(options, elemwise.Named("out", out))...)
			}
		})
	}
}

func inFortranOrder(a *elemwise.Array) *elemwise.Array {
	return must(a.Copy(elemwise.OrderF, elemwise.Generic()))
}

// withGaps returns a copy that is a part of a larger array, and runs backwards along its first axis.
func withGaps(a *elemwise.Array) *elemwise.Array {
	shape := a.Shape()
	if len(shape) == 0 {
		return a
	}
	for axis := range shape {
		shape[axis]++
	}
	part := must(elemwise.Zeros(dev, a.DType(), shape...)).Slice(strings.Repeat("1:,", len(shape)) + "...").Flip(0)
	return must(ufunc.Positive.Call(a, elemwise.Named("out", part), elemwise.Generic()))
}

func TestAGraphCopiesAxesThatDoNotMergeAtEachLaunch(t *testing.T) {
	t.Parallel()
	x, out := must(elemwise.Zeros(dev, dtype.Float32, 2, 2, 2)), must(elemwise.Empty(dev, dtype.Float32, 2))
	graph := must(elemwise.NewGraph(dev, func(r elemwise.Place) error {
		return ufunc.Median.Run(x, out, elemwise.Axis(0, 2), elemwise.Generic(), elemwise.On(r))
	}))
	defer graph.Close()
	fixture.NoError(t, x.CopyFrom([]float32{9, 1, 0, 8, 2, 4, 7, 5}))
	fixture.NoError(t, graph.Replay(dev))
	if diff := cmp.Diff([]float32{3, 6}, must(elemwise.ToSlice[float32](out))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOrderKernelsRunFromABundleAtOtherSizes(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out warming")
	}
	file := elemwise.MustKernelFile([]byte(`kernel = [
		{ name = "sort", ufunc = "sort", operands = { a = "int16[5,40]" } },
		{ name = "median", ufunc = "median", operands = { a = "int16[5,40]" } },
		{ name = "searchsorted", ufunc = "searchsorted", operands = { a = "int16[9]", v = "int16[40]" } },
	]`))
	config := elemwise.WarmConfig{Archs: []string{dev.Info().Arch}, Bundle: filepath.Join(t.TempDir(), "k.bundle")}
	if dev.Info().ID == "cpu" {
		config.Archs[0] = "cpu"
	}
	must(file.Warm(t.Context(), config, elemwise.WithCacheDir(devicetest.CacheDir(t))))
	bundle := elemwise.WithBundle(must(os.ReadFile(config.Bundle)))

	t.Setenv("CXX", "false")
	alone := devicetest.Open(t, bundle, elemwise.WithNVRTC("off"), elemwise.WithCacheDir(""))
	for _, c := range fixture.Load[answers](t).Order.Bundled {
		c.isExact, c.on = true, alone
		c.check(t, elemwise.Ufunc(c.Name), c.options(t)...)
	}
}

func TestOrderFunctionsRefuseWhatNumPyDoes(t *testing.T) {
	square := must(elemwise.FromSlice(dev, []float64{1, 3, 2, 4}, 2, 2))
	row := square.Reshape(4)
	empty, three := row.Slice(":0"), row.Slice(":3")
	type refusal struct {
		kernel   *elemwise.Kernel
		operands []any
		kind     error
		message  string
	}
	refusals := []refusal{
		{ufunc.Median, []any{square, 1}, elemwise.ErrArgs, "an axis goes in an option"},
		{ufunc.Median, []any{square, elemwise.Axis(2)}, elemwise.ErrShape, "axis 2"},
		{ufunc.Median, []any{square, elemwise.Named("out", three)}, elemwise.ErrShape, "its result has ()"},
		{ufunc.Median, []any{square, elemwise.Where(true)}, elemwise.ErrArgs, "median takes no mask"},
		{ufunc.Median, []any{[]complex64{1}, elemwise.On(dev)}, elemwise.ErrType, "real numbers"},
		{ufunc.Sort, []any{square, elemwise.DType(dtype.Float32)}, elemwise.ErrArgs, "sort takes no result type"},
		{ufunc.Sort, []any{square, elemwise.Axis(0, 1)}, elemwise.ErrArgs, "one axis"},
		{ufunc.LexSort, []any{square, elemwise.AllAxes()}, elemwise.ErrArgs, "one axis"},
		{ufunc.Quantile, []any{row, square}, elemwise.ErrShape, "one number or a vector"},
		{ufunc.Quantile, []any{empty, 0.5}, elemwise.ErrShape, "an empty array has no quantiles"},
		{ufunc.Quantile, []any{[]bool{true}, 0.5, elemwise.On(dev)}, elemwise.ErrType, "nothing between two bools"},
		{ufunc.Interp, []any{row, row, three}, elemwise.ErrShape, "core sizes must be equal"},
		{ufunc.Interp, []any{row, empty, empty}, elemwise.ErrShape, "xp and fp are empty"},
		{elemwise.Ufunc("quantile_hazen"), []any{row, 0.5}, elemwise.ErrArgs, "no function is named"},
	}
	faults := []refusal{
		{ufunc.Quantile, []any{row, 1.5}, elemwise.ErrFault, "a quantile must be from 0 to 1"},
		{ufunc.Digitize, []any{row, row}, elemwise.ErrFault, "the bins must increase or decrease"},
		{ufunc.Interp, []any{1, row, row, elemwise.Named("period", 0)}, elemwise.ErrFault, "must not be zero"},
	}
	for _, c := range slices.Concat(refusals, fixture.Sample(0, faults)) {
		out, err := c.kernel.Call(c.operands...)
		if err == nil {
			_, err = out.Bytes()
		}
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("got %v\nwant %q, with %q", err, c.kind, c.message)
		}
	}

	for call, message := range map[string]string{
		"quantile(x, 1.5)":                 "a quantile must be from 0 to 1",
		"nanquantile(x, nan)":              "a quantile must be from 0 to 1",
		"percentile(x, [50, -1])[0]":       "a percentile must be from 0 to 100",
		"quantile(x, 0.5, method='hazen')": "or 'midpoint', not 'hazen'",
	} {
		if _, err := elemwise.NewKernel("x[n] -> out", "out = "+call); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", call, err, message)
		}
	}
}

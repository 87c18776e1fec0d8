package elemwise_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Package reducetest compares the values of reductions and scans with NumPy's.

func TestFusedReductionsAllocateOnlyTheirResults(t *testing.T) {
	t.Parallel()
	for k, shapes := range map[*elemwise.Kernel][2][]int{cosine: {{300, 512}, {1, 512}}, sqdist: {{300, 1, 2}, {1, 200, 2}}} {
		d := open(t)
		a, b := must(elemwise.Zeros(d, dtype.Float32, shapes[0]...)), must(elemwise.Zeros(d, dtype.Float32, shapes[1]...))
		before := d.MemoryStats().InUse
		if out := must(k.Call(a, b)); d.MemoryStats().Peak-before != 4*out.Size() {
			t.Errorf("%v: the call took %d bytes, and its result has %d", shapes, d.MemoryStats().Peak-before, 4*out.Size())
		}
	}
}

func TestGoroutinesShareAFold(t *testing.T) {
	t.Parallel()
	k, x := elemwise.MustKernel("", "out = a + b"), counting[int64](100_000)
	var all sync.WaitGroup
	for i := range int64(16) {
		all.Go(func() {
			n := 100_000 - 4*i
			wantElements(t, must(k.Associative().Reduce(x.Index(elemwise.To(int(n))))), n*(n-1)/2)
		})
	}
	all.Wait()
}

// An array of initial values broadcasts with the axes that are not reduced, even if there are none.
func TestInitialValuesAddAxesBeforeThoseThatAreKept(t *testing.T) {
	t.Parallel()
	initial := elemwise.Initial([]int64{10, 20})
	for name, c := range map[string]struct {
		x       *elemwise.Array
		options []any
		shape   []int
		want    []int64
	}{
		"all axes":   {counting[int64](2, 3), []any{elemwise.KeepDims()}, []int{2, 1, 1}, []int64{25, 35}},
		"no axes":    {counting[int64](1).Reshape(), []any{elemwise.KeepDims()}, []int{2}, []int64{10, 20}},
		"0-d axis 0": {counting[int64](1).Reshape(), []any{elemwise.KeepDims(), elemwise.Axis(0)}, []int{2}, []int64{10, 20}},
	} {
		sum := must(ufunc.Sum.Call(append(c.options, c.x, initial)...))
		if diff := cmp.Diff(c.shape, sum.Shape()); diff != "" {
			t.Errorf("%s: shape (-want +got):\n%s", name, diff)
		}
		wantElements(t, sum, c.want...)
	}
}

func TestAVeryLongBodyStillReduces(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x[n] -> out", "out = sum(x"+strings.Repeat(" + x", 1099)+")")
	wantElements[float32](t, must(k.Call(counting[float32](9))), 1100*36)
	wantElements[float32](t, must(k.Call(counting[float32](9), elemwise.Generic())), 1100*36)
}

func TestRefusalsOfCallsWithACoreDimension(t *testing.T) {
	t.Parallel()
	x, row, none := counting[float32](2, 3), counting[float32](3), counting[float32](0, 5)
	axis, keepDims := elemwise.Axis, elemwise.KeepDims()
	scale, pairs := elemwise.MustKernel("x[n], k -> y[n]", "y = x * k / max(x)"), elemwise.MustKernel("a, b, c, d -> p, q", "p = a + c; q = b + d")
	var all strings.Builder
	for _, c := range []struct{ err, kind error }{
		{errorOf(cosine.Call(x, counting[float32](4))), elemwise.ErrShape},
		{errorOf(cosine.Call(x, counting[float32](2, 1))), elemwise.ErrShape},
		{errorOf(cosine.Call(x, x.T(), elemwise.AllAxes())), elemwise.ErrShape},
		{errorOf(cosine.Call(x, counting[float32](4, 3))), elemwise.ErrShape},
		{errorOf(cosine.Call(x, 2)), elemwise.ErrShape},
		{errorOf(cosine.Call(x, row, axis(2))), elemwise.ErrShape},
		{errorOf(cosine.Call(x, x, axis(0, -2))), elemwise.ErrShape},
		{cosine.Run(x, row, row), elemwise.ErrShape},
		{cosine.Run(x, row, row.Slice(":2"), keepDims), elemwise.ErrShape},
		{errorOf(cosine.Call(x, row, elemwise.Where(true))), elemwise.ErrArgs},
		{errorOf(cosine.Outer(x, row)), elemwise.ErrArgs},
		{errorOf(cosine.Reduce(x)), elemwise.ErrArgs},
		{cosine.At(x, 0, row), elemwise.ErrArgs},
		{cosine.Associative().Err(), elemwise.ErrArgs},
		{errorOf(scale.Call(x, row)), elemwise.ErrShape},
		{errorOf(scale.Call(x, 2, keepDims)), elemwise.ErrArgs},
		{errorOf(scale.Call(none, 2, axis(0))), elemwise.ErrShape},
		{errorOf(ufunc.Add.Call(x, x, axis(0))), elemwise.ErrArgs},
		{errorOf(ufunc.Sum.Call(x, 1)), elemwise.ErrArgs},
		{errorOf(ufunc.Sum.Call(row, axis(1))), elemwise.ErrShape},
		{errorOf(ufunc.Sum.Call(x, elemwise.Where([]bool{true, false}))), elemwise.ErrShape},
		{errorOf(ufunc.Sum.Call(x, elemwise.DType(dtype.Int8), elemwise.Casting(dtype.SameKind))), elemwise.ErrType},
		{errorOf(ufunc.Max.Call(none, axis(0))), elemwise.ErrShape},
		{errorOf(ufunc.Max.Call(x, elemwise.Where(true))), elemwise.ErrArgs},
		{errorOf(ufunc.Max.Call(arrayOf[int8](1), elemwise.Initial(300))), elemwise.ErrType},
		{errorOf(ufunc.Max.Call(arrayOf[int8](1), elemwise.Initial(math.Inf(-1)))), elemwise.ErrType},
		{errorOf(elemwise.MustKernel("x[n] -> out", "out = max(x, initial=-inf)").Call(arrayOf[int8](1))), elemwise.ErrType},
		{errorOf(ufunc.Sum.Call(arrayOf(1), elemwise.Initial(math.NaN()))), elemwise.ErrType},
		{errorOf(ufunc.Sum.Call(x, elemwise.Initial(2i))), elemwise.ErrType},
		{errorOf(ufunc.Add.Reduce(row, elemwise.Where(must(elemwise.Zeros(dev, dtype.Bool, 2, 1))))), elemwise.ErrShape},
		{errorOf(elemwise.MustKernel("int8 a, int8 b -> out", "out = a + b").Reduce(x)), elemwise.ErrType},
		{errorOf(ufunc.ArgMax.Call(x, elemwise.Where(true))), elemwise.ErrArgs},
		{errorOf(ufunc.Mean.Call(x, elemwise.Initial(1))), elemwise.ErrArgs},
		{errorOf(ufunc.Sqrt.Reduce(x)), elemwise.ErrArgs},
		{errorOf(ufunc.Less.Reduce(x)), elemwise.ErrType},
		{errorOf(ufunc.Ldexp.Reduce(arrayOf(1, 2))), elemwise.ErrType},
		{errorOf(ufunc.Subtract.Reduce(x, elemwise.AllAxes())), elemwise.ErrShape},
		{errorOf(ufunc.Subtract.Reduce(none)), elemwise.ErrShape},
		{errorOf(ufunc.Add.Accumulate(x, axis(0, 1))), elemwise.ErrShape},
		{errorOf(ufunc.Add.Accumulate(x, elemwise.Where(true))), elemwise.ErrArgs},
		{errorOf(ufunc.Add.ReduceAt(row, []int{0, 3})), elemwise.ErrShape},
		{errorOf(ufunc.Add.ReduceAt(row, []int{-1})), elemwise.ErrShape},
		{errorOf(ufunc.Add.ReduceAt(row, 0)), elemwise.ErrShape},
		{errorOf(ufunc.Add.ReduceAt(row, row)), elemwise.ErrType},
		{must(ufunc.Add.ReduceAt(row, arrayOf(0, 3))).Wait(t.Context()), elemwise.ErrFault},
		{errorOf(pairs.Reduce(x, x)), elemwise.ErrArgs},
		{errorOf(pairs.ReduceAll(x, x, elemwise.Initial(0))), elemwise.ErrArgs},
		{errorOf(pairs.ReduceAll(x, x.T())), elemwise.ErrShape},
	} {
		if !errors.Is(c.err, c.kind) {
			t.Errorf("%v is not %v", c.err, c.kind)
		}
		fmt.Fprintf(&all, "%v\n\n", c.err)
	}
	fixture.Golden(t, "testdata/core_errors.txt", all.String())
}

package elemwise_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var places = elemwise.MustKernel("-> int32 out", "out = index(0)*10 + index(-1)")

// backwards returns a new array in which each axis runs against the memory, and the first is the fastest.
func backwards(shape ...int) *elemwise.Array {
	shape = slices.Clone(shape)
	slices.Reverse(shape)
	return must(elemwise.Empty(dev, dtype.Int32, shape...)).Transpose().Slice(strings.Repeat("::-1,", len(shape)))
}

func TestIndexMatchesNumPy(t *testing.T) {
	t.Parallel()
	type answers []struct {
		Signature, Body string
		Calls           []struct {
			Shape, WantShape []int
			X, Want          []int32
		}
	}
	same := elemwise.MustKernel("", "out = a")
	for _, c := range fixture.Sample(3, fixture.LoadFile[answers](t, "testdata/index.json.gz")) {
		k := elemwise.MustKernel(c.Signature, c.Body)
		for _, call := range c.Calls {
			t.Run(fmt.Sprint(c.Body, call.Shape), func(t *testing.T) {
				t.Parallel()
				plain, turned := must(elemwise.FromSlice(dev, call.X, call.Shape...)), backwards(call.Shape...)
				noError(t, same.Run(plain, turned, elemwise.Generic()))
				for _, options := range [][]any{nil, {elemwise.Generic()}} {
					for _, operands := range [][]any{
						{plain, must(elemwise.Empty(dev, dtype.Int32, call.WantShape...))},
						{turned, backwards(call.WantShape...)},
					} {
						noError(t, k.Run(append(operands, options...)...))
						wantElements(t, operands[1].(*elemwise.Array), call.Want...)
					}
				}
			})
		}
	}
}

// A vector of bytes has sixteen lanes, so these rows put from one to sixteen of themselves in it.
func TestIndexInRowsOfEveryShortLength(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("-> uint8 out", "out = uint8(index(0)*20 + index(1))")
	for columns := 1; columns <= 20; columns++ {
		var want []uint8
		for i := range 12 * columns {
			want = append(want, uint8(i/columns*20+i%columns))
		}
		wantElements(t, must(k.Call(elemwise.On(dev), elemwise.Shape(12, columns))), want...)
	}
}

func TestIndexIsWeak(t *testing.T) {
	t.Parallel()
	wantElements[float32](t, call("out = x * index(0)", arrayOf[float32](1.5, 1.5, 1.5)), 0, 1.5, 3)
	wantElements[int64](t, call("out = index(0)", elemwise.On(dev), elemwise.Shape(3)), 0, 1, 2)
	k := elemwise.MustKernel("", "out = x + index(0)")
	noError(t, must(k.Call(uint8(0), elemwise.On(dev), elemwise.Shape(256))).Wait(t.Context()))
	if err := must(k.Call(uint8(0), elemwise.On(dev), elemwise.Shape(257))).Wait(t.Context()); !errors.Is(err, elemwise.ErrFault) {
		t.Errorf("256 in a uint8 gave %v, want a fault", err)
	}
}

func TestANameMayBeIndex(t *testing.T) {
	t.Parallel()
	wantElements[int32](t, call("index_0 = index * 2; out = index_0 + index(0)", arrayOf[int32](10, 20, 30)), 20, 41, 62)
	wantElements[int32](t, call("index = index(0) + 1; out = x * index + index(0)", arrayOf[int32](10, 20, 30)), 10, 41, 92)
}

func TestIndexWithOptions(t *testing.T) {
	t.Parallel()
	mask := must(elemwise.FromSlice(dev, []bool{true, false, true}, 3, 1))
	wantElements[int32](t, must(places.Call(elemwise.Where(mask), elemwise.Shape(2))), 0, 1, 0, 0, 20, 21)

	pairs := elemwise.MustKernel("", "out = index(0) == index(1) ? a : b")
	wantElements[int32](t, must(pairs.Outer(arrayOf[int32](1, 2), arrayOf[int32](7, 8, 9))), 1, 8, 9, 7, 2, 9)

	// The axes are counted once the core's are taken out, even if KeepDims puts those back.
	sums := elemwise.MustKernel("x[n] -> out", "out = sum(x) + 100*index(0)")
	kept := must(sums.Call(counting[int64](2, 3), elemwise.Axis(0), elemwise.KeepDims()))
	wantElements[int64](t, kept.Index(elemwise.At(0)), 3, 105, 207)
	wantElements[int64](t, must(sums.Call(counting[int64](4), elemwise.Shape(2))), 6, 106)
}

func TestShapeBroadcastsAndIsNoticedByARepeatedCall(t *testing.T) {
	t.Parallel()
	k, x := elemwise.MustKernel("", "out = x + index(0)*10"), arrayOf[int32](1, 2)
	dims := make([]int, 0, 2) // a caller may use its slice again
	for _, c := range []struct {
		given, shape []int
		want         []int32
	}{
		{[]int{2, 1}, []int{2, 2}, []int32{1, 2, 11, 12}},
		{[]int{3, 1}, []int{3, 2}, []int32{1, 2, 11, 12, 21, 22}},
		{[]int{0, 2}, []int{0, 2}, nil},
		{nil, []int{2}, []int32{1, 12}},
		{[]int{1, 2}, []int{1, 2}, []int32{1, 2}},
	} {
		dims = append(dims[:0], c.given...)
		got := must(k.Call(x, elemwise.Shape(dims...)))
		if diff := cmp.Diff(c.shape, got.Shape()); diff != "" {
			t.Errorf("with Shape%v (-want +got):\n%s", c.given, diff)
		}
		wantElements(t, got, c.want...)
	}
	wantElements[int32](t, must(k.Call(x)), 1, 12)
}

func TestIndexAndShapeRefusals(t *testing.T) {
	t.Parallel()
	x, on := counting[int32](2, 3), elemwise.On(dev)
	const hint = "\nhint: the operands give the call its axes, apart from any core dimensions; Shape(...) or --shape gives more"
	wantError(t, errorOf(places.Call(on)), elemwise.ErrShape,
		"body:1:7: axis 0 is out of range for the call, whose shape is ()\n    out = index(0)*10 + index(-1)\n          ^~~~~~~~"+hint)
	wantError(t, errorOf(elemwise.MustKernel("x[n] -> y[n]", "y = x * index(-2)").Call(x)), elemwise.ErrShape,
		"body:1:9: axis -2 is out of range for the call, whose shape is (2,)\n    y = x * index(-2)\n            ^~~~~~~~~"+hint)

	join := elemwise.MustKernel("", "out = a + b*index(0)")
	wantError(t, errorOf(join.Reduce(x)), elemwise.ErrArgs,
		"folding needs a body with no index(...), since what it joins has no one place: pass the places as one more part of a tuple")
	wantError(t, join.At(x, 0, 1), elemwise.ErrArgs, "updating an array at indices needs a body with no index(...): pass the indices as an operand too")

	wantError(t, errorOf(join.Call(x, 1, elemwise.Shape(4))), elemwise.ErrShape,
		"the call is given the shape (4,), which does not broadcast with the operands' (2,3): from the last axis back, sizes must be equal or 1")
	wantError(t, places.Run(x, elemwise.Shape(5, 1, 1)), elemwise.ErrShape, `output "out" has shape (2,3), but the operands broadcast to (5,2,3)`)
	wantError(t, errorOf(places.Call(on, elemwise.Shape(2, -1))), elemwise.ErrShape, "the call's shape is not valid: shape (2,-1) has a negative size")
	wantError(t, errorOf(join.Call(x, 1, elemwise.Shape(1<<57, 1, 1))), elemwise.ErrShape,
		"the operands broadcast too far: shape (144115188075855872,2,3) is past the limit of 2^58 elements")
	add := elemwise.MustKernel("", "out = a + b")
	for _, err := range []error{errorOf(add.Reduce(x, elemwise.Shape(3))), add.At(x, 0, 1, elemwise.Shape(3))} {
		wantError(t, err, elemwise.ErrArgs, "At, the folds and the ready reductions take no shape: to repeat an operand, use BroadcastTo")
	}
}

func TestARecordedShapeIsWarmed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernels.toml")
	must(places.Call(elemwise.On(open(t, elemwise.WithRecord(path))), elemwise.Shape(2, 3)))
	d := open(t, noCompiler(t, bundleOf(t, must(os.ReadFile(path))))...)
	wantElements[int32](t, must(places.Call(elemwise.On(d), elemwise.Shape(2, 3))), 0, 1, 2, 10, 11, 12)
	must(places.Call(elemwise.On(d), elemwise.Shape(1001, 77)))
	if stats := d.CacheStats(); stats.Compiles != 0 || stats.GenericFallbacks != 0 {
		t.Errorf("got %+v, want only the bundle's tuned variant", stats)
	}
}

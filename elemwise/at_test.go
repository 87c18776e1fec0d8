package elemwise_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

// The hash gives another result for any other order of updates.
func TestAtTakesRepeatedIndicesInOrder(t *testing.T) {
	t.Parallel()
	hash, random := elemwise.MustKernel("", "h = h*31 + load"), rand.New(rand.NewPCG(4, 4))
	for _, c := range []struct{ places, count int }{{1, 9}, {3, 64}, {17, 1000}, {256, 70_001}, {100_000, 5000}} {
		want, indices, values := make([]uint32, c.places), make([]int32, c.count), make([]uint32, c.count)
		for i := range indices {
			place := random.IntN(1 + random.IntN(c.places))
			indices[i], values[i] = int32(place-c.places*random.IntN(2)), random.Uint32()
			want[place] = want[place]*31 + values[i]
		}
		for _, operands := range [][]any{{values}, {values, elemwise.Generic()}} {
			target := must(elemwise.Zeros(dev, dtype.Uint32, c.places))
			noError(t, hash.At(target, arrayOf(indices...), operands...))
			wantElements(t, target, want...)
		}
	}
}

func TestAtOnViews(t *testing.T) {
	t.Parallel()
	grid := counting[int32](3, 4)
	noError(t, ufunc.Add.At(grid.T().Slice("::-2"), arrayOf(0, 9, 1, 9, 0).Slice("::2"), counting[int32](3, 3).T()))
	wantElements[int32](t, grid, 0, 2, 2, 5, 4, 9, 6, 15, 8, 16, 10, 25)

	// Operands and indices that overlap the target are read as they were.
	a := arrayOf[int32](1, 2, 0)
	noError(t, ufunc.Add.At(a, a, a))
	wantElements[int32](t, a, 1, 3, 2)
}

func TestAtWithOptions(t *testing.T) {
	t.Parallel()
	a := arrayOf[int32](10, 20, 30)
	noError(t, ufunc.Multiply.At(a, []int{0, 0, 2, 1}, 1.55, elemwise.Casting(dtype.Unsafe), elemwise.Where([]bool{true, true, true, false})))
	wantElements[int32](t, a, 23, 20, 46)
	noError(t, elemwise.MustKernel("", "y = k*x + y").At(a, -1, elemwise.Named("x", 5), 2))
	wantElements[int32](t, a, 23, 20, 56)

	// A mask can rule out padding, even if it is out of range.
	padded, rows := []int{1, 99, 0}, counting[int32](2, 2)
	noError(t, ufunc.Add.At(rows, padded, 10, elemwise.Where(arrayOf(true, true, false, false, false, true).Reshape(3, 2))))
	wantElements[int32](t, rows, 0, 11, 12, 13)
	noError(t, ufunc.Add.At(rows, padded, 10, elemwise.Where([]bool{false, true})))
	wantError(t, rows.Wait(t.Context()), elemwise.ErrFault, "the kernel faulted: an index is out of range for axis 0 of the array that At updates")
}

func TestAtChecksItsIndices(t *testing.T) {
	t.Parallel()
	a := counting[int32](2, 3)
	wantError(t, ufunc.Add.At(a, []int{0, 2}, 1), elemwise.ErrShape, "index 2 is out of range for axis 0, which has size 2")
	wantError(t, ufunc.Add.At(a, []any{0, []int8{-3, -4}}, 1), elemwise.ErrShape, "index -4 is out of range for axis 1, which has size 3")
	wantError(t, ufunc.Add.At(a, uint64(math.MaxUint64), 1), elemwise.ErrShape,
		"index 18446744073709551615 is out of range for axis 0, which has size 2")
	wantElements[int32](t, a, 0, 1, 2, 3, 4, 5)

	const fault = "the kernel faulted: an index is out of range for axis 1 of the array that At updates"
	for _, columns := range []*elemwise.Array{
		arrayOf[int8](3, 2, -4), arrayOf[uint8](255, 2, 3), arrayOf[int64](math.MinInt64, -1, math.MaxInt64), arrayOf[uint64](math.MaxUint64, 2, 1<<32),
	} {
		noError(t, ufunc.Add.At(a, []any{1, columns}, 10))
		wantError(t, a.Wait(t.Context()), elemwise.ErrFault, fault)
		noError(t, a.ClearFault())
	}
	wantElements[int32](t, a, 0, 1, 2, 3, 4, 45)

	empty := must(elemwise.Zeros(dev, dtype.Int32, 2, 0, 0))
	noError(t, ufunc.Add.At(empty, []any{1, arrayOf(0)}, 1))
	wantError(t, empty.Wait(t.Context()), elemwise.ErrFault, fault)
}

func TestAtRefusals(t *testing.T) {
	t.Parallel()
	a, some := counting[float32](2, 3), []int{0, 1}
	for _, c := range []struct {
		err, kind error
		message   string
	}{
		{ufunc.Divmod.At(a, some, 1), elemwise.ErrArgs, "updating an array at indices needs a kernel with an input and just one output"},
		{ufunc.Add.At(a, []any{}, 1), elemwise.ErrArgs, "At needs at least one index"},
		{ufunc.Add.At(a, some), elemwise.ErrArgs, "no operand for b: the call needs a, b"},
		{ufunc.Add.At(a, some, 1, elemwise.Named("out", a)), elemwise.ErrArgs, `At updates "a" in place, so it takes no operand for "out"`},
		{ufunc.Add.At(nil, some, 1), elemwise.ErrArgs, `argument "a": the array is nil, or was not made by this package`},
		{ufunc.Add.At(a, nil, 1), elemwise.ErrType, `argument "index 0": an operand is an *Array, a number, a bool or a slice of those, not <nil>`},
		{ufunc.Add.At(a, []float32{1}, 1), elemwise.ErrType, `argument "index 0": an index must be of integers, not float32`},
		{ufunc.Add.At(a, []bool{true, false}, 1), elemwise.ErrType,
			`argument "index 0": an index must be of integers: to update the elements that a mask picks, use Run with Where`},
		{ufunc.Add.At(a, []any{0, 0, 0}, 1), elemwise.ErrShape, `At was given an index for 3 axes, but "a" has shape (2,3)`},
		{ufunc.Add.At(a, []any{some, []int{0, 1, 2}}, 1), elemwise.ErrShape, `"index 1" of shape (3,) does not broadcast with the indices before it`},
		{ufunc.Add.At(a, some, []float32{1, 2}), elemwise.ErrShape,
			`"b" of shape (2,) does not broadcast to (2,3), which is the shape that the indices pick`},
		{ufunc.Add.At(a.Slice("0").BroadcastTo(2, 3), some, 1), elemwise.ErrOverlap,
			`output "a" is a broadcast or strided view whose elements may overlap: pass a copy`},
	} {
		wantError(t, c.err, c.kind, c.message)
	}
}

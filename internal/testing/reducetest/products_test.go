package reducetest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

// fromLeft is NumPy's cumprod. The terms below are powers of 2, or come after a 0, so it is exact.
func fromLeft[T float32 | float64 | complex64](terms []T) []T {
	running := slices.Clone(terms)
	for i := 1; i < len(running); i++ {
		running[i] *= running[i-1]
	}
	return running
}

func testProducts[T float32 | float64 | complex64](t *testing.T, huge T) {
	t.Helper()
	const n = 5000
	indexed := elemwise.MustKernel("x[n] -> out", "out = prod(x[:])")
	for _, terms := range [][]T{
		append([]T{0}, slices.Repeat([]T{3}, n-1)...),
		slices.Repeat([]T{huge, 1 / huge}, n/2),
		slices.Repeat([]T{1 / huge, huge, huge, 1 / huge}, n/4),
	} {
		x, want := arrayOf(terms...), fromLeft(terms)
		wantElements(t, must(ufunc.Prod.Call(x)), want[n-1])
		wantElements(t, must(indexed.Call(x)), want[n-1])
		wantElements(t, must(ufunc.Multiply.Accumulate(x)), want...)
	}
}

func TestNoGroupOfAProductOverflows(t *testing.T) {
	t.Parallel()
	testProducts[float32](t, 0x1p100)
	testProducts[float64](t, 0x1p1000)
	testProducts[complex64](t, 0x1p100i)
}

func TestAProductStillOverflowsAndUnderflows(t *testing.T) {
	t.Parallel()
	const least = math.SmallestNonzeroFloat32
	x := must(elemwise.FromSlice(dev, []float32{0x1p100, -0x1p100, 0x1p-100, 0x1p-100, 0x1p-100, 0x1p-49, least, 0x1p127, math.MaxFloat32, 1}, 5, 2))
	wantElements(t, must(ufunc.Prod.Call(x, elemwise.Axis(1))), float32(math.Inf(-1)), 0, least, 0x1p-22, math.MaxFloat32)
}

func TestAProductsExponentDoesNotWrapRound(t *testing.T) {
	t.Parallel()
	inf := math.Inf(1)
	for _, c := range []struct{ first, rest, want float64 }{{1, 0x1p1000, inf}, {1, 0x1p-1000, 0}, {0, 0x1p1000, 0}, {inf, 0x1p-1000, inf}} {
		terms := slices.Repeat([]float64{c.rest}, 3_000_000)
		terms[0] = c.first
		wantElements(t, must(ufunc.Prod.Call(arrayOf(terms...))), c.want)
	}
	wantElements(t, must(ufunc.Prod.Call(arrayOf(append([]float32{float32(inf)}, slices.Repeat([]float32{0x1p-100}, 5000)...)...))), float32(inf))
}

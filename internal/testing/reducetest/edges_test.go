package reducetest_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// These are inputs that GPU array libraries are known to get wrong.

func arrayOf[T dtype.Element](values ...T) *elemwise.Array {
	return must(elemwise.FromSlice(dev, values))
}

func wantKind(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got %v, want an error of kind %q", err, kind)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestArgMaxFindsTheFirstNaN(t *testing.T) {
	t.Parallel()
	nan := float32(math.NaN())
	wantElements[int64](t, must(ufunc.ArgMax.Call(arrayOf(2, nan, 9, nan))), 1)
}

func TestHalvesAccumulateInFloat32(t *testing.T) {
	t.Parallel()
	h := dtype.NewF16
	wantElements(t, must(ufunc.Mean.Call(arrayOf(slices.Repeat([]dtype.F16{h(30000)}, 8)...))), h(30000))
	ones := arrayOf(slices.Repeat([]dtype.F16{h(1)}, 5000)...)
	wantElements(t, must(ufunc.Sum.Call(ones)), h(5000))
	wantElements(t, must(ufunc.CumSum.Call(ones)).Slice("999::2000"), h(1000), h(3000), h(5000))
}

func TestEmptyAxes(t *testing.T) {
	t.Parallel()
	x := must(elemwise.Empty(dev, dtype.Float32, 0, 5))
	if diff := cmp.Diff([]int{0}, must(ufunc.Max.Call(x, elemwise.Axis(1))).Shape()); diff != "" {
		t.Errorf("shape (-want +got):\n%s", diff)
	}
	wantKind(t, errorOf(ufunc.Max.Call(x, elemwise.Axis(0))), elemwise.ErrShape)
	wantElements[float32](t, must(ufunc.Sum.Call(x, elemwise.Axis(0))), 0, 0, 0, 0, 0)
}

func TestReduceOf0d(t *testing.T) {
	t.Parallel()
	x := arrayOf[int16](7).Slice("0")
	for _, axis := range []int{0, -1} {
		sum := must(ufunc.Add.Reduce(x, elemwise.Axis(axis)))
		if wantElements[int64](t, sum, 7); len(sum.Shape()) > 0 {
			t.Errorf("axis %d gives the shape %v", axis, sum.Shape())
		}
	}
	wantKind(t, errorOf(ufunc.Add.Reduce(x, elemwise.Axis(1))), elemwise.ErrShape)
}

func TestSmallViewWithAWideSpan(t *testing.T) {
	t.Parallel()
	base := must(elemwise.Empty(dev, dtype.Uint8, 1<<31+1)) // only three pages are touched
	defer base.Close()
	view := base.Index(elemwise.All().Step(1 << 30))
	noError(t, view.CopyFrom([]uint8{1, 2, 3}))
	wantElements[uint64](t, must(ufunc.Sum.Call(view)), 6)
	wantElements[uint64](t, must(ufunc.CumSum.Call(view.Slice("::-1"))), 3, 5, 6)
}

func TestAnIndexOver2To31(t *testing.T) {
	if dev.Info().Backend == "cpu" {
		t.Skip("needs a GPU: the array takes 2 GiB")
	}
	x := must(elemwise.Zeros(dev, dtype.Int8, 1<<31+9))
	defer x.Close()
	noError(t, x.Index(elemwise.At(1<<31+4)).CopyFrom(1))
	wantElements[int64](t, must(ufunc.ArgMax.Call(x)), 2147483652)
	wantElements[int64](t, must(ufunc.ArgMax.Call(x, elemwise.Generic())), 2147483652)
}

func TestAScanOver2To32Elements(t *testing.T) {
	if dev.Info().Backend == "cpu" {
		t.Skip("needs a GPU: the array takes 4 GiB")
	}
	if testing.Short() {
		t.Skip("-short is for compute-sanitizer, whose racecheck takes minutes over this scan")
	}
	x := must(elemwise.Full(dev, dtype.Uint8, 1, 1<<32+3))
	defer x.Close()
	wantElements[uint64](t, must(ufunc.Sum.Call(x)), 1<<32+3)
	noError(t, ufunc.CumSum.Run(x, x, elemwise.DType(dtype.Uint8)))
	wantElements[uint8](t, x.Slice("-3:"), 1, 2, 3)
	for i, sum := range must(x.Bytes()) {
		if sum != uint8(i+1) {
			t.Fatalf("element %d is %d, want %d", i, sum, uint8(i+1))
		}
	}
}

func TestALongFloat32SumStaysAccurate(t *testing.T) {
	t.Parallel()
	values, random, want := make([]float32, fixture.SampleSize(1e8, 1e7)), rand.NewPCG(1, 2), 0.0
	for i := range values {
		values[i] = float32(random.Uint64()>>40) * 0x1p-24
		want += float64(values[i])
	}
	x := arrayOf(values...)
	defer x.Close()
	if got := must(elemwise.ToSlice[float32](must(ufunc.Sum.Call(x))))[0]; !(math.Abs(float64(got)-want) <= 1e-6*want) {
		t.Errorf("the sum is %f, want %f", got, want)
	}
}

// NumPy's choice between two zeros depends on the machine.
func TestSignOfZero(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x[n] -> low, high, lows, highs",
		"low = signbit(min(x)); high = signbit(max(x)); lows = sum(signbit(cummin(x))); highs = sum(signbit(cummax(x)))")
	// Row i has one zero of the other sign, at i.
	const n = 67
	for _, usual := range []float64{0, math.Copysign(0, -1)} {
		values, lows, highs := slices.Repeat([]float64{usual}, n*n), make([]int64, n), make([]int64, n)
		for i := range int64(n) {
			if values[i*n+i], lows[i] = -usual, n-i; math.Signbit(usual) {
				lows[i], highs[i] = n, i
			} else if i == 0 {
				highs[i] = 1
			}
		}
		if math.Signbit(usual) {
			lows[0]--
		}
		got := must(k.CallAll(must(elemwise.FromSlice(dev, values, n, n))))
		wantElements(t, got[0], slices.Repeat([]bool{true}, n)...)
		wantElements(t, got[1], slices.Repeat([]bool{false}, n)...)
		wantElements(t, got[2], lows...)
		wantElements(t, got[3], highs...)
	}
}

func TestAnOperatorFaultsOnlyOnItsTerms(t *testing.T) {
	t.Parallel()
	// The zeros of a lane that has no element would fail the assert.
	k := elemwise.MustKernel("a, b -> out", "assert a > 0 && b > 0; out = a + b")
	for name, k := range map[string]*elemwise.Kernel{"from the left": k, "associative": k.Associative()} {
		sizes := []int{70001}
		if !isThinned() {
			sizes = append(sizes, 3, 67, 1500)
		}
		for _, n := range sizes {
			values := slices.Repeat([]int32{1}, n)
			wantElements(t, must(k.Reduce(arrayOf(values...))), int32(n))
			wantElements(t, must(k.Accumulate(arrayOf(values...))).Slice("-1"), int32(n))
			values[n-2] = 0
			for _, fold := range []func(...any) (*elemwise.Array, error){k.Reduce, k.Accumulate} {
				if err := must(fold(arrayOf(values...))).Wait(t.Context()); !errors.Is(err, elemwise.ErrFault) {
					t.Errorf("%s, %d terms: got %v, want a fault", name, n, err)
				}
			}
		}
	}
}

func TestAFaultInAReducedExpression(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x[n] -> out", "out = sum(2**(x - 1))")
	values := slices.Repeat([]int64{2}, 67)
	wantElements[int64](t, must(k.Call(arrayOf(values...))), 134)
	values[66] = 0
	wantKind(t, must(k.Call(arrayOf(values...))).Wait(t.Context()), elemwise.ErrFault)
}

// Run launches its last plan again where the layouts are the same, which must not reuse
// the last call's addresses or what that left in scratch memory.
func TestRunAgainOnOtherArrays(t *testing.T) {
	t.Parallel()
	const n = 1 << 18
	k := elemwise.MustKernel("x[n] -> y[n], total", "y = cumsum(x); total = sum(x)")
	for seed := range 3 {
		x := steps(seed, n)
		y, total := must(elemwise.Empty(dev, dtype.Float32, n)), must(elemwise.Empty(dev, dtype.Float32))
		noError(t, k.Run(arrayOf(x...), y, total))
		for i := 1; i < n; i++ {
			x[i] += x[i-1]
		}
		if !slices.Equal(x, must(elemwise.ToSlice[float32](y))) {
			t.Errorf("run %d has the wrong sums", seed)
		}
		wantElements(t, total, x[n-1])
	}
}

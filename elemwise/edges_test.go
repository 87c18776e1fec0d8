package elemwise_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// These are inputs that GPU array libraries are known to get wrong.

func TestNegativeStrides(t *testing.T) {
	t.Parallel()
	wantElements[int32](t, call("out = a*10", counting[int32](2, 3).Slice("::-1, ::-2")), 50, 30, 20, 0)
}

func TestMisalignedStart(t *testing.T) {
	t.Parallel()
	a, k := counting[float32](1030), elemwise.MustKernel("", "out = a*2")
	for _, start := range []int{0, 3} {
		want := make([]float32, 1024)
		for i := range want {
			want[i] = float32(2 * (start + i))
		}
		wantElements(t, must(k.Call(a.Index(elemwise.Range(start, start+1024)))), want...)
	}
}

func TestManyAxes(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "out = a + b")
	for _, shape := range [][]int{slices.Repeat([]int{2}, fixture.SampleSize(26, 18)), slices.Repeat([]int{1}, 64)} {
		a := must(elemwise.Full(dev, dtype.Uint8, 1, shape...))
		sums := must(elemwise.ToSlice[uint8](must(k.Call(a, a.T()))))
		if len(sums) != a.Size() || slices.Min(sums) != 2 || slices.Max(sums) != 2 {
			t.Errorf("%d axes: %d sums from %d to %d, want all 2", len(shape), len(sums), slices.Min(sums), slices.Max(sums))
		}
	}
	ones := slices.Repeat([]int{1}, 65)
	wantError(t, errorOf(elemwise.Zeros(dev, dtype.Uint8, ones...)), elemwise.ErrShape, "65 axes are past the limit of 64")
	wantError(t, elemwise.Placeholder(dtype.Uint8, ones[1:]...).NewAxis(0).Err(), elemwise.ErrShape, "65 axes are past the limit of 64")
}

func TestManyArguments(t *testing.T) {
	t.Parallel()
	ones := must(elemwise.Full(dev, dtype.Int32, 1, 3, 3, 3, 3, 3, 3, 3, 3))
	for _, index := range []string{strings.Repeat("::2, ", 8), "0, 0, 0, 0, 0, 0, ::2, ::2"} {
		var names []string
		var args []any
		for i := range 60 {
			names, args = append(names, fmt.Sprint("a", i)), append(args, ones.Slice(index))
		}
		sum := call("out = "+strings.Join(names, " + "), args...)
		wantElements(t, sum, slices.Repeat([]int32{60}, ones.Slice(index).Size())...)
	}
}

func TestOver2To32Elements(t *testing.T) {
	if dev.Info().Backend == "cpu" {
		t.Skip("needs a GPU: the array takes 4 GiB")
	}
	const n = 1<<32 + 3
	a := must(elemwise.Full(dev, dtype.Uint8, 1, n))
	defer a.Close()
	noError(t, elemwise.MustKernel("", "a += 2").Run(a))
	if all := must(a.Bytes()); len(all) != n || slices.Min(all) != 3 || slices.Max(all) != 3 {
		t.Errorf("%d elements from %d to %d, want all 3", len(all), slices.Min(all), slices.Max(all))
	}

	// A broadcast makes the kernel divide indices that need 64 bits.
	rows := a.Slice(":-4").Reshape(-1, 255)
	for _, options := range [][]any{nil, {elemwise.Generic()}} {
		noError(t, elemwise.MustKernel("", "a += b").Run(append(options, rows, must(elemwise.Arange(dev, dtype.Uint8, 0, 255, 1)))...))
	}
	wantElements[uint8](t, rows.Slice("::8421504, 100"), 203, 203, 203)
	wantElements[uint8](t, a.Slice("-6:"), 253, 255, 3, 3, 3, 3)
}

func TestSmallViewWithAWideSpan(t *testing.T) {
	t.Parallel()
	base := must(elemwise.Empty(dev, dtype.Uint8, 1<<31+1)) // only three pages are touched
	defer base.Close()
	view := base.Index(elemwise.All().Step(1 << 30))
	noError(t, view.CopyFrom([]uint8{1, 2, 3}))
	wantElements[uint8](t, base.Slice("-1"), 3)
	wantElements[uint8](t, call("out = a + b", view.Slice("::-1, None"), view), 4, 5, 6, 3, 4, 5, 2, 3, 4)
}

func TestIntegerEdges(t *testing.T) {
	t.Parallel()
	results := must(elemwise.MustKernel("", "q, r = divmod(a, b)").CallAll(arrayOf[int64](9, -9, math.MinInt64, -9), []int64{0, 0, -1, 2}))
	wantElements[int64](t, results[0], 0, 0, math.MinInt64, -5)
	wantElements[int64](t, results[1], 0, 0, 0, 1)

	wantElements[int64](t, call("out = a**b", arrayOf[int64](3), 39), 4052555153018976267)
	wantError(t, call("out = a**b", arrayOf[int64](2), -1).Wait(t.Context()), elemwise.ErrFault, `body:1:10: an integer cannot be raised to a negative power
    out = a**b
             ^
hint: make the base a float, as in 2.0**n or float32(x)**n`)

	huge := new(big.Int).SetUint64(1<<63 + 5)
	wantElements[uint64](t, call("out = a + (2**63 + 5)", arrayOf[uint64](2)), 9223372036854775815)
	wantElements[uint64](t, call("out = a + b", arrayOf[uint64](2), huge), 9223372036854775815)
	wantElements(t, call("out = a < b", arrayOf[int8](2, -1), huge), true, true)
	wantElements(t, call("out = a < b", arrayOf[uint8](2, 255), 300), true, true)
	wantError(t, errorOf(elemwise.MustKernel("", "out = a + b").Call(arrayOf[uint8](2), 300)), elemwise.ErrType, `body:1:11: b = 300 does not fit in uint8
    out = a + b
              ^
hint: uint8 holds 0 to 255; convert what it meets to a wider type`)
}

// A GPU's registers are wider than the type, and only what follows a negation shows whether it wrapped.
func TestNegatingTheLeastInt16Wraps(t *testing.T) {
	t.Parallel()
	least := slices.Repeat([]int16{math.MinInt16}, 9)
	k := elemwise.MustKernel("", "wide = int32(-a) + int32(abs(b)) + int32(c * -1) + int32(~d + 1) + int32(e // -1); less = -f < g")
	results := must(k.CallAll(arrayOf(least...), least, least, least, least, least, make([]int16, 9)))
	wantElements(t, results[0], slices.Repeat([]int32{5 * math.MinInt16}, 9)...)
	wantElements(t, results[1], slices.Repeat([]bool{true}, 9)...)
}

func TestFloatToInteger(t *testing.T) {
	t.Parallel()
	a := arrayOf(float32(math.NaN()), float32(math.Inf(1)), 3e9, -2.9)
	wantElements[int32](t, must(a.Convert(dtype.Int32)), 0, math.MaxInt32, math.MaxInt32, -2)
}

func TestSignOfZero(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "low = signbit(minimum(a, b)) && signbit(fmin(a, b)); high = signbit(maximum(a, b)) || signbit(fmax(a, b))")
	for _, n := range []int{1, 67} {
		zeros := []any{must(elemwise.Zeros(dev, dtype.Float32, n)), must(elemwise.Full(dev, dtype.Float32, math.Copysign(0, -1), n))}
		for range 2 {
			signs := must(k.CallAll(zeros...))
			wantElements(t, signs[0], slices.Repeat([]bool{true}, n)...)
			wantElements(t, signs[1], slices.Repeat([]bool{false}, n)...)
			slices.Reverse(zeros)
		}
	}
}

func TestOnlyFmaFuses(t *testing.T) {
	t.Parallel()
	results := must(elemwise.MustKernel("", "apart = a*a - 1; fused = fma(a, a, -1)").CallAll(arrayOf[float32](1 + 0x1p-12)))
	wantElements[float32](t, results[0], 0x1p-11)
	wantElements[float32](t, results[1], 0x1p-11+0x1p-24)
}

func TestHalvesAreHeldInFloat32(t *testing.T) {
	t.Parallel()
	h := dtype.NewF16
	k := elemwise.MustKernel("T x, T s -> held, rounded, equal", "held = x*1e6/1e6; rounded = float16(x*1e6)/1e6; equal = x == s")
	results := must(k.CallAll(arrayOf(h(0.1)), 0.1))
	wantElements(t, results[0], h(0.1))
	wantElements(t, results[1], h(math.Inf(1)))
	wantElements(t, results[2], true)

	wide := arrayOf[float32](0.1, 70000)
	noError(t, elemwise.MustKernel("a -> float16 out", "out = a").Run(wide, wide))
	wantElements(t, wide, h(0.1).Float32(), float32(math.Inf(1)))
}

func TestEmptyAnd0d(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "out = a + b")
	empty := must(k.Call(must(elemwise.Zeros(dev, dtype.Int32, 0, 1)), counting[int32](3)))
	point := must(k.Call(counting[int32](5).Slice("-1"), 3))
	if got := fmt.Sprint(empty.Shape(), empty, point.Shape(), point); got != "[0 3] [] [] 7" {
		t.Errorf("got %s", got)
	}
}

package elemwise_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func TestDTypeConvertsTheInputsThatDecideTheResult(t *testing.T) {
	t.Parallel()
	as := func(t dtype.Type, signature, body string, args ...any) *elemwise.Array {
		return must(elemwise.MustKernel(signature, body).Call(append(args, elemwise.DType(t))...))
	}
	small, limit := arrayOf[int8](100, -100), arrayOf(99.5, 0)
	// A condition and a loop's count keep their types, so neither is refused or truncated.
	wantElements[int16](t, as(dtype.Int16, "x, limit, n -> out", "s = 0; for range n { s += x }; out = x > limit ? s : 0", small, limit, 3), 300, 0)
	wantElements[int16](t, as(dtype.Int16, "T x, T y -> T out", "out = x*y", small, 200), 20000, -20000)
	wantElements[float32](t, as(dtype.Float32, "", "out = x * (n >> 1) + (x > 0)", small, arrayOf[int8](9)), 401, -400)
	wantElements[float32](t, as(dtype.Float32, "", "out = ldexp(x, n) + n + (n & 1)", small, arrayOf(3)), 804, -796)
	wantElements[int8](t, as(dtype.Int16, "", "x = x*2 // 4", arrayOf[int8](100)), 50)
	wantElements[float32](t, as(dtype.Float32, "", "out = x > 0", small), 1, 0)
	wantElements[float32](t, as(dtype.Float32, "", "out = abs(z)", arrayOf(3+4i)), 5)
	wantElements[int64](t, as(dtype.Int64, "int8 x -> int8 out", "out = x + x", small), -56, 56)

	wantError(t, errorOf(ufunc.Add.Call(small, 2.5, elemwise.DType(dtype.Int8))), elemwise.ErrType,
		`wrong type: argument "b" would be converted from float to int8, which the casting rule "same_kind" does not allow`)
	wantError(t, errorOf(ufunc.Sqrt.Call(small, elemwise.DType(dtype.Int8))), elemwise.ErrType, `body:1:7: this function cannot give int8
    out = sqrt(x)
          ^~~~~~~
hint: to convert its result, pass an output of that type, and set the casting rule "unsafe"`)
	wantError(t, errorOf(ufunc.Sqrt.Call(small, elemwise.DType(99))), elemwise.ErrType,
		"wrong type: the result type or the casting rule is not one of package dtype's")
}

func TestCastingAppliesToFixedTypesAndToStores(t *testing.T) {
	t.Parallel()
	k, wide := elemwise.MustKernel("float16 a, int8 b -> out", "out = float64(a) + b"), arrayOf(0.1)
	wantElements(t, must(k.Call(wide, 2.9, elemwise.Casting(dtype.Unsafe))), float64(dtype.NewF16(0.1).Float32())+2)
	wantError(t, errorOf(k.Call(wide, 2, elemwise.Casting(dtype.Safe))), elemwise.ErrType,
		`wrong type: argument "a" would be converted from float64 to float16, which the casting rule "safe" does not allow`)

	single := arrayOf[float32](1)
	wantElements[float32](t, must(arrayOf(1.0).Convert(dtype.Float32, elemwise.Casting(dtype.SameKind))), 1)
	wantError(t, errorOf(wide.Convert(dtype.Float32, elemwise.Casting(dtype.Safe))), elemwise.ErrType,
		`the casting rule "safe" does not allow converting float64 to float32`)
	wantError(t, errorOf(wide.Copy(elemwise.DType(dtype.Float32))), elemwise.ErrArgs, "Copy and Convert take no DType: give the type to Convert")
	wantError(t, errorOf(ufunc.Where.Call(true, single, wide, elemwise.Casting(dtype.No))), elemwise.ErrType,
		`body:1:24: the choice would convert this float32 to float64
    out = where(condition, a, b)
                           ^
hint: the casting rule "no" does not allow it; a call can set another`)
	noError(t, ufunc.Add.Run(single, wide, single))
	wantError(t, ufunc.Add.Run(single, wide, single, elemwise.Casting(dtype.Safe)), elemwise.ErrType,
		`body:1:7: cannot store this float64 in "out", which is float32
    out = add(a, b)
          ^~~~~~~~~
hint: the casting rule "safe" does not allow it; a call can set another`)
}

func TestWhereLeavesEveryOtherBitAlone(t *testing.T) {
	t.Parallel()
	// Converting would quieten these NaNs, and make these bools 1.
	for as, pattern := range map[dtype.Type][]byte{dtype.Float16: {1, 0x7c}, dtype.BFloat16: {0x81, 0xff}, dtype.Bool: {7}} {
		const n = 67
		mask, want := make([]bool, n), bytes.Repeat(pattern, n)
		for i := 0; i < n; i += 3 {
			mask[i] = true
			clear(want[i*as.Size():][:as.Size()])
		}
		for _, options := range [][]any{nil, {elemwise.Generic()}} {
			a := must(elemwise.FromBytes(dev, as, bytes.Repeat(pattern, n), elemwise.OrderC, n))
			noError(t, elemwise.MustKernel("a -> a", "a = a != a && false").Run(append(options, a, elemwise.Where(mask))...))
			if diff := cmp.Diff(want, must(a.Bytes())); diff != "" {
				t.Errorf("%v (-want +got):\n%s", as, diff)
			}
		}
	}
}

func TestWhereSkipsFaultsAndZeroesNewOutputs(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("mask -> given, fresh", "assert mask > 0; given = mask; fresh = 2**mask")
	for _, options := range [][]any{nil, {elemwise.Generic()}} {
		x, given := arrayOf[int32](3, -1, 0, 1, -5), counting[int32](5)
		results := must(k.CallAll(append(options, x, elemwise.Named("given", given), elemwise.Where(must(ufunc.Greater.Call(x, 0))))...))
		wantElements[int32](t, given, 3, 1, 2, 1, 4)
		wantElements[int32](t, results[1], 8, 0, 0, 2, 0)
	}

	// The mask may be a scalar, widen the call, or overlap the output.
	flags := arrayOf(true, true, false)
	wantElements(t, must(flags.Copy(elemwise.Where(false))), false, false, false)
	wantElements[int64](t, must(ufunc.Add.Call(1, 2, elemwise.Where(flags))), 3, 3, 0)
	noError(t, ufunc.LogicalNot.Run(flags, flags, elemwise.Where(flags.Slice("::-1"))))
	wantElements(t, flags, true, false, true)

	wantError(t, errorOf(ufunc.Abs.Call(flags, elemwise.Where(arrayOf(1.0)))), elemwise.ErrType,
		"the mask of Where must be of bools, not float64: compare it with something")
	wantError(t, errorOf(ufunc.Abs.Call(flags, elemwise.Where([]bool{true, false}))), elemwise.ErrShape,
		`"x" of shape (3,) and "where mask" of shape (2,) do not broadcast: from the last axis back, sizes must be equal or 1`)
}

func TestOuter(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "out = 10*a + b")
	wantElements[int32](t, must(k.Outer([]int32{1, 2}, counting[int32](3).Slice("::-1"))), 12, 11, 10, 22, 21, 20)
	wantElements[int32](t, must(k.Outer(elemwise.Named("b", counting[int32](2)), 3)), 30, 31)
	wantError(t, errorOf(ufunc.Fma.Outer(1, 2, 3)), elemwise.ErrArgs, "Outer needs a kernel with two inputs, and this one has 3 (a, b, c)")
	wantError(t, errorOf(ufunc.Divmod.Outer(1, 2)), elemwise.ErrArgs, "the kernel has 2 outputs (quotient, remainder): use OuterAll")
}

func TestFastMathHasItsOwnCacheEntry(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d, exact := open(t, elemwise.WithCacheDir(dir)), elemwise.MustKernel("", "out = a*a - 1")
	a := must(elemwise.FromSlice(d, []float32{1 + 0x1p-12}))
	fast := must(elemwise.ToSlice[float32](must(exact.FastMath().Call(a))))[0]
	if fused := float32(0x1p-11 + 0x1p-24); fast != fused && (dev.Info().Backend != "cpu" || fast != 0x1p-11) {
		t.Errorf("got %v, want %v", fast, fused) // not every CPU has a fused multiply-add
	}
	wantElements[float32](t, must(exact.Call(a)), 0x1p-11)
	must(exact.FastMath().FastMath().Call(a))
	wantStats(t, d, elemwise.CacheStats{Compiles: 2, MemoryHits: 1})

	options := map[string]bool{}
	folder := cache.Open(dir, 1<<30)
	for _, item := range must(folder.List()) {
		options[must(folder.Find(item.ID)).Options] = true
	}
	if len(options) != 2 {
		t.Errorf("the entries have %d sets of options, want 2", len(options))
	}
}

func TestFastMathKeepsTheSignsOfPowers(t *testing.T) {
	t.Parallel()
	got := must(elemwise.ToSlice[float32](must(ufunc.Power.FastMath().Call(arrayOf[float32](-2, -2, 0, 9, -2), []float32{3, -2, 0, 1.5, 0.3}))))
	near := cmp.Comparer(func(a, b float32) bool {
		return math.Abs(float64(a-b)) < 1e-4 || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	})
	if diff := cmp.Diff([]float32{-8, 0.25, 1, 27, float32(math.NaN())}, got, near); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryOptionIsRecordedAndWarmed(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out this bundle of some 70 kernels")
	}
	work := func(d *elemwise.Device) {
		a, mask := must(elemwise.FromSlice(d, []float32{1.25, 4, 9})), []bool{true, false, true}
		wantElements(t, must(ufunc.Sqrt.Call(a.Slice("1:"), elemwise.DType(dtype.Float64))), 2.0, 3.0)
		wantElements[float32](t, must(ufunc.Round.FastMath().Call(a, elemwise.Where(mask))), 1, 0, 9)
		wantElements[float32](t, must(ufunc.Clip.Call(a, nil, 5)), 1.25, 4, 5)
		wantElements[int8](t, must(mul.Outer(a, a.Slice(":2"), elemwise.DType(dtype.Int8), elemwise.Casting(dtype.Unsafe))), 1, 4, 4, 16, 9, 36)
		noError(t, ufunc.Add.At(a.Reshape(1, 3), []any{0, []int32{2, 2}}, 1))
		wantElements[float32](t, a, 1.25, 4, 11)
	}
	path := filepath.Join(t.TempDir(), "kernels.toml")
	work(open(t, elemwise.WithRecord(path)))
	recorded := must(os.ReadFile(path))
	for _, key := range []string{"ufunc = 'sqrt'", "fast_math = true", "where = 'bool[3]'", "casting = 'unsafe'", "at = ['1', 'int32[2]']"} {
		if !strings.Contains(string(recorded), key) {
			t.Errorf("the file lacks %s:\n%s", key, recorded)
		}
	}

	d := open(t, noCompiler(t, bundleOf(t, recorded))...)
	work(d)
	wantStats(t, d, elemwise.CacheStats{BundleHits: 6, MemoryHits: 1})
}

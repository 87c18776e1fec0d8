package elemwise_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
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

var cudaMix = elemwise.MustCUDAKernel("T a, T b -> T out", "out = mix(a, b);", "__device__ T mix(T a, T b) { return a*10 + b; }")

func TestCUDABodiesRunOnRandomLayouts(t *testing.T) {
	for seed, types := range [][3]dtype.Type{{dtype.Int8, dtype.Uint16, dtype.Int32}, {dtype.Float16, dtype.Float16, dtype.BFloat16}} {
		t.Run(fmt.Sprint(types), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			for trial := range fixture.SampleSize(16, 4) {
				shape := randomShape(rng)
				a, b, out := randomMirror(dev, rng, types[0], shape, true), randomMirror(dev, rng, types[1], shape, true), randomMirror(dev, rng, types[2], shape, false)
				for i := range out.view.Size() {
					out.values[out.at(shape, i)] = a.values[a.at(shape, i)]*10 + b.values[b.at(shape, i)]
				}
				noError(t, cudaMix.Run(a.view, b.view, out.view, []elemwise.Option{elemwise.OrderK, elemwise.Generic()}[trial%2]))
				if diff := cmp.Diff(encode(types[2], out.values), must(out.base.Bytes())); diff != "" {
					t.Fatalf("shape %v, strides %v, %v, %v (-want +got):\n%s", shape, a.strides, b.strides, out.strides, diff)
				}
			}
		})
	}
}

func TestCUDABodiesSeeTheirTypes(t *testing.T) {
	t.Parallel()
	// The digits are each argument's size, and then whether T has fractions and a sign.
	sizes := elemwise.MustCUDAKernel("T a, T b, c -> int32 out", "out = sizeof a * 1000 + sizeof c * 100 + (T(0.5) != 0) * 10 + (T(-1) < 0)", "")
	of := func(t dtype.Type) *elemwise.Array { return must(elemwise.Zeros(dev, t, 1)) }
	wantElements[int32](t, must(sizes.Call(of(dtype.Uint8), 2, 3)), 1800)
	wantElements[int32](t, must(sizes.Call(of(dtype.Uint8), of(dtype.Int8), true)), 2101)
	wantElements[int32](t, must(sizes.Call(of(dtype.Float16), 2.5, of(dtype.BFloat16))), 4411)
	wantElements[int32](t, must(sizes.Call(of(dtype.Int64), 2.5, float32(1))), 8411)
	if _, err := sizes.Call(of(dtype.Uint8), 300, 3); !errors.Is(err, elemwise.ErrType) {
		t.Errorf("300 as a uint8 gave %v, want ErrType", err)
	}

	// float16 has no 2049, so this shows that only the store rounds.
	steps := elemwise.MustCUDAKernel("half a -> half out", "out = a + 1; out += 1;", "")
	wantElements(t, must(steps.Call(arrayOf(dtype.NewF16(2048)))), dtype.NewF16(2050))

	turn := elemwise.MustCUDAKernel("T z, T w -> T z, float32 part", "z = z * w / T(0, 2) + 1; part = w.imag;", "")
	z := arrayOf[complex64](1+2i, 3-4i)
	results := must(turn.CallAll(z, 2+4i))
	wantElements[complex64](t, z, (1+2i)*(2+4i)/2i+1, (3-4i)*(2+4i)/2i+1)
	wantElements[float32](t, results[1], 4, 4)
}

func TestCUDABodiesTakeACallsOptions(t *testing.T) {
	t.Parallel()
	x := arrayOf[int32](1, 2, 3)
	wantElements[int32](t, must(cudaMix.Outer(x.Slice(":2"), x)), 11, 12, 13, 21, 22, 23)
	wantElements[float32](t, must(cudaMix.FastMath().Call(x, 0.5, elemwise.DType(dtype.Float32))), 10.5, 20.5, 30.5)
	noError(t, cudaMix.At(x, []int{0, 2, 0}, []int32{4, 5, 6}))
	wantElements[int32](t, x, 146, 2, 35)

	// The CPU device would end the process if a masked element were divided.
	divide, out := elemwise.MustCUDAKernel("int a, int b -> int out", "out = a / b;", ""), arrayOf[int32](7, 7, 7)
	noError(t, divide.Run(x, []int32{2, 0, 5}, out, elemwise.Where([]bool{true, false, true})))
	wantElements[int32](t, out, 73, 7, 7)
}

// CuPy and PyCUDA would keep the elements that the body leaves.
func TestACUDABodyThatLeavesAnOutputTakesNoArrayForIt(t *testing.T) {
	t.Parallel()
	const body = "if (x > 0) y = x;"
	x, y := arrayOf[int32](-1, 2), arrayOf[int32](10, 20)
	k := elemwise.MustCUDAKernel("T x -> T y", body, "")
	for _, err := range []error{k.Run(x, y), errorOf(k.Call(x, elemwise.Named("y", y))), k.At(y, 0)} {
		if !errors.Is(err, elemwise.ErrArgs) {
			t.Errorf("got %v, want ErrArgs", err)
		}
	}
	wantElements[int32](t, y, 10, 20)
	wantElements[int32](t, must(k.Call(x)), 0, 2)

	fold := elemwise.MustCUDAKernel("T a, T b -> T out", "if (b > 0) out = a + b;", "")
	wantElements[int32](t, must(fold.Accumulate(arrayOf[int32](5, -1), elemwise.Named("out", y))), 5, 0)
}

func TestNamesInCUDAAreTheUsersOwn(t *testing.T) {
	t.Parallel()
	const preamble = `
		#define BLOCK 3
		#define load(x) (x + 1)
		typedef float u32;
		struct Vec { T x; };
		constexpr int VEC = 5;
		__device__ const int OperatorState[] = {100, 200};
		__device__ T body(Vec v) { return v.x * VEC; }
		T apply(T x) { return load(x) * BLOCK; } // with no __device__, and a last backslash \`
	k := elemwise.MustCUDAKernel("T n, T i -> T status", "T index_t = body(Vec{n}), k = apply(i); status = index_t + k + OperatorState[1] + u32(0.5) * 2", preamble)
	x := arrayOf[int32](1, 2, 3)
	wantElements[int32](t, must(k.Call(x, 10)), 239, 244, 249)
	wantElements[int32](t, must(k.Accumulate(x)), 1, 215, 1288)
}

// Composing affine maps does not commute, so it shows any term that is out of its place.
func TestCUDAOperatorsFold(t *testing.T) {
	t.Parallel()
	compose := elemwise.MustCUDAKernel("T a, T b, T c, T d -> T p, T q", "p = a*c; q = step(b, c, d);", "__device__ T step(T x, T m, T k) { return x*m + k; }")
	for name, c := range map[string]struct {
		kernel      *elemwise.Kernel
		cores, size int
		columns     bool
	}{
		"from the left": {compose, 5, 100, false},
		"rows":          {compose.Associative(), 70, 333, false},
		"columns":       {compose.Associative(), 40, 77, true},
		"one long row":  {compose.Associative(), 1, 300_001, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var scales, shifts, running, totals []uint32
			rng := rand.New(rand.NewPCG(5, 6))
			for range c.cores {
				var y uint32
				for range c.size {
					m, k := rng.Uint32()|1, rng.Uint32()
					y = y*m + k
					scales, shifts, running = append(scales, m), append(shifts, k), append(running, y)
				}
				totals = append(totals, y)
			}
			args := []any{elemwise.Axis(1)}
			for _, values := range [][]uint32{scales, shifts} {
				a := must(elemwise.FromSlice(dev, values, c.cores, c.size))
				if c.columns {
					a = must(a.T().Copy(elemwise.OrderC)).T()
				}
				args = append(args, a)
			}
			wantElements(t, must(c.kernel.ReduceAll(args...))[1], totals...)
			wantElements(t, must(c.kernel.AccumulateAll(args...))[1], running...)
		})
	}
}

func TestACUDAOperatorSeesOnlyRealTerms(t *testing.T) {
	t.Parallel()
	// A 0 from padding, or from under the mask, would make the result negative.
	k := elemwise.MustCUDAKernel("int64 a, int64 b -> int64 out", "out = a > 0 && b > 0 ? a + b : -1000000;", "").Associative()
	x := arrayOf(slices.Concat(slices.Repeat([]int16{2}, 1001), []int16{0, 3})...)
	mask := must(elemwise.MustKernel("", "out = x > 0").Call(x))
	wantElements[int64](t, must(k.Reduce(x, elemwise.Where(mask), elemwise.Initial(10))), 2015)
	wantElements[int64](t, must(k.ReduceAt(x.Slice(":1001"), []int{0, 7, 1000})), 14, 1986, 2)
}

func TestACompileErrorComesFromTheCall(t *testing.T) {
	t.Parallel()
	k, x := elemwise.MustCUDAKernel("T a, T b -> T out", "out = a;\nout %= b;", ""), arrayOf[float32](7, 4)
	for _, err := range []error{errorOf(k.Call(x, x)), errorOf(k.Reduce(x))} {
		got, ok := errors.AsType[*elemwise.KernelError](err)
		if !ok {
			t.Fatalf("got %v, want a *elemwise.KernelError", err)
		}
		if diff := cmp.Diff([]any{"body", 2, "it was compiled with T = float"}, []any{got.Part, got.Line, got.Hint}); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	wantElements[int32](t, must(k.Call(arrayOf[int32](7), 4)), 3)
}

func TestKernelsThatDifferOnlyInLanguageOrPreambleShareNoCode(t *testing.T) {
	t.Parallel()
	const signature, body = "int a -> int out", "out = a % 3"
	x := arrayOf[int32](-7)
	wantElements[int32](t, must(elemwise.MustKernel(signature, body).Call(x)), 2)
	wantElements[int32](t, must(elemwise.MustCUDAKernel(signature, body, "").Call(x)), -1)
	for n := range int32(2) {
		wantElements(t, must(elemwise.MustCUDAKernel(signature, "out = N", fmt.Sprint("#define N ", n)).Call(x)), n)
	}
}

func TestARecordedCUDAKernelRunsFromABundle(t *testing.T) {
	// The text has all that TOML must escape, and an old editor's line ends and encoding.
	preamble := "\ufeff// caf\xe9 ''' \"\"\"\r\n#define TWICE(x) \\\r\n\t((x) * 2)\r\n"
	k := elemwise.MustCUDAKernel("T a, T b -> T out", "\nout = TWICE(a) + b + '\\0';", preamble)
	run := func(d *elemwise.Device) {
		x := must(elemwise.FromSlice(d, []int32{1, 2, 3}))
		wantElements[int32](t, must(k.Call(x, 1)), 3, 5, 7)
		wantElements[int32](t, must(k.Reduce(x)), 11)
	}
	path := filepath.Join(t.TempDir(), "recorded.toml")
	run(open(t, elemwise.WithRecord(path)))
	recorded := must(os.ReadFile(path))
	if n := strings.Count(string(recorded), "preamble ="); n != 1 {
		t.Errorf("the preamble is written %d times, want once:\n%s", n, recorded)
	}
	d := open(t, noCompiler(t, bundleOf(t, recorded))...)
	run(d)
	if stats := d.CacheStats(); stats.Compiles+stats.GenericFallbacks != 0 {
		t.Errorf("got %+v, want the tuned variants from the bundle", stats)
	}
}

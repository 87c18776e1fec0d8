package ufunc_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/templates"
)

var bothDraws = elemwise.MustKernel("seed, i -> u, z", "u = uniform(seed, i); z = normal(seed, i)")

func floatsOf(a *elemwise.Array, err error) []float64 {
	return must(elemwise.ToSlice[float64](must(a, err)))
}

// drawn returns the elements of each of a kernel's outputs.
func drawn(k *elemwise.Kernel, args ...any) (outputs [][]float64) {
	for _, out := range must(k.CallAll(args...)) {
		outputs = append(outputs, floatsOf(out, nil))
	}
	return outputs
}

func counters(n int) *elemwise.Array { return must(elemwise.Arange(dev, dtype.Int64, 0, n, 1)) }

// withPhilox makes a kernel in CUDA C that can call the helpers behind the draws, as they are in any other.
func withPhilox(signature, body string) *elemwise.Kernel {
	const needs = "using u32 = unsigned; using i64 = long long; using u64 = unsigned long long; constexpr double PI = 3.141592653589793;\n"
	return elemwise.MustCUDAKernel(signature, body, needs+string(must(fs.ReadFile(templates.FS, "math/random.cuh"))))
}

// The numbers are the three for philox4x32-10 in tests/kat_vectors of D. E. Shaw Research's Random123.
func TestPhiloxGivesItsPublishedVectors(t *testing.T) {
	t.Parallel()
	k := withPhilox("uint32 c0, uint32 c1, uint32 c2, uint32 c3, uint32 k0, uint32 k1 -> uint32 w0, uint32 w1, uint32 w2, uint32 w3", `
		u64 low = u64(c1) << 32 | c0, high = u64(c3) << 32 | c2;
		philox_block(u64(k1) << 32 | k0, low, high);
		w0 = low, w1 = low >> 32, w2 = high, w3 = high >> 32;`)
	for counterAndKey, want := range map[[6]uint32][]uint32{
		{0, 0, 0, 0, 0, 0}: {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
		{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff}: {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
		{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0}: {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
	} {
		args := []any{elemwise.On(dev)}
		for _, word := range counterAndKey {
			args = append(args, word)
		}
		var got []uint32
		for _, word := range must(k.CallAll(args...)) {
			got = append(got, must(elemwise.ToSlice[uint32](word))...)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%08x (-published +got):\n%s", counterAndKey, diff)
		}
	}
	// The first vector is also the block behind a draw.
	if diff := cmp.Diff([]float64{0xe169c58d6627e8d5 >> 11 / float64(1<<53)}, floatsOf(ufunc.Uniform.Call(0, 0, elemwise.On(dev)))); diff != "" {
		t.Errorf("uniform(0, 0) (-published +got):\n%s", diff)
	}
}

// No counter is known that gives these bits, so they go straight to the helpers.
func TestTheMostExtremeBitsGiveFiniteDraws(t *testing.T) {
	t.Parallel()
	k := withPhilox("uint64 a, uint64 b -> double u, double z", "u = philox_fraction(a); z = philox_gaussian(a, b);")
	const radius = 8.571674348652905 // sqrt(106 ln 2)
	got := drawn(k, arrayOf[uint64](0, math.MaxUint64, math.MaxUint64, math.MaxUint64), arrayOf[uint64](0, 0, 1<<63, math.MaxUint64))
	const last = 1 - 0x1p-53
	if diff := cmp.Diff([]float64{0, last, last, last}, got[0]) + cmp.Diff([]float64{0, -radius, 0, radius}, got[1], asNormalPromises); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var asNormalPromises = cmpopts.EquateApprox(1e-15, 0)

func TestDrawsAgreeWithTheirDefinition(t *testing.T) {
	for _, c := range fixture.LoadFile[[]struct {
		Seed, Counter   fixture.Array
		Uniform, Normal []float64
	}](t, "testdata/philox.json.gz") {
		t.Run(c.Seed.Type+" "+c.Counter.Type, func(t *testing.T) {
			t.Parallel()
			operands := numpyCase{Operands: map[string]fixture.Array{"a": c.Seed, "b": c.Counter}}.upload(t, []string{"a", "b"})
			ways := map[string][][]float64{"in a body": drawn(bothDraws, operands...)}
			if c.Seed.Type == "int64" {
				ways["with fast math"] = drawn(bothDraws.FastMath(), operands...)
				ways["as ready kernels"] = [][]float64{floatsOf(ufunc.Uniform.Call(operands...)), floatsOf(ufunc.Normal.Call(operands...))}
			}
			for way, got := range ways {
				if diff := cmp.Diff(c.Uniform, got[0]) + cmp.Diff(c.Normal, got[1], asNormalPromises); diff != "" {
					t.Errorf("%s (-want +got):\n%s", way, diff)
				}
			}
		})
	}
}

func TestASeedIsItsBitsHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	i := counters(8)
	want := floatsOf(ufunc.Uniform.Call(arrayOf[uint64](math.MaxUint64), i))
	for _, seed := range []any{-1, int8(-1), uint64(math.MaxUint64), new(big.Int).SetUint64(math.MaxUint64)} {
		if diff := cmp.Diff(want, floatsOf(ufunc.Uniform.Call(seed, i))); diff != "" {
			t.Errorf("%T (-want +got):\n%s", seed, diff)
		}
	}
	k := elemwise.MustKernel("k, i -> a, b, c, d", "a = uniform(-1, i); b = uniform(2**64 - 1, i); c = uniform(k - 1, i); d = uniform(i < 9 ? -1 : 1, i)")
	if diff := cmp.Diff([][]float64{want, want, want, want}, drawn(k, 0, i)); diff != "" {
		t.Errorf("in a body (-want +got):\n%s", diff)
	}
}

func TestDrawsDoNotDependOnHowTheWorkIsLaidOut(t *testing.T) {
	t.Parallel()
	const rows, columns = 515, 513 // enough for a tiled variant
	i := counters(rows * columns)
	grid, want := i.Reshape(rows, columns), drawn(bothDraws, 7, i)
	inParts := []*elemwise.Array{must(elemwise.Empty(dev, dtype.Float64, i.Size())), must(elemwise.Empty(dev, dtype.Float64, i.Size()))}
	for _, part := range []string{":1000:2", "1:1000:2", "1000:"} {
		noError(t, bothDraws.Run(7, i.Slice(part), inParts[0].Slice(part), inParts[1].Slice(part)))
	}
	transposed, backwards := must(bothDraws.CallAll(7, grid.T(), elemwise.OrderC)), drawn(bothDraws, 7, i.Slice("::-1"))
	slices.Reverse(backwards[0])
	slices.Reverse(backwards[1])
	inCores := elemwise.MustKernel("seed, i[n] -> u[n], z[n]", "u = uniform(seed, i[0] + arange(n)); for j := range n { z[j] = normal(seed, i[j]) }")
	for way, got := range map[string][][]float64{
		"generic":    drawn(bothDraws, 7, i, elemwise.Generic()),
		"in parts":   {floatsOf(inParts[0], nil), floatsOf(inParts[1], nil)},
		"transposed": {floatsOf(transposed[0].T(), nil), floatsOf(transposed[1].T(), nil)},
		"backwards":  backwards,
		"in cores":   drawn(inCores, 7, grid),
	} {
		if !slices.EqualFunc(want, got, slices.Equal) {
			t.Errorf("%s, the draws differ", way)
		}
	}
	largest := elemwise.MustKernel("seed, i[n] -> u, z", "u = max(uniform(seed, i)); z = max(normal(seed, i))")
	if diff := cmp.Diff([][]float64{{slices.Max(want[0])}, {slices.Max(want[1])}}, drawn(largest, 7, i)); diff != "" {
		t.Errorf("in a reduction (-want +got):\n%s", diff)
	}
}

func TestDrawsHaveTheirDistributions(t *testing.T) {
	t.Parallel()
	const n = 1 << 16
	i := counters(n + 1)
	ours, nextSeeds := drawn(bothDraws, 1, i), drawn(bothDraws, 2, i)
	u, z := ours[0], ours[1]
	// Each term has a mean of 0 and the given variance, if the draws are what they should be.
	for name, moment := range map[string]struct {
		term     func(k int) float64
		variance float64
	}{
		"uniform's mean":                {func(k int) float64 { return u[k] - 0.5 }, 1. / 12},
		"uniform's variance":            {func(k int) float64 { return (u[k]-0.5)*(u[k]-0.5) - 1./12 }, 1. / 180},
		"normal's mean":                 {func(k int) float64 { return z[k] }, 1},
		"normal's variance":             {func(k int) float64 { return z[k]*z[k] - 1 }, 2},
		"normal's kurtosis":             {func(k int) float64 { return math.Pow(z[k], 4) - 3 }, 96},
		"uniform with the next counter": {func(k int) float64 { return (u[k] - 0.5) * (u[k+1] - 0.5) }, 1. / 144},
		"normal with the next seed":     {func(k int) float64 { return z[k] * nextSeeds[1][k] }, 1},
		"uniform with normal":           {func(k int) float64 { return (u[k] - 0.5) * z[k] }, 1. / 12},
		"uniform with normal's size":    {func(k int) float64 { return (u[k] - 0.5) * (z[k]*z[k] - 1) }, 1. / 6},
	} {
		var sum float64
		for k := range n {
			sum += moment.term(k)
		}
		if score := sum / math.Sqrt(n*moment.variance); !(math.Abs(score) < 4) {
			t.Errorf("%s is %.1f standard errors off", name, score)
		}
	}
	for name, distance := range map[string]float64{
		"uniform": kolmogorovSmirnov(u, func(x float64) float64 { return x }),
		"normal":  kolmogorovSmirnov(z, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }),
	} {
		if !(distance < 1.95) { // one good sample in a thousand goes past this
			t.Errorf("%s has a Kolmogorov-Smirnov statistic of %.2f", name, distance)
		}
	}
}

func kolmogorovSmirnov(sample []float64, cdf func(float64) float64) (distance float64) {
	n := float64(len(sample))
	for k, x := range slices.Sorted(slices.Values(sample)) {
		distance = max(distance, cdf(x)-float64(k)/n, float64(k+1)/n-cdf(x))
	}
	return distance * math.Sqrt(n)
}

func TestADrawIsAWeakFloat(t *testing.T) {
	t.Parallel()
	const nearOne = 80860892 // a counter whose draw for seed 0 is past 1 - 2^-25
	k := elemwise.MustKernel("", `
		noisy = one + 0.1*normal(seed, i); rounded = uniform(seed, i) < one; exact = float64(uniform(seed, i)) < one
		narrow = float32(floor(uniform(seed, i) * 2**24) / 2**24) < one`)
	var got []string
	for _, out := range must(k.CallAll(arrayOf[float32](1), uint64(0), arrayOf[int32](nearOne))) {
		got = append(got, fmt.Sprint(out.DType(), " ", out))
	}
	if diff := cmp.Diff([]string{"float32 [1.1493262]", "bool [ True]", "bool [ True]", "bool [ True]"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUniformStaysUnderOneInEveryType(t *testing.T) {
	t.Parallel()
	const nearOne = 80860892 // see above
	i := arrayOf[int64](nearOne)
	k := elemwise.MustKernel("T one, i, c[2] -> T stored, T cast, T chosen, T carried, T kept, T largest, T times, compared", `
		u = uniform(0, i)
		stored, cast, chosen = u, T(float32(u)), where(one > 0, maximum(u, 0.5), 0)
		s = 0.0; for range 2 { if one > 0 { s = u } }; carried = s
		list = zeros(2); list[1] = u; kept = list[1]
		largest = max(uniform(0, i + c))
		times, compared = one*u, u < one`)
	for as, below := range map[dtype.Type]float64{dtype.Float16: 1 - 0x1p-11, dtype.BFloat16: 1 - 0x1p-8, dtype.Float32: 1 - 0x1p-24} {
		one, given := must(elemwise.Full(dev, as, 1, 1)), must(elemwise.Empty(dev, as, 1))
		noError(t, ufunc.Uniform.Run(0, i, given))
		var got []float64
		for _, out := range append([]*elemwise.Array{given}, must(k.CallAll(one, i, arrayOf[int64](0, 1)))...) {
			got = append(got, floatsOf(out.Convert(dtype.Float64))...)
		}
		if diff := cmp.Diff(append(slices.Repeat([]float64{below}, 8), 1), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", as, diff)
		}
	}
}

func TestNamesMayBeThoseOfTheDraws(t *testing.T) {
	t.Parallel()
	i := counters(4)
	k := elemwise.MustKernel("philox, uniform -> philox_uniform, z", "normal = normal(philox, uniform); philox_uniform = uniform(philox, uniform); z = normal")
	if diff := cmp.Diff(drawn(bothDraws, 7, i), drawn(k, 7, i)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDrawsRefuseWhatIsNotAnInteger(t *testing.T) {
	t.Parallel()
	const hint = "\nhint: it draws from a seed and a counter, not from a range or a mean; to convert a whole number, write int64(...)"
	i := arrayOf[int32](1)
	wantPrinted(t, "body:1:15: uniform needs an integer for seed, not this float\n    out = uniform(seed, counter)\n                  ^~~~"+hint, ufunc.Uniform, 0.5, i)
	wantPrinted(t, "body:1:20: normal needs an integer for counter, not this float32\n    out = normal(seed, counter)\n                       ^~~~~~~"+hint,
		ufunc.Normal, 1, arrayOf[float32](1))
	for _, body := range []string{"out = uniform(2**64, i)", "out = uniform(-2**63 - 1, i)", "out = normal(1j, i)", "out = normal(1, i/2)"} {
		k, err := elemwise.NewKernel("i -> out", body)
		if err == nil {
			_, err = k.Call(i)
		}
		if !errors.Is(err, elemwise.ErrType) {
			t.Errorf("%s gave %v, want an ErrType", body, err)
		}
	}
}

package elemwise_test

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// Passing on both kinds of device shows that the CPU's copy of CUDA's library is true to it.
func TestCUDAsLibraryAgreesWithGo(t *testing.T) {
	t.Parallel()
	const x, u = 0.375, 0x12345678 // f is x as a float
	want := map[string]float64{
		"rsqrt(x)": 1 / math.Sqrt(x), "rsqrtf(f)": 1 / math.Sqrt(x), "rcbrt(f)": 1 / math.Cbrt(x), "exp10(f)": math.Pow(10, x),
		"sinpi(x + 3)": -math.Sin(math.Pi * x), "cospif(-f)": math.Cos(math.Pi * x), "sinpi(8 * x)": 0, "cospi(4 * x)": 0,
		"erfinv(x)": math.Erfinv(x), "erfcinv(x)": math.Erfcinv(x), "erfcinvf(1 + f)": math.Erfcinv(1 + x), "normcdf(f)": math.Erfc(-x/math.Sqrt2) / 2,
		"rhypot(x, 0.5)": 1.6, "norm3df(f, 2*f, 2*f)": 3 * x, "rnorm3d(x, 2*x, 2*x)": 1 / (3 * x), "j0(x)": math.J0(x), "tgamma(f)": math.Gamma(x),
		"pow(f, 3)": x * x * x, "pow(x, x)": math.Pow(x, x), "__expf(f)": math.Exp(x), "__powf(f, 2)": x * x, "__fdividef(3, f)": 8,
		"sizeof(tanh(f)) + sizeof(pow(f, f)) + sizeof(abs(f)) + sizeof(max(f, f)) + sizeof(rsqrt(f))": 20,

		"min(f, 0.25)": 0.25, "max(-1, 2)": 2, "max(-1, 2u)": math.MaxUint32, "max(f, nanf(\"\"))": x, "abs(-f)": x, "abs(-3LL)": 3,
		"isnan(sqrt(-f))": 1, "isinf(1 / (f - f))": 1, "isfinite(x)": 1, "signbit(-x) != 0": 1,
		"__saturatef(4 * f)": 1, "__fmaf_rn(f, 2, 1)": 1.75, "__ddiv_rn(3, x)": 8, "__frcp_rn(f)": 1 / x,
		"__float2int_rn(4*f + 1)": 2, "__float2int_rd(-f)": -1, "__double2ll_ru(x)": 1, "__float2uint_rz(-8 * f)": 0, "__double2int_rz(x * 1e12)": math.MaxInt32,
		"__float_as_int(f)": float64(math.Float32bits(x)), "__int_as_float(u)": float64(math.Float32frombits(u)),

		"__clz(u)": float64(bits.LeadingZeros32(u)), "__clzll(u - u)": 64, "__ffs(u)": float64(bits.TrailingZeros32(u) + 1),
		"__popc(u)": float64(bits.OnesCount32(u)), "__brev(u)": float64(bits.Reverse32(u)), "__mulhi(-int(u), u)": -u * u >> 32,
		"__funnelshift_l(u, u, 12)": float64(bits.RotateLeft32(u, 12)), "__funnelshift_r(u, u, 44)": float64(bits.RotateLeft32(u, -12)),
		"__byte_perm(u, 0, 0x0123)": float64(bits.ReverseBytes32(u)), "make_float3(1, f, 3).y": x,
	}
	texts, body := slices.Sorted(maps.Keys(want)), "float f = x;\n"
	for i, text := range texts {
		body += fmt.Sprintf("if (i == %d) out = %s;\n", i, text)
	}
	k := elemwise.MustCUDAKernel("int i, double x, uint32 u -> double out", body, "")
	results := must(elemwise.ToSlice[float64](must(k.Call(must(elemwise.Arange(dev, dtype.Int32, 0, len(texts), 1)), x, u))))
	for i, text := range texts {
		margin := cmpopts.EquateApprox(2e-6, 0)
		if want[text] == math.Trunc(want[text]) && math.Abs(want[text]) > 100 {
			margin = cmpopts.EquateApprox(0, 0)
		}
		if diff := cmp.Diff(want[text], results[i], margin); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

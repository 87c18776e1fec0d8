package hinttest_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

func hintFor(expression string) string {
	_, err := elemwise.NewKernel("x[n] -> out", "out = "+expression)
	return hintOf(err)
}

func TestARealNameNeverGetsANeighbour(t *testing.T) {
	t.Parallel()
	for name := range strings.FieldsSeq(string(must(os.ReadFile("../../../codegen/internal/hints/names.txt")))) {
		for use, hint := range map[string]string{
			"Ufunc": fmt.Sprint(elemwise.Ufunc(name).Err()), "function": hintFor(name + "(x)"), "np.": hintFor("np." + name + "(x)"),
			"method": hintFor("x." + name + "()"), "constant": hintFor(name),
		} {
			_, offered, _ := strings.Cut(hint, "did you mean ")
			// A name of two letters may also be a slip for the kernel's own x or n.
			if offered = strings.TrimSuffix(offered, "?"); len(offered) > 1 && !strings.EqualFold(offered, name) {
				t.Errorf("%s, as a %s: %s", name, use, hint)
			}
		}
	}
}

func TestNamesWithNoRecipeAreNotSupported(t *testing.T) {
	t.Parallel()
	calls := strings.Fields(`fft(x) det(x) erfcx(x) erfi(x) i0(x) i1(x) isin(x,x) sinl(x) roundl(x) lround(x) remainderf(x,x)
		sinpi(x) elu(x) Remainder(x,x) Modf(x) sorted(x) float128(x) np.linalg.det(x) np.fft.fft(x) np.random.normal(0,1) np.emath.sqrt(x)
		math.remainder(x,x) math.isclose(x,x) torch.cummax(x,0) std::norm(x) std::remainder(x,x) cmath.sqrt(x) stats.norm.pdf(x) x.itemsize x.where(x,x) x.abs(x)
		torch.var(x,0) torch.max(x,0) complex() FLT_MIN MaxUint8 math.MaxUint8`)
	for name, right := range tableRows() {
		if right == "unsupported" {
			calls = append(calls, name+"(x)")
		}
	}
	for _, call := range calls {
		if hint := hintFor(call); !strings.Contains(hint, " is not supported") || strings.Contains(hint, "write ") {
			t.Errorf("%s: got the hint %q", call, hint)
		}
	}
}

// Python's and Go's functions compute in float64, so only those that give an exact result may keep their operand.
func TestAMathFunctionIsRarelyJustOurs(t *testing.T) {
	t.Parallel()
	exact := strings.Fields("ceil floor trunc frexp modf isfinite isinf isnan prod Frexp IsNaN Signbit")
	for name := range strings.FieldsSeq(`acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist erf erfc exp exp2 expm1
		fabs factorial floor fma fmod frexp fsum gamma gcd hypot isclose isfinite isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf
		nextafter perm pow prod radians remainder sin sinh sqrt sumprod tan tanh trunc ulp
		Abs Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Ceil Copysign Cos Cosh Dim Erf Erfc Erfcinv Erfinv Exp Exp2 Expm1 FMA Floor Frexp Gamma Hypot
		Ilogb IsInf IsNaN Ldexp Lgamma Log Log10 Log1p Log2 Logb Max Min Mod Modf Nextafter Pow Pow10 Remainder Round Signbit Sin Sincos Sinh Sqrt Tan Tanh Trunc`) {
		if hint := hintFor("math." + name + "(x)"); strings.HasPrefix(hint, "write just") != slices.Contains(exact, name) {
			t.Errorf("math.%s: got the hint %q", name, hint)
		}
	}
}

func TestAPathGoesByItsLastName(t *testing.T) {
	t.Parallel()
	const normal = " is not supported, but normal(seed, counter) draws from the standard normal distribution"
	for expression, want := range map[string]string{
		"stats.norm.cdf(x)": "write ndtr(x * 1.0)", "st.norm.cdf(x)": "norm is not supported as a field or a method",
		"np.maximum.accumulate(x)": "write just maximum.accumulate", "x.softmax(-1)": "softmax is a function, and not a method",
		"special.erf(x)": "write just erf", "linalg.norm(x)": "write just norm",
		"std::sqrt(x)": "write sqrt(x * 1.0)", "x > 0 ? cuda::std::exp(x) : 0": "write exp(x * 1.0)",
		"np.random.normal(0, 1)": "np.random.normal" + normal, "randn()": "randn" + normal, "rng.normal(0, 1)": "normal" + normal,
		"random.random()": "random.random is not supported, but uniform(seed, counter) draws evenly from 0 to under 1",
	} {
		if diff := cmp.Diff(want, hintFor(expression)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", expression, diff)
		}
	}
	if _, err := elemwise.NewKernel("stats[n] -> out", "out = stats.sum()"); err != nil {
		t.Errorf("an argument with a submodule's name: %v", err)
	}
}

func TestOnlyASlipOfTheFingerGetsAGuess(t *testing.T) {
	t.Parallel()
	const listing = `"gpuelem info" lists the functions`
	for expression, want := range map[string]string{
		"sqtr(x)": "did you mean sqrt?", "sqet(x)": "did you mean sqrt?", "tanhh(x)": "did you mean tanh?", "Sqrt(x)": "did you mean sqrt?",
		"cumsom(x)": "did you mean cumsum?", "flaot32(x)": "did you mean float32?", "np.sqtr(x)": "did you mean sqrt?", "x.sun()": "did you mean sum?",
		"Flase": "did you mean False?", "xx": "did you mean x?",
		"cob(x)": listing, "zexp(x)": listing, "logdiffexp(x)": listing, "psi": "add it to the signature, or assign it first",
	} {
		if diff := cmp.Diff(want, hintFor(expression)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", expression, diff)
		}
	}
}

func TestARecipeKeepsTheOperandsAsTheyWereWritten(t *testing.T) {
	t.Parallel()
	for expression, want := range map[string]string{
		"relu(x[1:] - max(x, axis=0))":               "write maximum(x[1:] - max(x, axis=0), 0)",
		"1 == isposinf(-x)":                          "write ((-x) == inf)",
		"amax (x, # of (all\n keepdims = true,)":     "write max(x, keepdims=true)",
		"relu(x" + strings.Repeat(" + x", 200) + ")": "relu(x) is maximum(x, 0)",
		"relu(x, 1)": "this form of relu is not supported, but relu(x) is maximum(x, 0)",
	} {
		if diff := cmp.Diff(want, hintFor(expression)); diff != "" {
			t.Errorf("%.40s (-want +got):\n%s", expression, diff)
		}
	}
}

func TestAnUnknownUfuncGetsItsRecipe(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"amax": "write max", "mul": "write multiply", "relu": "in a body, relu(x) is maximum(x, 0)",
		"flipud":  "in a body, flipud(a) is a[::-1]",
		"polyfit": `polyfit is not supported; "gpuelem info" lists the functions`,
	} {
		if diff := cmp.Diff(fmt.Sprintf("no function is named %q: %s", name, want), fmt.Sprint(elemwise.Ufunc(name).Err())); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

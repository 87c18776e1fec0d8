package codegen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// mistakes each give a signature, a body and the inputs' types, if they matter.
var mistakes = [][3]string{
	// The text.
	{"", ""},
	{"", "out = a *"},
	{"", "out = (a + b"},
	{"", "out = a + b)"},
	{"", "out = a × b"},
	{"", "out = 2x"},
	{"", "out = 2 x"},
	{"", "out = a + 010"},
	{"", "out = a * 2i"},
	{"", "out = a\n\t+ b"},
	{"", "a*b"},
	{"", "a + b = out"},
	{"", "if a > 0 { out = 1"},
	{"", "out = a; break"},
	{"", "out = a; for { out += 1 }"},
	{"", "out = a; for { break; out = 1 }"},
	{"", "out, rest = a"},

	// Coordinates.
	{"", "out = index(a)"},
	{"", "out = index(1.0)"},
	{"", "out = index(-65)"},
	{"", "out = index()"},
	{"", "out = a.index(0)"},
	{"", "out = indx(0)"},
	{"a -> out", "out = a * index"},
	{numbered("a%d, ", 62) + "-> out", "out = index(0) + index(0) + index(1)"},

	// Habits from elsewhere.
	{"", "out = np.sin(a)"},
	{"", "out = math.Sqrt(a)"},
	{"", "print(a)"},
	{"", "out[i] = a[i]"},
	{"", "out = a.double()"},
	{"", "out = int(a)"},
	{"", "out = (float)a"},
	{"", "out = sinf(a)"},
	{"", "out = sum(a)"},
	{"", "out = a @ b"},
	{"", "out = a if a > 0 else b"},
	{"", "if a > 0:\n    out = 1"},
	{"", "if a = 0 { out = 1 }"},
	{"", "for i in range(3) { out = a }"},
	{"", "while a > 0 { a -= 1 }"},
	{"", "float y = a; out = y"},
	{"", "return a*b"},
	{"", "// the product\nout = a*b"},
	{"", "out = a*b // the product"},
	{"a, b -> out", "out = a*b // product"},
	{"a -> out", "out = a * M_PI"},

	// Signatures.
	{"i8 a -> out", "out = a"},
	{"flaot32 a -> out", "out = a"},
	{"float32, float32 -> out", "out = 1"},
	{"a, a -> out", "out = a"},
	{"a ->", "out = a"},
	{"a b c -> out", "out = a"},
	{"a, if -> out", "out = a"},
	{"u[n] -> out", "out = u"},
	{"int32 p -> float32 p", "p += 1"},
	{"a, b", "out = a*b"},

	// Names and paths.
	{"alpha, b -> out", "t = b\r\nout = alhpa * t"},
	{"α -> out", "\tout = α * bb"},
	{"a -> out", "out = sqr(a)"},
	{"a -> out", "out = a(1 + a)"},
	{"a -> out", "out = sin"},
	{"a -> out", "out = max(a)"},
	{"a -> out", "out = divmod(a, 2)"},
	{"a -> out", "out = logadexp(a, 2)"},
	{"a -> out", "out = round(a, digits=2)"},
	{"a -> out", "out = round(a, 2, decimals=2)"},
	{"a -> out", "out = clip(a, min=0, 1)"},
	{"a -> out", "out = nan_to_num(a, 0)"},
	{"a -> out", "out = add(a, 1, out=a)"},
	{"a -> out", "out = a + None"},
	{"a -> out", "out = a.conj"},
	{"a -> out", "a = 1; out = a"},
	{"a -> out", "out += a"},
	{"a -> out", "t = a"},
	{"a -> out", "if a > 0 { out = 1 }"},
	{"a -> out", "for i := range 3 { t = a }; out = t"},
	{"a -> out", "s += a; out = s"},

	// Types.
	{"uint8 a -> out", "out = a + 300"},
	{"", "k = -1; out = a > 9 ? a : k", "uint8"},
	{"", "out = a**-3", "int32"},
	{"", "out = a * 9**9**9"},
	{"float32 a -> int32 out", "out = a*2"},
	{"", "count += x", "int32 float"},
	{"", "out = a ^ 2", "float32"},
	{"", "out = a > 0 & b > 0", "float32 float32"},
	{"", "out = a << b", "uint64 int8"},
	{"", "out = -a", "bool"},
	{"", "out = a - b", "bool bool"},
	{"", "out = floor(a)", "complex64"},
	{"", "out = a // 2j", "float32"},
	{"", "out = ldexp(a, b)", "float32 float32"},
	{"", "out = isclose(a, 1, rtol=1j)", "float32"},
	{"", "out = clip(a, 300, 400)", "uint8"},
	{"float32 a -> float32 out", "out = a * 1j"},
	{"", "out = 0; for range n { out += 1 }", "float32"},
	{"float32 a -> out", "out = a", "float64"},

	// A core dimension.
	{"a[] -> out", "out = a"},
	{"a[n] -> n", "n = sum(a)"},
	{"a[n] -> y[n/2]", "y = 0"},
	{"a[n] -> y[n-]", "y = 0"},
	{"a[n] -> y[abs(n)]", "y = 0"},
	{"a[n] -> y[n*0.5]", "y = 0"},
	{"a[n] -> y[2-3]", "y = 0"},
	{"a[n] -> y[n//0]", "y = 0"},
	{"a[n] -> y[5000*n]", "y = 0"},
	{"a[n], b[k] -> y[m]", "y = a; y += b"},
	{"a[n] -> a", "a = sum(a)"},
	{"a[n] -> out", "n = 2; out = sum(a)"},
	{"a[n] -> out", "out = a.shape[1]"},
	{"a[n] -> out", "out = sum(a, axis=1)"},
	{"a[n] -> out", "out = a.max(1)"},
	{"a[n] -> out", "out = sum(a, dtype=f32)"},
	{"a[n] -> out", "out = sum(a, initial=a)"},
	{"a[n] -> out", "out = max(a, where=a > 0)"},
	{"a[n] -> out", "out = sum(sum(a))"},
	{"a[n] -> out", "out = a @ a @ a"},
	{"a[n] -> out", "out = polyfit(a)"},
	{"a[n] -> out[n]", "if a > 0 { out = a } else { out = 0 }"},
	{"a[n] -> out", "assert a > 0; out = sum(a)"},
	{"a[n], k -> out", "t = 1; if k > 0 { t = a }; out = sum(t)"},
	{"a[n] -> out[n]", "t = 0; for t < 9 { t += a }; out = t"},
	{"a[n] -> out", "out = var(a, dtype=int32)", "float32"},
	{"a[n] -> out", "out = sum(a, initial=300, dtype=int8)", "int8"},

	// Indices and shapes.
	{"a[2.5] -> out", "out = sum(a)"},
	{"a[3] -> out", "out = a[3]"},
	{"a[n] -> out", "out = a[0,0]"},
	{"a[n], k -> out", "out = k[0]"},
	{"a[n] -> out", "out = a[n/2]"},
	{"a[n] -> out", "out = sum(a[a > 0])", "float32"},
	{"a[n] -> out", "out = sum(a[:n/2])"},
	{"a[n], k -> out", "out = sum(a[::k])"},
	{"a[m,n] -> out", "out = sum(a[..., 0, ...])"},
	{"a[m], b[n] -> out", "out = a @ b"},
	{"a[m,n], x[m] -> y[m,n]", "y = a * x"},
	{"a[3], b[4] -> out", "out = sum(a * b)"},
	{"a[m,n] -> y[m]", "y = a"},
	{"a[m,n] -> out", "out = a.sum(axis=0)"},
	{"a[m,n] -> y[m]", "y = a.sum(axis=2)"},
	{"a[m,n] -> out", "out = a.sum(axis=(1, -1))"},
	{"a[m,n] -> y[m,n]", "y = cumsum(a)"},
	{"a[m,n] -> out", "out = a.shape"},
	{"a[n,n] -> out", "out = sum(flipud(a))"},
	{"a[n] -> y[2]", "y = (a[0], a[1])"},
	{"a[n] -> y[2,n]", "y = [a, a]"},
	{"a[n] -> y[2,2]", "y = [[1, 2], [3]]"},
	{"a[n] -> out", "out = sum(zeros(-1))"},
	{"a[n], b[m] -> y[m]", "t = 2*a; if n == 1 { y = t }"},
	{"a[n], k -> out", "out = sum(k < n ? a[:a[k]] : 0)", "int32 int32"},
	{"a -> out", "out = zeros(3)"},
	{"a[n] -> out", "out = sum(arange(0, n, 0))"},

	// Arrays that are written.
	{"a[n] -> out", "a[0] = 1; out = sum(a)"},
	{"a[n] -> y[n]", "t = a[0]"},
	{"i[n] -> out", "t = arange(i[0]); t[0] = 1; out = sum(t)"},
	{"a[n], i[n] -> y[n]", "y[i] = a"},
	{"a[n] -> a[n]", "t = a[arange(a[1])]; a[0] = 1; a += sum(t)", "int32"},
	{"a[n] -> a[n]", "t = a[arange(a[1])]; for i := range n { a[i] = t[0] }", "int32"},
	{"a[n] -> out", "s = a; for len(s) > 1 { s = s[::2] }; out = s[0]"},
	{"a[n], k -> out", "t = a; if k > 0 { t = a[1:] }; out = sum(t)"},
	{"float32 a[n] -> int32 y[n]", "y[0] = a[0]"},
	{"a[3] -> y[3]", "t = zeros_like(y); t[0] = a[1]; y = t", "float32"},
	{"a[3], k -> y[2,3]", "row = k > 0 ? y[0] : y[1]; row[0] = a[0]"},

	// Text that would run, and mean something else than it does in NumPy or in Go.
	{"x[n] -> out[n]", "w = exp(x - max(x, -1)); out = w / sum(w, -1)"},
	{"x[n] -> out[n]", "out = min(2*x, 0)"},
	{"a[m,n] -> out[m,n]", "out = a - max(a, 1)"},
	{"a[m,n] -> out[n]", "out = max(a[1:], -2)"},
	{"", "out = a > 1 & b < 3", "int32 int32"},
	{"", "out = a == 1 | b == 2 | c == 3", "int32 int32 int32"},
	{"", "out = (a > 1) ^ b < 3", "int32 int32"},
	{"", "out = ok & a >= 0", "bool int32"},
	{"", "out = a > 1 | p & q", "int32 bool bool"},
	{"", "out = x + normal(0, 1)"},
	{"", "low = -1; out = x * uniform(low, 2*1)"},
	{"", "s = 0; for i := 0; i < 3; i++ { for i := 0; i < 2; i++ { s += a } }; out = s"},
	{"", "s = 0; for i := range 3 { for i := range 2 { s += a }; s += i }; out = s"},
	{"", "s := 0; for range 3 { s := s + a }; out = s"},
	{"", "s = 1; t = 0; for range 3 { t += s; if a > 0 { s := 2; continue }; s = 3 }; out = t"},
	{"a -> out", "if a > 0 { out := 1 } else { out = 2 }"},
	{"x[n] -> y[n]", "y[0] = 1; if x[0] > 0 { y := x }"},
	{"x[n] -> y[n]", "p = x; p *= 3; y = p + x"},
	{"x[n] -> y[n]", "p = x[1:]; p -= 1; y[1:] = p + x[:-1]"},
	{"x[n], k -> y[n]", "a = x*1; b = x*2; if k > 0 { b = a }; a += 1; y = b"},
	{"x[n], k -> y[n]", "a = x*1; b = k > 0 ? a : x; a += x[0]; y = b"},
	{"x[n] -> y[n]", "a = x*1; b = x*2; y = x; for range 2 { a += 1; y += b; b = a }"},
	{"x[n] -> y[n]", "a, b = x*1, x*2; a, b, c = b, a, b; a *= 2; y = c"},
	{"z[n] -> y[n]", "a = z*1; r = a.real; r += 1; y = a"},
	{"x[n] -> y[2,n]", "row = y[0]; y = 0; row += x"},
	{"x[3], k -> out", "s = 1; if k > 0 { s = x }; out = sum(s)"},
	{"a[m,3] -> out", "s = 0; for i := range m { s = s + a[i] }; out = prod(s + 1)"},
	{"x[n] -> out", "out[0] = sum(x)"},
	{"x[n] -> out", "out = 0; out[:] += x[0]"},
	{"", "out = 0; for _, v := range x { out += v }"},
	{"x[n], k -> out", "out = 0; for _, v := range k { out += v }"},
	{"x[n] -> out", "out = 0; for v in x { out += v }"},

	// Limits.
	{"a[n] -> out", "t = arange(a[0])" + strings.Repeat("; t = t[::2] + t[1::2]", 24) + "; out = t[0]", "int32"},
	{"a[" + numbered("n%d,", 9) + "] -> out", "out = sum(a)"},
	{"", "out = " + strings.Repeat("(", 201) + "a" + strings.Repeat(")", 201)},
	{"", "out = a" + strings.Repeat(".real", 201)},
	{"", "out = a" + strings.Repeat(" ", 1<<20)},
	{numbered("a%d, ", 64) + "-> out", "out = 1"},
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestErrorMessages(t *testing.T) {
	var all strings.Builder
	for _, m := range mistakes {
		_, err := check(t, m[0], m[1], strings.Fields(m[2])...)
		fmt.Fprintf(&all, "== %.40q %.60q [%s]\n%v\n\n", m[0], m[1], m[2], err)
	}
	fixture.Golden(t, "testdata/errors.txt", all.String())
}

func TestErrorsCanBeTakenApart(t *testing.T) {
	_, err := codegen.Parse("uint8 a -> out", "t = a\nout = t + 300")
	got, _ := errors.AsType[*codegen.Error](err)
	want := &codegen.Error{
		Part: "body", Line: 2, Column: 11, Message: "300 does not fit in uint8",
		Hint: "uint8 holds 0 to 255; convert what it meets to a wider type",
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(codegen.Error{})); diff != "" || !errors.Is(err, codegen.ErrType) {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

// Each would run for hours if the checker's time grew faster than the text.
func TestTextsAtTheLimitsAreAccepted(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out texts that take seconds to check")
	}
	for name, body := range map[string]string{
		"brackets":     "out = " + strings.Repeat("(", 200) + "a" + strings.Repeat(")", 200),
		"terms":        "out = a" + strings.Repeat("+a", 100_000),
		"comparisons":  "out = " + strings.Repeat("0 < (", 199) + "a" + strings.Repeat(") < 2", 199),
		"branches":     numbered("v%d = a;", 20_000) + numbered("if a > 0 { v%d = 0.5 };", 20_000) + "out = v0",
		"nested loops": numbered("s%d = 0; for range 2 { s%[1]d += a;", 200) + strings.Repeat("}", 200) + "; out = s0",
	} {
		for signature, text := range map[string]string{"a -> out": body, "a, x[n] -> y": body + numbered("; out += sum(x*%d.0)", 2000) + "; y = out"} {
			p, err := check(t, signature, text, strings.Fields("int8 int8")[:1+strings.Count(signature, ",")]...)
			if err == nil {
				_, err = p.Source(codegen.Generic{})
			}
			if err != nil {
				t.Errorf("%s, as %s: %v", name, signature, err)
			}
		}
	}
}

// NVRTC overflows its stack, and ends the process, on a few thousand levels.
func TestSourceNestsLittleDeeperThanTheText(t *testing.T) {
	chain := strings.Repeat(" * a", 20) + strings.Repeat(" + a", 20) + strings.Repeat(" | a", 20) + ")"
	for _, open := range []string{"(", "abs(", "int32(a - ", "where(a, a, "} {
		p, err := check(t, "", "out = "+strings.Repeat(open, 199)+"a"+strings.Repeat(chain, 199), "int32")
		if err != nil {
			t.Fatal(err)
		}
		source, err := p.Source(codegen.Generic{})
		depth, deepest := 0, 0
		for _, r := range source {
			depth += map[rune]int{'(': 1, ')': -1}[r]
			deepest = max(deepest, depth)
		}
		if err != nil || deepest > 3*200 {
			t.Errorf("%s: brackets nest %d deep; error %v", open, deepest, err)
		}
	}
}

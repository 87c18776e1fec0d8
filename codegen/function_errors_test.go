package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

const twice = "func twice(x) { return 2*x }\n"

// functionMistakes is like mistakes.
var functionMistakes = [][3]string{
	// Definitions.
	{"", twice + twice + "out = twice(a)"},
	{"", "func f(x, x) { return x }; out = f(a, a)"},
	{"", "func f(float32 x) { return x }; out = f(a)"},
	{"", "func f(x=1, y) { return x }; out = f(a, a)"},
	{"", "func (x) { return x }"},
	{"", "def f(x): return x"},
	{"", "if a > 0 { func f(x) { return x } }"},
	{"", "func f(x) { if x > 0 { return 1 } }; out = f(a)"},
	{"", "func f(x) { for i := range 3 { return i } }; out = f(a)"},
	{"", "func f(x) { if x > 0 { return }; return x }; out = f(a)"},
	{"", "func f(x) { if x > 0 { return 1, 2 }; return x }; out = f(a)"},
	{"", "func f(x) { if x > 0 { return divmod(x, 2) }; return x }; out = f(a)"},
	{"", "func f(x) { return x; x = 1 }; out = f(a)"},
	{"", "func f(x) { break }; for i := range 3 { f(a) }; out = a"},
	{"", "out = a; return; out = 1"},
	{"", "return a"},
	{"a -> out", "if a > 0 { return }; out = a"},

	// Calls.
	{"", "func f(x) { return f(x - 1) }; out = a"},
	{"", "func f(x) { return g(x) }\nfunc g(x) { return h(x) }\nfunc h(x) { return f(x) }\nout = f(a)"},
	{"", twice + "out = twice(a, a)"},
	{"", twice + "out = twice()"},
	{"", twice + "out = twice(a, y=1)"},
	{"", twice + "out = twice(a, x=1)"},
	{"", "func f(x, *, by) { return x*by }; out = f(a)"},
	{"", twice + "p, q = twice(a)"},
	{"", twice + "twice(a); out = a"},
	{"", twice + "out = a.twice()"},
	{"", "func f(x) { return x, x }; out = f(a)"},
	{"", "func f(x) { return x, x }; p, q, r = f(a)"},
	{"", "func f(x) { assert x > 0 }; out = f(a)"},

	// Inside a function.
	{"a, b -> out", "func f(x) { return x*b }\nfunc g(x) { return f(x) + 1 }\nout = g(a)"},
	{"x[n] -> out", "func f(x) { return sum(x) / n }\nout = f(x)"},
	{"", "func f(x) {\n  return x & 1\n}\nout = f(a)", "float32"},
	{"", "func f(x) { if x > 0 { y = 1 }; return y }; out = f(a)"},
	{"", "func f(x) { return sinf(x) }; out = f(a)"},
	{"x[n] -> y[n]", "func f(x) { if x > 0 { return x }; return 0 }; y = f(x)"},
	{"x[n] -> y[n]", "func f(p) { p[0] = 1 }; f(x); y = x"},
	{"x[n] -> y[n]", "func f(p) { p += 1; return p }; y = f(x) + x"},
	{"x[n] -> y[n]", "func f(p) { p[0] = 1; return 0 }; y = x; y = 2*y + f(y)"},
	{"x[n], k -> out", "func f(x, k) { for i := range k { if x[i] > 0 { return x[i:] } }; return x }; out = sum(f(x, k))"},

	// Static values.
	{"", "func f(x, mode) { assert mode == 'a', \"there is no mode\", mode; return x }; out = f(a, 'b')"},
	{"", "func f(x) { assert x.dtype.kind == 'f', \"not a float:\", x.dtype; return x }; out = f(a)", "int8"},
	{"", "func f(x, k=None) { return x + k }; out = f(a)"},
	{"", "func f(x, k=None) { if x > 0 { k = 1 }; return k }; out = f(a)"},
	{"", "func f(x) { return x.dtype == 'float32' }; out = f(a)"},
	{"", "func f(x) { t = (x, x); return t[2] }; out = f(a)"},
	{"", "out = a == None"},
	{"", "out = a.dtype"},
	{"", "out = a.kind"},
	{"", "out = a; assert a > 0, \"it is\", a"},
	{"", "out = a + 'b"},

	// The prelude.
	{"a -> out", "out = ptp(a)"},
	{"a[m,n] -> out[n]", "out = ptp(a, axis=2)"},
	{"a[m,n] -> out[n]", "func spread(a, axis) { return ptp(a, axis) }\nout = spread(a, 2)"},
	{"a[n] -> out", "out = ptp(a)", "bool"},
	{"a[n] -> out", "out = ptp(a, 0, true)"},

	{"a[n] -> out", "out = norm(a, 'fro')"},
	{"a[n] -> out", "out = norm(a, 'max')"},
	{"a[m,n] -> out", "out = norm(a, 2)"},
	{"a[m,n] -> out", "out = norm(a, ord='nuc')"},
	{"a[k,m,n] -> out", "out = norm(a, 1)"},
	{"a[m,n], w[n] -> out", "out = average(a, weights=w)"},
	{"a[m,n], w[n] -> out[n]", "out = average(a, 0, w)"},
	{"a[n], v[m] -> out[p]", "out = convolve(a, v, mode='wrap')"},
	{"a[m,n] -> out[p]", "out = convolve(a, a)"},
	{"a[n] -> out", "out = nanmean(a, dtype=int32)", "float32"},
	{"a[n] -> out", "out = _all(a)"},

	// The methods of a function.
	{"a[n] -> out", "out = sin.reduce(a)"},
	{"a[n] -> out", "out = np.add.reduce(a)"},
	{"a[n] -> out", "out = less.reduce(a)", "float32"},
	{"a[n] -> out", "out = maximum.reduce(a, where=a > 0)"},
	{"a[m,n] -> out", "out = subtract.reduce(a, axis=None)"},
	{"a[m,n] -> out[m,n]", "out = add.accumulate(a, axis=None)"},
	{"a[n] -> out[n,n]", "out = add.outer(a)"},

	// Limits.
	{"", chainOfCalls(40, "PREVIOUS(x) * PREVIOUS(-x)") + "out = f40(a)"},
	{"", chainOfCalls(300, "sin(PREVIOUS(x))") + "out = f300(a)"},
}

// chainOfCalls defines f0 to fn. Each but the first returns an expression in which PREVIOUS is the one before.
func chainOfCalls(n int, result string) string {
	var text strings.Builder
	text.WriteString("func f0(x) { return x + 1 }\n")
	for i := range n {
		fmt.Fprintf(&text, "func f%d(x) { return %s }\n", i+1, strings.ReplaceAll(result, "PREVIOUS", fmt.Sprint("f", i)))
	}
	return text.String()
}

func TestErrorMessagesOfFunctions(t *testing.T) {
	var all strings.Builder
	for _, m := range functionMistakes {
		_, err := check(t, m[0], m[1], strings.Fields(m[2])...)
		if err == nil {
			t.Errorf("%q has no mistake", m[1])
		}
		fmt.Fprintf(&all, "== %.40q %.60q [%s]\n%v\n\n", m[0], m[1], m[2], err)
	}
	fixture.Golden(t, "testdata/function_errors.txt", all.String())
}

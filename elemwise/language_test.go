package elemwise_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestStatements(t *testing.T) {
	for name, c := range fixture.SampleMap(8, map[string]struct {
		body string
		want []int32 // for x from 0 to 5
	}{
		"else if":        {"if x < 2 { out = 10 } else if x < 4 { out = x }\nelse { out = -1 }", []int32{10, 10, 2, 3, -1, -1}},
		"range":          {"out = x; for i := range x { out += i; i = 100 }", []int32{0, 1, 3, 6, 10, 15}},
		"three clauses":  {"out = x*0; for i := 0; i < 9; i++ { if i == x { break }; if i%2 == 0 { continue }; out += i }", []int32{0, 0, 1, 1, 4, 4}},
		"condition":      {"n = x; out = x*0; for n > 1 { n = n%2 ? 3*n + 1 : n//2; out++ }", []int32{0, 0, 1, 7, 2, 5}},
		"no condition":   {"n = x; for { out = n; if n >= 4 { break }; n += 3 }", []int32{6, 4, 5, 6, 4, 5}},
		"nested loops":   {"out = x*0; for i := range x { for range i { out++; if out == 5 { break } } }", []int32{0, 0, 1, 3, 5, 9}},
		"swap":           {"a, b = 0, 1; for range x { a, b = b, a + b }; out = int32(a)", []int32{0, 1, 1, 2, 3, 5}},
		"widening":       {"s = x; for range 2 { s = s/2 }; out = int32(s*4)", []int32{0, 1, 2, 3, 4, 5}},
		"on the way out": {"s = x; for i := range 3 { if x == i { s = 0.5; break } }; out = int32(s*2)", []int32{1, 1, 1, 6, 8, 10}},
		"updates":        {"out := x; out **= 2; out <<= 2; out //= 3; out %= 17; out ^= 1; out |= 16; out &= 23; out >>= 1; out--", []int32{7, 7, 9, 9, 9, 7}},
		"chains":         {"out = int32(1 < x + 0 <= 3 != x)", []int32{0, 0, 1, 0, 0, 0}},
		"logic":          {"out = int32(not x > 3 and x or x == 5) + int32(!x || x > 1 && x < 3)*2", []int32{2, 1, 3, 1, 0, 1}},
		"not taken":      {"n = x - 3; out = (n >= 0 ? 2**n : 0) + where(n < 0, 0, 3**n) + (n >= 0 && 2**n > 1)", []int32{0, 0, 0, 2, 6, 14}},
		"lines":          {"\ufeff# one\r\nt = (x\r\n  + 1) *  # two\r\n  2\r\n\r\nout = t \\\r\n - 1;;\r\n", []int32{1, 3, 5, 7, 9, 11}},
		"old Mac lines":  {"t = x # one\rif t > 2 { t = 2 }\rout = t", []int32{0, 1, 2, 2, 2, 2}},
		"C's words":      {"int = x; α = int; i = α; M_PI = i; _1 = M_PI; wrap_add = _1; body = wrap_add + 1; u32 = body; out = u32", []int32{1, 2, 3, 4, 5, 6}},
		"counting tests": {"s = 0; for i := range 4 { s += (i > 0) + (i > 1) }; out = x*s + (true + true)", []int32{2, 7, 12, 17, 22, 27}},
		"counting flags": {"a, b = false, true; if x > 2 { a = true }; out = int32(a + b + 2*(~a))", []int32{3, 3, 3, 2, 2, 2}},
		"own variables":  {"t := 1; for i := range 2 { t := i; for i := range x { u := i } }; if x > 2 { t = 4 } else { t = 5 }; if x > 3 { v := t } else { v := 0 }; out = x + v", []int32{0, 1, 2, 3, 8, 9}},
		"masks":          {"out = int32(x & 1 == 0) + 2*int32((x > 1) & (x < 4)) + 4*int32(0 < (x & 3) < 2)", []int32{1, 4, 3, 2, 1, 4}},
		"guarded loop":   {"out = x*0; for j := x; j > 0; j-- { if j > x { break }; out += j }", []int32{0, 1, 3, 6, 10, 15}},
		"deep sums":      {"out = " + strings.Repeat("int32(", 100) + "x" + strings.Repeat(strings.Repeat(" + x", 30)+")", 100), []int32{0, 3001, 6002, 9003, 12004, 15005}},
		"long sum":       {"out = x" + strings.Repeat(" + x", 999), []int32{0, 1000, 2000, 3000, 4000, 5000}},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantElements(t, must(must(elemwise.NewKernel("x -> out", c.body)).Call(counting[int32](6))), c.want...)
		})
	}
}

func TestOperandForms(t *testing.T) {
	t.Parallel()
	axpy := elemwise.MustKernel("float32 a, float32 x, float32 y -> float32 out", "out = a*x + y")
	x, want := counting[float32](3), []float32{1, 3, 5}
	wantElements(t, must(axpy.Call(2, x, true)), want...)
	wantElements(t, must(axpy.Call(int16(2), []uint8{0, 1, 2}, float32(1), elemwise.On(dev))), want...)
	wantElements(t, must(axpy.Call(elemwise.Named("y", 1.0), 2.0, x, elemwise.Generic())), want...)

	wide := arrayOf(0.0, 0, 0)
	if got := must(axpy.Call(2, x, 1, elemwise.Named("out", wide))); got != wide {
		t.Error("a named output was not returned")
	}
	wantElements(t, wide, 1.0, 3, 5)

	choose := elemwise.MustKernel("", "out = c ? z : w")
	for _, options := range [][]any{nil, {elemwise.Generic()}} {
		wantElements(t, must(choose.Call(append(options, arrayOf(true, false), 1+2i, complex64(3-4i))...)), complex64(1+2i), 3-4i)
	}
}

func TestOneGenericVariantServesEverySpellingOfAScalar(t *testing.T) {
	t.Parallel()
	scale := elemwise.MustKernel("T k, T x -> T out", "out = k*x")
	x := counting[float32](3)
	for _, kernel := range []*elemwise.Kernel{scale, elemwise.MustKernel("k, x -> out", "out = x; if x > 0 { out = (k + x)*x - x*x }")} {
		want := must(kernel.Source(x, x, elemwise.Generic()))
		for _, k := range []any{3, 3.0, float32(3)} {
			wantElements[float32](t, must(kernel.Call(k, x)), 0, 3, 6)
			wantElements[float32](t, must(kernel.Call(k, x, elemwise.Generic())), 0, 3, 6)
			if must(kernel.Source(k, x, elemwise.Generic())) != want {
				t.Errorf("a scalar of type %T needs a generic variant of its own", k)
			}
		}
	}

	// A scalar that is also used as it is, or as two types, keeps all its bits.
	const tiny = 1e-30
	wantElements[float32](t, call("out = x*k*0 + k*k/tiny/tiny", x, tiny, tiny), 1, 1, 1)
	wantElements(t, call("out = x*k*0 + y*k", x, 0.1, arrayOf(1.0)), 0.1, 0.1, 0.1)
	wantElements[uint8](t, call("out = x + uint8(k)", arrayOf[uint8](1), 300), 45)
	wantElements[int8](t, call("out = x + int8(k)", arrayOf[int8](0), 300.0), 127)
	// NumPy rounds a Python integer to float64 first.
	wantElements[float32](t, call("out = x + k", arrayOf[float32](0), 1<<60+1<<36+1), 1<<60)
	wantElements[int8](t, must(scale.Call(-3, arrayOf[int8](1, 2))), -3, -6)
	wantElements[uint64](t, must(scale.Call(3, arrayOf[uint64](1<<62))), 3<<62)
	if _, err := scale.Call(-1, arrayOf[uint64](1)); !errors.Is(err, elemwise.ErrType) {
		t.Errorf("-1 as a uint64: got %v, want ErrType", err)
	}
}

func TestEveryGivenOutputSizesAWeakTypeVariable(t *testing.T) {
	t.Parallel()
	p, q := arrayOf[float32](0), arrayOf(0.0)
	noError(t, elemwise.MustKernel("v -> T p, T q", "p = v; q = v").Run(0.1, p, q))
	wantElements[float32](t, p, 0.1)
	wantElements(t, q, 0.1)
}

func TestInPlace(t *testing.T) {
	t.Parallel()
	p := arrayOf[float32](1, 2)
	results := must(elemwise.MustKernel("p, g -> step, p", "step = g/2; if p > 1 { p -= step }").CallAll(p, arrayOf(1.0, 1)))
	if results[1] != p {
		t.Error("the in/out argument was not returned")
	}
	wantElements(t, results[0], 0.5, 0.5)
	wantElements[float32](t, p, 1, 1.5)
}

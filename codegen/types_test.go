package codegen_test

import (
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func must[T any](value T, err error) T { return fixture.Must(value, err) }

var noError = fixture.NoError

// operandsOf gives k's first arguments the named types. "int", "float" and "complex" are weak.
func operandsOf(t *testing.T, k *codegen.Kernel, types []string) []codegen.Operand {
	t.Helper()
	weak := map[string]dtype.Type{"int": dtype.Int64, "float": dtype.Float64, "complex": dtype.Complex128}
	operands := make([]codegen.Operand, len(k.Args()))
	for i, name := range types {
		if operands[i] = (codegen.Operand{DType: weak[name], Weak: true, Scalar: true}); weak[name] == 0 {
			operands[i] = codegen.Operand{DType: fixture.Type(t, name)}
		}
	}
	return operands
}

// check checks a kernel for inputs of the named types.
func check(t *testing.T, signature, body string, types ...string) (*codegen.Program, error) {
	t.Helper()
	k, err := codegen.Parse(signature, body)
	if err != nil {
		return nil, err
	}
	return k.Check(operandsOf(t, k, types), codegen.CheckOptions{})
}

func TestTypesOfStatements(t *testing.T) {
	for _, c := range []struct{ signature, body, types, want string }{
		{"", "out = x * sqrt(2/pi)", "float32", "float32"},
		{"", "out = x * (1 - s*s)", "float16 float", "float16"},
		{"", "out = x * (x > 0 ? 1 : 0.5)", "float32", "float32"},
		{"", "out = x * where(x > 0, 1, 0.5)", "float32", "float64"},
		{"", "out = x + y", "float16 bfloat16", "float32"},
		{"", "out = x * 0.5f", "bfloat16", "bfloat16"},
		{"", "out = s", "int", "int64"},
		{"", "out = exp(2j*pi*x)", "float32", "complex64"},
		{"", "out = x * (1 + 2j).imag + x.conj().real", "float16", "float16"},
		{"", "_, e = frexp(s); out = x + e + bitwise_count(7)", "float int8", "int8"},
		{"", "z = 0; for range 3 { z = z*z + c }; out = abs(z)", "complex64", "float32"},
		{"", "t = x; t = t * 0.5; t = int16(t); out = t", "int8", "int16"},
		{"", "if x > 0 { out = x } else { out = y }", "int8 uint8", "int16"},
		{"", "out = 0; if x > 0 { out = x }", "uint8", "uint8"},
		{"", "out = 0.0; if x > 0 { out = x }", "int8", "float64"},
		{"", "s = 0; for i := range 3 { s += x*i }; out = s", "float32", "float32"},
		{"", "a = 0; b = 0; for range 3 { a = b; b = x }; out = a", "int16", "int16"},
		{"", "s = 0.0; for range 3 { s += x }; u = 0; for range 3 { u += s*y }; out = u", "float32 int8", "float32"},
		{"", "s = x; for range 3 { if s > 0 { s = 0.5; break } }; out = s", "int8", "float64"},
		{"T a, T b, T c -> T out", "out = a", "int8 uint8 float16", "float16"},
		{"T a, T x -> T out", "out = a*x", "float int8", "float64"},
		{"T a, U b -> out", "out = U(a)", "float32 int16", "int16"},
		{"a, b -> T p, T q", "p = a; q = b", "int8 float16", "float16 float16"},
		{"half a, INT b -> Double out", "out = a*b", "int8 int16", "float64"},
		{"float32 a -> out", "out = a", "int32", ""},
		{"T a, T b -> T out", "out = a/b", "int32 int32", ""},
		{"p, g -> p", "p -= g", "float32 float64", "float32"},
		{"p, g -> p", "p -= g", "int32 float32", ""},
	} {
		if got := resultTypes(t, must(codegen.Parse(c.signature, c.body)), strings.Fields(c.types), codegen.CheckOptions{}); got != c.want {
			t.Errorf("%q, %q on %s gives %q, want %q", c.signature, c.body, c.types, got, c.want)
		}
	}
}

func TestSignatureForms(t *testing.T) {
	for _, c := range []struct{ signature, body, want string }{
		{"float32 a, float32 b -> float32 out", "out = a*b", "a b -> out"},
		{"\ufeffT a,\r\n T b,\r\n-> T out\r\n", "out = a*b", "a b -> out"},
		{"float out, float a, float b", "out = a*b", "a b -> out"},
		{"float a, float b", "b += a", "a b -> b"},
		{"p, g -> norm, p", "p -= g; norm = g*g", "p g -> norm p"},
		{"-> out", "out = 1", " -> out"},
		{"pi, range, double -> int", "int = pi + range + double", "pi range double -> int"},
		{"", "out = b*a + pi", "b a -> out"},
		{"", "y = a*x + y", "a x y -> y"},
		{"", "t = a + b; lo = t - 1; hi = t + 1", "a b -> lo hi"},
		{"", "q, _ = divmod(a, b)", "a b -> q"},
		{"", "out = 0; for i := range n { out += x }", "n x -> out"},
		{"", "out = 1; for i := 0; i < 3; i++ { out *= x }", "x -> out"},
		{"", "last = 0; out = 0; for i := range 3 { out += last; last = x*i }", "x -> out"},
	} {
		k, err := codegen.Parse(c.signature, c.body)
		if err != nil {
			t.Errorf("%q, %q: %v", c.signature, c.body, err)
			continue
		}
		var inputs, outputs []string
		for _, arg := range k.Args() {
			if arg.In {
				inputs = append(inputs, arg.Name)
			}
		}
		for _, i := range k.Outputs() {
			outputs = append(outputs, k.Args()[i].Name)
		}
		if got := strings.Join(inputs, " ") + " -> " + strings.Join(outputs, " "); got != c.want {
			t.Errorf("%q, %q has the arguments %q, want %q", c.signature, c.body, got, c.want)
		}
	}
}

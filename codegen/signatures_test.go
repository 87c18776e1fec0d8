package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// numpyLoops are some ufuncs' own lists of types, without long double and objects. NumPy
// searches these in order, and has no rule of its own for them.
var numpyLoops = map[string]string{
	"sqrt":       "e->e f->f d->d F->F D->D",
	"frexp":      "e->ei f->fi d->di",
	"hypot":      "ee->e ff->f dd->d",
	"left_shift": "bb->b BB->B hh->h HH->H ii->i II->I ll->l LL->L",
	"fmod":       "bb->b BB->B hh->h HH->H ii->i II->I ll->l LL->L ee->e ff->f dd->d",
	"power":      "bb->b BB->B hh->h HH->H ii->i II->I ll->l LL->L ee->e ff->f dd->d FF->F DD->D",
}

// withLoops returns a kernel that calls a function, with a signature for each of its loops.
func withLoops(function string) *codegen.Kernel {
	types := map[rune]string{
		'b': "int8", 'B': "uint8", 'h': "int16", 'H': "uint16", 'i': "int32", 'I': "uint32", 'l': "int64", 'L': "uint64",
		'e': "float16", 'f': "float32", 'd': "float64", 'F': "complex64", 'D': "complex128",
	}
	declare := func(letters, name string) string {
		var list []string
		for i, letter := range letters {
			list = append(list, fmt.Sprint(types[letter], " ", name, i))
		}
		return strings.Join(list, ", ")
	}
	var signatures []string
	var body string
	for loop := range strings.FieldsSeq(numpyLoops[function]) {
		inputs, outputs, _ := strings.Cut(loop, "->")
		signatures = append(signatures, declare(inputs, "x")+" -> "+declare(outputs, "y"))
		body = fmt.Sprintf("%s = %s(%s)", strings.TrimSuffix(numbered("y%d,", len(outputs)), ","), function, numbered("x%d,", len(inputs)))
	}
	return must(codegen.Parse(strings.Join(signatures, "; "), body))
}

func TestACallTakesTheSignatureThatNumPyWould(t *testing.T) {
	answers := fixture.Load[numpyTypes](t)
	for name := range numpyLoops {
		k := withLoops(name)
		for _, want := range []map[string]string{answers.Plain[name], answers.WithOptions[name]} {
			got := map[string]string{}
			for key := range want {
				parts := strings.Split(key, ";")
				var options codegen.CheckOptions
				if len(parts) > 1 {
					options.Casting = must(dtype.ParseCasting(parts[2]))
				}
				if len(parts) > 1 && parts[1] != "" {
					options.DType = fixture.Type(t, parts[1])
				}
				got[key] = resultTypes(t, k, operandNames(parts[0]), options)
			}
			if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
				t.Errorf("%s, on %d cases (-NumPy +got):\n%s", name, len(want), diff)
			}
		}
	}
}

func TestMistakesInSignatures(t *testing.T) {
	const floats = "float32 a, float32 b -> float32 out; float64 a, float64 b -> float64 out"
	var all strings.Builder
	for _, m := range [][3]string{
		{"(n),(n)->()", "out = a @ b"},
		{"(n),(n)->() a, b -> out", "out = a @ b"},
		{"(n),(n); a, b -> out", "out = a @ b"},
		{"(n),n->(); a, b -> out", "out = a @ b"},
		{"(n,(n)->(); a, b -> out", "out = a @ b"},
		{"(n),(n)->; a, b -> out", "out = a @ b"},
		{"(n)->(); a, b -> out", "out = a @ b"},
		{"(n),(n)->(); a, b, out", "out = a @ b"},
		{"(n),(n)->(); a[n], b -> out", "out = a @ b"},
		{"(n),(n)->(); a, b -> out; (n),(n)->()", "out = a @ b"},
		{"(n?,k),(k,m?)->(n?,m?); a, b -> out", "out = a @ b"},
		{"a -> out;; a -> out", "out = a"},
		{"float32 a -> out; float64 a, float64 b -> out", "out = a"},
		{"float32 a -> out; float64 x -> out", "out = a"},
		{"float32 a[n] -> out; float64 a -> out", "out = sum(a)"},
		{"int32 a -> int32 out; float32 a -> float32 out", "out = a << 1"},
		{strings.Repeat("a -> out; ", 65), "out = a"},
		{floats, "out = a + b", "complex64 float"},
	} {
		_, err := check(t, m[0], m[1], strings.Fields(m[2])...)
		fmt.Fprintf(&all, "== %.60q %q [%s]\n%v\n\n", m[0], m[1], m[2], err)
	}
	fixture.Golden(t, "testdata/signature_errors.txt", all.String())
}

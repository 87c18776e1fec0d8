package bench

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestCheckPassesAKernelAndFailsOneThatWritesNothing(t *testing.T) {
	b := open(t)
	masked := entry("", "out = 2*a", texts{"a": "float32[3]"})
	masked.Where = "[true,false,true]"
	at := entry("", "out = a + b", texts{"a": "float32[8]", "b": "1"})
	at.At = []string{"[1,1,5]"}
	fold := kernelfile.Entry{Definition: kernelfile.Definition{Ufunc: "add"}, Method: "reduce", Operands: texts{"a": "int8[9,7]"}}

	for name, e := range fixture.SampleMap(3, map[string]kernelfile.Entry{
		"new output":           entry("", "out = 2*a", texts{"a": "float32[8,5].T"}),
		"given output":         entry("", "out = 2*a", texts{"a": "float32[8]", "out": "float32[16][::2]"}),
		"output over an input": entry("", "out = 2*a", texts{"a": "float32[8]", "out": "a"}),
		"in place":             entry("", "a = 2*a", texts{"a": "float32[8]"}),
		"zeros":                entry("", "out = 2*a", texts{"a": "[0.0, 0.0]", "out": "[0.0, 0.0]"}),
		"not finite":           entry("float32 a -> out", "out = 2*a", texts{"a": "[nan, inf, -inf]"}),
		"bools":                entry("", "out = a > 100", texts{"a": "float32[8]"}),
		"read as zeros":        entry("a[n] -> out[n]", "out += a[::-1]", texts{"a": "float32[3,8]"}),
		"mask":                 masked,
		"at":                   at,
		"fold":                 fold,
	}) {
		t.Run(name, func(t *testing.T) {
			j := job(t, e)
			noError(t, b.Check(j)) // which also leaves the right answer in the pool's memory
			nothing := func(...any) ([]*elemwise.Array, error) { return nil, nil }
			if err := b.check(j, nothing); !errors.Is(err, ErrMismatch) {
				t.Errorf("writing nothing gave %v, want a mismatch", err)
			}
		})
	}
}

func TestCheckOfAnotherBody(t *testing.T) {
	b := open(t)
	const sum, mismatch = "float32 a[n] -> out", "output out: differs from the generic variant's in "
	for _, c := range []struct{ name, args, generic, tuned, a, want string }{
		{"last bit", "float32 a -> out", "out = 2*a", "out = a == 2 ? 4.0000005 : 2*a", "[1,2,3]",
			mismatch + "1 of 3 elements: the first, number 1 in memory, is 4.0000005 and not 4.0"},
		{"integer", "a -> out", "out = a", "out = a | 1", "[1,4611686018427387904,2]",
			mismatch + "2 of 3 elements: the first, number 1 in memory, is 4611686018427387905 and not 4611686018427387904"},
		{"rounding", sum, "out = sum(a)", "out = sum(a) + 0.01", "[[1000,24],[1,2]]", ""},
		{"lost term", sum, "out = sum(a)", "out = sum(a) - 1", "[[1000,24],[inf,2]]",
			mismatch + "1 of 2 elements: the first, number 0 in memory, is 1023.0 and not 1024.0"},
		{"rounding where terms cancel", sum, "out = sum(a)", "out = sum(a) + 0.01", "[1e6,-1e6]", ""},
		{"lost term where terms cancel", sum, "out = sum(a)", "out = sum(a) - 1", "[1e6,-1e6]",
			mismatch + "1 of 1 elements: the first, number 0 in memory, is -1.0 and not 0.0"},
	} {
		got := ""
		if err := b.check(job(t, entry(c.args, c.generic, texts{"a": c.a})), elemwise.MustKernel(c.args, c.tuned).CallAll); err != nil {
			got = err.Error()
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestCheckSeesAStoreOutsideTheView(t *testing.T) {
	b, j := open(t), job(t, entry("", "out = 2*a", texts{"a": "float32(1)", "out": "float32[9][::2]"}))
	overrun := func(args ...any) ([]*elemwise.Array, error) {
		call := args[1].(kernelfile.Call)
		call.Operands["out"] = call.Operands["out"].(*elemwise.Array).AsStrided([]int{9}, []int{1}, 0)
		return j.Kernel.CallAll(args...)
	}
	if err := b.check(j, overrun); !errors.Is(err, ErrMismatch) {
		t.Errorf("got %v, want a mismatch", err)
	}
}

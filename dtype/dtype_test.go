package dtype_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

type answers struct {
	Promote, Weak     map[string]string
	Cast              map[string]bool
	Float16, BFloat16 []struct {
		X    float64
		Bits uint16
	}
}

// check compares f with NumPy. Each key is the words of one question.
func check[T any](t *testing.T, want map[string]T, f func(words []string) T) {
	t.Helper()
	got := map[string]T{}
	for key := range want {
		got[key] = f(strings.Fields(key))
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("%d answers (-NumPy +got):\n%s", len(want), diff)
	}
}

func TestRulesAgreeWithNumPy(t *testing.T) {
	numpy := fixture.Load[answers](t)
	// bfloat16 must do whatever float16 does.
	for _, half := range []string{"float16", "bfloat16"} {
		parse := func(name string) dtype.Type { return fixture.Type(t, strings.Replace(name, "float16", half, 1)) }
		name := func(t dtype.Type) string { return strings.Replace(t.String(), half, "float16", 1) }
		check(t, numpy.Promote, func(words []string) string {
			var types []dtype.Type
			for _, word := range words {
				types = append(types, parse(word))
			}
			return name(dtype.Promote(types...))
		})
		kinds := map[string]dtype.Kind{"bool": dtype.Boolean, "int": dtype.Signed, "float": dtype.Float, "complex": dtype.Complex}
		check(t, numpy.Weak, func(w []string) string { return name(dtype.PromoteWeak(parse(w[0]), kinds[w[1]])) })
		rules := map[string]dtype.Casting{"no": dtype.No, "safe": dtype.Safe, "same_kind": dtype.SameKind, "unsafe": dtype.Unsafe}
		check(t, numpy.Cast, func(w []string) bool { return dtype.CanCast(parse(w[0]), parse(w[1]), rules[w[2]]) })
	}
	if got := dtype.Promote(dtype.Float16, dtype.BFloat16); got != dtype.Float32 {
		t.Errorf("float16 and bfloat16 promote to %v, want float32", got)
	}
}

func TestHalvesRoundAsNumPyDoes(t *testing.T) {
	numpy := fixture.Load[answers](t)
	for _, c := range numpy.Float16 {
		if got := dtype.NewF16(c.X); uint16(got) != c.Bits {
			t.Errorf("NewF16(%v) = %#x, want %#x", c.X, uint16(got), c.Bits)
		}
	}
	for _, c := range numpy.BFloat16 {
		if got := dtype.NewBF16(c.X); uint16(got) != c.Bits {
			t.Errorf("NewBF16(%v) = %#x, want %#x", c.X, uint16(got), c.Bits)
		}
	}
	got := fmt.Sprint(dtype.NewF16(math.NaN()), dtype.NewBF16(math.NaN()), dtype.NewF16(-2.5), dtype.NewBF16(384))
	if want := "NaN NaN -2.5 384"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParse(t *testing.T) {
	check(t, map[string]string{
		"BFloat16": "bfloat16 <nil>",
		"f32":      `dtype.Type(0) unknown type "f32": write float32`,
		"i8":       `dtype.Type(0) unknown type "i8": write int8 for 8 bits, or int64 for 8 bytes`,
	}, func(w []string) string {
		parsed, err := dtype.Parse(w[0])
		return fmt.Sprintf("%v %v", parsed, err)
	})
}

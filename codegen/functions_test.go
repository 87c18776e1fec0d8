package codegen_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// numpyTypes has, for each function, its results' types for some operands; see testdata/generate.py.
type numpyTypes struct{ Plain, WithOptions map[string]map[string]string }

var asOperand = strings.NewReplacer("2.5", "float", "2j", "complex", "True", "bool")

func operandNames(key string) []string {
	names := strings.Fields(key)
	for i, name := range names {
		if names[i] = asOperand.Replace(name); name == "2" {
			names[i] = "int"
		}
	}
	return names
}

// resultTypes returns those of all the outputs, or "" if the types are refused.
func resultTypes(t *testing.T, k *codegen.Kernel, inputs []string, options codegen.CheckOptions) string {
	t.Helper()
	p, err := k.Check(operandsOf(t, k, inputs), options)
	if errors.Is(err, codegen.ErrType) {
		return ""
	}
	noError(t, err)
	var types []string
	for _, i := range k.Outputs() {
		types = append(types, p.Type(i).String())
	}
	return strings.Join(types, " ")
}

func TestTheFunctionsAreNumPysAndAFewMore(t *testing.T) {
	want, got := map[string]bool{}, map[string]bool{}
	for name := range fixture.Load[numpyTypes](t).Plain {
		want[must(codegen.Lookup(name)).Name] = true
	}
	for _, f := range codegen.Functions() {
		got[f.Name] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-NumPy +got):\n%s", diff)
	}
}

func TestResultTypesAgreeWithNumPy(t *testing.T) {
	for name, want := range fixture.Load[numpyTypes](t).Plain {
		f, ready := must(codegen.Lookup(name)), must(codegen.ParseFunction(name))
		// A weak value is tried both as an operand of the function's own kernel, and as a literal.
		operands, literals := map[string]string{}, map[string]string{}
		for key := range want {
			given := strings.Fields(key)
			switch name {
			case "where":
				given = append([]string{"bool"}, given...)
			case "clip", "fma":
				given = append(given, given[1])
			}
			texts := []string{"a", "b", "c"}[:len(given)]
			for i, operand := range given {
				if operand[0] < 'a' {
					texts[i] = operand
				}
			}
			inputs, outputs := operandNames(strings.Join(given, " ")), strings.Join(f.Outputs, ", ")
			operands[key] = resultTypes(t, ready, inputs, codegen.CheckOptions{})
			k, err := codegen.Parse("a, b, c -> "+outputs, fmt.Sprintf("%s = %s(%s)", outputs, name, strings.Join(texts, ", ")))
			if literals[key] = ""; !errors.Is(err, codegen.ErrType) {
				literals[key] = resultTypes(t, must(k, err), append(inputs, "bool", "bool")[:3], codegen.CheckOptions{})
			}
		}
		if diff := cmp.Diff(want, operands) + cmp.Diff(want, literals); diff != "" {
			t.Errorf("%s (-NumPy +got):\n%s", name, diff)
		}
	}
}

func TestResultTypeAndCastingAgreeWithNumPy(t *testing.T) {
	for name, want := range fixture.Load[numpyTypes](t).WithOptions {
		ready, got := must(codegen.ParseFunction(name)), map[string]string{}
		for key := range want {
			parts := strings.Split(key, ";")
			options := codegen.CheckOptions{Casting: must(dtype.ParseCasting(parts[2]))}
			if parts[1] != "" {
				options.DType = fixture.Type(t, parts[1])
			}
			got[key] = resultTypes(t, ready, operandNames(parts[0]), options)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-NumPy +got):\n%s", name, diff)
		}
	}
}

func TestBfloat16GoesWhereverFloat16Does(t *testing.T) {
	for name, want := range fixture.Load[numpyTypes](t).Plain {
		ready := must(codegen.ParseFunction(name))
		for key, types := range want {
			if !strings.Contains(key, "float16") || slices.Contains([]string{"where", "clip", "fma"}, name) {
				continue
			}
			key, types = strings.ReplaceAll(key, "float16", "bfloat16"), strings.ReplaceAll(types, "float16", "bfloat16")
			if got := resultTypes(t, ready, operandNames(key), codegen.CheckOptions{}); got != types {
				t.Errorf("%s of %s gives %q, want %q", name, key, got, types)
			}
		}
	}
}

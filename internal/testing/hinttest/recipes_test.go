package hinttest_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// recipe is a case of testdata/recipes.py.
type recipe struct {
	Calls     map[string]string // by the left side of their row
	Condition string
	Within    string
	Kind      string                   // a key of signatures
	Wants     map[string]fixture.Array // by the operands' type
}

// tableRows returns the left side of each row of the table, for each of its names, and its right side.
func tableRows() map[string]string {
	rows := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile("../../../codegen/internal/hints/recipes.txt")))) {
		left, right, isRow := strings.Cut(strings.TrimSpace(line), " = ")
		if isRow && line[0] != '#' {
			names, _, _ := strings.Cut(left, "(")
			for name := range strings.SplitSeq(names, "|") {
				rows[name+left[len(names):]] = right
			}
		}
	}
	return rows
}

func TestEveryRecipeHasACase(t *testing.T) {
	rows, covered := tableRows(), map[string]string{}
	maps.DeleteFunc(rows, func(_, right string) bool { return right == "unsupported" })
	for _, r := range fixture.Load[answers](t).Recipes {
		maps.Copy(covered, r.Calls)
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(rows)), slices.Sorted(maps.Keys(covered))); diff != "" {
		t.Errorf("mend testdata/recipes.py, and run testdata/generate.py (-table +cases):\n%s", diff)
	}
}

// signatures lack their outputs.
var signatures = map[string]string{
	"elements": "x, y, z, u, v, i -> ",
	"rows":     "x[3], y[3], u[3], v[3], i[3], a[3,3], b[3,3] -> ",
}

// follow makes the mistake with each of the recipe's names, whose hints must agree.
func (r recipe) follow(t *testing.T, signature string, want fixture.Array) (f followed) {
	t.Helper()
	start := "write "
	if r.Condition != "" {
		start = "for " + r.Condition + ", write "
	}
	for _, call := range r.Calls {
		_, err := elemwise.NewKernel(signature+"out", "out = "+strings.Replace(r.Within, "{}", call, 1))
		clauses := strings.Split(hintOf(err), "; ")
		i := slices.IndexFunc(clauses, func(clause string) bool { return strings.HasPrefix(clause, start) })
		if i < 0 {
			t.Fatalf("the hint has nothing that starts %q: %v", start, err)
		}
		text := strings.Replace(r.Within, "{}", clauses[i][len(start):], 1)
		if f.text != "" && f.text != text {
			t.Errorf("%s is %s, but %s is %s", f.call, f.text, call, text)
		}
		f = followed{call, text, want}
	}
	return f
}

// followed is a call, the expression that its hint led to, and the call's answer.
type followed struct {
	call, text string
	want       fixture.Array
}

func TestRecipesGiveTheTrueAnswer(t *testing.T) {
	all := fixture.Load[answers](t)
	for typeName, inputs := range fixture.SampleMap(1, all.Operands) {
		for kind, signature := range signatures {
			t.Run(typeName+" "+kind, func(t *testing.T) {
				t.Parallel()
				var list []followed
				for _, r := range all.Recipes {
					if want, hasAnswer := r.Wants[typeName]; hasAnswer && r.Kind == kind {
						list = append(list, r.follow(t, signature, want))
					}
				}
				const outputsPerKernel = 56
				for some := range slices.Chunk(list, outputsPerKernel) {
					checkInOneKernel(t, inputs, signature, some)
				}
			})
		}
	}
}

func checkInOneKernel(t *testing.T, inputs operands, signature string, list []followed) {
	t.Helper()
	var outputs, statements []string
	for i, f := range list {
		name := fmt.Sprint("out", i)
		statements = append(statements, name+" = "+f.text)
		if signature == signatures["rows"] && len(f.want.Shape) > 1 {
			name += strings.ReplaceAll(fmt.Sprint(f.want.Shape[1:]), " ", ",")
		}
		outputs = append(outputs, name)
	}
	k, err := elemwise.NewKernel(signature+strings.Join(outputs, ", "), strings.Join(statements, "\n"))
	fixture.NoError(t, err)
	results, err := inputs.call(k, elemwise.Generic())
	fixture.NoError(t, err)
	for i, f := range list {
		if diff := inputs.differences(f.want, results[i]); diff != "" {
			t.Errorf("%s as %s (-want +got):\n%s", f.call, f.text, diff)
		}
	}
}

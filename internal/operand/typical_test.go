package operand

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
)

func TestTypicalShapes(t *testing.T) {
	in := func(dims ...string) codegen.Arg { return codegen.Arg{In: true, Dims: dims} }
	out := func(dims ...string) codegen.Arg { return codegen.Arg{Out: true, Dims: dims} }
	type sizes = map[string]int
	for name, c := range map[string]struct {
		args   []codegen.Arg
		given  sizes
		shapes [][]int
		dims   sizes
	}{
		"rows":         {[]codegen.Arg{in("n"), in(), out()}, nil, [][]int{{64, 1024}, {64}, {64}}, sizes{}},
		"matrices":     {[]codegen.Arg{in("n", "n"), in("n"), out("n")}, nil, [][]int{{64, 16, 16}, {64, 16}, {64, 16}}, sizes{}},
		"fixed":        {[]codegen.Arg{in("3"), out("2", "3")}, nil, [][]int{{64, 3}, {64, 2, 3}}, sizes{}},
		"three axes":   {[]codegen.Arg{in("a", "b", "c"), out()}, nil, [][]int{{64, 4, 4, 4}, {64}}, sizes{}},
		"only outputs": {[]codegen.Arg{in(), out("k")}, nil, [][]int{{64}, {64, 1024}}, sizes{"k": 1024}},
		"given":        {[]codegen.Arg{in("n"), out("k")}, sizes{"n": 7, "k": 0, "z": 1}, [][]int{{64, 7}, {64, 0}}, sizes{"k": 0, "z": 1}},
	} {
		shapes, dims := Typical{Rows: 64, Columns: 1024}.Shapes(c.args, c.given)
		if diff := cmp.Diff(c.shapes, shapes) + cmp.Diff(c.dims, dims); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

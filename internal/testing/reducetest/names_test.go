package reducetest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// States are named after the user's variables, so those can have the names of one another, or of the library's.
func TestStatesAreNamedAfterVariables(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signature, body string
		spelling        string // that the source must have
		want            int64
	}{
		{"x[n] -> out", "m = max(x); w = m - x; out = sum(w)", "core.max_x.value", 6},
		{"x[n] -> max_x", "max_x = max(x)", "core.max_x.value", 4},
		{"x[n] -> out", "X = 2*x; out = max(x) + max(x*x) + max(X)", "core.max_x_and_more.max_x2.value", 28},
		{"x[n] -> out", "X = max(x) - x; out = max(X)", "MaxX2 max_X;", 3},
		{"é[n] -> out", "out = max(é)", "core.max_v.value", 4},
		{"x[n] -> out", "reduce = x > 1; out = all(reduce) + max(x)", "all_reduce_fold", 4},
	} {
		scope := elemwise.NewScope(dev)
		k := elemwise.MustKernel(c.signature, c.body)
		x := must(elemwise.FromSlice(scope, []int64{1, 4, 2, 3}))
		if !strings.Contains(must(k.Source(x)), c.spelling) {
			t.Errorf("the source of %q lacks %s", c.body, c.spelling)
		}
		got := must(elemwise.ToSlice[int64](must(k.Call(x))))
		if diff := cmp.Diff([]int64{c.want}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.body, diff)
		}
		noError(t, scope.Close())
	}
}

package reducetest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Rows take whole vectors beside weights of twice their size, but only where that reads nothing past an array's end.
func TestNarrowRowsWithWideWeights(t *testing.T) {
	t.Parallel()
	dot := elemwise.MustKernel("x[n], w[n] -> out", "out = sum(x*w)")
	for _, c := range []struct{ rows, n, xSkip, wSkip, vec int }{
		{37, 768, 0, 0, 8}, {3, 264, 8, 4, 8}, {2, 300_000, 0, 0, 8},
		{37, 128, 0, 0, 4}, {37, 772, 0, 0, 4}, {37, 768, 4, 0, 4}, {37, 768, 0, 1, 4},
	} {
		x, w, want := make([]int16, c.xSkip+c.rows*c.n), make([]int32, c.wSkip+c.n), make([]int64, c.rows)
		for i := range c.rows * c.n {
			x[c.xSkip+i], w[c.wSkip+i%c.n] = int16(i%1009-500), int32(i%c.n%997)
			want[i/c.n] += int64(x[c.xSkip+i]) * int64(w[c.wSkip+i%c.n])
		}
		scope := elemwise.NewScope(dev)
		rows := must(elemwise.FromSlice(scope, x)).Index(elemwise.From(c.xSkip)).Reshape(c.rows, c.n)
		weights := must(elemwise.FromSlice(scope, w)).Index(elemwise.From(c.wSkip))
		if !strings.Contains(must(dot.Source(rows, weights)), fmt.Sprintf("VEC = %d,", c.vec)) {
			t.Errorf("%+v: the vectors have another length", c)
		}
		if diff := cmp.Diff(want, must(elemwise.ToSlice[int64](must(dot.Call(rows, weights))))); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c, diff)
		}
		noError(t, scope.Close())
	}
}

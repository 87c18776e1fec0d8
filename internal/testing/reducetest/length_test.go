package reducetest_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Such a kernel makes no pass over the elements, so its source has none of what a pass needs.
func TestABodyMayNeedOnlyTheLength(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x[n], a -> out", "out = a*n")
	scope := elemwise.NewScope(dev)
	a := must(elemwise.FromSlice(scope, []int64{1, 10}))
	for _, n := range []int{0, 3, 100} { // the generic variant, short rows and long ones
		x := must(elemwise.FromSlice(scope, make([]float32, 2*n))).Reshape(2, n)
		got := must(elemwise.ToSlice[int64](must(k.Call(x, a))))
		if diff := cmp.Diff([]int64{int64(n), int64(10 * n)}, got); diff != "" {
			t.Errorf("rows of %d (-want +got):\n%s", n, diff)
		}
	}
	noError(t, scope.Close())
}

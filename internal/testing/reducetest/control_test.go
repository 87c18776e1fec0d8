package reducetest_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Each body would fault, or never end, on a value that no element has.
func TestABodyRunsOnlyOnRealElements(t *testing.T) {
	t.Parallel()
	counts := make([]int64, 3*50)
	for i := range counts {
		counts[i] = int64(1 + i/50)
	}
	x := must(elemwise.FromSlice(dev, counts, 3, 50))
	for body, want := range map[string][]int64{
		"s = sum(x); for s < 1000 { s *= 2 }; out = max(x*s)":                      {1600, 3200, 3600},
		"t = 2**(x-1); if k > 0 { t = sum(t) } else { t = max(t) }; out = t":       {1, 100, 200},
		"t = 2**(x-1); s = sum(t); for range 2 { t = s; s = t + 1 }; out = s":      {52, 102, 202},
		"out = int64(0 < k + 0 < sum(x**k))":                                       {0, 1, 1},
		"out = k >= 0 ? sum(x**k, initial=2**k) + x @ x**k : 7":                    {7, 302, 1804},
		"t = x; if k > 1 { t = 5 }; for range k { t = t + x }; out = max(t + 0*x)": {1, 4, 11},
	} {
		out := must(elemwise.MustKernel("x[n], k -> out", body).Call(x, []int64{-1, 1, 2}))
		got, err := elemwise.ToSlice[int64](out)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got):\n%s", body, err, diff)
		}
	}
}

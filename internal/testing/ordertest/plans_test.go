package ordertest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// A pointwise or a reduce stage in these would mean that a key or a result is stored only to be read once.
func TestWhatIsFusedAndWhatIsSelected(t *testing.T) {
	const sorts = "histogram pass"
	for _, c := range []struct{ outputs, body, kernels string }{
		{"out[m]", "out = argsort(-abs(x))", sorts},
		{"out[m]", "out = 2 * sort(exp(x))[::-1]", sorts},
		{"out[m]", "out = lexsort((x, -x))", sorts},
		{"out[m]", "out = x[argsort(x % 1)]", sorts},
		{"out[m], at[m]", "out = sort(x); at = argsort(x)", sorts},
		{"out[m]", "out = sort(x)[::-1][:1000]", "filter"},
		{"out[m]", "out = argsort(x, descending=true)[5:50]", "filter"},
		{"out", "out = sort(x)[-2]", "filter"},
		{"out", "out = sort(x)[n // 2]", "select partition"},
		{"out", "s = sort(x); out = s[-1] - s[0]", "filter"},
		{"out[m]", "out = sort(x)[:3000]", "select partition network"},
		{"out[m]", "out = argsort(x)[-100000:]", "select partition " + sorts},
		{"out[m]", "out = partition(x * x, (10, -10))", "select partition"},
		{"out", "out = nanmedian(abs(x))", "select"},
		{"out[m]", "out = percentile(x, [25, 50, 75])", "select"},
		{"out[m]", "out = searchsorted(x, -x) - 1", "search"},
	} {
		k := elemwise.MustKernel("x[n] -> "+c.outputs, c.body)
		var kernels []string
		for _, launch := range fixture.Must(k.Explain(elemwise.Placeholder(dtype.Float32, 1<<24))).Kernels {
			kernels = append(kernels, strings.Fields(launch.Variant)[0])
		}
		if diff := cmp.Diff(c.kernels, strings.Join(slices.Compact(kernels), " ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.body, diff)
		}
		if _, err := k.Explain(elemwise.Placeholder(dtype.Float32, 1<<34)); err != nil {
			t.Errorf("%s of 2^34 elements: %v", c.body, err)
		}
	}
}

func TestALoopsSortsShareTheirLaunches(t *testing.T) {
	k := elemwise.MustKernel("x[m,n] -> out[m,n]", "for j := range m { out[j] = sort(x[j]) }")
	launches := func(rows int) int {
		return len(fixture.Must(k.Explain(elemwise.Placeholder(dtype.Float32, rows, 100))).Kernels)
	}
	if few, many := launches(10), launches(100000); few != many {
		t.Errorf("10 rows take %d launches, and 100,000 take %d", few, many)
	}
}

package ordertest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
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

func TestLoopsSortTheirRowsTogether(t *testing.T) {
	for _, body := range []string{
		"out[j] = sort(x[j])[1]",
		"out[j] = percentile(x[j], w)",
		"if x[j, 0] > 0 { out[j] = median(x[j]) }",
		"out[j] = median(x[j:j+w, 0])",
		"first = max(j-w, 0); out[j] = median(x[first:min(j+w+1, m), 0])",
		"out[j] = median(x[max(j-2, 0):j+3, max(j-3, 0):j+4])",
		"out[j] = median(x[max(j-w, 0):j+w+1, j:j+3])",
		"out[j] = median(int32(x[max(j-7, 0):j+8, 0]))",
	} {
		k := elemwise.MustKernel("x[m,n], w -> out[m]", "for j := range m { "+body+" }")
		call := fixture.Must(k.Explain(elemwise.Placeholder(dtype.Float32, 100000, 100), 20))
		if launches := len(call.Launches); launches > 8 {
			t.Errorf("%s takes %d launches", body, launches)
		}
	}
}

func TestABatchsMemoryDoesNotGrowWithTheCores(t *testing.T) {
	k := elemwise.MustKernel("x[n] -> out[n-300]", "for i := range n-300 { out[i] = mean(sort(x[i:i+301])[1:-1]) }")
	const cores, n = 1000, 100000
	if bytes := fixture.Must(k.Explain(elemwise.Placeholder(dtype.Float32, cores, n))).ScratchBytes; bytes > 4*cores*n {
		t.Errorf("it takes %d bytes, which is more than its input", bytes)
	}
}

func TestKeysAreNeverComputedWithFastMath(t *testing.T) {
	k := elemwise.MustKernel("x[n] -> out", "out = sum(sort(x*x - x) * x)").FastMath()
	got := map[string]bool{}
	for _, kernel := range fixture.Must(k.Explain(elemwise.Placeholder(dtype.Float32, 1<<20))).Kernels {
		got[strings.Fields(kernel.Variant)[0]] = codegen.HasFastMath(kernel.Source)
	}
	if diff := cmp.Diff(map[string]bool{"histogram": false, "pass": false, "split-rows": true}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

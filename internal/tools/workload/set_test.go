package workload

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

type texts = map[string]string

var check = fixture.NoError

var open = devicetest.Open

func job(t *testing.T, args, body string, operands texts) Job {
	t.Helper()
	j, err := Check(kernelfile.Entry{Definition: kernelfile.Definition{Args: args, Body: body}, Operands: operands})
	check(t, err)
	return j
}

// The types and texts are those of numpy.array(list, declared).
func TestLists(t *testing.T) {
	dev := open(t)
	for _, c := range []struct {
		text     string
		declared dtype.Type
		want     string
	}{
		{"[[1], [-2], ]", 0, "int64 [2 1] [[ 1]\n [-2]]"},
		{"[true, false]", 0, "bool [2] [ True False]"},
		{"[true, 2]", 0, "int64 [2] [1 2]"},
		{"[1, 2.5, nan]", 0, "float64 [3] [1.  2.5 nan]"},
		{"[1, 2j]", 0, "complex128 [2] [1.+0.j 0.+2.j]"},
		{"[9223372036854775808]", 0, "uint64 [1] [9223372036854775808]"},
		{"[1, 9223372036854775808]", 0, "float64 [2] [1.00000000e+00 9.22337204e+18]"},
		{"[[], []]", 0, "float64 [2 0] []"},
		{"[-128, 127, 1e2]", dtype.Int8, "int8 [3] [-128  127  100]"},
		{"[1, 18446744073709551615]", dtype.Uint64, "uint64 [2] [                   1 18446744073709551615]"},
		{"[0, 1]", dtype.Bool, "bool [2] [False  True]"},
		{"[0.1, -inf]", dtype.Float16, "float16 [2] [ 0.1 -inf]"},
		{"[1.5-2j]", dtype.Complex64, "complex64 [1] [1.5-2.j]"},
	} {
		args := "a -> out"
		if c.declared != 0 {
			args = c.declared.String() + " " + args
		}
		set, err := job(t, args, "out = a", texts{"a": c.text}).Load(dev)
		check(t, err)
		a := set.roots["a"]
		if diff := cmp.Diff(c.want, fmt.Sprint(a.DType(), a.Shape(), a)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.text, diff)
		}
	}
}

func TestRandom(t *testing.T) {
	dev := open(t)
	draw := func(seed string, n int) []float32 {
		a, err := Random(dev, seed, dtype.Float32, n)
		check(t, err)
		values, err := elemwise.ToSlice[float32](a)
		check(t, err)
		check(t, a.Close())
		return values
	}

	long := draw("a", pieceElements+1000)
	if !slices.Equal(long[:100], draw("a", 100)) {
		t.Error("one seed gave two sets of data")
	}
	if slices.Equal(long[:100], draw("b", 100)) {
		t.Error("two seeds gave one set of data")
	}
	for _, start := range []int{runElements, pieceElements} {
		part := long[start : start+1000]
		var sum, squares float64
		for _, x := range part {
			sum, squares = sum+float64(x), squares+float64(x*x)
		}
		if mean, variance := sum/1000, squares/1000; math.Abs(mean) > 0.15 || math.Abs(variance-1) > 0.2 {
			t.Errorf("from element %d: mean %.2f and variance %.2f, want 0 and 1", start, mean, variance)
		}
		if slices.Equal(part, long[:1000]) {
			t.Errorf("the data repeats from element %d", start)
		}
	}
}

// Each of the benchmark's workloads renders.
func TestBenchmarkFiles(t *testing.T) {
	var entries []kernelfile.Entry
	for _, name := range []string{"workloads", "reductions", "gufuncs"} {
		file, err := kernelfile.Load("../../../testdata/bench/" + name + ".toml")
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, file.Entries...)
	}
	for _, w := range entries {
		t.Run(w.Name, func(t *testing.T) {
			job, err := Check(w)
			if err != nil {
				t.Fatal(err)
			}
			operands, err := job.Placeholders()
			if err != nil {
				t.Fatal(err)
			}
			if _, err := job.Kernel.Source(operands.Args()...); err != nil {
				t.Error(err)
			}
		})
	}
}

package reducetest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

func wantLittleScratch(t *testing.T, name string, launch *plantest.Call, of dtype.Type, shape []int, downColumns bool) {
	t.Helper()
	input := layout.Size(shape) * of.Size()
	limit := input / 100
	// Tiles down columns are short. Those of a scan, which clears its scratch, each leave statuses.
	if isTiled := strings.HasPrefix(launch.Variant.String(), "tiled-parts"); isTiled && downColumns && launch.ZeroScratch {
		limit = input / 10
	} else if isTiled && downColumns {
		limit = input / 50
	}
	if launch.Scratch > 0 && launch.Scratch >= limit {
		t.Errorf("%s of %v%v takes %.2f%% as much scratch memory", name, of, shape, 100*float64(launch.Scratch)/float64(input))
	}
}

func TestScratchOfTheBenchmarks(t *testing.T) {
	t.Parallel()
	entries := must(kernelfile.Load("../../../testdata/bench/workloads.toml")).Entries
	for name := range strings.FieldsSeq("sum_all sum_rows sum_cols sum_short argmax_rows cumsum cumsum_cols sqdist cosine softmax layernorm_f16") {
		e := entries[slices.IndexFunc(entries, func(e kernelfile.Entry) bool { return e.Name == name })]
		k := must(codegen.Parse(e.Args, e.Body))
		operands := must(must(e.ParseOperands(k.Signatures())).Describe())
		var inputs []layout.Layout
		for _, arg := range k.Args()[:len(operands)] {
			inputs = append(inputs, operands[arg.Name].Layout)
		}
		axes, first := []int{-1}, operands[k.Args()[0].Name]
		if given := must(e.ParseOptions()).Axes; given.Given {
			axes = given.List.AppendTo(nil)
		}
		// These are all held to the bound for rows.
		wantLittleScratch(t, name, newPlanner(k, first.DType).plan(t, axes, inputs...), first.DType, first.Layout.Shape, false)
	}
}

func TestScratchOfCoresThatAreBarelySplit(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sum", "var", "cumsum", "cummax"} {
		for _, of := range []dtype.Type{dtype.Float16, dtype.Float32, dtype.Float64} {
			p := newPlanner(must(codegen.ParseFunction(name)), of)
			for _, few := range []int{1, 3, 8, 16, 22, 64, 576, 3325} {
				for n := 129; n < 300_000; n += 128 * (1 + n/8192) {
					for axis, shape := range [][]int{{n, few}, {few, n}} {
						wantLittleScratch(t, name, p.plan(t, []int{axis}, layout.C(shape)), of, shape, axis == 0)
					}
				}
			}
		}
	}
}

func TestScratchOfCoresThatAreSplit(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sum", "argmax", "var", "cumsum"} {
		for _, of := range []dtype.Type{dtype.Float16, dtype.Float32, dtype.Float64} {
			p := newPlanner(must(codegen.ParseFunction(name)), of)
			for _, size := range []int{1 << 20, 1 << 27} {
				for _, few := range []int{1, 2, 3, 4, 33, 100, 256, 1000, 4096} {
					for axis, shape := range [][]int{{size / few, few}, {few, size / few}} {
						wantLittleScratch(t, name, p.plan(t, []int{axis}, layout.C(shape)), of, shape, axis == 0)
					}
				}
			}
		}
	}
}

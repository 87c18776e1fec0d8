package reducetest_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// The sweep's long columns are scanned in tiles. It takes elements of 8 bytes to split them so far without.
const deepLength, deepWidth = 1<<20 + 4, 2

func wantDeepColumns(t *testing.T, k *codegen.Kernel, of dtype.Type) {
	t.Helper()
	l := layout.C([]int{deepLength, deepWidth})
	launch := newPlanner(k, of).plan(t, []int{0}, slices.Repeat([]layout.Layout{l}, len(k.Outputs()))...)
	if !strings.HasPrefix(launch.Variant.String(), "split-columns") || launch.Blocks <= deepWidth*launch.Threads {
		t.Fatalf("%d blocks of %v would not look back twice along split columns", launch.Blocks, launch.Variant)
	}
}

func TestDeepSplitColumnsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	wantDeepColumns(t, must(must(codegen.Parse(affineSignature, affineBody)).Fold(codegen.Accumulate, true)), dtype.Uint64)
	p, q, random := make([]uint64, deepLength*deepWidth), make([]uint64, deepLength*deepWidth), rand.New(rand.NewPCG(1, 2))
	for i := range p {
		p[i], q[i] = random.Uint64()|1, random.Uint64()
	}
	inputs := []*elemwise.Array{must(elemwise.FromSlice(dev, p, deepLength, deepWidth)), must(elemwise.FromSlice(dev, q, deepLength, deepWidth))}
	defer closeAll(inputs)
	got := must(elemwise.MustKernel(affineSignature, affineBody).Associative().AccumulateAll(inputs[0], inputs[1]))
	defer closeAll(got)
	for i := deepWidth; i < len(p); i++ {
		p[i], q[i] = p[i-deepWidth]*p[i], q[i-deepWidth]*p[i]+q[i]
	}
	for part, want := range [][]uint64{p, q} {
		for i, x := range must(elemwise.ToSlice[uint64](got[part])) {
			if x != want[i] {
				t.Fatalf("element %d of output %d is %d, want %d", i, part, x, want[i])
			}
		}
	}
}

func TestDeepSplitColumnsGiveTheSameBits(t *testing.T) {
	t.Parallel()
	wantDeepColumns(t, must(codegen.ParseFunction("cumsum")), dtype.Float64)
	values, random, runs := make([]float64, deepLength*deepWidth), rand.New(rand.NewPCG(1, 2)), 100
	if isThinned() {
		runs = fixture.SampleSize(3, 2)
	}
	for i := range values {
		values[i] = random.NormFloat64()
	}
	x := must(elemwise.FromSlice(dev, values, deepLength, deepWidth))
	defer x.Close()
	results := map[uint32]bool{}
	for range runs {
		out := must(elemwise.Ufunc("cumsum").Call(x, elemwise.Axis(0)))
		results[digest(out)] = true
		noError(t, out.Close())
	}
	if len(results) != 1 {
		t.Errorf("%d runs gave %d results", runs, len(results))
	}
}

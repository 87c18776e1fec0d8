package elemwise_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// In a pattern, each letter is an axis of random size, and a leading T transposes. An axis of size 1
// is dropped from the loop, which makes another pattern of those with more than two.
var broadcastPatterns = map[string]struct{ least, most float64 }{
	"mn n": {1, 16384}, "mn m1": {1, 16384}, "m1 1n": {1, 16384}, "mn Tnm": {1, 16384},
	"abc c": {1, 600}, "abc a1c": {2, 600}, "abcd b11": {2, 128}, "abcd a1c1": {2, 128},
}

func TestAThousandShapesOfAPatternNeedFewVariants(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "out = a + b")
	for pattern, limits := range broadcastPatterns {
		for _, as := range []dtype.Type{dtype.Uint8, dtype.Float32} {
			sources, rng := map[string]bool{}, rand.New(rand.NewPCG(3, 4))
			for range fixture.SampleSize(1000, 100) {
				sizes := map[rune]int{'1': 1}
				for _, axis := range "abcdmn" {
					sizes[axis] = int(limits.least * math.Pow(limits.most/limits.least, rng.Float64()))
				}
				var args []any
				for axes := range strings.FieldsSeq(pattern) {
					args = append(args, placeholderOf(as, axes, sizes))
				}
				sources[must(k.Source(args...))] = true
			}
			if len(sources) > 8 {
				t.Errorf("%s of %v needs %d variants, want at most 8", pattern, as, len(sources))
			}
		}
	}
}

func placeholderOf(t dtype.Type, axes string, sizes map[rune]int) *elemwise.Array {
	axes, isTransposed := strings.CutPrefix(axes, "T")
	var shape []int
	for _, axis := range axes {
		shape = append(shape, sizes[axis])
	}
	if isTransposed {
		return elemwise.Placeholder(t, shape...).Transpose()
	}
	return elemwise.Placeholder(t, shape...)
}

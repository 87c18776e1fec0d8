package layout_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/internal/layout"
)

func TestStridedViewsAgreeWithTheirElements(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	parent := layout.Layout{Shape: []int{20}, Strides: []int{-1}, Offset: 25} // from 25 down to 6
	for range 5000 {
		want := layout.Layout{Offset: rng.IntN(30)}
		for range rng.IntN(4) {
			want.Shape, want.Strides = append(want.Shape, 1+rng.IntN(3)), append(want.Strides, rng.IntN(15)-7)
		}
		offsets := slices.Sorted(slices.Values(elements(want)))
		inside := offsets[0] >= 6 && offsets[len(offsets)-1] <= 25

		got, err := parent.AsStrided(want.Shape, want.Strides, want.Offset-parent.Offset)
		if (err == nil) != inside || inside && !slices.Equal(elements(got), elements(want)) {
			t.Fatalf("%+v: got %+v and error %v", want, got, err)
		}
		if count := len(offsets); len(slices.Compact(offsets)) < count && !want.MayRepeat() {
			t.Fatalf("%+v repeats an element unnoticed", want)
		}
	}

	for _, huge := range []int{math.MinInt, math.MaxInt, 1 << 62} {
		_, strideErr := parent.AsStrided([]int{5}, []int{huge}, 0)
		_, offsetErr := parent.AsStrided(nil, nil, huge)
		if strideErr == nil || offsetErr == nil {
			t.Errorf("%d passed as a stride (%v) or an offset (%v)", huge, strideErr, offsetErr)
		}
	}
}

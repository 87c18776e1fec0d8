package workload

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// elementsOf returns an operand's elements as a benchmark gets them.
func elementsOf[T uint8 | int16 | int64 | float32 | bool](t *testing.T, text string) []T {
	t.Helper()
	tiles := NewTiles(open(t))
	set, err := job(t, "a -> out", "out = a", texts{"a": text}).LoadTiled(tiles)
	check(t, err)
	elements, err := elemwise.ToSlice[T](set.roots["a"])
	check(t, err)
	check(t, set.Close())
	check(t, tiles.Close())
	return elements
}

func distinct[T uint8 | int64 | float32](elements []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(elements)))
}

func TestLimitedData(t *testing.T) {
	for _, c := range []struct{ want, got any }{
		{[]int64{0, 1, 2, 3, 4}, distinct(elementsOf[int64](t, "int64[200].below(5)"))},
		{[]float32{0, 1, 2}, distinct(elementsOf[float32](t, "float32[200].below(3)"))},
		{[]uint8{0, 0, 0}, elementsOf[uint8](t, "uint8[3].below(1)")},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestOrderedData(t *testing.T) {
	var quarters []int16
	for _, x := range elementsOf[int16](t, "int16[4].ascending(0)") {
		quarters = append(quarters, x>>14)
	}
	for _, c := range []struct{ want, got any }{
		{[]int16{-2, -1, 0, 1}, quarters},
		{[]bool{true, true, false, false}, elementsOf[bool](t, "bool[4].descending(-1)")},
		{[]uint8{0, 0, 1, 1, 2, 2, 0, 0, 1, 1, 2, 2}, elementsOf[uint8](t, "uint8[2,3,2].ascending(1).below(3)")},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}

	long := elementsOf[float32](t, "float32[1100000].ascending(0)")
	if !slices.IsSorted(long) {
		t.Error("a row that is longer than a tile is out of order")
	}
	if x := long[len(long)*975/1000]; math.Abs(float64(x)-1.96) > 0.001 {
		t.Errorf("the 97.5th percentile is %v, want the standard normal's 1.96", x)
	}
}

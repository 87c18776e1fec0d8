package workload

import (
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// visit returns the elements that a layout has, and the sectors that they lie in.
func visit(l layout.Layout, elementBytes int) (elements, sectors int) {
	offsets := map[int]bool{l.Offset: true}
	for axis, size := range l.Shape {
		next := map[int]bool{}
		for offset := range offsets {
			for i := range size {
				next[offset+i*l.Strides[axis]] = true
			}
		}
		offsets = next
	}
	touched := map[int]bool{}
	for offset := range offsets {
		touched[offset*elementBytes/sectorBytes] = true
	}
	return len(offsets), len(touched)
}

func TestSectorsOfSlices(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		rank := 1 + rng.IntN(4)
		shape, index := make([]int, rank), make([]layout.Index, rank)
		for axis := range shape {
			shape[axis] = 1 + rng.IntN([]int{400, 90, 20, 10}[rank-1])
			step := []int{1, 1, 1, -1, 2, -2, 3, 5, 33}[rng.IntN(9)]
			index[axis] = layout.Index{Start: rng.IntN(shape[axis]), HasStart: rng.IntN(2) == 0, Step: step, HasStep: true}
		}
		l, err := layout.C(shape).Index(index)
		check(t, err)
		l, err = l.Transpose(rng.Perm(rank))
		check(t, err)
		l, err = l.BroadcastTo(append([]int{2}, l.Shape...))
		check(t, err)

		size := 1 << rng.IntN(5)
		elements, sectors := visit(l, size)
		want := sectors * sectorBytes
		if low, high := l.Bounds(); elements == high-low+1 {
			want = elements * size
		}
		if got := newFootprint(l, size).bytes(); got != want {
			t.Fatalf("%+v of %d-byte elements: %d bytes, want %d", l, size, got, want)
		}
	}
}

func TestSectorsOfAnyStrides(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	counted, touched := 0, 0
	for range 3000 {
		l, size := layout.Layout{Offset: rng.IntN(40)}, 1<<rng.IntN(5)
		for range 1 + rng.IntN(3) {
			l.Shape, l.Strides = append(l.Shape, 1+rng.IntN(12)), append(l.Strides, rng.IntN(24))
		}
		_, want := visit(l, size)
		got := newFootprint(l, size).sectors()
		if got < want || got > want && !l.Unbroadcast().MayRepeat() {
			t.Fatalf("%+v of %d-byte elements: %d sectors, want %d", l, size, got, want)
		}
		counted, touched = counted+got, touched+want
	}
	if float64(counted) > 1.1*float64(touched) {
		t.Errorf("%d sectors in all, want about %d", counted, touched)
	}
}

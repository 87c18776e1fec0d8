package layout_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// view is a layout's shape, and the offsets of its elements in C order.
type view struct{ Shape, Elements []int }

type answers struct {
	Index, Reshape []struct {
		Of    layout.Layout
		Index string
		Shape []int
		Want  *view // nil where NumPy refuses
	}
	Order []struct {
		Inputs []layout.Layout
		Want   layout.Layout
	}
}

func elements(l layout.Layout) []int {
	offsets := []int{l.Offset}
	for axis, n := range l.Shape {
		var next []int
		for _, offset := range offsets {
			for i := range n {
				next = append(next, offset+i*l.Strides[axis])
			}
		}
		offsets = next
	}
	return offsets
}

func viewOf(l layout.Layout, err error) *view {
	if err != nil {
		return nil
	}
	return &view{l.Shape, elements(l)}
}

func slice(l layout.Layout, text string) (layout.Layout, error) {
	index, err := layout.ParseIndex(text)
	if err != nil {
		return l, err
	}
	return l.Index(index)
}

func TestViewsAgreeWithNumPy(t *testing.T) {
	numpy := fixture.Load[answers](t)
	for _, c := range numpy.Index {
		if diff := cmp.Diff(c.Want, viewOf(slice(c.Of, c.Index)), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%v[%s] (-NumPy +got):\n%s", c.Of, c.Index, diff)
		}
	}
	for _, c := range numpy.Reshape {
		if diff := cmp.Diff(c.Want, viewOf(c.Of.Reshape(c.Shape))); diff != "" {
			t.Errorf("%v reshaped to %v (-NumPy +got):\n%s", c.Of, c.Shape, diff)
		}
	}
	for _, c := range numpy.Order {
		if diff := cmp.Diff(elements(c.Want), elements(layout.K(c.Want.Shape, c.Inputs))); diff != "" {
			t.Errorf("order K of %v (-NumPy +got):\n%s", c.Inputs, diff)
		}
	}
}

func TestHugeBoundsDoNotOverflow(t *testing.T) {
	l := layout.C([]int{3, 2})
	for text, want := range map[string][]int{
		"::99999999999999999999":                     {0, 1},
		"::-99999999999999999999":                    {4, 5},
		"-99999999999999999999:99999999999999999999": {0, 1, 2, 3, 4, 5},
	} {
		if diff := cmp.Diff(want, viewOf(slice(l, text)).Elements); diff != "" {
			t.Errorf("[%s] (-want +got):\n%s", text, diff)
		}
	}
	if layout.CheckShape([]int{math.MaxInt, 2}) == nil || layout.CheckShape([]int{1 << 32, 0, 1 << 32}) == nil {
		t.Error("a shape whose strides overflow was accepted")
	}
}

func randomView(rng *rand.Rand) layout.Layout {
	shapes := [][]int{{120}, {10, 12}, {12, 10}, {4, 5, 6}, {2, 3, 4, 5}}
	l := layout.C(shapes[rng.IntN(len(shapes))])
	var index []layout.Index
	for _, n := range l.Shape {
		step := []int{1, 1, 2, 3, -1, -2}[rng.IntN(6)]
		index = append(index, layout.Index{Start: rng.IntN(n), HasStart: rng.IntN(2) == 0, Step: step, HasStep: true})
	}
	l, _ = l.Index(index)
	l, _ = l.Transpose(rng.Perm(len(l.Shape)))
	return l
}

func TestOverlapIsExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	seen := map[bool]int{}
	for range 5000 {
		a, b := randomView(rng), randomView(rng)
		inB := elements(b)
		want := slices.ContainsFunc(elements(a), func(offset int) bool { return slices.Contains(inB, offset) })
		if seen[want]++; layout.MayOverlap(a, b) != want {
			t.Fatalf("MayOverlap(%v, %v) = %v", a, b, !want)
		}
	}
	if seen[true] < 500 || seen[false] < 500 {
		t.Errorf("the cases are lopsided: %v", seen)
	}
}

func TestLargeInterleavedViewsDoNotOverlap(t *testing.T) {
	l := layout.C([]int{1 << 20, 1 << 20})
	for _, pair := range [][2]string{{":, ::2", ":, 1::2"}, {":, :1000", ":, 1000:"}, {"::2, ::3", "1::2, ::5"}} {
		a, _ := slice(l, pair[0])
		b, _ := slice(l, pair[1])
		if layout.MayOverlap(a, b) {
			t.Errorf("[%s] and [%s] are said to overlap", pair[0], pair[1])
		}
	}
}

func TestCoalesce(t *testing.T) {
	shape := []int{2, 3, 4}
	c, f := layout.C(shape), layout.F(shape)
	backwards, _ := slice(c, "::-1, ::-1, ::-1")
	for name, test := range map[string]struct {
		in, out layout.Layout
		want    layout.Layout // the loop over the input
	}{
		"C order":   {c, c, layout.Layout{Shape: []int{24}, Strides: []int{1}}},
		"F order":   {f, f, layout.Layout{Shape: []int{24}, Strides: []int{1}}},
		"a row":     {layout.C([]int{4}), c, layout.Layout{Shape: []int{4, 6}, Strides: []int{1, 0}}},
		"backwards": {c, backwards, layout.Layout{Shape: []int{24}, Strides: []int{-1}, Offset: 23}},
		"crossed":   {c, f, layout.Layout{Shape: []int{2, 3, 4}, Strides: []int{12, 4, 1}}},
	} {
		var loop layout.Loop
		loop.Coalesce(shape, []*layout.Layout{&test.in, &test.out}, 1)
		got := layout.Layout{Shape: loop.Shape, Offset: loop.Offsets[0]}
		for axis := range loop.Shape {
			got.Strides = append(got.Strides, loop.Stride(axis, 0))
		}
		if diff := cmp.Diff(test.want, got); diff != "" || !loop.IsFlat(1) {
			t.Errorf("%s: output flat: %v; (-want +got):\n%s", name, loop.IsFlat(1), diff)
		}
	}
}

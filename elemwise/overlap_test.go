package elemwise_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
)

func TestOutputOverlapsATransposedInput(t *testing.T) {
	t.Parallel()
	const n = 512
	x, want := counting[int32](n, n), make([]int32, n*n)
	for i := range want {
		want[i] = (n - 1) * int32(i/n-i%n)
	}
	noError(t, elemwise.MustKernel("", "x -= y").Run(x, x.T()))
	wantElements(t, x, want...)
}

func TestOverlappingViews(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("", "out = a + b")
	for _, c := range []struct {
		a, b, out string
		want      []int32
	}{
		{":-1", "1:", "1:", []int32{0, 1, 3, 5, 7, 9}},
		{"::-1", ":", ":", []int32{5, 5, 5, 5, 5, 5}},
		{":", "2", ":", []int32{2, 3, 4, 5, 6, 7}},
		{"::2", "::2", "1::2", []int32{0, 0, 2, 4, 4, 8}},
	} {
		x := counting[int32](6)
		noError(t, k.Run(x.Slice(c.a), x.Slice(c.b), x.Slice(c.out)))
		wantElements(t, x, c.want...)
	}

	x := counting[int32](6)
	noError(t, x.Slice("1:").CopyFrom(x.Slice(":-1")))
	wantElements[int32](t, x, 0, 0, 1, 2, 3, 4)

	// Each output is in step with the other's input.
	y := counting[int32](6)
	noError(t, elemwise.MustKernel("a, b -> p, q", "p = b; q = a").Run(x, y, x, y))
	wantElements[int32](t, x, 0, 1, 2, 3, 4, 5)
	wantElements[int32](t, y, 0, 0, 1, 2, 3, 4)
}

func TestSlidingWindowsCanOnlyBeRead(t *testing.T) {
	t.Parallel()
	x := counting[int32](5)
	windows := x.Slice("1:").AsStrided([]int{3, 2}, []int{1, 1}, 0)
	wantElements[int32](t, call("out = a*2", windows), 2, 4, 4, 6, 6, 8)
	wantError(t, windows.CopyFrom(0), elemwise.ErrOverlap, `output "dst" is a broadcast or strided view whose elements may overlap: pass a copy`)
	wantError(t, x.Slice("1:").AsStrided([]int{2}, []int{-1}, 0).Err(), elemwise.ErrShape,
		"shape (2,) with strides (-1,) and offset 0 reaches outside an array of shape (4,)")
}

func TestOutputsMustNotOverlap(t *testing.T) {
	t.Parallel()
	k, x := elemwise.MustKernel("-> p, q", "p = 1; q = 2"), counting[int32](4)
	wantError(t, k.Run(x.Slice(":3"), x.Slice("1:")), elemwise.ErrOverlap, `outputs "p" and "q" overlap: give each its own memory`)
	wantError(t, k.Run(x.Slice(":1").BroadcastTo(2), x.Slice("2:")), elemwise.ErrOverlap,
		`output "p" is a broadcast or strided view whose elements may overlap: pass a copy`)
	wantElements[int32](t, x, 0, 1, 2, 3)

	noError(t, k.Run(x.Slice("::2"), x.Slice("1::2")))
	wantElements[int32](t, x, 1, 2, 1, 2)
}

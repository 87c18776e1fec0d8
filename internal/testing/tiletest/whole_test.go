package tiletest_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
)

// whole is a body on whole arrays, and what it gives in plain Go. Its results are exact in every type.
type whole struct {
	signature, body string
	inGo            func(in []grid, at []int) int // the element of the output at an index
}

// wholeCall is one whose inputs have some shapes and one type.
type wholeCall struct {
	name string
	whole
	dtype  dtype.Type
	shapes [][]int
	marks  string // that its source must have, with bars between them
}

// grid is an input on the host. Its numbers are from 0 to 7.
type grid struct {
	shape  []int
	values []int32
}

func randomGrid(r *rand.Rand, shape []int) grid {
	g := grid{shape, make([]int32, layout.Size(shape))}
	for i := range g.values {
		g.values[i] = r.Int32N(8)
	}
	return g
}

// at returns an element, or 0 outside the array. It broadcasts an index that has more axes.
func (g grid) at(index ...int) int {
	offset := 0
	for axis, i := range index[len(index)-len(g.shape):] {
		if i < 0 || i >= g.shape[axis] {
			return 0
		}
		offset = offset*g.shape[axis] + i
	}
	return int(g.values[offset])
}

// near is at, after the last places of an index have moved.
func (g grid) near(index []int, moves ...int) int {
	moved := append(make([]int, 0, 8), index...)
	for i, move := range moves {
		moved[len(moved)-len(moves)+i] += move
	}
	return g.at(moved...)
}

// around is near, for an array whose ends are joined.
func (g grid) around(index []int, moves ...int) int {
	moved := append(make([]int, 0, 8), index...)
	for i, move := range moves {
		axis := len(moved) - len(moves) + i
		moved[axis] = (moved[axis] + move + g.shape[axis]) % g.shape[axis]
	}
	return g.at(moved...)
}

func (c wholeCall) check(t *testing.T) {
	t.Parallel()
	dev, r := devicetest.Open(t), rand.New(rand.NewPCG(1, 2))
	var grids []grid
	var args []any
	for _, shape := range c.shapes {
		g := randomGrid(r, shape)
		grids = append(grids, g)
		args = append(args, converted(t, must(elemwise.FromSlice(dev, g.values, shape...)), c.dtype))
	}
	k := elemwise.MustKernel(c.signature, c.body)
	wantMarks(t, k, args, c.marks)
	wantElements(t, must(k.Call(args...)), func(at []int) int { return c.inGo(grids, at) })
}

// converted runs the generic variant, so that all shapes share its code.
func converted(t *testing.T, a *elemwise.Array, to dtype.Type) *elemwise.Array {
	t.Helper()
	out := must(elemwise.Empty(a.Device(), to, a.Shape()...))
	noError(t, convert.Run(a, out, elemwise.Generic(), elemwise.Casting(dtype.Unsafe)))
	return out
}

var convert = elemwise.MustKernel("a -> out", "out = real(a)")

func wantMarks(t *testing.T, k *elemwise.Kernel, args []any, marks string) {
	t.Helper()
	source := must(k.Source(args...))
	for mark := range strings.SplitSeq(marks, "|") {
		if !strings.Contains(source, mark) {
			t.Errorf("the source lacks %q", mark)
		}
	}
}

func wantElements(t *testing.T, out *elemwise.Array, element func(at []int) int) {
	t.Helper()
	shape := out.Shape()
	at := make([]int, len(shape))
	for _, got := range must(elemwise.ToSlice[int32](converted(t, out, dtype.Int32))) {
		if want := element(at); int(got) != want {
			t.Fatalf("at %v of %v (-want +got):\n%s", at, shape, cmp.Diff(want, int(got)))
		}
		for axis, n := range slices.Backward(shape) {
			at[axis] = (at[axis] + 1) % n
			if at[axis] != 0 {
				break
			}
		}
	}
}

package tiletest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	rolled = whole{
		"u[h,w] -> out[h,w]", "out = roll(u, 1, axis=0) + 2*roll(u, -1, axis=0) + 3*roll(u, 1, axis=1) + 4*u",
		func(in []grid, at []int) int {
			u := in[0]
			return u.around(at, -1, 0) + 2*u.around(at, 1, 0) + 3*u.around(at, 0, -1) + 4*u.at(at...)
		},
	}
	rolledPlanes = whole{
		"u[b,h,w] -> out[b,h,w]", "out = roll(u, (1, -1), axis=(1, 2)) + u",
		func(in []grid, at []int) int { return in[0].around(at, -1, 1) + in[0].at(at...) },
	}
	rolledAndScaled = whole{"u[h,w], s[w] -> out[h,w]", "out = roll(u, 1, axis=1) * s", func(in []grid, at []int) int {
		return in[0].around(at, -1) * in[1].at(at...)
	}}
	rolledAcross = whole{"u[h,w] -> out[w,h]", "out = roll(u.T, 1, axis=0) + 1", func(in []grid, at []int) int {
		return in[0].around([]int{at[1], at[0]}, -1) + 1
	}}
	padded = whole{"x[n] -> out[m]", "out = pad(x + 1, 2) - 1", func(in []grid, at []int) int {
		if i := at[len(at)-1]; i < 2 || i >= in[0].shape[len(at)-1]+2 {
			return -1
		}
		return in[0].near(at, -2)
	}}
	edgesRepeated = whole{
		"u[h,w] -> out[h,w]", "p = pad(u, 1, mode='edge'); out = p[:-2, :-2] + 2*p[2:, 1:-1] + 3*p[1:-1, 2:]",
		func(in []grid, at []int) int {
			u, i, j := in[0], at[0], at[1]
			below, right := min(i+1, u.shape[0]-1), min(j+1, u.shape[1]-1)
			return u.at(max(i-1, 0), max(j-1, 0)) + 2*u.at(below, j) + 3*u.at(i, right)
		},
	}
	zerosAround = whole{
		"u[h,w] -> out[h,w]", "p = pad(u, 1); out = p[:-2, :-2] + 2*p[2:, 1:-1] + 3*p[1:-1, 2:] + u",
		func(in []grid, at []int) int {
			u := in[0]
			return u.near(at, -1, -1) + 2*u.near(at, 1, 0) + 3*u.near(at, 0, 1) + u.at(at...)
		},
	}
	// The corners of the interior are on one side of its diagonal, so the guess is wrong for half of the elements.
	triangle = whole{
		"u[h,w] -> out[h,w]", "out = triu(roll(u, 1, axis=0) + roll(u, 1, axis=1) + roll(u, -1, axis=1))",
		func(in []grid, at []int) int {
			if at[0] > at[1] {
				return 0
			}
			return in[0].around(at, -1, 0) + in[0].around(at, -1) + in[0].around(at, 1)
		},
	}
	lookedUp = whole{"table[v,d], ids[n] -> out[n,d]", "out = table[ids - 4] * 2", func(in []grid, at []int) int {
		return 2 * in[0].around([]int{in[1].at(at[0]), at[1]}, -4, 0)
	}}
	overlappingPool = whole{
		"x[h,w] -> out[p,q]", "out = x[:-2:2, :-2:2] + 2*x[2::2, :-2:2] + 3*x[1:-1:2, 1:-1:2] + 4*x[:-2:2, 2::2]",
		func(in []grid, at []int) int {
			i, j := 2*at[0], 2*at[1]
			return in[0].at(i, j) + 2*in[0].at(i+2, j) + 3*in[0].at(i+1, j+1) + 4*in[0].at(i, j+2)
		},
	}
)

// box adds up the slices of u at each place of a window that is 3 long along some axes.
func box(rank int) whole {
	moves, slices := [][]int{nil}, []string{""}
	for range rank {
		var longerMoves [][]int
		var longerSlices []string
		for i := range moves {
			for move, slice := range []string{":-2,", "1:-1,", "2:,"} {
				longerMoves = append(longerMoves, append([]int{move}, moves[i]...))
				longerSlices = append(longerSlices, slice+slices[i])
			}
		}
		moves, slices = longerMoves, longerSlices
	}
	var terms []string
	for i, slice := range slices {
		terms = append(terms, fmt.Sprintf("%d*u[%s]", i%2+1, strings.TrimSuffix(slice, ",")))
	}
	signature := fmt.Sprintf("u[%s] -> out[%s]", "a,b,c"[:2*rank-1], "p,q,r"[:2*rank-1])
	return whole{signature, "out = " + strings.Join(terms, " + "), func(in []grid, at []int) (sum int) {
		for i := range moves {
			sum += (i%2 + 1) * in[0].near(at, moves[i]...)
		}
		return sum
	}}
}

func TestStripsAgreeWithGo(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.Sample(4, []wholeCall{
		{"a ragged last band", rolled, dtype.Float32, [][]int{{523, 509}}, "AXIS = 1|SPACING = 1;"},
		{"short rows", rolled, dtype.Float64, [][]int{{90_001, 3}}, "AXIS = 1|SPACING = 32"},
		{"few rows", rolled, dtype.Int32, [][]int{{3, 90_001}}, "AXIS = 0|SPACING = 32"},
		{"small planes", rolledPlanes, dtype.Complex128, [][]int{{7603, 5, 7}}, "AXIS = 2|SPACING = 1;"},
		{"batches", rolled, dtype.Int16, [][]int{{61, 67, 65}}, "const Strip strip"},
		{"a look-up of long rows", lookedUp, dtype.Int32, [][]int{{5, 1000}, {301}}, "BadIndex&|AXIS = 0"},
		{"bytes", rolledAndScaled, dtype.Uint8, [][]int{{531, 508}, {508}}, "const Strip strip"},
		{"odd rows of halves", rolledAndScaled, dtype.Float16, [][]int{{531, 509}, {509}}, "const Strip strip|VEC = 1"},
		{"transposed", rolledAcross, dtype.Float32, [][]int{{523, 509}}, "const Strip strip"},
		{"one axis", padded, dtype.Float32, [][]int{{1<<18 + 77}}, "RANK = 1|AXIS = 0"},
		{"one axis of bytes", padded, dtype.Int8, [][]int{{1<<18 + 76}}, "RANK = 1|AXIS = 0"},
		{"clamped indices", edgesRepeated, dtype.Int8, [][]int{{261, 1028}}, "interior::body("},
		{"masked fetches", zerosAround, dtype.Uint8, [][]int{{261, 1028}}, "interior::body("},
		{"masked fetches of floats", zerosAround, dtype.Float32, [][]int{{261, 1028}}, "interior::body("},
		{"a bad guess", triangle, dtype.Uint8, [][]int{{523, 523}}, "interior::body("},
		{"a look-up", lookedUp, dtype.Int32, [][]int{{5, 36}, {7603}}, "BadIndex&"},
		{"nine views", box(2), dtype.Float32, [][]int{{523, 509}}, "u_data + strip.offset(u_strides, u, 2)"},
		{"nine views of bytes", box(2), dtype.Uint8, [][]int{{523, 510}}, "u_data + strip.offset(u_strides, u, 2)"},
		{"nine views of short rows", box(2), dtype.Int32, [][]int{{90_001, 5}}, "const Strip strip"},
		{"27 views", box(3), dtype.Float32, [][]int{{2, 33, 69, 71}}, "u_data + strip.offset(u_strides, u, 2)"},
		{"steps", overlappingPool, dtype.Float32, [][]int{{1047, 1019}}, "x_data + strip.offset(x_strides, u, 1)"},
	}) {
		t.Run(c.name, c.check)
	}
}

// The last band overlaps the one before, whose elements may have their new values by then.
func TestStripsUpdateEachElementOnce(t *testing.T) {
	t.Parallel()
	for _, old := range []string{"x", "table[x]"} {
		dev, r := devicetest.Open(t), rand.New(rand.NewPCG(1, 2))
		x, u := randomGrid(r, []int{90_001, 3}), randomGrid(r, []int{90_001, 3})
		updated := must(elemwise.FromSlice(dev, x.values, x.shape...))
		args := []any{updated, must(elemwise.FromSlice(dev, u.values, u.shape...)), must(elemwise.FromSlice(dev, countTo(8)))}
		k := elemwise.MustKernel("x[h,w], u[h,w], table[v] -> x[h,w]", "x = "+old+" + 8 + roll(u, 1, axis=0)")
		wantMarks(t, k, args, "const Strip strip")
		noError(t, k.Run(args...))
		wantElements(t, updated, func(at []int) int { return x.at(at...) + 8 + u.around(at, -1, 0) })
	}
}

func TestAStripReportsABadIndex(t *testing.T) {
	t.Parallel()
	dev, k := devicetest.Open(t), elemwise.MustKernel(lookedUp.signature, lookedUp.body)
	table := must(elemwise.FromSlice(dev, make([]int32, 5*36), 5, 36))
	for _, row := range []int{0, 4001, 7602} {
		ids := make([]int32, 7603)
		ids[row] = 77
		args := []any{table, must(elemwise.FromSlice(dev, ids))}
		wantMarks(t, k, args, "BadIndex&")
		_, err := elemwise.ToSlice[int32](must(k.Call(args...)))
		if !errors.Is(err, elemwise.ErrFault) || !strings.Contains(err.Error(), "73") {
			t.Errorf("a bad index in row %d gave %v, want a fault that names 73", row, err)
		}
	}
}

func TestStripsReachPast32Bits(t *testing.T) {
	t.Parallel()
	if devicetest.IsSlow() {
		t.Skip("needs a GPU: the array takes 4 GiB")
	}
	const n, width, stride = 4001, 75, 1<<32/4000 + 2
	dev, u := devicetest.Open(t), randomGrid(rand.New(rand.NewPCG(1, 2)), []int{n, width})
	far := must(elemwise.Empty(dev, dtype.Uint8, n*stride)).AsStrided(u.shape, []int{stride, 1}, 1)
	defer far.Close()
	noError(t, convert.Run(must(elemwise.FromSlice(dev, u.values, n, width)), far, elemwise.Casting(dtype.Unsafe)))

	k := elemwise.MustKernel(rolled.signature, rolled.body)
	wantMarks(t, k, []any{far}, "const Strip strip|offset_t = long long")
	wantElements(t, must(k.Call(far)), func(at []int) int { return rolled.inGo([]grid{u}, at) })
}

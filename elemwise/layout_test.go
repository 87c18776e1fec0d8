package elemwise_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// mirror is a view on the device, and the same view worked out in plain Go.
type mirror struct {
	base, view     *elemwise.Array
	values         []int // of the base, from 0 to 11, which every type holds exactly
	shape, strides []int
	offset         int
}

// axisCut says how one axis is cut from a longer one.
type axisCut struct{ before, step, after int }

// newMirror makes a view of the given shape. The base has its axes in the given order.
func newMirror(d *elemwise.Device, rng *rand.Rand, t dtype.Type, shape, order []int, cuts []axisCut, offset int) mirror {
	m := mirror{shape: shape, strides: make([]int, len(shape)), offset: offset}
	baseShape, inverse, selectors := make([]int, len(shape)), make([]int, len(shape)), make([]elemwise.Selector, len(shape))
	size := 1
	for place, axis := range slices.Backward(order) {
		cut := cuts[axis]
		span := (shape[axis]-1)*max(cut.step, -cut.step) + 1
		baseShape[place], inverse[axis] = cut.before+span+cut.after, place
		selectors[axis] = elemwise.Range(cut.before, cut.before+span)
		m.strides[axis] = size * cut.step
		if m.offset += size * cut.before; cut.step < 0 {
			m.offset += size * (span - 1)
		}
		size *= baseShape[place]
	}
	for range offset + size {
		m.values = append(m.values, rng.IntN(12))
	}
	m.base = must(elemwise.FromBytes(d, t, encode(t, m.values), elemwise.OrderC, len(m.values)))
	m.view = m.base.Index(elemwise.From(offset)).Reshape(baseShape...).Transpose(inverse...).Index(selectors...)
	for axis, cut := range cuts {
		selectors[axis] = elemwise.All().Step(cut.step)
	}
	m.view = m.view.Index(selectors...)
	return m
}

// at returns where in values the i-th element of a broadcast shape is.
func (m mirror) at(shape []int, i int) int {
	offset := m.offset
	for back := 1; back <= len(m.shape); back++ {
		n, axis := shape[len(shape)-back], len(m.shape)-back
		offset += i % n % m.shape[axis] * m.strides[axis]
		i /= n
	}
	return offset
}

func encode(t dtype.Type, values []int) (data []byte) {
	for _, n := range values {
		bits := uint64(n)
		switch t {
		case dtype.Float16:
			bits = uint64(dtype.NewF16(float64(n)))
		case dtype.BFloat16:
			bits = uint64(dtype.NewBF16(float64(n)))
		case dtype.Float32:
			bits = uint64(math.Float32bits(float32(n)))
		case dtype.Float64:
			bits = math.Float64bits(float64(n))
		}
		data = append(data, binary.LittleEndian.AppendUint64(nil, bits)[:t.Size()]...)
	}
	return data
}

func randomMirror(d *elemwise.Device, rng *rand.Rand, t dtype.Type, shape []int, mayBroadcast bool) mirror {
	if mayBroadcast && rng.IntN(2) == 0 {
		shape = slices.Clone(shape[rng.IntN(len(shape)+1):])
		for axis := range shape {
			if rng.IntN(3) == 0 {
				shape[axis] = 1
			}
		}
	}
	order, cuts, offset := rng.Perm(len(shape)), slices.Repeat([]axisCut{{step: 1}}, len(shape)), 0
	if rng.IntN(5) > 0 {
		slices.Sort(order)
	}
	switch rng.IntN(6) {
	case 0:
		offset = rng.IntN(17)
	case 1:
		for axis := range cuts {
			cuts[axis] = axisCut{rng.IntN(2), []int{1, 1, -1, 2, -3}[rng.IntN(5)], rng.IntN(2)}
		}
	case 2:
		if len(cuts) > 0 {
			cuts[len(cuts)-1] = axisCut{16 * rng.IntN(2), 1, 16}
		}
	}
	return newMirror(d, rng, t, shape, order, cuts, offset)
}

// randomShape has sizes on both sides of a vector and of a block.
func randomShape(rng *rand.Rand) []int {
	switch last := []int{1, 2, 3, 5, 8, 15, 16, 17, 32, 55, 64, 257}[rng.IntN(12)]; rng.IntN(8) {
	case 0:
		return []int{(256 << rng.IntN(7)) + rng.IntN(35) - 17}
	case 1:
		return []int{2, 3, 2, 2, 3, 2, 2, 3}[:rng.IntN(9)]
	case 2, 3:
		return []int{1 + rng.IntN(5), 1 + rng.IntN(9), last}
	default:
		return []int{1 + rng.IntN(70), last}
	}
}

// Each number up to 127 is exact in every type, and no two operands can swap unseen.
var mixKernels = []*elemwise.Kernel{
	elemwise.MustKernel("a, b -> out", "out = a*10 + b"),
	elemwise.MustKernel("out, b -> out", "out = out*10 + b"),
}

// checkRandomLayouts runs mixKernels on views of the given types, once with each option.
func checkRandomLayouts(t *testing.T, d *elemwise.Device, seed, trials int, types [3]dtype.Type, options ...elemwise.Option) {
	t.Helper()
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	for trial := range trials {
		shape := randomShape(rng)
		a, b, out := randomMirror(d, rng, types[0], shape, true), randomMirror(d, rng, types[1], shape, true), randomMirror(d, rng, types[2], shape, false)
		k, args := mixKernels[0], []any{a.view, b.view, out.view}
		if trial%5 == 0 {
			a, k, args = out, mixKernels[1], []any{out.view, b.view}
		}
		// The whole base is compared, so that a store outside the view shows.
		want := slices.Clone(out.values)
		for i := range out.view.Size() {
			want[out.at(shape, i)] = a.values[a.at(shape, i)]*10 + b.values[b.at(shape, i)]
		}
		for _, option := range options {
			noError(t, out.base.CopyFrom(must(elemwise.FromBytes(d, types[2], encode(types[2], out.values), elemwise.OrderC, out.base.Shape()...))))
			noError(t, k.Run(append(args, option)...))
			if diff := cmp.Diff(encode(types[2], want), must(out.base.Bytes())); diff != "" {
				t.Fatalf("trial %d, %T: shape %v, strides %v, %v, %v (-want +got):\n%s", trial, option, shape, a.strides, b.strides, out.strides, diff)
			}
		}
	}
}

func TestRandomLayoutsAgreeWithGo(t *testing.T) {
	for seed, types := range [][3]dtype.Type{
		{dtype.Float32, dtype.Float32, dtype.Float32},
		{dtype.Uint8, dtype.Uint8, dtype.Uint8},
		{dtype.Float16, dtype.BFloat16, dtype.Float16},
		{dtype.Int8, dtype.Uint16, dtype.Int32},
		{dtype.Int64, dtype.Float32, dtype.Float64},
	} {
		t.Run(fmt.Sprint(types), func(t *testing.T) {
			t.Parallel()
			checkRandomLayouts(t, dev, seed, fixture.SampleSize(50, 6), types, elemwise.OrderK, elemwise.Generic())
		})
	}
}

func TestOutputsFollowTheInputsOrder(t *testing.T) {
	t.Parallel()
	k, x := elemwise.MustKernel("", "out = a + b"), counting[int32](2, 3, 4)
	for name, c := range map[string]struct {
		args []any
		want []int
	}{
		"permuted": {[]any{x.Transpose(1, 2, 0), 1}, []int{4, 1, 12}},
		"C":        {[]any{x.Transpose(1, 2, 0), 1, elemwise.OrderC}, []int{8, 2, 1}},
		"F":        {[]any{elemwise.OrderF, x, 1}, []int{1, 2, 6}},
	} {
		out := must(k.Call(c.args...))
		if diff := cmp.Diff(c.want, out.Strides()); diff != "" || !out.IsContiguous(elemwise.OrderK) {
			t.Errorf("%s: strides (-want +got):\n%s", name, diff)
		}
	}
}

package gufunctest_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestTakeIsNumPys(t *testing.T) {
	t.Parallel()
	takes, scope := loadPicks(t).Takes, newScope(t)
	whole := uploaded(scope, takes.X)
	for i, call := range takes.Calls {
		array := uploaded(scope, call.Indices)
		if isThinned() && array.Size() != 0 && len(call.Indices.Shape) != 2 && i%3 != 0 {
			continue
		}
		spellings := []any{array, elemwise.HostView(elements[int64](t, array), call.Indices.Shape, nil)}
		if len(call.Indices.Shape) == 0 {
			spellings[1] = int(elements[int64](t, array)[0])
		}
		for _, indices := range spellings {
			got := must(whole.Slice(call.View).Take(indices, axisOrAll(call.Axis)))
			wantBits(t, fmt.Sprintf("call %d, with %T", i, indices), call.Out, got)
			if !got.IsContiguous(elemwise.OrderC) {
				t.Errorf("call %d has strides %v", i, got.Strides())
			}
		}
	}
}

func TestTakeAtPinnedIndices(t *testing.T) {
	scope := newScope(t)
	x := must(elemwise.FromSlice(scope, []int16{0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2))
	indices := must(elemwise.NewPinned[int64](scope, 3))
	copy(must(indices.Wait(t.Context())), []int64{1, 1, 0})
	wantElements[int16](t, must(x.Transpose(0, 2, 1).Take(indices, elemwise.Axis(0))), 4, 6, 5, 7, 4, 6, 5, 7, 0, 2, 1, 3)
}

func TestTakeRefusals(t *testing.T) {
	scope := newScope(t)
	x := must(elemwise.Zeros(scope, dtype.Int16, 2, 3))
	for _, c := range []struct {
		indices any
		option  elemwise.Option
		kind    error
		message string
	}{
		{[]int{0, 3}, elemwise.Axis(1), elemwise.ErrShape, "index 3 is out of range for axis 1, which has size 3"},
		{-7, nil, elemwise.ErrShape, "index -7 is out of range for axis 0, which has size 6"},
		{[]bool{true}, nil, elemwise.ErrType, "must be integers, not bool"},
		{1.0, nil, elemwise.ErrType, "must be integers, not float64"},
		{"1", nil, elemwise.ErrType, `argument "indices"`},
		{nil, nil, elemwise.ErrType, `argument "indices"`},
		{x.Slice("5"), nil, elemwise.ErrShape, `argument "indices"`},
		{0, elemwise.Axis(-3), elemwise.ErrShape, "axis -3"},
		{0, elemwise.OrderF, elemwise.ErrArgs, "no option but Axis and On"},
	} {
		_, err := x.Take(c.indices, c.option)
		wantError(t, err, c.kind, c.message)
	}
	_, err := elemwise.Ufunc("take").Call(x, []int{0}, elemwise.Axis(0))
	wantError(t, err, elemwise.ErrArgs, "takes no axis")
	for index, array := range map[string]*elemwise.Array{
		"-4":                   must(elemwise.FromSlice(scope, []int64{0, -4})),
		"18446744073709551615": must(elemwise.FromSlice(scope, []uint64{math.MaxUint64})),
	} {
		err := must(x.Take(array, elemwise.Axis(1))).Wait(t.Context())
		wantError(t, err, elemwise.ErrFault, "index "+index+" is out of range for the axis to take from, which has size 3")
	}
}

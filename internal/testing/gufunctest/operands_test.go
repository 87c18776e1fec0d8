package gufunctest_test

import (
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// stored is an array's bytes, or else the terms of the formula in testdata/operands.py.
type stored struct {
	fixture.Array
	Seed      uint32
	Low, High int
	Scale     float64
}

func (s stored) element(i int) float64 {
	h := (uint32(i) + s.Seed) * 0x9E3779B1
	h = (h ^ h>>15) * 0x85EBCA6B
	return float64(s.Low+int((h^h>>13)%uint32(s.High-s.Low+1))) * s.Scale
}

func (s stored) upload() *elemwise.Array {
	t := must(dtype.Parse(s.Type))
	if s.Data != nil {
		return must(elemwise.FromBytes(dev, t, s.Data, elemwise.OrderC, s.Shape...))
	}
	values := make([]complex128, layout.Size(s.Shape))
	for i := range values {
		if t.Kind() == dtype.Complex {
			values[i] = complex(s.element(2*i), s.element(2*i+1))
		} else {
			values[i] = complex(s.element(i), 0)
		}
	}
	wide := must(elemwise.FromSlice(dev, values, len(values)))
	defer wide.Close()
	return must(wide.Reshape(s.Shape...).Convert(t, elemwise.Generic()))
}

// operand is a weak scalar, or a view of one of the call's arrays.
type operand struct {
	Int   *int
	Float *float64

	Name        string // of the output that it is for
	Array       int
	Index       string
	Axes, Shape []int
}

func (o operand) value(arrays []*elemwise.Array) any {
	switch {
	case o.Int != nil:
		return *o.Int
	case o.Float != nil:
		return *o.Float
	}
	view := arrays[o.Array].Slice(o.Index)
	if o.Axes != nil {
		view = view.Transpose(o.Axes...)
	}
	if o.Shape != nil {
		view = view.BroadcastTo(o.Shape...)
	}
	if o.Name != "" {
		return elemwise.Named(o.Name, view)
	}
	return view
}

// counting returns 1, 2, 3 and so on in the given shape.
func counting(shape ...int) *elemwise.Array {
	values := make([]int32, layout.Size(shape))
	for i := range values {
		values[i] = int32(i + 1)
	}
	return must(elemwise.FromSlice(dev, values, shape...))
}

// untouched is what an output holds before a call.
const untouched int32 = -77

func blank(shape ...int) *elemwise.Array {
	return must(elemwise.FromSlice(dev, slices.Repeat([]int32{untouched}, layout.Size(shape)), shape...))
}

package elemwise

import (
	"slices"
	"unsafe"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Host is a view of a Go slice with a shape and strides, as other libraries keep their
// matrices and tensors. It is an operand, a source for [FromHost] and [Array.CopyFrom],
// and a destination for [Array.CopyTo]. A bad view carries its error to the first of those.
type Host struct {
	dtype  dtype.Type
	data   []byte
	layout layout.Layout
	pinned *Array // in place of data
	err    error
}

// HostView returns the view of data that starts at data[0]. The strides count elements, and nil
// ones mean C order. For a gorgonia.org/tensor it is HostView(t.Float32s(), t.Shape(), t.Strides()).
func HostView[T dtype.Element](data []T, shape, strides []int) Host {
	h := Host{dtype: dtype.Of[T](), data: bytesOf(data)}
	h.err = checkArray(h.dtype, shape)
	if h.err != nil {
		return h
	}
	if strides == nil {
		strides = layout.C(shape).Strides
	} else if len(strides) == 1 && len(shape) == 2 && slices.Contains(shape, 1) { // as Gorgonia gives a row or a column
		strides = []int{strides[0], strides[0]}
	}
	var err error
	if h.layout, err = layout.C([]int{len(data)}).AsStrided(shape, strides, 0); err != nil {
		h.err = errs.Mark(err, ErrShape)
	}
	return h
}

// HostMatrix is [HostView] for what the RawMatrix method of a gonum matrix returns.
func HostMatrix[M ~struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}](raw M) Host {
	m := struct {
		Rows, Cols int
		Data       []float64
		Stride     int
	}(raw)
	return HostView(m.Data, []int{m.Rows, m.Cols}, []int{m.Stride, 1})
}

// hostOperand is a [*Pinned] of any type.
type hostOperand interface{ host() Host }

// asHost returns the zero Host if x is not the host's memory.
func asHost(x any) Host {
	switch x := x.(type) {
	case Host:
		if x.dtype == 0 {
			x.err = errs.Newf(ErrArgs, "the view is not one that HostView returned")
		}
		return x
	case hostOperand:
		return x.host()
	}
	s := asHostSlice(x)
	if s.dtype == 0 {
		return Host{}
	}
	return Host{dtype: s.dtype, data: s.data, layout: layout.C([]int{len(s.data) / s.dtype.Size()})}
}

// hostInShape is asHost for a copy to or from a. It gives a slice of as many elements a's shape.
func (a *Array) hostInShape(x any) Host {
	h := asHost(x)
	if _, isView := x.(Host); !isView && h.pinned == nil && layout.Size(h.layout.Shape) == a.Size() {
		h.layout = layout.C(a.layout.Shape)
	}
	return h
}

// packing returns the dense layout whose axes are in the order of l's, and those axes from the slowest.
// Copying between the two goes through memory in order.
func packing(l layout.Layout) (dense layout.Layout, axes []int) {
	dense = layout.K(l.Shape, []layout.Layout{l})
	axes = multiples(1, len(l.Shape))
	slices.SortStableFunc(axes, func(i, j int) int { return dense.Strides[j] - dense.Strides[i] })
	return dense, axes
}

// packed returns h's elements as packing lays them out, and whether that is h's own memory.
// If not, they have yet to be copied.
func (h Host) packed() (data []byte, isOwn bool) {
	size := layout.Size(h.layout.Shape) * h.dtype.Size()
	if dense, _ := packing(h.layout); size == 0 || layout.InStep(h.layout, dense) {
		return h.data[:size], true
	}
	return make([]byte, size), false
}

// eachRun shows f each run of h's adjacent elements, with its part of what packed returned.
func (h Host) eachRun(packed []byte, f func(own, packed []byte)) {
	_, axes := packing(h.layout)
	l, size := h.layout, h.dtype.Size()
	run := 1
	for len(axes) > 0 && (l.Shape[axes[len(axes)-1]] == 1 || l.Strides[axes[len(axes)-1]] == run) {
		run, axes = run*l.Shape[axes[len(axes)-1]], axes[:len(axes)-1]
	}
	var walk func(axes []int, offset int)
	walk = func(axes []int, offset int) {
		if len(axes) == 0 {
			f(h.data[offset*size:][:run*size], packed[:run*size])
			packed = packed[run*size:]
			return
		}
		for i := range l.Shape[axes[0]] {
			walk(axes[1:], offset+i*l.Strides[axes[0]])
		}
	}
	walk(axes, 0)
}

func bytesOf[T any](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(data[0])))
}

// hostSlice is a Go slice that was passed as an operand.
type hostSlice struct {
	dtype dtype.Type
	data  []byte
}

// asHostSlice returns the zero hostSlice if x is not a slice of elements.
func asHostSlice(x any) hostSlice {
	tries := [...]hostSlice{
		sliceOf[bool](x), sliceOf[int](x), sliceOf[int8](x), sliceOf[int16](x), sliceOf[int32](x), sliceOf[int64](x),
		sliceOf[uint](x), sliceOf[uint8](x), sliceOf[uint16](x), sliceOf[uint32](x), sliceOf[uint64](x),
		sliceOf[dtype.F16](x), sliceOf[dtype.BF16](x), sliceOf[float32](x), sliceOf[float64](x),
		sliceOf[complex64](x), sliceOf[complex128](x),
	}
	if i := slices.IndexFunc(tries[:], func(s hostSlice) bool { return s.dtype != 0 }); i >= 0 {
		return tries[i]
	}
	return hostSlice{}
}

func sliceOf[T dtype.Element](x any) hostSlice {
	if data, ok := x.([]T); ok {
		return hostSlice{dtype.Of[T](), bytesOf(data)}
	}
	return hostSlice{}
}

package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// FromSlice copies data, in C order, to a new array. With no shape, it has one axis.
// The caller may change data as soon as it returns.
func FromSlice[T dtype.Element](on Place, data []T, shape ...int) (*Array, error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if layout.CheckShape(shape) == nil && layout.Size(shape) != len(data) {
		return nil, errorf(ErrShape, "shape %s has %d elements, but the slice has %d", layout.Format(shape), layout.Size(shape), len(data))
	}
	return FromBytes(on, dtype.Of[T](), bytesOf(data), OrderC, shape)
}

// FromBytes is [FromSlice] for a type that is known only at run time. The data is
// little-endian, and in [OrderC] or [OrderF]. With no shape the array is 0-d.
func FromBytes(on Place, t dtype.Type, data []byte, order Order, shape []int) (*Array, error) {
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	if want := layout.Size(shape) * t.Size(); len(data) != want {
		return nil, errorf(ErrShape, "%s of shape %s takes %d bytes, not %d", t, layout.Format(shape), want, len(data))
	}
	h := Host{dtype: t, data: data, layout: layout.C(shape)}
	if order == OrderF {
		h.layout = layout.F(shape)
	} else if order != OrderC {
		return nil, errorf(ErrArgs, "the order of the data must be OrderC or OrderF")
	}
	return filled(on, t, h.layout, h.uploadTo)
}

// FromHost copies a view's elements to a new array, which has no gaps and keeps their order in memory.
func FromHost(on Place, h Host) (*Array, error) {
	if h.err != nil {
		return nil, h.err
	}
	if h.dtype == 0 {
		return nil, errorf(ErrArgs, "the view is not one that HostView returned")
	}
	dense, _ := packing(h.layout)
	return filled(on, h.dtype, dense, h.uploadTo)
}

// packsInto reports whether h can be uploaded to an array of that layout with no kernel.
func (h Host) packsInto(l layout.Layout) bool {
	dense, _ := packing(h.layout)
	dense.Offset = l.Offset
	return slices.Equal(l.Shape, dense.Shape) && layout.InStep(l, dense)
}

// copyStraightTo is uploadTo for a caller who holds only dst.
func (h Host) copyStraightTo(at *site, dst *Array) error {
	if h.pinned != nil {
		if h.pinned.isAcrossFrom(at.device) {
			return errPinnedElsewhere
		}
		if err := h.pinned.acquire(); err != nil {
			return err
		}
		defer h.pinned.buffer.release()
	}
	return h.uploadTo(at, at.lane(dst.buffer), dst)
}

// uploadTo copies h to an array that is laid out as packing says. The caller holds both.
func (h Host) uploadTo(at *site, lane *queue.Stream, dst *Array) error {
	if h.pinned != nil {
		return at.submit(lane, copyTask(dst, h.pinned))
	}
	if at.recording == nil {
		return h.uploadNow(lane, dst)
	}
	// Each replay sets dst again, from a copy that is made now.
	constant, err := at.allocate(lane, dst.dtype, layout.C([]int{dst.Size()}))
	if err != nil {
		return err
	}
	defer constant.buffer.discard()
	if err := h.uploadNow(lane, constant); err != nil {
		return err
	}
	return at.submit(lane, copyTask(dst, constant))
}

// uploadNow is for a Go slice, and is never recorded.
func (h Host) uploadNow(lane *queue.Stream, dst *Array) error {
	b := dst.buffer
	if b.recording.Load() != nil {
		return errBeingRecorded
	}
	data, isOwn := h.packed()
	if !isOwn {
		h.eachRun(data, func(own, packed []byte) { copy(packed, own) })
	}
	err := lane.Upload(dst.address(), b.history, data)
	if err == nil && !b.faults.IsEmpty() {
		b.device.faults.Note(queue.Mark{}, nil, []faults.Access{{Holder: &b.faults, Region: dst.layout, Writes: true}})
	}
	return err
}

package elemwise

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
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
		return nil, errs.Newf(ErrShape, "shape %s has %d elements, but the slice has %d",
			layout.Format(shape), layout.Size(shape), len(data))
	}
	return FromBytes(on, dtype.Of[T](), bytesOf(data), OrderC, shape...)
}

// FromBytes is [FromSlice] for a type that is known only at run time. The data is
// little-endian, and in [OrderC] or [OrderF]. With no shape the array is 0-d, as in [Empty].
func FromBytes(on Place, t dtype.Type, data []byte, order Order, shape ...int) (*Array, error) {
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	if want := layout.Size(shape) * t.Size(); len(data) != want {
		return nil, errs.Newf(ErrShape, "%s of shape %s takes %d bytes, not %d", t, layout.Format(shape), want, len(data))
	}
	h := Host{dtype: t, data: data, layout: layout.C(shape)}
	if order == OrderF {
		h.layout = layout.F(shape)
	} else if order != OrderC {
		return nil, errs.Newf(ErrArgs, "the order of the data must be OrderC or OrderF")
	}
	return filled(on, t, h.layout, h.uploadTo)
}

// FromHost copies a view's elements to a new array, which has no gaps and keeps their order in memory.
func FromHost(on Place, h Host) (*Array, error) {
	if err := asHost(h).err; err != nil {
		return nil, err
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

// copyOver is uploadTo for an array that other work may be using, and a caller who holds only that.
// That work could come between the pieces of an upload, so the array is set in one step.
func (h Host) copyOver(ec *execContext, dst *Array) error {
	stream := ec.pickStream(dst.buffer)
	switch size := dst.Size() * dst.dtype.Size(); {
	case h.pinned != nil:
		if h.pinned.isAcrossFrom(ec.device) {
			return errPinnedElsewhere
		}
		if err := h.pinned.acquire(); err != nil {
			return err
		}
		defer h.pinned.buffer.release()
		return h.uploadTo(ec, stream, dst)
	case ec.recording != nil || size == 0:
		return h.uploadThroughCopy(ec, stream, dst)
	case size <= driver.MaxUpload:
		op := driver.Op{Kind: driver.Upload, Dst: dst.address(), Data: h.gather()}
		return ec.submit(stream, overwriteTask(dst, op))
	}
	if err := h.uploadThroughCopy(ec, stream, dst); !errors.Is(err, ErrOutOfMemory) {
		return err
	}
	return h.uploadThroughStage(ec, stream, dst)
}

// uploadThroughStage sets dst in one step where the device has no room for a copy. It is slow, and waits.
func (h Host) uploadThroughStage(ec *execContext, stream *queue.Stream, dst *Array) error {
	streams, data := ec.device.streams, h.gather()
	stage, err := streams.NewStaging(len(data))
	if err != nil {
		return err
	}
	copy(stage.Pages, data)
	op := driver.Op{Kind: driver.Copy, Dst: dst.address(), Src: driver.AddressOf(stage.Pages), Size: len(data)}
	err = ec.submit(stream, overwriteTask(dst, op))
	return cmp.Or(err, streams.LastWrite(dst.buffer.history).Drain(), streams.Unpin(stage))
}

// uploadTo copies h to a new array that is laid out as packing says. The caller holds both.
func (h Host) uploadTo(ec *execContext, stream *queue.Stream, dst *Array) error {
	switch {
	case h.pinned != nil:
		return ec.submit(stream, copyTask(dst, h.pinned))
	case ec.recording != nil:
		return h.uploadThroughCopy(ec, stream, dst)
	}
	if err := ec.checkNotUnrecorded(); err != nil {
		return err
	}
	return h.uploadNow(stream, dst)
}

// uploadThroughCopy sets dst in one step, which can be recorded, from a copy on the device that is made now.
func (h Host) uploadThroughCopy(ec *execContext, stream *queue.Stream, dst *Array) error {
	copied, err := ec.allocate(stream, dst.dtype, layout.C([]int{dst.Size()}))
	if err != nil {
		return err
	}
	defer copied.buffer.discard()
	if err := h.uploadNow(stream, copied); err != nil {
		return err
	}
	return ec.submit(stream, copyTask(dst, copied))
}

// uploadNow is for a Go slice, and is never recorded.
func (h Host) uploadNow(stream *queue.Stream, dst *Array) error {
	return stream.Upload(dst.address(), dst.buffer.history, h.gather())
}

// gather returns h's elements as packing lays them out.
func (h Host) gather() []byte {
	data, isOwn := h.packed()
	if !isOwn {
		h.eachRun(data, func(own, packed []byte) { copy(packed, own) })
	}
	return data
}

package elemwise

import (
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Memory describes an array on a device, to or from another library.
type Memory struct {
	Pointer uintptr // to the element whose indices are all 0
	DType   dtype.Type
	Shape   []int
	Strides []int // in elements; to [Wrap], nil means C order
}

// Wrap returns an array over another library's memory, with no copy. Its elements must be ready,
// or the work that writes them must be queued on the [Stream] that on names.
//
// Closing the array frees nothing, but waits for the work that uses it. Then release is called,
// unless it is nil. Both are put off while a call, a [Graph] or an [Export] still holds the array.
// release must not use the device, since that may be closing. Close returns the array's fault.
//
// The memory may overlap that of another wrap, an exported array or a [Pinned]. Work on them is then
// ordered as on views of one array, and they share their faults. But it is an error if another
// [Device] has wrapped the memory and not exported it, since each orders only its own work.
func Wrap(on Place, m Memory, release func()) (*Array, error) {
	l, err := m.layout()
	if err != nil {
		return nil, err
	}
	ec := execContextOf(on)
	if err := ec.enter(); err != nil {
		return nil, err
	}
	d := ec.device
	defer d.leave()

	// A bad address in a kernel would cost the process its GPU.
	var base uint64
	if size := m.DType.Size(); layout.Size(l.Shape) > 0 {
		low, high := l.Bounds()
		first, bytes := uint64(m.Pointer)+uint64(low*size), (high-low+1)*size
		if err := d.driver.CheckMemory(first, bytes); err != nil {
			return nil, errs.Newf(ErrArgs, "cannot wrap %d bytes at %#x: %w", bytes, first, err)
		}
		base = first &^ 255 // as an allocation's would be
		l.Offset = int(uint64(m.Pointer)-base) / size
	}
	history := new(queue.History)
	a := ec.external(m.DType, l, base, history)
	if err = a.publishWrapped(); err == nil {
		_, err = ec.pickStream().Submit(nil, history.Writing())
	}
	if err != nil {
		a.buffer.extent.Load().end()
		return nil, err
	}
	ec.own(a, func() error {
		if release != nil {
			defer release()
		}
		return d.streams.Drain(history)
	})
	return a, nil
}

// layout returns m's, with an offset of 0.
func (m Memory) layout() (layout.Layout, error) {
	if err := checkArray(m.DType, m.Shape); err != nil {
		return layout.Layout{}, err
	}
	if m.Pointer%uintptr(m.DType.Size()) != 0 {
		return layout.Layout{}, errs.Newf(ErrArgs, "the pointer %#x is not aligned to the %d bytes of a %s",
			m.Pointer, m.DType.Size(), m.DType)
	}
	if m.Strides == nil {
		return layout.C(m.Shape), nil
	}
	// Within this, no offset overflows.
	l, err := layout.C([]int{layout.MaxSize}).AsStrided(m.Shape, m.Strides, layout.MaxSize/2)
	if err != nil {
		return l, errs.Newf(ErrShape, "no array of shape %s has the strides %s",
			layout.Format(m.Shape), layout.Format(m.Strides))
	}
	l.Offset = 0
	return l, nil
}

// WrapStream returns a stream for another library's CUstream or cudaStream_t, which must be in the GPU's
// primary context. 0 is the legacy default stream. Close it before that library destroys it.
func (d *Device) WrapStream(handle uintptr) (*Stream, error) {
	return d.newStream(true, func() (*queue.Stream, error) {
		stream, err := d.streams.Borrow(driver.Stream(handle))
		if err != nil {
			err = errs.Mark(fmt.Errorf("cannot wrap stream %#x: %w", handle, err), ErrArgs)
		}
		return stream, err
	})
}

// Handle returns the stream's CUstream, which serves until Close, and is 0 afterwards.
func (s *Stream) Handle() uintptr {
	if s == nil || s.stream == nil || s.closed.Load() || s.ec.device.calls.isClosed() {
		return 0
	}
	return uintptr(s.stream.Handle())
}

// InContext runs f on a thread where the device's context is current, as other CUDA libraries
// need, and returns its error. f must not close the device.
func (d *Device) InContext(f func() error) (err error) {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	if f == nil {
		return errs.Newf(ErrArgs, "InContext needs a function")
	}
	if failure := d.driver.InContext(func() { err = f() }); failure != nil {
		return failure
	}
	return err
}

package elemwise

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Wait waits for the work that writes the array, and returns its fault, if any.
// If ctx is done first, it returns ctx's error, and the work goes on.
func (a *Array) Wait(ctx context.Context) error {
	return a.read(ctx, func(ec *execContext) error {
		return ec.device.streams.LastWrite(a.buffer.history).Wait(ctx)
	})
}

// ClearFault lets the array's elements be read and used again, whatever faults the calls so far have
// left in them. Those that a faulting thread wrote have unspecified values. It does not wait, so
// [Array.Wait] first to hear of a fault. Arrays that have been computed from these elements keep theirs.
func (a *Array) ClearFault() error {
	return a.use(func(ec *execContext) error {
		if err := ec.checkNotUnrecorded(); err != nil {
			return err
		}
		ec.device.faults.Clear(&a.buffer.faults, a.elements())
		return nil
	})
}

// read runs f, which waits for a, unless a has a fault to report.
func (a *Array) read(ctx context.Context, f func(ec *execContext) error) error {
	return a.await(ctx, func(ec *execContext) error {
		if err := a.fault(ctx); err != nil {
			return err
		}
		return f(ec)
	})
}

func (a *Array) fault(ctx context.Context) error {
	return a.buffer.device.faults.Report(ctx, &a.buffer.faults, a.elements())
}

// await runs f, which waits for a and returns its fault.
func (a *Array) await(ctx context.Context, f func(ec *execContext) error) error {
	return a.use(func(ec *execContext) error {
		b := a.buffer
		if b.recording.Load() != nil {
			return errBeingRecorded
		}
		err := ctx.Err()
		if err == nil {
			err = f(ec)
		}
		if err != nil && errors.Is(err, ctx.Err()) {
			ec.device.faults.Abandon(&b.faults, a.elements())
		}
		return err
	})
}

// ToSlice waits for the array, and returns its elements in C order. T must be the
// array's type; [Array.Convert] changes that. [Array.CopyTo] takes a context.
func ToSlice[T dtype.Element](a *Array) ([]T, error) {
	if a.self().err == nil && a.dtype != dtype.Of[T]() {
		return nil, errs.Newf(ErrType, "the array holds %s, not %s: ask for that type, or Convert it first",
			a.dtype, dtype.Of[T]())
	}
	return download[T](a)
}

// Bytes is [ToSlice] for a type that is known only at run time. The data is little-endian.
func (a *Array) Bytes() ([]byte, error) { return download[byte](a) }

func download[T any](a *Array) (data []T, err error) {
	ctx := context.Background()
	err = a.readDense(ctx, func(ec *execContext, dense *Array) error {
		if data == nil {
			data = make([]T, a.Size()*a.dtype.Size()/int(unsafe.Sizeof(data[0])))
		}
		return ec.download(ctx, bytesOf(data), dense)
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// CopyTo waits for the array, and copies it to a Go slice of as many elements, in C order, or to
// a [Host] view of its shape. The type must be the array's. If ctx is done first, it returns ctx's
// error, and some of dst may have been set. Nothing writes to dst after it returns.
func (a *Array) CopyTo(ctx context.Context, dst any) error {
	if err := a.Err(); err != nil {
		return err
	}
	h := a.hostInShape(dst)
	switch {
	case h.err != nil:
		return h.err
	case h.dtype == 0 || h.pinned != nil:
		return errs.Newf(ErrType, "CopyTo takes a plain slice, such as a []float32, or a HostView, not %T: "+
			"an Array and a Pinned have CopyFrom", dst)
	case h.layout.MayRepeat():
		return errs.Newf(ErrOverlap, "the elements of the view to copy to may overlap")
	}
	if err := a.checkSameAs(h.dtype, h.layout.Shape); err != nil {
		return err
	}
	_, axes := packing(h.layout)
	return a.Transpose(axes...).readDense(ctx, func(ec *execContext, dense *Array) error {
		data, isOwn := h.packed()
		err := ec.download(ctx, data, dense)
		if err == nil && !isOwn {
			h.eachRun(data, func(own, packed []byte) { copy(own, packed) })
		}
		return err
	})
}

// checkSameAs is for a copy to the host, which neither converts nor broadcasts.
func (a *Array) checkSameAs(t dtype.Type, shape []int) error {
	if a.dtype != t {
		return errs.Newf(ErrType, "the array holds %s, and its destination %s: Convert it first", a.dtype, t)
	}
	if !slices.Equal(a.layout.Shape, shape) {
		return errs.Newf(ErrShape, "the array has shape %s, and its destination %s",
			layout.Format(a.layout.Shape), layout.Format(shape))
	}
	return nil
}

// readDense is await for an f that needs the elements in C order, with no gaps, and returns their fault. If
// another goroutine writes a meanwhile, f runs again on a copy, so it sees all of that write or none.
func (a *Array) readDense(ctx context.Context, f func(ec *execContext, dense *Array) error) error {
	if err := a.acquire(); err != nil {
		return err
	}
	defer a.buffer.release()
	b := a.buffer
	written := b.device.streams.LastWrite(b.history)
	return a.await(ctx, func(ec *execContext) error {
		if a.layout.IsC() {
			if err := f(ec, a); err != nil || b.device.streams.LastWrite(b.history) == written {
				return err
			}
		}
		if err := a.fault(ctx); err != nil {
			return err
		}
		if err := ec.pickStream(b).WaitForRoom(ctx); err != nil {
			return err
		}
		return ec.withCopy(a, func(dense *Array) error {
			return dense.await(ctx, func(*execContext) error { return f(ec, dense) })
		})
	})
}

// download fills data, unless dense has a fault to report.
func (ec *execContext) download(ctx context.Context, data []byte, dense *Array) error {
	b := dense.buffer
	return ec.device.faults.Download(ctx, &b.faults, dense.elements(), ec.pickStream(b), data, dense.address(), b.history)
}

package elemwise

import (
	"context"
	"errors"
	"syscall"
	"unsafe"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Pinned is host memory that a device copies to and from by itself, at the full speed of the
// bus, while the caller goes on. It is an operand and a source for [Array.CopyFrom], and
// [Pinned.CopyFrom] fills it. All those only queue the copy.
type Pinned[T dtype.Element] struct {
	array    *Array // never a kernel's operand
	elements []T    // of the owner
}

// NewPinned returns zeros of the given shape, in C order. Pinning is slow, so keep it for many copies.
// On a GPU that cannot pin a program's own memory it works all the same, but queuing a copy may wait.
func NewPinned[T dtype.Element](on Place, shape ...int) (*Pinned[T], error) {
	t, ec := dtype.Of[T](), execContextOf(on)
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	if err := ec.enter(); err != nil {
		return nil, err
	}
	d := ec.device
	defer d.leave()
	size := layout.Size(shape) * t.Size()
	memory, err := d.streams.Pin(size)
	if errors.Is(err, ErrOutOfMemory) || errors.Is(err, syscall.ENOMEM) {
		d.pool.Collect() // some may have been dropped
		memory, err = d.streams.Pin(size)
	}
	if err != nil {
		return nil, err
	}
	a := ec.external(t, layout.C(shape), driver.AddressOf(memory.Pages), &memory.History)
	a.publish()
	ec.own(a, func() error { return d.streams.Unpin(memory) })
	return &Pinned[T]{a, unsafe.Slice((*T)(unsafe.Pointer(&memory.Pages[0])), a.Size())}, nil
}

func (p *Pinned[T]) self() *Array {
	if p == nil || p.array == nil {
		return &Array{err: errs.Newf(ErrArgs, "the pinned memory is nil, or was not made by NewPinned")}
	}
	return p.array
}

func (p *Pinned[T]) host() Host {
	a := p.self()
	return Host{dtype: dtype.Of[T](), layout: a.layout, pinned: a, err: a.err}
}

// View returns the part that has the given shape and starts offset elements in, as for a batch
// that is not full. Like a view of an array, it needs no Close, and a bad one carries its error.
func (p *Pinned[T]) View(offset int, shape ...int) *Pinned[T] {
	view := &Pinned[T]{array: p.self().view(func(l layout.Layout) (layout.Layout, error) {
		if err := layout.CheckShape(shape); err != nil {
			return l, err
		}
		return l.AsStrided(shape, layout.C(shape).Strides, offset)
	})}
	if view.array.err == nil {
		view.elements = p.elements
	}
	return view
}

// Wait waits for all the copies that use p or its views, and returns its elements, or the fault
// of an array that was copied there. They are the caller's to read and write until the next copy
// is queued. After Close they are an ordinary slice.
func (p *Pinned[T]) Wait(ctx context.Context) ([]T, error) {
	a := p.self()
	if errors.Is(a.Err(), errArrayClosed) {
		return nil, errs.Newf(ErrClosed, "the pinned memory is closed")
	}
	err := a.read(ctx, func(ec *execContext) error {
		return queue.WaitAll(ctx, ec.device.streams.Users(a.buffer.history))
	})
	if err != nil {
		return nil, err
	}
	return p.elements[a.layout.Offset:][:a.Size():a.Size()], nil
}

// Reuse is [Pinned.Wait] for a caller who will fill the elements. It first clears any fault
// that an earlier user left in them, as [Array.ClearFault] does.
func (p *Pinned[T]) Reuse(ctx context.Context) ([]T, error) {
	if a := p.self(); a.Err() == nil {
		a.buffer.device.faults.Clear(&a.buffer.faults, a.elements())
	}
	return p.Wait(ctx)
}

// CopyFrom queues a copy of an array of p's type and shape. Of the options it takes only [On].
func (p *Pinned[T]) CopyFrom(src *Array, options ...Option) error {
	dst := p.self()
	on, isOnlyPlace := placeIn(options)
	if !isOnlyPlace {
		return errs.Newf(ErrArgs, "a copy to pinned memory takes no option but On")
	}
	if err := dst.acquire(); err != nil {
		return err
	}
	defer dst.buffer.release()
	return src.useAt(on, func(ec *execContext) error {
		if dst.isAcrossFrom(ec.device) {
			return errPinnedElsewhere
		}
		if err := src.checkSameAs(dst.dtype, dst.layout.Shape); err != nil {
			return err
		}
		send := func(dense *Array) error { return ec.submit(ec.pickStream(dense.buffer), copyTask(dst, dense)) }
		if src.layout.IsC() {
			return send(src)
		}
		return ec.withCopy(src, send)
	})
}

var errPinnedElsewhere = errs.Newf(ErrArgs, "the pinned memory was made for another device")

// Close waits for the copies, unpins the memory, and returns the elements' fault.
// Closing again, or closing a view, does nothing.
func (p *Pinned[T]) Close() error { return p.self().Close() }

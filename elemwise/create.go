package elemwise

import (
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Placeholder returns an array that has a type and a shape but no memory. It has
// views, and stands for an operand in [Kernel.Source].
func Placeholder(t dtype.Type, shape ...int) *Array {
	if err := checkArray(t, shape); err != nil {
		return &Array{err: err}
	}
	return &Array{dtype: t, layout: layout.C(shape)}
}

func checkArray(t dtype.Type, shape []int) error {
	if t.Size() == 0 {
		return errs.Newf(ErrType, "%s is not an element type", t)
	}
	if err := layout.CheckShape(shape); err != nil {
		return errs.Mark(err, ErrShape)
	}
	return nil
}

// allocate returns a new array with a dense layout, for work on a stream. The caller has entered the device.
func (ec *execContext) allocate(stream *queue.Stream, t dtype.Type, l layout.Layout) (*Array, error) {
	both := new(struct { // in one allocation
		array  Array
		buffer buffer
	})
	a, b := &both.array, &both.buffer
	*a = Array{dtype: t, layout: l, buffer: b, owner: true}
	b.device, b.userStream = ec.device, ec.userStream
	size := layout.Size(l.Shape) * t.Size()
	if size == 0 {
		b.history = new(queue.History)
		return a, nil
	}
	block, err := ec.device.pool.Get(size, stream)
	if err != nil {
		return nil, err
	}
	b.block = block
	b.base = block.Addr
	b.history = block.History
	return a, nil
}

// handOver gives the caller an array that was made here. One that is only recorded has no elements yet.
func (ec *execContext) handOver(a *Array) {
	if ec.recording != nil && a.Size() > 0 {
		ec.device.faults.Poison(&a.buffer.faults, a.elements(), errNotReplayed)
	}
	if ec.scope != nil {
		ec.scope.adopt(a.buffer)
	}
}

// filler sets the elements of a new array.
type filler func(ec *execContext, stream *queue.Stream, a *Array) error

// filled returns a new array with a dense layout, whose elements fill has set.
func filled(on Place, t dtype.Type, l layout.Layout, fill filler) (*Array, error) {
	ec := execContextOf(on)
	if err := ec.enter(); err != nil {
		return nil, err
	}
	defer ec.device.leave()
	stream := ec.pickStream()
	a, err := ec.allocate(stream, t, l)
	if err != nil {
		return nil, err
	}
	if err := fill(ec, stream, a); err != nil {
		a.buffer.discard()
		return nil, err
	}
	ec.handOver(a)
	return a, nil
}

// filledInC is filled, for a type and a shape that have not been checked.
func filledInC(on Place, t dtype.Type, shape []int, fill filler) (*Array, error) {
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	return filled(on, t, layout.C(shape), fill)
}

// Empty returns an array whose elements have not been set. With no shape it is 0-d.
func Empty(on Place, t dtype.Type, shape ...int) (*Array, error) {
	return filledInC(on, t, shape, func(ec *execContext, _ *queue.Stream, a *Array) error {
		if ec.recording == nil {
			return nil
		}
		return ec.recording.add(overwriteTask(a)) // so each replay starts it afresh, with no fault
	})
}

// Zeros returns an array of zeros.
func Zeros(on Place, t dtype.Type, shape ...int) (*Array, error) {
	return filledInC(on, t, shape, func(ec *execContext, stream *queue.Stream, a *Array) error {
		if a.Size() == 0 {
			return nil
		}
		zero := driver.Op{Kind: driver.Zero, Dst: a.address(), Size: a.Size() * t.Size()}
		return ec.submit(stream, overwriteTask(a, zero))
	})
}

// Full returns an array whose every element is value, as [Array.CopyFrom] sets it.
func Full(on Place, t dtype.Type, value any, shape ...int) (*Array, error) {
	return filledInC(on, t, shape, func(ec *execContext, _ *queue.Stream, a *Array) error {
		return a.CopyFrom(value, ec)
	})
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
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
		return errorf(ErrType, "%s is not an element type", t)
	}
	if err := layout.CheckShape(shape); err != nil {
		return kindError{err, ErrShape}
	}
	return nil
}

// allocate returns a new array with a dense layout. The caller has entered the device.
func (d *Device) allocate(t dtype.Type, l layout.Layout) (*Array, error) {
	both := new(struct { // in one allocation
		array  Array
		buffer buffer
	})
	a, b := &both.array, &both.buffer
	a.dtype, a.layout, a.buffer, a.owner, b.device = t, l, b, true, d
	if size := layout.Size(l.Shape) * t.Size(); size > 0 {
		block, err := d.pool.Get(size)
		if err != nil {
			return nil, err
		}
		b.block, b.base = block, block.Addr
	}
	return a, nil
}

// Empty returns an array whose elements have not been set. With no shape it is 0-d.
func Empty(dev *Device, t dtype.Type, shape ...int) (*Array, error) {
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	if err := dev.enter(); err != nil {
		return nil, err
	}
	defer dev.leave()
	return dev.allocate(t, layout.C(shape))
}

// filled returns a new array whose elements fill has set.
func filled(dev *Device, t dtype.Type, shape []int, fill func(*Array) error) (*Array, error) {
	a, err := Empty(dev, t, shape...)
	if err != nil {
		return nil, err
	}
	if err := a.use(func(*Device) error { return fill(a) }); err != nil {
		a.buffer.close()
		return nil, err
	}
	return a, nil
}

// Zeros returns an array of zeros.
func Zeros(dev *Device, t dtype.Type, shape ...int) (*Array, error) {
	return filled(dev, t, shape, func(a *Array) error { return dev.driver.Zero(a.address(), a.Size()*t.Size()) })
}

// Full returns an array whose every element is value, as [Array.CopyFrom] sets it.
func Full(dev *Device, t dtype.Type, value any, shape ...int) (*Array, error) {
	return filled(dev, t, shape, func(a *Array) error { return a.CopyFrom(value) })
}

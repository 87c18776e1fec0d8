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

// allocate gives a placeholder with a dense layout its memory. The caller has entered the device.
func (d *Device) allocate(a *Array) (err error) {
	a.buffer, err = d.newBuffer(a.Size() * a.dtype.Size())
	a.owner = err == nil
	return err
}

// Empty returns an array whose elements have not been set. With no shape it is 0-d.
func Empty(dev *Device, t dtype.Type, shape ...int) (*Array, error) {
	a := Placeholder(t, shape...)
	if a.err != nil {
		return nil, a.err
	}
	if err := dev.enter(); err != nil {
		return nil, err
	}
	defer dev.leave()
	if err := dev.allocate(a); err != nil {
		return nil, err
	}
	return a, nil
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

package elemwise

import (
	"slices"
	"unsafe"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// FromSlice copies data, in C order, to a new array. With no shape, it has one axis.
func FromSlice[T dtype.Element](dev *Device, data []T, shape ...int) (*Array, error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if layout.CheckShape(shape) == nil && layout.Size(shape) != len(data) {
		return nil, errorf(ErrShape, "shape %s has %d elements, but the slice has %d", layout.Format(shape), layout.Size(shape), len(data))
	}
	return FromBytes(dev, dtype.Of[T](), bytesOf(data), OrderC, shape)
}

// FromBytes is [FromSlice] for a type that is known only at run time. The data is
// little-endian, and in [OrderC] or [OrderF]. With no shape the array is 0-d.
func FromBytes(dev *Device, t dtype.Type, data []byte, order Order, shape []int) (*Array, error) {
	if err := checkArray(t, shape); err != nil {
		return nil, err
	}
	if want := layout.Size(shape) * t.Size(); len(data) != want {
		return nil, errorf(ErrShape, "%s of shape %s takes %d bytes, not %d", t, layout.Format(shape), want, len(data))
	}
	if order != OrderC && order != OrderF {
		return nil, errorf(ErrArgs, "the order of the data must be OrderC or OrderF")
	}
	a, err := filled(dev, t, shape, func(a *Array) error { return dev.driver.Upload(a.address(), data) })
	if err == nil && order == OrderF {
		a.layout = layout.F(shape)
	}
	return a, err
}

// ToSlice waits for the array, and returns its elements in C order. T must be the
// array's type; [Array.Convert] changes that.
func ToSlice[T dtype.Element](a *Array) ([]T, error) {
	if a.self().err == nil && a.dtype != dtype.Of[T]() {
		return nil, errorf(ErrType, "the array holds %s, not %s: ask for that type, or Convert it first", a.dtype, dtype.Of[T]())
	}
	return download[T](a)
}

// Bytes is [ToSlice] for a type that is known only at run time. The data is little-endian.
func (a *Array) Bytes() ([]byte, error) { return download[byte](a) }

func download[T any](a *Array) (data []T, err error) {
	err = a.use(func(d *Device) error {
		if err := d.faults.take(a.buffer); err != nil {
			return err
		}
		if data = []T{}; a.Size() == 0 {
			return nil
		}
		dense := a
		if !a.layout.IsC() {
			if dense, err = a.Copy(OrderC, genericIfSmall(a.Size())); err != nil {
				return err
			}
			defer dense.buffer.close()
		}
		data = make([]T, a.Size()*a.dtype.Size()/int(unsafe.Sizeof(data[0])))
		return d.driver.Download(bytesOf(data), dense.address())
	})
	if err != nil {
		return nil, err
	}
	return data, nil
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

func (s hostSlice) shape() []int { return []int{len(s.data) / s.dtype.Size()} }

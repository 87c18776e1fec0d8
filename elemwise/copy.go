package elemwise

import (
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

var copyKernel = sync.OnceValue(func() *Kernel {
	k := libraryKernel("copy", "src -> dst", "dst = src")
	k.onlyCopies = true
	return k
})

var convertKernels table[dtype.Type, *Kernel]

func convertKernel(to dtype.Type) *Kernel {
	k, ok := convertKernels.get(to)
	if !ok {
		k = libraryKernel("convert", "src -> dst", "dst = "+to.String()+"(src)")
		convertKernels.put(to, k)
	}
	return k
}

// tunedFrom is the size from which the library's one-off jobs, such as gathering a
// view for the host, get a variant of their own. Below it a compile would never pay.
const tunedFrom = 1 << 16

func genericIfSmall(size int) Option { return generic(size < tunedFrom) }

// Copy returns a new array with a's elements. An [Order] sets its layout.
func (a *Array) Copy(options ...Option) (*Array, error) { return a.callWith(copyKernel(), options) }

// Convert returns a copy whose elements have another type, as NumPy's astype does.
// A float beyond an integer type's range becomes its nearest value, and NaN becomes 0.
func (a *Array) Convert(t dtype.Type, options ...Option) (*Array, error) {
	if err := checkArray(t, nil); err != nil {
		return nil, err
	}
	if t == a.DType() {
		return a.Copy(options...)
	}
	return a.callWith(convertKernel(t), options)
}

func (a *Array) callWith(k *Kernel, options []Option) (*Array, error) {
	if err := a.Err(); err != nil {
		return nil, err
	}
	args := []any{a}
	for _, option := range options {
		args = append(args, option)
	}
	return k.Call(args...)
}

// CopyFrom sets a's elements from an array, a Go slice or a scalar, which is
// broadcast to a's shape. As in numpy.copyto, the type may change only within its
// kind or to a later one.
func (a *Array) CopyFrom(src any) error {
	if err := a.Err(); err != nil {
		return err
	}
	from := asHostSlice(src).dtype
	if array, ok := src.(*Array); ok {
		from = array.DType()
	}
	if from != 0 && !dtype.CanCast(from, a.dtype, dtype.SameKind) {
		return errorf(ErrType, "copying %s into an array of %s could lose values: Convert it first", from, a.dtype)
	}
	if from != 0 && from != a.dtype {
		return convertKernel(a.dtype).Run(src, a)
	}
	// One kernel then fills an array of each type, whatever the scalar's.
	if v, _ := scalar.From(src); v.DType != 0 {
		var err error
		if src, err = v.To(a.dtype, dtype.SameKind); err != nil {
			return kindError{err, ErrType}
		}
	}
	return copyKernel().Run(src, a)
}

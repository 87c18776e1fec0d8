package elemwise

import (
	"cmp"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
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

// Copy returns a new array with a's elements. An [Order] sets its layout. If [On] names a place
// on another device, it waits for a, returns any fault, and then waits for the copy.
func (a *Array) Copy(options ...Option) (*Array, error) { return a.convert(a.DType(), options) }

// Convert returns a copy whose elements have another type, as NumPy's astype does. Any
// conversion is allowed, unless there is a [Casting]. A float beyond an integer type's range
// becomes its nearest value, and NaN becomes 0.
func (a *Array) Convert(t dtype.Type, options ...Option) (*Array, error) {
	if err := checkArray(t, nil); err != nil {
		return nil, err
	}
	return a.convert(t, options)
}

func (a *Array) convert(t dtype.Type, list []Option) (*Array, error) {
	if err := a.Err(); err != nil {
		return nil, err
	}
	args, given := withOptions(list, a)
	switch {
	case given.DType != 0:
		return nil, errs.Newf(ErrArgs, "Copy and Convert take no DType: give the type to Convert")
	case given.Casting != 0 && !dtype.CanCast(a.dtype, t, given.Casting):
		return nil, errs.Newf(ErrType, "the casting rule %q does not allow converting %s to %s", given.Casting, a.dtype, t)
	case given.on != nil && a.isAcrossFrom(given.on.device):
		var to execContext
		to.follow(given.on, []*buffer{a.buffer})
		copied, err := a.copyAcross(&to)
		if err != nil || t == a.dtype && !given.Masked && copied.IsContiguous(Order(given.Order)) {
			return copied, err
		}
		defer copied.buffer.discard()
		return copied.convert(t, list)
	case t == a.dtype:
		return copyKernel().Call(args...)
	}
	return convertKernel(t).Call(args...)
}

// CopyFrom sets a's elements from any operand, which is broadcast to a's shape, or from an array on
// another device, as [Array.Copy] does. A slice of as many elements is taken in C order. As in numpy.copyto,
// the type may change only within its kind or to a later one. Of the options it takes only [On].
func (a *Array) CopyFrom(src any, options ...Option) error {
	if err := a.Err(); err != nil {
		return err
	}
	on, isOnlyPlace := placeIn(options)
	if !isOnlyPlace {
		return errs.Newf(ErrArgs, "CopyFrom takes no option but On")
	}
	h := a.hostInShape(src)
	if h.dtype != 0 && h.pinned == nil {
		src = h
	}
	array, isArray := src.(*Array)
	from := cmp.Or(h.dtype, array.DType())
	switch {
	case from != 0 && !dtype.CanCast(from, a.dtype, dtype.SameKind):
		return errs.Newf(ErrType, "copying %s into an array of %s could lose values: Convert it first", from, a.dtype)
	case isArray && array.isAcrossFrom(a.Device()):
		return a.useAt(on, func(ec *execContext) error {
			copied, err := array.copyAcross(ec.forTemporaries())
			if err != nil {
				return err
			}
			defer copied.buffer.discard()
			return a.CopyFrom(copied, options...)
		})
	case h.err == nil && h.dtype == a.dtype && h.packsInto(a.layout):
		return a.useAt(on, func(ec *execContext) error { return h.copyOver(ec, a) })
	}

	kernel := copyKernel()
	if from != 0 && from != a.dtype {
		kernel = convertKernel(a.dtype)
	}
	// One kernel then fills an array of each type, whatever the scalar's.
	if v, _ := scalar.From(src); v.DType != 0 {
		var err error
		if src, err = v.To(a.dtype, dtype.SameKind); err != nil {
			return errs.Mark(err, ErrType)
		}
	}
	if on != nil {
		return kernel.Run(src, a, on)
	}
	return kernel.Run(src, a)
}

// withCopy shows f a copy of a, in C order.
func (ec *execContext) withCopy(a *Array, f func(dense *Array) error) error {
	variant := genericIfSmall(a.Size())
	if a.layout.IsC() {
		variant = generic(false) // which lets the driver copy it, with no kernel
	}
	dense, err := copyKernel().Call(a, OrderC, variant, ec.forTemporaries())
	if err != nil {
		return err
	}
	defer dense.buffer.discard()
	return f(dense)
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// Option changes one call. Options go among its operands, in any place. Of two that set the
// same thing, the later counts.
type Option interface{ apply(*options) }

// options are the compiler's, and those that hold a place or an operand.
type options struct {
	*codegen.Options
	on      *execContext
	mask    any
	indices []any // At's
	initial []any

	alsoReads alsoReads
}

type resultType dtype.Type

// DType has a call compute its results in type t, as NumPy's dtype= does. The inputs whose
// types would decide the results' are converted to t first, so adding two int8 as int16
// does not wrap, and the results are then converted if need be. To convert only the result,
// pass an output of that type. The zero Type leaves the types to the kernel.
func DType(t dtype.Type) Option { return resultType(t) }

func (t resultType) apply(o *options) { o.DType = dtype.Type(t) }

type casting dtype.Casting

// Casting sets the rule for every conversion that the kernel's text does not ask for, as
// NumPy's casting= does. By default it is [dtype.Safe] for an input whose type the
// signature fixes, and [dtype.SameKind] for all else.
func Casting(rule dtype.Casting) Option { return casting(rule) }

func (rule casting) apply(o *options) { o.Casting = dtype.Casting(rule) }

type where struct{ mask any }

// Where runs the kernel only where a mask of bools is true, as NumPy's where= does. The mask
// is one more operand, and broadcasts with the others. Elsewhere nothing can fault, an output
// that was passed in keeps its elements, and a new one has zeros. A reduction leaves those
// elements out, and its mask must broadcast to the shape of what it reduces.
func Where(mask any) Option { return where{mask} }

func (w where) apply(o *options) { o.Masked, o.mask = true, w.mask }

type axes codegen.Axes

// Axis names the axes that stand together for a kernel's core dimension, or that a reduction
// or a scan works along. A negative one counts from the end, and their order does not matter.
//
// They are those of each array argument and of the outputs. An array argument that has no
// more axes than that, beside one that has, is all core.
//
// In a generalized ufunc the order does matter: they are one axis for each core dimension, of
// the arguments that have that many. The others have their cores last.
func Axis(list ...int) Option { return axes{Given: true, List: codegen.IntsOf(list...)} }

// AllAxes is [Axis] for every axis, as NumPy's axis=None is.
func AllAxes() Option { return axes{Given: true, All: true} }

func (a axes) apply(o *options) { o.Axes = codegen.Axes(a) }

type keepDims struct{}

// KeepDims leaves the axes that are reduced in the outputs, with size 1, so that those
// broadcast against the inputs.
func KeepDims() Option { return keepDims{} }

func (keepDims) apply(o *options) { o.KeepDims = true }

type dimSize codegen.Sizes

// Dim gives the size of a core dimension that only outputs have, such as k in "x[n] -> top[k]".
// A call that passes such an output needs none.
func Dim(name string, size int) Option { return dimSize(codegen.SizeOf(name, size)) }

func (d dimSize) apply(o *options) { o.Dims = o.Dims.With(codegen.Sizes(d)) }

type minShape codegen.Ints

// Shape gives a call axes that no operand has: the shape broadcasts with the operands', as if it
// were one more input. So a kernel with no array can fill an output of any shape, and find each
// element's place in it with index(axis). A call that passes its output needs none.
//
// With core dimensions, it broadcasts with the other axes. [Kernel.At], the folds and the ready
// reductions take no shape.
func Shape(dims ...int) Option { return minShape(codegen.IntsOf(dims...)) }

func (s minShape) apply(o *options) { o.MinShape = codegen.Ints(s) }

type initial []any

// Initial gives the value that a reduction starts from, in place of any identity, or one value
// for each part of a tuple. It may be an array that broadcasts with the axes that are not reduced.
// A Go number that the reduction's type cannot hold, such as an infinity for integers, is an [ErrType].
func Initial(values ...any) Option { return append(initial{}, values...) }

func (values initial) apply(o *options) { o.initial = values }

type generic bool

// Generic runs the one variant of a kernel that is right for any layout, rather
// than one tuned to the operands. It is slower, and gives the same results, but that a
// reduction or a scan may add its floats in another order.
func Generic() Option { return generic(true) }

func (g generic) apply(o *options) { o.Generic = bool(g) }

// NamedArg is an operand for the argument of a given name.
type NamedArg struct {
	Name  string
	Value any
}

// Named passes an operand by name. The operands with no name go to the remaining
// arguments, in order.
func Named(name string, value any) NamedArg { return NamedArg{name, value} }

// withOptions returns the arguments of a call that has some options, and what those set.
func withOptions(list []Option, args ...any) (all []any, given options) {
	given.Options = &codegen.Options{}
	for _, option := range list {
		if option != nil {
			args = append(args, option)
			option.apply(&given)
		}
	}
	return args, given
}

// is reports whether an argument of a call has type T.
func is[T any](arg any) bool {
	_, ok := arg.(T)
	return ok
}

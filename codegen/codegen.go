// Package codegen is gpuelem's compiler: from a kernel's text and its operands'
// types and layouts, to CUDA C and the parameters of a launch. It touches no GPU
// and no file. Most programs use package elemwise, which runs what this plans.
//
// Each stage returns the next: [Parse] gives a [Kernel], [Kernel.Check] gives a
// [Program] for some operand types, [Program.Plan] picks a [Variant] for some
// layouts, and [Program.Source] renders that.
package codegen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/codegen/internal/render"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// MaxArgs is the most arguments that a kernel may have.
const MaxArgs = syntax.MaxArgs

// Entry is the name of the __global__ function in every source.
const Entry = render.Entry

// Kernel is a parsed kernel, with no mistake that shows without its operands.
// It is immutable.
type Kernel struct{ checked *check.Kernel }

// Arg is an argument of a kernel. One that is both In and Out is updated in place.
type Arg struct {
	Name    string
	Type    dtype.Type // zero unless the signature fixes it
	In, Out bool
	Dims    []string // its core dimensions: a name, or the digits of a fixed size
	// Optional marks an input of a built-in kernel that a call may leave out.
	Optional bool
}

// Parse reads a kernel. With an empty signature, the arguments are found from the
// body. A mistake in either is an [*Error].
func Parse(signature, body string) (*Kernel, error) {
	checked, err := check.New(signature, body)
	if err != nil {
		return nil, public(err)
	}
	return &Kernel{checked}, nil
}

// Args returns the arguments in the signature's order.
func (k *Kernel) Args() []Arg {
	args := make([]Arg, len(k.checked.Args))
	for i, arg := range k.checked.Args {
		args[i] = Arg{arg.Name, arg.Fixed, arg.In, arg.Out, slices.Clone(arg.Dims), arg.Optional}
		if arg.Array && arg.Dims == nil {
			args[i].Dims = []string{k.checked.Dim}
		}
	}
	return args
}

// HasCore reports whether any argument has a core dimension.
func (k *Kernel) HasCore() bool { return k.checked.HasCore() }

// Dims returns the names of the signature's core dimensions, in the order of their first use.
func (k *Kernel) Dims() []string { return slices.Clone(k.checked.Dims) }

// TakesRows reports whether all the arrays have one core shape, and the body takes them only
// whole. Each element is then read before the one in its place is written, and a kernel
// with one dimension can have several axes stand for it.
func (k *Kernel) TakesRows() bool { return k.checked.Dim != "" }

// Outputs returns the indices in Args of the outputs, in the order of the results.
func (k *Kernel) Outputs() []int { return slices.Clone(k.checked.Outputs) }

// Operand is what a call gives an argument: an array in device memory, or a scalar.
type Operand struct {
	DType dtype.Type // zero for an output whose type is left to the kernel, or an input left out

	Base   uint64 // the address that Layout counts from
	Layout Layout
	// Along is for an argument with core dimensions. It has the axes that stand for those,
	// and Layout the others. Its Offset is 0.
	Along Layout

	Scalar bool
	Weak   bool      // the scalar is held in 64 bits, and takes the type of what it meets
	Bits   [2]uint64 // the scalar's bytes, little-endian; an integer is extended to 64 bits
}

// Layout places an array's elements in memory. It counts in elements, not bytes.
type Layout struct {
	Shape   []int
	Strides []int
	Offset  int
}

// Program is a kernel checked against the types of its operands. It is immutable.
type Program struct {
	checked *check.Program
	planned plan.Kernel
}

// Options are what a [Program] depends on besides its kernel and its operands' types.
type Options struct {
	// DType, if set, is the type that the results are computed in, as with NumPy's dtype=.
	DType dtype.Type
	// Casting, if set, is the rule for every conversion that the text does not ask for.
	Casting dtype.Casting
	// Masked gives each [Call] one more operand, a bool. Where that is false, an output
	// that was given a type is left alone, and any other is 0. A reduction's own kernel
	// leaves those elements out instead, and any other with a core dimension takes no mask.
	Masked bool
	// At makes a program whose calls have Indices. See [Kernel.Target].
	At bool
	// FastMath makes a source for a compiler that trades accuracy for speed.
	FastMath bool
}

// Target returns the index of the input that a program with [Options.At] updates: the one
// that is also the output, or else the first. A call gives the output the same operand.
func (k *Kernel) Target() (int, error) {
	args, outputs := k.checked.Args, k.checked.Outputs
	if k.HasCore() {
		return 0, errors.New("updating an array at indices needs an elementwise kernel, and this one has a core dimension")
	}
	if k.checked.Placed {
		return 0, errors.New("updating an array at indices needs a body with no index(...): pass the indices as an operand too")
	}
	if len(outputs) == 1 && args[outputs[0]].In {
		return outputs[0], nil
	}
	first := slices.IndexFunc(args, func(arg check.Arg) bool { return arg.In })
	if first < 0 || len(outputs) > 1 {
		return 0, errors.New("updating an array at indices needs a kernel with an input and just one output")
	}
	return first, nil
}

// Check specialises k for one operand for each argument. Only their DType and
// Weak matter here.
func (k *Kernel) Check(operands []Operand, options Options) (*Program, error) {
	if options.DType != 0 && options.DType.Size() == 0 || options.Casting > dtype.Unsafe {
		return nil, fmt.Errorf("%w: the result type or the casting rule is not one of package dtype's", ErrType)
	}
	if options.Masked && len(operands) == MaxArgs {
		return nil, fmt.Errorf("with its mask, the call is past the limit of %d arguments", MaxArgs)
	}
	types := make([]check.Operand, len(operands))
	for i, operand := range operands {
		types[i] = check.Operand{DType: operand.DType, Weak: operand.Weak}
	}
	checked, err := k.checked.Check(types, check.Options{
		DType: options.DType, Casting: options.Casting, Masked: options.Masked, FastMath: options.FastMath,
	})
	if err != nil {
		return nil, public(err)
	}
	p := &Program{checked, plan.Kernel{Lead: k.checked.Outputs[0], Weight: checked.Weight, Faults: len(checked.Faults) > 0}}
	if core := checked.Core; core != nil {
		p.planned.Passes, p.planned.Indices = checked.Passes, core.Indices
	}
	if checked.Gufunc != nil {
		p.planned.Loops = loops.Of(&checked.Program)
	}
	if options.At || p.planned.Indices > 0 {
		p.planned.Faults, p.planned.IndexFault = true, len(checked.Faults)+1
	}
	if options.At {
		p.planned.At = true
		if p.planned.Target, err = k.Target(); err != nil {
			return nil, err
		}
	}
	for _, arg := range checked.Args {
		if arg.Coordinate {
			p.planned.Args = append(p.planned.Args, plan.CoordinateArg)
			continue
		}
		rereads := arg.Array && p.planned.Passes != nil && p.planned.Passes.Readers(arg.Var) > 1
		p.planned.Args = append(p.planned.Args, plan.Arg{Size: arg.Var.DType.Size(), In: arg.In || arg.Kept, Out: arg.Out, Array: arg.Array, Rereads: rereads})
	}
	return p, nil
}

// Type returns the type of the operand for Args()[arg], which for an output may
// have been left to the kernel.
func (p *Program) Type(arg int) dtype.Type { return p.checked.Args[arg].Var.DType }

// Types returns [Program.Type] for each argument.
func (p *Program) Types() []dtype.Type {
	types := make([]dtype.Type, p.given())
	for arg := range types {
		types[arg] = p.Type(arg)
	}
	return types
}

// Source returns the CUDA C of a variant that p planned, or of the zero Variant.
// It includes no header.
func (p *Program) Source(v Variant) (string, error) {
	return render.Source(&p.checked.Program, &p.planned, v.planned)
}

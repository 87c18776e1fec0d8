package codegen

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/dtype"
)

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
	return k.newProgram(checked, options)
}

// newProgram tells the planner what it needs to know of a checked body.
func (k *Kernel) newProgram(checked *check.Program, options Options) (_ *Program, err error) {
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
	if ranking := p.checked.Ranking; ranking != 0 {
		return emit.TopKSource(&p.checked.Program, ranking == builtin.FromSmallest)
	}
	return emit.Source(&p.checked.Program, &p.planned, v.planned)
}

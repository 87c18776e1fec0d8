package kind

import (
	"cmp"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/status"
)

// Checked is what the programs of all kinds have: the checked body, and its typed arguments.
type Checked struct {
	Kernel *Kernel
	Body   *check.Program
	// Args has the kernel's arguments, then any mask, and then one for each axis that the body's index names.
	Args []TypedArg
	Lead int // the first output

	ownFaults []string // which are numbered after the body's
}

// TypedArg is an argument of a checked kernel.
type TypedArg struct {
	emit.Arg
	Size int // of an element, in bytes
}

// Check lowers a kernel's body for the types of some operands.
func Check(k *Kernel, operands []Operand, options CheckOptions) (*Checked, error) {
	body, err := k.Check(ForChecker(operands, options))
	if err != nil {
		return nil, Public(err)
	}
	return NewChecked(k, body), nil
}

// ForChecker returns operands and options as package check takes them.
func ForChecker(operands []Operand, options CheckOptions) ([]check.Operand, check.Options) {
	types := make([]check.Operand, len(operands))
	var scalars uint64
	for i, o := range operands {
		types[i] = check.Operand{DType: o.DType, Weak: o.Weak}
		if o.Scalar {
			scalars |= 1 << i
		}
	}
	return types, check.Options{
		DType: options.DType, Casting: options.Casting, Masked: options.Masked, FastMath: options.FastMath,
		Scalars: scalars,
	}
}

// Declare is [Check] for a primitive that has no body. It takes the type of each argument, and refuses
// an operand of any other. A weak scalar is converted instead, if it fits.
func Declare(k *Kernel, operands []Operand, types ...dtype.Type) (*Checked, error) {
	body := &check.Program{}
	for i, arg := range k.Args {
		switch given := operands[i].DType; {
		case arg.In && given.Size() == 0:
			return nil, fmt.Errorf("%w: argument %q was given no type", ErrType, arg.Name)
		case given == 0 || given == types[i]:
		case operands[i].Weak:
			body.Converted = append(body.Converted, i)
		case arg.Out:
			return nil, fmt.Errorf("%w: output %q must be of %s, not %s", ErrType, arg.Name, types[i], given)
		default:
			return nil, fmt.Errorf("%w: argument %q must be of %s, not %s", ErrType, arg.Name, types[i], given)
		}
		v := &ir.Var{Typed: ir.Typed{DType: types[i]}, Name: arg.Name}
		body.Args = append(body.Args, ir.Arg{Var: v, In: arg.In, Out: arg.Out, Array: arg.Array})
	}
	return NewChecked(k, body), nil
}

// RefuseMaskAndDType is for a primitive that only moves elements.
func (k *Kernel) RefuseMaskAndDType(options CheckOptions) error {
	switch {
	case options.Masked:
		return fmt.Errorf("%w: %s takes no mask", ErrArgs, k.Primitive.Name)
	case options.DType != 0:
		return fmt.Errorf("%w: %s keeps the elements' type, so it takes no result type", ErrArgs, k.Primitive.Name)
	}
	return nil
}

// NewChecked describes a body that is checked already.
func NewChecked(k *Kernel, body *check.Program) *Checked {
	c := &Checked{Kernel: k, Body: body, Lead: k.Outputs[0]}
	for i, arg := range emit.Args(&body.Program) {
		size := body.Args[i].Var.DType.Size()
		if arg.IsCoordinate {
			size = 1 // its values are the addresses that bytes from 0 on would have
		}
		c.Args = append(c.Args, TypedArg{arg, size})
	}
	return c
}

// Common returns c.
func (c *Checked) Common() *Checked { return c }

// GenericVariants is for a kind that has just one.
func (c *Checked) GenericVariants() []Variant { return []Variant{Generic{}} }

// InPlace is for a kind that needs every input apart from the outputs.
func (c *Checked) InPlace(_, _ int, _, _ layout.Layout) bool { return false }

// Type returns that of an argument's operand, which for an output may have been left to the kernel.
func (c *Checked) Type(arg int) dtype.Type { return c.Body.Args[arg].Var.DType }

// Given returns how many of Args a call gives operands for.
func (c *Checked) Given() int { return len(c.Args) - len(c.Body.Coordinates) }

// AddFault gives a number to a fault that the skeleton raises, and not the body.
func (c *Checked) AddFault(message string) (number int) {
	c.ownFaults = append(c.ownFaults, message)
	return len(c.Body.Faults) + len(c.ownFaults)
}

// CanFault reports whether the program's kernels take a status.
func (c *Checked) CanFault() bool { return len(c.Body.Faults)+len(c.ownFaults) > 0 }

// Fault returns what a finished call's status means: nil, or an [ErrFault].
func (c *Checked) Fault(s status.Status) error {
	number := int(cmp.Or(s.Detailed, s.Fault)) // a bad index is the likely cause of whatever else went wrong
	switch own := number - len(c.Body.Faults); {
	case number == 0:
		return nil
	case own <= 0:
		return c.Locate(check.WithDetails(c.Body.Faults[number-1], s.Details[0], s.Details[1]), ErrFault)
	case own <= len(c.ownFaults):
		return fmt.Errorf("%w: %s", ErrFault, c.ownFaults[own-1])
	}
	return fmt.Errorf("%w, with unknown status %d", ErrFault, number)
}

// Locate returns the error that points at a problem in the body.
func (c *Checked) Locate(problem syntax.Problem, cause error) error {
	return Public(c.Body.Source.Locate(problem.Because(cause)))
}

// NewSource starts on the CUDA C of one variant.
func (c *Checked) NewSource() *emit.Source { return emit.NewSource(&c.Body.Program, c.CanFault()) }

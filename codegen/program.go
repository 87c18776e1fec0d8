package codegen

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/status"
)

// Program is a kernel checked against the types of its operands. It is immutable.
type Program struct {
	kind    *kind.Kind
	program kind.Program
	common  *kind.Checked
}

// Check specialises k for one operand for each argument. Only their DType and Weak
// matter here, and in a kernel with core dimensions, Scalar.
func (k *Kernel) Check(operands []Operand, options CheckOptions) (*Program, error) {
	switch {
	case options.DType != 0 && options.DType.Size() == 0 || options.Casting > dtype.Unsafe:
		return nil, fmt.Errorf("%w: the result type or the casting rule is not one of package dtype's", ErrType)
	case options.Masked && len(operands) == MaxArgs:
		return nil, fmt.Errorf("with its mask, the call is past the limit of %d arguments", MaxArgs)
	case len(operands) != len(k.parsed.Args):
		return nil, fmt.Errorf("%d operands were given for %d arguments", len(operands), len(k.parsed.Args))
	case k.order != nil:
		return k.order.check(k.Args(), operands, options)
	}
	for chosen := range k.kindsFor(options) {
		program, err := chosen.Check(&k.parsed, operands, options)
		if errors.Is(err, kind.ErrNoStrategy) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return &Program{chosen, program, program.Common()}, nil
	}
	panic("codegen: no kind takes the kernel")
}

// Kind names the kind of kernel that it is, for people.
func (p *Program) Kind() string { return p.kind.Name }

// Type returns the type of the operand for Args()[arg], which for an output may
// have been left to the kernel.
func (p *Program) Type(arg int) dtype.Type { return p.common.Type(arg) }

// Types returns [Program.Type] for each argument, and for any mask.
func (p *Program) Types() []dtype.Type {
	types := make([]dtype.Type, p.common.Given())
	for arg := range types {
		types[arg] = p.Type(arg)
	}
	return types
}

// Reads reports whether anything of an output's old elements may be in its new ones.
func (p *Program) Reads(out int) bool { return p.common.Args[out].In }

// SizesFrom reports whether a size, a slice or a loop's count comes from the value of an operand, which is
// then a scalar integer. A call with another value must be resolved again.
func (p *Program) SizesFrom(arg int) bool { return p.common.Body.SizesFrom(arg) }

// InPlace reports whether an input may share memory with an output, given their layouts in one
// buffer. If not, and they overlap, the caller must copy the input before it plans.
func (p *Program) InPlace(in, out int, inLayout, outLayout Layout) bool {
	return p.program.InPlace(in, out, inLayout, outLayout)
}

// NewPlanner returns a planner for p's calls.
func (p *Program) NewPlanner() Planner { return p.program.NewPlanner() }

// GenericVariants lists those that serve any call with [Options.Generic].
func (p *Program) GenericVariants() []Variant { return p.program.GenericVariants() }

// Source returns the CUDA C of a variant that p planned, or of a generic one. It includes no header.
func (p *Program) Source(v Variant) (string, error) { return p.program.Source(v) }

// IR prints the typed body that every source is made from. It is for people, and may change in any release.
func (p *Program) IR() string { return p.common.Body.String() }

// ErrorAt returns an [*Error] that says what err says, at a place that one of p's plans names.
func (p *Program) ErrorAt(at Span, err error) error {
	return p.common.Locate(syntax.Problemf(at, "%v", err), err)
}

// Line returns the line, from 1, of a place that one of p's plans names.
func (p *Program) Line(at Span) int {
	return p.common.Body.Source.Locate(syntax.Problem{Span: at}).Line
}

// Status is the device memory in which a call reports a fault. It starts as zeros.
type Status = status.Status

// CanFault reports whether a plan's steps point to a [Status].
func (p *Program) CanFault() bool { return p.common.CanFault() }

// Fault returns what a finished call's status means: nil, or an [ErrFault]. If the
// body was at fault, that is an [*Error].
func (p *Program) Fault(s Status) error { return p.common.Fault(s) }

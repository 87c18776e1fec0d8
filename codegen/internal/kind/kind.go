// Package kind says what a kind of kernel is, and has what all kinds are built from. Each kind is a
// package under kinds, and package codegen lists them.
//
// A [Kind] checks a kernel's types and gives a [Program]. That makes a [Planner], which finds each
// call's shapes and fills in its [Plan]: a list of steps. A step launches one [Variant], whose CUDA C
// the Program renders.
package kind

import (
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind is one way to run kernels on a device.
type Kind struct {
	Name string
	// Primitives are the ready kernels that it brings. They are always of this kind.
	Primitives []Primitive
	// Takes reports whether it runs a kernel that is no primitive. It may be nil, for none.
	Takes func(k *check.Kernel, options CheckOptions) bool
	// Check specialises a kernel for the types of its operands. It may leave it to a later kind, with [ErrNoStrategy].
	Check func(k *Kernel, operands []Operand, options CheckOptions) (Program, error)
	// Stage makes a stage of a body that is checked already. It is nil for a kind that runs none.
	Stage func(checked *Checked) StageProgram
}

// Primitive is a ready kernel that has a name, and that no body can call.
type Primitive struct {
	Name      string
	Group     string // what sort of function `gpuelem info NAME` calls it
	Doc       string
	Signature string
	Body      string       // in the kernel language, if its kind needs one
	Types     []dtype.Type // of the elements that it takes, for that too; the kind's Check must refuse others
	Hint      string       // for a body that calls it
}

// Kernel is a parsed kernel.
type Kernel struct {
	*check.Kernel
	Primitive *Primitive // nil for any other kernel
}

// Program is a kernel of some kind, checked for the types of its operands. It is immutable.
// Embedding a [*Checked] gives a kind all but the first two methods.
type Program interface {
	// NewPlanner returns the state that planning needs, for one goroutine to use on call after call.
	NewPlanner() Planner
	// Source renders a variant that a planner chose, or a generic one.
	Source(v Variant) (string, error)

	// GenericVariants lists those that serve any call with [Options.Generic].
	GenericVariants() []Variant
	// InPlace reports whether an input may share memory with an output, because each element
	// is read only by the thread that then writes it. If not, the input is copied first.
	InPlace(in, out int, inLayout, outLayout layout.Layout) bool
	// Common returns what the programs of all kinds have.
	Common() *Checked
}

// Planner plans the calls of one program. Its methods are called in this order. Once it has met a
// variant, planning that again should allocate nothing.
type Planner interface {
	// Resolve finds a call's shapes, and refuses any operand or option that does not fit.
	// The planner keeps c for its other methods.
	Resolve(c *Call) error
	// OutputLayout returns that of an output which the call did not give.
	OutputLayout(out int) layout.Layout
	// Plan resets a plan and adds the call's steps. By now every output has an operand, and an
	// input may have been swapped for a copy of the same shape.
	Plan(plan *Plan) error
}

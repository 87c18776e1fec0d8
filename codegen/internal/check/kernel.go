// Package check finds every mistake in a parsed kernel, and lowers a correct one
// to typed IR.
//
// The same pass runs twice. When a kernel is made, the types that its operands
// will give are unknown, and what depends on them is let through. It runs again
// for each combination of operand types.
package check

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/funcs"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// ErrType is the cause of errors that other types of operand would not give.
var ErrType = errors.New("wrong type")

// ErrArgs is the cause of errors about an option that a kernel does not take.
var ErrArgs = errors.New("wrong arguments")

// Kernel is a kernel whose names are resolved, and that is right as far as is
// known without its operands. It is immutable.
type Kernel struct {
	Args    []Arg
	Outputs []int    // indices into Args, in the order of the results
	Dims    []string // the names of the core dimensions
	// With core dimensions, either all of them make one row, which Dim names, or the kernel is Shaped. See choosePath.
	Dim    string
	Shaped bool
	// Placed says that the body calls index, and so depends on where its element is.
	Placed bool

	body  syntax.Body
	uses  uses
	ready *funcs.Function // if it is that function's own kernel
	// reduces is set for a reduction's own kernel, and method for one that folds another.
	reduces *funcs.Reduction
	method  *method

	cuda      *cudaText // if its body is CUDA C
	overloads []*Kernel // one for each signature, if it has several
}

// Arg is an argument of a kernel.
type Arg struct {
	Name    string
	Fixed   dtype.Type // the declared type, if any
	TypeVar string     // the declared type variable, if any
	In, Out bool
	Array   bool     // it has core dimensions
	Dims    []string // their names, or for a fixed size its digits
	// Optional is for an input of a function's own kernel, whose Operand may be zero.
	Optional bool
}

// Operand is the type that a call gives an argument. It is zero for an output
// that is yet to be allocated.
type Operand struct {
	DType dtype.Type
	Weak  bool
}

// Program is a kernel checked against the types of its operands.
type Program struct {
	ir.Program
	Faults []syntax.Problem // what fault i+1 means
	Limits []Limit
	// Converted lists the weak operands that the host converts to their Vars' types.
	Converted []int
	Source    syntax.Source
	// IfEmpty is what is wrong with a call whose core dimension has size 0, if anything.
	IfEmpty *syntax.Problem
	// Passes is the order of work of a program that has a core dimension.
	Passes *passes.Schedule
	// Needs are what a Shaped kernel asks of its dimensions.
	Needs []Need
	// Coordinates has the axis for each of the last Args.
	Coordinates []Coordinate

	expanded int
}

// Limit says that the body converts a weak operand to an integer type, which must
// hold its value.
type Limit struct {
	Arg  int
	Type dtype.Type
	At   syntax.Span
	// Ignored is 1 or -1 if the body deals with a value that is too high or too low.
	Ignored int
}

// New parses and checks a kernel.
func New(signature, body string) (*Kernel, error) {
	return overloaded(signature, func(sig syntax.Signature) (*Kernel, error) { return newKernel(sig, body) })
}

// newKernel is New for one signature.
func newKernel(sig syntax.Signature, body string) (_ *Kernel, err error) {
	k := &Kernel{}
	hasArrays, err := k.findDims(sig)
	if err != nil {
		return nil, err
	}
	if k.body, err = syntax.ParseBody(body, hasArrays); err != nil {
		return nil, err
	}
	k.uses = findUses(k.body.Stmts)
	if sig.Left == nil && !sig.Arrow {
		err = k.inferArgs()
	} else {
		err = k.declareArgs(sig)
	}
	if err != nil {
		return nil, err
	}
	if hasArrays {
		k.choosePath()
	}
	untyped, err := k.lower(make([]Operand, len(k.Args)), Options{}, nil, forced{})
	if err != nil {
		return nil, err
	}
	k.Placed = untyped.Coordinates != nil
	return k, nil
}

// Ready returns the kernel that applies a function to its inputs.
func Ready(f *funcs.Function) (*Kernel, error) {
	var inputs, operands []string
	for _, p := range f.Params {
		inputs, operands = append(inputs, p.Name), append(operands, p.Name)
		if p.Keyword {
			operands[len(operands)-1] += "=" + p.Name
		}
	}
	outputs := strings.Join(f.Results, ", ")
	k, err := New(strings.Join(inputs, ", ")+" -> "+outputs, outputs+" = "+f.Name+"("+strings.Join(operands, ", ")+")")
	if err != nil {
		return nil, err
	}
	for i, p := range f.Params {
		k.Args[i].Optional = p.Default != ""
	}
	k.ready = f
	return k, nil
}

// Check lowers the kernel for one operand type for each argument.
func (k *Kernel) Check(operands []Operand, options Options) (*Program, error) {
	if k.overloads != nil {
		return k.checkOverloads(operands, options)
	}
	if err := k.checkOperands(operands, options); err != nil {
		return nil, err
	}
	switch {
	case k.method != nil:
		return k.lowerMethod(operands, options)
	case k.reduces != nil:
		return k.lowerReady(operands, options)
	case k.HasCore() && options.Masked:
		return nil, fmt.Errorf("%w: a kernel with a core dimension takes no mask: make it an argument, as in sum(x, where=mask)", ErrArgs)
	}
	typeVars := k.bindTypeVars(operands)
	forced, err := k.forceTypes(operands, options, typeVars)
	if err != nil {
		return nil, err
	}
	return k.lower(operands, options, typeVars, forced)
}

func (k *Kernel) lower(operands []Operand, options Options, typeVars map[string]valueType, forced forced) (_ *Program, err error) {
	defer k.body.Catch(&err)
	var c *checker
	for guesses := map[string]*guess{}; c == nil || !c.settleGuesses(); {
		c = newChecker(k, options, typeVars)
		if c.forced = forced; k.Shaped {
			c.gufunc = newGufunc(guesses)
			c.declareDims()
		}
		c.loadInputs(operands)
		c.stmts(k.body.Stmts)
	}
	if k.cuda != nil {
		c.invokeCUDA(operands)
	}
	c.storeOutputs(operands)
	if options.Masked {
		c.program.addMask(operands)
	}
	c.program.addCoordinates()
	c.finish(operands)
	return c.program, nil
}

// finish works on the body as a whole.
func (c *checker) finish(operands []Operand) {
	c.program.hoistConversions(operands)
	if c.Dim != "" {
		c.schedule()
	}
}

// HasCore reports whether any argument has core dimensions.
func (k *Kernel) HasCore() bool { return k.Dim != "" || k.Shaped }

func (k *Kernel) argIndex(name string) int {
	for i, arg := range k.Args {
		if arg.Name == name {
			return i
		}
	}
	return -1
}

package check

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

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
	// Needs are what a gufunc asks of its dimensions.
	Needs []Need
	// Asserted are those that its asserts stand for. One launch stops at the assert, but stages must not start.
	Asserted []Need
	Sizing
	// Coordinates has the axis for each of the last Args.
	Coordinates []Coordinate

	// HasLargeArrays says that some statement of a gufunc is worth several threads.
	HasLargeArrays bool
	// Places has the text that each statement comes from, unless the gufunc is Lazy.
	Places map[ir.Stmt]syntax.Span

	expanded, reductions int
}

// Limit says that the body converts a weak operand to an integer type, which must
// materialize its value.
type Limit struct {
	Arg  int
	Type dtype.Type
	At   syntax.Span
	// Ignored is 1 or -1 if the body deals with a value that is too high or too low.
	Ignored int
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
	case k.Composite != nil:
		return k.lowerComposite(operands, options)
	case k.reduces != nil:
		return k.lowerReady(operands, options)
	case k.HasCore() && options.Masked:
		return nil, fmt.Errorf("%w: a kernel with a core dimension takes no mask: "+
			"make it an argument, as in sum(x, where=mask)", ErrArgs)
	}
	typeVars := k.bindTypeVars(operands)
	forced, err := k.forceTypes(operands, options, typeVars)
	if err != nil {
		return nil, err
	}
	return k.lower(operands, options, typeVars, forced)
}

// lowerWith lowers the body once its outputs' types have settled, with the sizes that are known so far.
func (k *Kernel) lowerWith(
	known *sizes, operands []Operand, options Options, typeVars map[string]valueType, forced forced,
) (_ *Program, err error) {
	defer k.body.Catch(&err)
	var c *checker
	for guesses := map[string]*guess{}; c == nil || !c.settleGuesses(); {
		c = newChecker(k, options, typeVars)
		c.forced = forced
		if k.Gufunc {
			c.gufunc = newGufunc(guesses)
			c.declareDims(known)
			c.declareScalars(operands)
		}
		c.loadInputs(operands)
		c.run(nil, k.body.Stmts)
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
	c.program.Weight += ir.WeightOfCalls(c.program.Body)
	if c.Rowwise() {
		c.schedule()
	}
}

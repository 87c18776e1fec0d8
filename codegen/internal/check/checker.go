package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// checker is one pass over a body. It reports a mistake by panicking with a
// syntax.Problem; see syntax.Source.Catch.
type checker struct {
	*Kernel
	Options
	typeVars       map[string]valueType
	forced         forced
	storeTypes     map[string]dtype.Type // of the outputs whose type is given
	program        *Program
	variables      map[ir.Var]*ir.Var
	carriedTypes   map[*syntax.For]map[string]carriedType // see loop.go
	carriedHazards map[*syntax.For]map[string]hazards
	folds          map[*ir.Fold]syntax.Span

	// The place in the body.
	env         env
	block       *ir.Block
	loop        *loopState
	conditional int // how many conditions decide whether it is reached
	unreachable bool
	widest      extent    // of the parts so far of the expression being checked
	guards      []ir.Expr // the conditions on numbers that decide whether it is evaluated

	calls
	gufunc
}

func newChecker(k *Kernel, options Options, typeVars map[string]valueType) *checker {
	c := &checker{
		Kernel:         k,
		Options:        options,
		typeVars:       typeVars,
		storeTypes:     map[string]dtype.Type{},
		program:        &Program{Source: k.body.Source},
		variables:      map[ir.Var]*ir.Var{},
		carriedTypes:   map[*syntax.For]map[string]carriedType{},
		carriedHazards: map[*syntax.For]map[string]hazards{},
		folds:          map[*ir.Fold]syntax.Span{},
		env:            newEnv(),
		block:          &ir.Block{},
	}
	c.program.Body, c.program.FastMath = c.block, options.FastMath
	if options.after != nil {
		c.program.Faults = slices.Clip(options.after.Faults)
	}
	if options.Storage != Lazy {
		c.program.Places, c.program.HasLargeArrays = map[ir.Stmt]syntax.Span{}, options.storesAll
	}
	if k.Rowwise() {
		c.program.Core = &ir.Core{
			Length:   c.variable(k.RowDim, dtype.Int64, single),
			Position: &ir.Var{Typed: typed(dtype.Int64), Name: "position"},
		}
		c.env.set(k.RowDim, binding{value: c.length()})
	}
	return c
}

// variable returns the variable that holds a name while it has type t. An array has one of its
// own, so that no number seems to need the elements that it replaced.
func (c *checker) variable(name string, t dtype.Type, e extent) *ir.Var {
	key := ir.Var{Typed: typed(t), Name: name, Array: e != single}
	if c.variables[key] == nil {
		c.variables[key] = &key
	}
	return c.variables[key]
}

// save assigns v to a name's variable at the end of a block, and returns that variable.
func (c *checker) save(name string, v value, in *ir.Block) value {
	if v.shape != nil {
		return c.saveArray(name, v, in)
	}
	target := c.variable(name, v.DType, v.extent)
	if x := c.convert(v, v.valueType).expr; x != target {
		in.Add(&ir.Assign{Var: target, X: x})
	}
	return value{valueType: v.valueType, traits: v.allTraits(), at: v.at, expr: target, extent: v.extent}
}

// temporary returns v as a value that can be used again, and the step that computes it.
func temporary(v value) (value, []*ir.Assign) {
	if v.isSettled() {
		return v, nil
	}
	step := &ir.Assign{Var: &ir.Var{Typed: typed(v.DType), Name: "t"}, X: v.expr}
	v.expr = step.Var
	return v, []*ir.Assign{step}
}

// materialize computes v now, so that later assignments do not change it.
func (c *checker) materialize(v value) value {
	switch {
	case v.isStatic():
		return v
	case v.shape != nil && c.hasMemory(v.shape):
		return c.copied(v)
	case v.shape != nil:
		return c.keptOrLazy("t", v).detached()
	}
	known := c.formulaFor(v)
	v, steps := temporary(v)
	for _, step := range steps {
		c.block.Add(step)
		if known != nil {
			c.formulas[step.Var] = known
		}
	}
	return v
}

// after returns v, to be evaluated after steps.
func after(steps []*ir.Assign, v value) value {
	if len(steps) > 0 && !v.isConst() {
		v.expr = &ir.Let{Typed: typed(v.DType), Steps: steps, X: v.expr}
	}
	return v
}

// fault numbers something that can go wrong on the device.
func (c *checker) fault(problem syntax.Problem) int {
	c.program.Faults = append(c.program.Faults, problem)
	return len(c.program.Faults)
}

// within checks code that runs only on a condition, and returns its statements.
func (c *checker) within(check func()) *ir.Block {
	outer, inner := c.block, &ir.Block{}
	bounds, conditional := c.bounds, c.conditional
	c.block = inner
	c.conditional++
	check()
	c.block, c.bounds = outer, bounds
	c.conditional = conditional
	return inner
}

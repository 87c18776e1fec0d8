package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// The host can tell which side of an if is taken when its condition is on sizes and scalars. It then knows
// the integers that the sides assign, and the size of an output that they assign arrays of different lengths to.

func choose(cond, then, otherwise *formula.Formula, t dtype.Type) *formula.Formula {
	return formula.New(formula.Choose, t, nil, cond, then, otherwise)
}

var never, always = formula.Integer(zero), formula.Integer(one)

func negated(cond *formula.Formula) *formula.Formula { return choose(cond, never, always, dtype.Bool) }

// logicFormula is formulaOf for && and ||.
func (c *checker) logicFormula(x *ir.Logic) *formula.Formula {
	f := c.formulaOf(x.Args[0])
	for _, arg := range x.Args[1:] {
		if x.And {
			f = choose(f, c.formulaOf(arg), never, dtype.Bool)
		} else {
			f = choose(f, always, c.formulaOf(arg), dtype.Bool)
		}
	}
	return f
}

// takeSide notes a side of an if, until the returned function is called. Its condition may be nil.
func (c *checker) takeSide(cond *formula.Formula, truth bool) (end func()) {
	if !truth {
		cond = negated(cond)
	}
	c.sides = append(c.sides, cond)
	return func() { c.sides = c.sides[:len(c.sides)-1] }
}

// whenReached returns whether a core reaches this place, or nil if the host cannot tell.
func (c *checker) whenReached() *formula.Formula {
	if c.conditional != len(c.sides) {
		return nil
	}
	f := always
	for _, cond := range slices.Backward(c.sides) {
		f = choose(cond, f, never, dtype.Bool)
	}
	return f
}

// mergeSides is merge for the paths through an if. It keeps the formulas of the integers that they assign.
func (c *checker) mergeSides(cond *formula.Formula, paths []path) {
	if cond == nil || len(paths) != 2 {
		c.merge(paths)
		return
	}
	sides := map[string][2]*formula.Formula{}
	for _, p := range paths {
		for name := range p.changes {
			sides[name] = [2]*formula.Formula{c.formulaAtEnd(name, paths[0]), c.formulaAtEnd(name, paths[1])}
		}
	}
	c.merge(paths)
	for name, both := range sides {
		if b := c.env.bindings[name]; b.shape == nil && b.isInteger() && b.DType != dtype.Uint64 {
			b.formula = choose(cond, both[0], both[1], b.DType)
			c.env.bindings[name] = b // which merge has just made
		}
	}
}

func (c *checker) formulaAtEnd(name string, p path) *formula.Formula {
	b, isChanged := p.changes[name]
	if !isChanged {
		b = c.env.bindings[name]
	}
	if a, ok := b.affine(); ok {
		return formula.Integer(a)
	}
	return b.formula
}

// chosen returns the size of the first equation that is reached, or else of the last. A call may give another.
func (s *sizes) chosen(equations []equation) (Inferred, bool) {
	var f *formula.Formula
	for _, e := range slices.Backward(equations) {
		if !e.isSolved || e.when == nil || !e.when.IsUniform() || s.dependencies(e.when.Dims()).Has(e.Dim) {
			return Inferred{}, false
		}
		if f == nil {
			f = formula.Integer(e.Size)
			continue
		}
		f = choose(e.when, formula.Integer(e.Size), f, dtype.Int64)
		if f == nil {
			return Inferred{}, false
		}
	}
	symbol := s.latest.parameter(f)
	if symbol == nil {
		return Inferred{}, false
	}
	size := s.latest.prover.Max(symbol.Affine(), zero)
	return Inferred{Dim: equations[0].Dim, Size: size, At: equations[0].At, IsDefault: true}, true
}

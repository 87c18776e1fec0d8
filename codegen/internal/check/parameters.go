package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// The host knows the operands that are scalar integers. Where arithmetic on them reaches a size, a bound or a
// count, the host computes that, and the body takes it as a Parameter symbol. Every other use of the
// operand sees its own value, which may be far beyond any size.

// formulaOf returns nil if the expression has anything in it but counters and what the host knows.
func (c *checker) formulaOf(expr ir.Expr) *formula.Formula {
	t := expr.Type()
	if !c.Gufunc || t == 0 || t.Kind() >= dtype.Float {
		return nil
	}
	switch x := expr.(type) {
	case *ir.Const:
		return formula.New(formula.Convert, t, nil, formula.Integer(ir.Fixed(int64(x.Int))))
	case *ir.Integer:
		return formula.Integer(x.Affine)
	case *ir.Var:
		if b := c.env.bindings[x.Name]; b.expr == expr && b.formula != nil {
			return b.formula
		}
		return c.formulas[x]
	case *ir.Convert:
		return formula.New(formula.Convert, t, nil, c.formulaOf(x.X))
	case *ir.Select:
		return formula.New(formula.Choose, t, nil, c.formulaOf(x.Cond), c.formulaOf(x.Then), c.formulaOf(x.Else))
	case *ir.Logic:
		return c.logicFormula(x)
	case *ir.Apply:
		return c.applied(x, nil)
	case *ir.Exact:
		return c.applied(x.Wrapping, new(c.program.Faults[x.Fault-1]))
	case *ir.Guard:
		problem := new(c.program.Faults[x.Fault-1])
		above := formula.New(formula.AtLeast, t, problem, c.formulaOf(x.X), c.formulaOf(x.Min))
		return formula.New(formula.AtMost, t, problem, above, c.formulaOf(x.Max))
	}
	return nil
}

func (c *checker) applied(x *ir.Apply, problem *syntax.Problem) *formula.Formula {
	operands := make([]*formula.Formula, len(x.Args))
	for i, arg := range x.Args {
		operands[i] = c.formulaOf(arg)
		if operands[i] == nil {
			return nil
		}
	}
	return formula.New(x.Op.Name(), x.DType, problem, operands...)
}

// formulaFor is formulaOf for a value that is given a name.
func (c *checker) formulaFor(v value) *formula.Formula {
	if v.isSettled() || v.expr == nil {
		return nil
	}
	return c.formulaOf(v.expr)
}

// affineOf returns a formula in that form, with a Parameter for what the host computes.
func (c *checker) affineOf(f *formula.Formula) (ir.Affine, bool) {
	form, ok := f.Linear()
	if !ok {
		return zero, false
	}
	a := form.Rest
	if form.Formula != nil {
		s := c.parameter(form.Formula)
		if s == nil {
			return zero, false
		}
		a = a.PlusTimes(s.Affine(), form.Times)
	}
	return a, a.Modest() && a.Size() <= maxSymbols && a.Magnitude() <= maxLimit
}

// fromParameter returns an integer as an Affine, if the host knows all of it but its counters.
func (c *checker) fromParameter(v value) (ir.Affine, bool) {
	f := c.formulaFor(v)
	if f == nil {
		return zero, false
	}
	return c.fromFormula(f, v)
}

// fromFormula is fromParameter for a part of v's formula.
func (c *checker) fromFormula(f *formula.Formula, v value) (ir.Affine, bool) {
	if kind, first, second, isExtreme := f.Extreme(); isExtreme && !f.IsUniform() {
		a, okA := c.fromFormula(first, v)
		b, okB := c.fromFormula(second, v)
		return c.prover.Derive(kind, a, b), okA && okB && a.Size()+b.Size() < maxSymbols
	}

	a, ok := c.affineOf(f)
	if !ok {
		return zero, false
	}
	if !f.IsUniform() {
		form, _ := f.Linear()
		f = form.Formula
	}
	if f != nil && f.CanFail() && !c.hostChecks(f) {
		c.guarded(func() { c.intoTemporary(v.expr) }) // for its fault
	}
	return a, true
}

// onHost is opaque for an integer that the host can compute, such as a size that is too long to spell out.
func (c *checker) onHost(x ir.Expr, low int64) (ir.Affine, bool) {
	f := c.formulaOf(x)
	if f == nil || !f.IsUniform() || f.CanFail() {
		return zero, false
	}
	s := c.parameter(f)
	switch {
	case s == nil:
		return zero, false
	case low == 0:
		return c.prover.Max(s.Affine(), zero), true
	}
	return s.Affine(), true
}

// hostChecks has the host refuse a call for which a formula fails, if every core reaches this place.
func (c *checker) hostChecks(f *formula.Formula) bool {
	check := checkedFormula{Formula: f}
	for _, counter := range c.wholeLoops {
		check.trips = append(check.trips, counter.Trips())
	}
	isUnknown := func(trips ir.Affine) bool { return !trips.Uniform() }
	if c.conditional != len(c.wholeLoops) || slices.ContainsFunc(check.trips, isUnknown) {
		return false
	}
	c.program.checked = append(c.program.checked, check)
	return true
}

// parameter returns the one symbol that has a formula's value, or nil if there are too many.
func (c *checker) parameter(f *formula.Formula) *ir.Symbol {
	s := c.sizes
	if i := slices.IndexFunc(s.formulas, f.Equal); i >= 0 {
		return s.symbols[len(c.Dims)+i]
	}
	id := len(s.symbols)
	if id == ir.MaxDims {
		return nil
	}
	name := "size"
	if arg := slices.Index(c.operandFormulas, f); arg >= 0 {
		name = c.Args[arg].Name + "_size"
	}
	symbol := &ir.Symbol{
		Kind: ir.Parameter, Var: &ir.Var{Typed: typed(dtype.Int64), Name: name},
		A: ir.Fixed(-formula.Limit), B: ir.Fixed(formula.Limit + 1),
		ID: id, Level: id, Size: 1, Magnitude: formula.Limit, Uniform: true,
	}
	s.symbols = append(s.symbols, symbol)
	s.formulas = append(s.formulas, f)
	c.program.Gufunc.Dims = s.symbols
	return symbol
}

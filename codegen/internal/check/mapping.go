package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the two ways to rearrange arrays: by a map of indices, and by a choice that the index makes.

// maxIndexSymbols is the most that an index spells out before it goes into a variable. Each map may use its
// index twice, so a chain of them would otherwise double it again and again.
const maxIndexSymbols = 64

// mapped is remap for a map that need not be linear. The map may change the list that it is given.
func (c *checker) mapped(v value, s shape, index func([]ir.Affine) []ir.Affine) value {
	return c.remap(v, s, func(outer []ir.Affine) []ir.Affine {
		inner := index(slices.Clone(outer))
		for axis, a := range inner {
			inner[axis] = c.shortIndex(a)
		}
		return inner
	})
}

// mappedAlong gives one axis another size, and maps its index alone.
func (c *checker) mappedAlong(v value, axis int, size ir.Affine, index func(ir.Affine) ir.Affine) value {
	return c.mapped(v, v.shape.with(axis, size), func(all []ir.Affine) []ir.Affine {
		all[axis] = index(all[axis])
		return all
	})
}

// sliced returns some neighbouring places along an axis, which must be in range.
func (c *checker) sliced(v value, axis int, start, size ir.Affine) value {
	return c.mappedAlong(v, axis, size, start.Plus)
}

// with returns the shape with another size for one axis.
func (s shape) with(axis int, size ir.Affine) shape {
	s = slices.Clone(s)
	s[axis] = size
	return s
}

// shortIndex puts a long index in a variable. It is -1 if a part of it was out of range.
func (c *checker) shortIndex(a ir.Affine) ir.Affine {
	if a.Size() <= maxIndexSymbols {
		return a
	}
	var passed []ir.Expr
	for _, s := range slices.Compact(ir.CheckedIn(a)) {
		passed = append(passed, ir.Call("less", integerExpr(ir.Fixed(-1)), integerExpr(s.Affine())))
	}
	if passed == nil {
		return c.opaque(integerExpr(a), -2*ir.MaxSize)
	}
	s := c.prover.Symbol(ir.Checked, "place", ir.Fixed(-1), ir.Fixed(2*ir.MaxSize))
	x := &ir.Select{Typed: s.Var.Typed, Cond: allOf(passed), Then: integerExpr(a), Else: integerExpr(ir.Fixed(-1))}
	c.block.Add(&ir.Assign{Var: s.Var, X: x})
	return s.Affine()
}

// readOnly returns a view that NumPy does not let anything write through.
func (v value) readOnly() value {
	if v.view != nil && v.view.writable {
		v.view = nil
	}
	return v
}

// ifBelow spells out one element where a < b, and another elsewhere. Neither's index need be in range on the other
// side.
func (c *checker) ifBelow(a, b ir.Affine, then, otherwise func() ir.Expr) ir.Expr {
	switch {
	case c.prover.Less(a, b):
		return then()
	case c.prover.AtMost(b, a):
		return otherwise()
	}
	var x, y ir.Expr
	stmt := &ir.If{Cond: ir.Call("less", integerExpr(a), integerExpr(b))}
	stmt.Then = c.open(&scope{isBranch: true, guardsIndex: true}, func() { x = then() })
	stmt.Else = c.open(&scope{isBranch: true, guardsIndex: true}, func() { y = otherwise() })
	return c.selected(stmt, x, y)
}

// isInRange reports whether an index is proved to be in a shape.
func (c *checker) isInRange(index []ir.Affine, s shape) bool {
	for axis, size := range s {
		if !c.prover.Proves(index[axis]) || !c.prover.Less(index[axis], size) {
			return false
		}
	}
	return true
}

// zeroUnless returns v with zeros wherever one of some integers, which its index gives, is negative.
func (c *checker) zeroUnless(v value, conditions func(index []ir.Affine) []ir.Affine) value {
	x := c.snapshot(v.expr)
	var at func(index, holds []ir.Affine) ir.Expr
	at = func(index, holds []ir.Affine) ir.Expr {
		if len(holds) == 0 {
			return c.at(x, index)
		}
		return c.ifBelow(holds[0], zero,
			func() ir.Expr { return &ir.Const{Typed: typed(v.DType)} },
			func() ir.Expr { return at(index, holds[1:]) })
	}
	masked := c.arrayOf(v.valueType, v.shape, func(index []ir.Affine) ir.Expr { return at(index, conditions(index)) }, x)
	masked.at, masked.mayBeUniform = v.at, v.mayBeUniform
	return masked
}

// unchecked is the conditions on an array's sizes that only the device checks. None of them may be negative.
type unchecked []ir.Affine

// require is ensureOrFault, and returns what is left to the device.
func (c *checker) require(problem syntax.Problem, first, second ir.Affine, holds ...ir.Affine) unchecked {
	if c.ensureOrFault(problem, first, second, slices.Clone(holds)...) {
		return nil
	}
	return holds
}

func (c *checker) requireEqual(problem syntax.Problem, a, b ir.Affine) unchecked {
	return c.require(problem, a, b, a.Minus(b), b.Minus(a))
}

// provided returns v as zeros if a check fails, since the body then goes on, and v's indices may be out of range.
func (c *checker) provided(v value, holds unchecked) value {
	if len(holds) == 0 {
		return v
	}
	guarded := c.zeroUnless(v, func([]ir.Affine) []ir.Affine { return holds })
	guarded.sources = v.sources
	return guarded
}

// indexAlong returns the array of int64 that counts along one axis of a shape.
func (c *checker) indexAlong(s shape, axis int) value {
	at := func(index []ir.Affine) ir.Expr { return integerExpr(index[axis]) }
	return c.arrayOf(valueType{DType: dtype.Int64}, s, at)
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the functions that give a copy of one array's elements in other places.

func (s shaping) roll() value {
	v := s.array("a", 0)
	shifts := s.numbers(s.args["shift"])
	if s.args["axis"] == nil {
		flat := s.flattened(v)
		for _, shift := range shifts {
			flat = s.rolled(flat, 0, shift)
		}
		return s.reshaped(flat, v.shape).detached()
	}
	axes := itemsOf(s.args["axis"])
	if len(shifts) != len(axes) && len(shifts) != 1 && len(axes) != 1 || len(shifts) == 0 || len(axes) == 0 {
		panic(syntax.Problemf(s.Span, "roll has %s for %s", count(len(shifts), "shift"), countAxes(len(axes))))
	}
	for i := range max(len(shifts), len(axes)) {
		v = s.rolled(v, s.axisOf(axes[i%len(axes)], len(v.shape)), shifts[i%len(shifts)])
	}
	return v.detached()
}

func (c *checker) rolled(v value, axis int, shift value) value {
	size := v.shape[axis]
	by := c.shiftWithin(shift, size)
	return c.mappedAlong(v, axis, size, func(i ir.Affine) ir.Affine { return c.prover.Wrapped(i.Minus(by), size) })
}

// shiftWithin returns a shift from 0 to size that has the same effect, along an axis that has elements.
func (c *checker) shiftWithin(shift value, size ir.Affine) ir.Affine {
	by, isAffine := shift.affine()
	isShort := func(by ir.Affine) bool { return by.Is(1) || c.prover.Proves(by) && c.prover.AtMost(by, size) }
	switch {
	case isAffine && isShort(by):
		return by
	case isAffine && isShort(by.Scale(-1)):
		return by.Plus(size)
	case isAffine:
		return c.prover.Remainder(by, size)
	case shift.shape != nil || !shift.isInteger():
		return c.clamped(shift, "a shift") // which refuses it, once its type is known
	case !shift.Weak && shift.DType != dtype.Uint64:
		shift = c.convert(shift, valueType{DType: dtype.Int64})
	}
	// The remainder comes first, since clamping a large shift would change where it ends.
	return c.clamped(c.applyNamed("remainder", shift.at, shift, integer(c.prover.Max(size, one), shift.at)), "a shift")
}

func (s shaping) tile() value {
	v := s.array("a", 0)
	counts := s.shapeOperand(s.args["reps"])
	v = s.withRank(v, len(counts))
	for i, n := range counts {
		axis := len(v.shape) - len(counts) + i
		if size := v.shape[axis]; !n.Is(1) {
			v = s.mappedAlong(v, axis, s.sizeProduct(s.Span, size, n), func(i ir.Affine) ir.Affine {
				return s.prover.Remainder(i, size)
			})
		}
	}
	return v.detached()
}

func (s shaping) repeat() value {
	v := s.withRank(s.array("a", 0), 1)
	if s.args["axis"] == nil {
		v = s.flattened(v)
	}
	axis, repeats := s.axis("axis", len(v.shape), 0), s.expr(s.args["repeats"])
	if repeats.shape != nil {
		panic(syntax.Problemf(repeats.at, "repeat takes one count for all the elements, and this is an array"))
	}
	n := s.sizeOf(repeats)
	size := s.sizeProduct(s.Span, v.shape[axis], n)
	return s.mappedAlong(v, axis, size, func(i ir.Affine) ir.Affine { return s.prover.Divide(i, n) }).detached()
}

func (s shaping) takeAlongAxis() value {
	v, indices := s.array("a", 1), s.array("indices", 1)
	axis := 0
	if isNone(s.args["axis"]) {
		v = s.flattened(v)
	} else {
		axis = s.axis("axis", len(v.shape), -1)
	}
	if len(indices.shape) != len(v.shape) {
		panic(syntax.Problemf(indices.at,
			"the indices have %s, and the array has %d", countAxes(len(indices.shape)), len(v.shape)))
	}
	return s.takenAlong(v, indices, axis)
}

// takenAlong picks from v, which is made of the operand a, with indices that have as many axes.
func (s shaping) takenAlong(v, indices value, axis int) value {
	picks := s.integerSubscript(indices, v.shape[axis], s.args["a"], axis)
	sizes := s.broadcast(s.Span, value{shape: v.shape.with(axis, one)}, value{shape: indices.shape.with(axis, one)})
	taken := s.mapped(v, sizes.with(axis, indices.shape[axis]), func(index []ir.Affine) []ir.Affine {
		index[axis] = picks.check(value{valueType: indices.valueType, expr: s.at(picks.places.expr, index)})
		return index
	})
	leaf := taken.expr.(*element)
	leaf.reads, leaf.faults = reads(leaf, picks.places.expr), true
	return taken.detached()
}

// maxDifferences is the most times that diff takes them.
const maxDifferences = 64

func (s shaping) diff() value {
	v, n := s.array("a", 1), s.integer("n", 1)
	if !n.IsConst() || n.Const < 0 || n.Const > maxDifferences {
		panic(syntax.Problemf(s.args["n"].Pos(), "diff's n must be a constant from 0 to %d", maxDifferences))
	}
	axis := s.axis("axis", len(v.shape), -1)
	if n.Is(0) {
		return v
	}
	if parts := slices.Concat(s.diffEnd("prepend", v, axis), []value{v}, s.diffEnd("append", v, axis)); len(parts) > 1 {
		v = s.joined(parts, axis)
	}
	function, size := "subtract", v.shape[axis]
	if v.DType == dtype.Bool {
		function = "not_equal"
	}
	for taken := range n.Const {
		if taken > 0 {
			v = s.materialize(v) // since each element is used twice
		}
		length := s.prover.Max(size.Shift(-1-taken), zero)
		v = s.applyNamed(function, s.Span, s.sliced(v, axis, one, length), s.sliced(v, axis, zero, length))
	}
	return v
}

// diffEnd returns what diff puts at one end of v, if anything.
func (s shaping) diffEnd(param string, v value, axis int) []value {
	if s.args[param] == nil {
		return nil
	}
	end := s.array(param, 0)
	if end.shape == nil {
		end = s.stretched(end, v.shape.with(axis, one))
	}
	return []value{end}
}

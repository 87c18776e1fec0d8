package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// pad takes the axes in order, so that a corner has the last one's constant, as in NumPy.
func (s shaping) pad() value {
	v := s.array("a", 1)
	widths := s.pairs(s.args["pad_width"], len(v.shape))
	mode := s.word("mode", "constant", "edge", "reflect", "symmetric", "wrap")
	fills := slices.Repeat([][2]value{{integer(zero, s.Span), integer(zero, s.Span)}}, len(v.shape))
	if given := s.args["constant_values"]; given != nil && mode != "constant" {
		panic(syntax.Problemf(given.Pos(), "the mode %q takes no constant_values", mode))
	} else if given != nil {
		fills = s.pairs(given, len(v.shape))
	}
	for axis, pair := range widths {
		before, after := s.width(pair[0]), s.width(pair[1])
		switch {
		case before.Is(0) && after.Is(0):
		case mode == "constant":
			v = s.padWith(v, axis, [2]ir.Affine{before, after}, fills[axis])
		default:
			v = s.padFromInside(v, axis, before, after, mode)
		}
	}
	return v.detached()
}

// pairs checks an operand that has a number for each end of each axis, or broadcasts to that.
func (s shaping) pairs(e syntax.Expr, rank int) (pairs [][2]value) {
	isPair := func(item syntax.Expr) bool {
		_, isList := item.(*syntax.List)
		return isList || s.isTuple(item)
	}
	rows := []syntax.Expr{e}
	if slices.ContainsFunc(itemsOf(e), isPair) {
		rows = itemsOf(e)
	}
	for _, row := range rows {
		ends := s.numbers(row)
		hasArray := slices.ContainsFunc(ends, func(v value) bool { return v.shape != nil })
		if hasArray || len(ends) != 1 && len(ends) != 2 || len(rows) != 1 && len(rows) != rank {
			panic(syntax.Problemf(e.Pos(), "this must be a number, a pair (before, after), or a pair for each axis, "+
				"and the array has %s", countAxes(rank)))
		}
		pairs = append(pairs, [2]value{ends[0], ends[len(ends)-1]})
	}
	return slices.Repeat(pairs, rank/len(pairs))
}

func (s shaping) width(v value) ir.Affine {
	width := s.clamped(v, "a width")
	s.ensureOrFault(syntax.Problemf(v.at, "cannot pad by %s, which is negative", firstDetail), width, zero, width)
	return s.prover.Max(width, zero)
}

// padWith joins v to a border at each end, whose values are converted to v's type.
func (s shaping) padWith(v value, axis int, widths [2]ir.Affine, fills [2]value) value {
	border := func(end int) []value {
		if widths[end].Is(0) {
			return nil
		}
		fill := s.cast(fills[end], v.DType)
		fill.Weak, fill.shape = v.Weak, v.shape.with(axis, widths[end])
		return []value{fill}
	}
	return s.concatenated(slices.Concat(border(0), []value{v}, border(1)), axis)
}

// padFromInside fills the border with v's own elements.
func (s shaping) padFromInside(v value, axis int, before, after ir.Affine, mode string) value {
	size, widest := v.shape[axis], s.prover.Max(before, after)
	problem := syntax.Problemf(s.Span, "the mode %q cannot extend axis %d, which is empty", mode, axis)
	holds := s.require(problem, zero, zero, size.Minus(s.prover.Min(widest, one)))
	p, last := &s.prover, size.Shift(-1)
	// A border that is no wider than the axis needs no division.
	isNarrow := widest.Is(1) || p.AtMost(widest, size)
	isNarrower := p.Less(widest, size)
	padded := s.mappedAlong(v, axis, size.Plus(before).Plus(after), func(i ir.Affine) ir.Affine {
		i = i.Minus(before)
		switch {
		case mode == "edge":
			return p.Min(p.Max(i, zero), last)
		case mode == "wrap" && isNarrow:
			return p.Wrapped(p.Wrapped(i.Minus(size), size), size)
		case mode == "wrap":
			return p.Remainder(i, size)
		case mode == "symmetric":
			i = p.Max(i, i.Scale(-1).Shift(-1))
			if !isNarrow {
				i = p.Remainder(i, size.Scale(2))
			}
			return p.Min(i, size.Plus(last).Minus(i))
		}
		i = p.Max(i, i.Scale(-1))
		if !isNarrower && !widest.Is(1) {
			i = p.Remainder(i, last.Scale(2))
		}
		if i = p.Min(i, last.Scale(2).Minus(i)); !isNarrower && widest.Is(1) {
			return p.Max(i, zero) // for an axis of one element
		}
		return i
	})
	return s.provided(padded, holds)
}

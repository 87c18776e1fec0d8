package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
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
	edges := border{&s.prover, size, widest}
	inside := map[string]func(ir.Affine) ir.Affine{
		"edge": edges.edge, "wrap": edges.wrap, "symmetric": edges.symmetric, "reflect": edges.reflect,
	}[mode]
	padded := s.mappedAlong(v, axis, size.Plus(before).Plus(after), func(i ir.Affine) ir.Affine {
		return inside(i.Minus(before))
	})
	return s.provided(padded, holds)
}

// border brings an index into an axis that has elements, from up to width places outside it.
type border struct {
	*prove.Prover
	size, width ir.Affine
}

// isNarrow reports whether the border is no wider than the axis, so that it needs no division.
func (b border) isNarrow() bool { return b.width.Is(1) || b.AtMost(b.width, b.size) }

func (b border) edge(i ir.Affine) ir.Affine { return b.Min(b.Max(i, zero), b.size.Shift(-1)) }

func (b border) wrap(i ir.Affine) ir.Affine {
	if b.isNarrow() {
		return b.Wrapped(b.Wrapped(i.Minus(b.size), b.size), b.size)
	}
	return b.Remainder(i, b.size)
}

func (b border) symmetric(i ir.Affine) ir.Affine {
	period := b.size.Scale(2)
	i = b.Max(i, i.Scale(-1).Shift(-1))
	if !b.isNarrow() {
		i = b.Remainder(i, period)
	}
	return b.Min(i, period.Minus(i).Shift(-1))
}

func (b border) reflect(i ir.Affine) ir.Affine {
	period := b.size.Shift(-1).Scale(2)
	i = b.Max(i, i.Scale(-1))
	switch {
	case b.Less(b.width, b.size):
	case b.width.Is(1):
		return b.Max(b.Min(i, period.Minus(i)), zero) // for an axis of one element
	default:
		i = b.Remainder(i, period)
	}
	return b.Min(i, period.Minus(i))
}

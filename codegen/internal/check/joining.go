package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has the functions that join arrays.

// parts checks the arrays that are to be joined.
func (s shaping) parts() []value { return s.arraysIn(s.args["arrays"]) }

// arraysIn checks a tuple or a list of arrays, or an array whose rows they are.
func (s shaping) arraysIn(e syntax.Expr) []value {
	parts, isList := s.several(e)
	if !isList {
		v := parts[0]
		switch {
		case v.shape == nil || len(v.shape) == 1 && !v.shape[0].IsConst():
			panic(syntax.Problemf(v.at, "this must be several arrays, in brackets, as in %s((a, b))", s.function))
		case !v.shape[0].IsConst():
			panic(syntax.Problemf(v.at, "%s takes a fixed number of arrays, and the size of this first axis is not fixed",
				s.function).Hintf(`give that size as a number in the signature, as in "a[3,n]", or list the arrays in brackets`))
		case v.shape[0].Const > maxParts:
			panic(syntax.Problemf(v.at, "%s takes at most %d arrays, and this first axis has %d",
				s.function, maxParts, v.shape[0].Const))
		}
		parts = s.rows(v, int(v.shape[0].Const))
	}
	if len(parts) == 0 {
		panic(syntax.Problemf(e.Pos(), "%s needs at least one array", s.function))
	}
	for i, part := range parts {
		parts[i] = s.asArray(part)
		// Each part goes straight to the type, since their common type might lose digits.
		if t := s.args["dtype"]; t != nil {
			parts[i] = s.cast(parts[i], s.typeOperand(t))
		}
	}
	return parts
}

func (s shaping) concatenate() value {
	parts := s.parts()
	if isNone(s.args["axis"]) {
		for i, part := range parts {
			parts[i] = s.flattened(part)
		}
		return s.joined(parts, 0)
	}
	for _, part := range parts {
		if part.shape == nil {
			panic(syntax.Problemf(part.at, "concatenate joins arrays, and this is one number").
				Hintf("put it in a list, as in concatenate(([0], x))"))
		}
	}
	return s.joined(parts, s.axis("axis", len(parts[0].shape), 0))
}

func (s shaping) stack() value {
	parts := s.parts()
	s.refuseMixedRanks(parts)
	axis := s.axis("axis", len(parts[0].shape)+1, 0)
	for i, part := range parts {
		parts[i] = s.withAxis(part, axis)
	}
	return s.joined(parts, axis)
}

func (s shaping) hstack() value {
	parts := s.parts()
	for i, part := range parts {
		parts[i] = s.withRank(part, 1)
	}
	return s.joined(parts, min(len(parts[0].shape)-1, 1))
}

func (s shaping) vstack() value {
	parts := s.parts()
	for i, part := range parts {
		parts[i] = s.withRank(part, 2)
	}
	return s.joined(parts, 0)
}

func (s shaping) columnStack() value {
	parts := s.parts()
	for i, part := range parts {
		if len(part.shape) < 2 {
			parts[i] = s.transposed(s.withRank(part, 2))
		}
	}
	return s.joined(parts, 1)
}

// withRank puts axes of size 1 before v's, until it has at least rank.
func (c *checker) withRank(v value, rank int) value {
	for len(v.shape) < rank {
		v = c.withAxis(v, 0)
	}
	return v
}

func (s shaping) refuseMixedRanks(parts []value) {
	for _, part := range parts {
		if rank := len(parts[0].shape); len(part.shape) != rank {
			panic(syntax.Problemf(part.at, "%s cannot join this array, which has %s, to the first, which has %d",
				s.function, countAxes(len(part.shape)), rank))
		}
	}
}

// joined checks that some arrays differ only along one axis, and joins them there.
func (s shaping) joined(parts []value, axis int) value {
	s.refuseMixedRanks(parts)
	var holds unchecked
	for _, part := range parts[1:] {
		for other, size := range part.shape {
			if other == axis {
				continue
			}
			problem := syntax.Problemf(part.at, "%s cannot join this array: on axis %d of the result it has size %s, "+
				"and the first has %s", s.function, other, firstDetail, secondDetail)
			holds = append(holds, s.requireEqual(problem, size, parts[0].shape[other])...)
		}
	}
	v := s.concatenated(parts, axis)
	s.limitSize(v.shape[axis], s.Span)
	return s.provided(v, holds)
}

// concatenated joins arrays whose other sizes are equal. An element finds its part by a binary search.
func (c *checker) concatenated(parts []value, axis int) value {
	t := join(typesOf(parts)...)
	elements, starts := make([]ir.Expr, len(parts)), make([]ir.Affine, len(parts)+1)
	for i, part := range parts {
		elements[i] = c.snapshot(c.convert(part, t).expr)
		starts[i+1] = starts[i].Plus(part.shape[axis])
	}
	var among func(first, end int, index []ir.Affine) ir.Expr
	among = func(first, end int, index []ir.Affine) ir.Expr {
		if end-first == 1 {
			index = slices.Clone(index)
			index[axis] = index[axis].Minus(starts[first])
			return c.at(elements[first], index)
		}
		middle := (first + end) / 2
		return c.ifBelow(index[axis], starts[middle],
			func() ir.Expr { return among(first, middle, index) },
			func() ir.Expr { return among(middle, end, index) })
	}
	at := func(index []ir.Affine) ir.Expr { return among(0, len(parts), index) }
	v := c.arrayOf(t, parts[0].shape.with(axis, c.simplestSize(starts[len(parts)])), at, elements...)
	v.at, v.mayBeUniform = parts[0].at, commonTraits(parts...).mayBeUniform
	return v
}

// simplestSize finds that the parts of an axis add up to the whole, as x[1:] and x[:1] do.
func (c *checker) simplestSize(sum ir.Affine) ir.Affine {
	dims := sum.Dims()
	for _, dim := range c.program.Gufunc.Dims {
		excess := sum.Minus(dim.Affine())
		if dims.Has(dim.ID) && sum.Size() > 1 && prove.Always(excess) && prove.Always(excess.Scale(-1)) {
			return dim.Affine()
		}
	}
	return sum
}

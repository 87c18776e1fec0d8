package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the functions of matrices' diagonals and triangles.

func (s shaping) diagonal() value {
	v := s.array("a", 2)
	offset := s.integer("offset", 0)
	rows, columns := s.axis("axis1", len(v.shape), 0), s.axis("axis2", len(v.shape), 1)
	if rows == columns {
		panic(syntax.Problemf(s.Span, "axis1 and axis2 are both axis %d", rows))
	}
	return s.diagonalOf(v, offset, rows, columns)
}

// corner returns where a diagonal starts.
func (c *checker) corner(offset ir.Affine) (row, column ir.Affine) {
	return c.prover.Max(offset.Scale(-1), zero), c.prover.Max(offset, zero)
}

func (c *checker) diagonalOf(v value, offset ir.Affine, rows, columns int) value {
	row, column := c.corner(offset)
	length := c.prover.Min(v.shape[rows].Minus(row), v.shape[columns].Minus(column))
	rank := len(v.shape)
	others := otherAxes(rank, rows, columns)
	return c.mapped(v, append(v.shape.along(others), c.prover.Max(length, zero)), func(index []ir.Affine) []ir.Affine {
		place, i := make([]ir.Affine, rank), index[len(others)]
		for k, axis := range others {
			place[axis] = index[k]
		}
		place[rows], place[columns] = row.Plus(i), column.Plus(i)
		return place
	}).readOnly()
}

func (s shaping) trace() value {
	terms := s.diagonal()
	use := reductionUse{
		Name:     syntax.Name{Span: s.Span, Text: "trace"},
		foldName: s.foldName("trace", s.args["a"]),
		x:        terms.detached(),
		axes:     []int{len(terms.shape) - 1},
	}
	return s.reduceAlong(builtin.ReductionNamed("sum"), use)
}

func (s shaping) diag() value {
	v, offset := s.array("a", 1), s.integer("k", 0)
	switch len(v.shape) {
	case 1:
	case 2:
		return s.diagonalOf(v, offset, 0, 1)
	default:
		panic(syntax.Problemf(v.at, "diag needs a vector or a matrix, and this has %d axes", len(v.shape)))
	}
	row, column := s.corner(offset)
	size := v.shape[0].Plus(row).Plus(column)
	square := s.mapped(v, shape{size, size}, func(index []ir.Affine) []ir.Affine {
		return []ir.Affine{index[0].Minus(row)}
	})
	return s.zeroUnless(square, func(index []ir.Affine) []ir.Affine {
		past := pastDiagonal(index, offset)
		return []ir.Affine{past, past.Scale(-1)}
	})
}

// pastDiagonal returns how many columns an element of a matrix is to the right of a diagonal.
func pastDiagonal(index []ir.Affine, offset ir.Affine) ir.Affine {
	last := len(index) - 1
	return index[last].Minus(index[last-1]).Minus(offset)
}

// triangle is tril and triu. As in NumPy, a vector is each row of a square matrix.
func (s shaping) triangle() value {
	v, offset := s.array("a", 1), s.integer("k", 0)
	if len(v.shape) == 1 {
		v = s.stretched(v, slices.Concat(v.shape, v.shape))
	}
	side := int64(1)
	if s.function == "tril" {
		side = -1
	}
	return s.zeroUnless(v, func(index []ir.Affine) []ir.Affine {
		return []ir.Affine{pastDiagonal(index, offset).Scale(side)}
	})
}

func (s shaping) eye() value {
	rows := s.sizeOperand(s.args["N"])
	sizes := shape{rows, rows}
	if columns := s.args["M"]; columns != nil {
		sizes[1] = s.sizeOperand(columns)
	}
	offset := s.integer("k", 0)
	return s.arrayOf(valueType{DType: dtype.Float64}, sizes, func(index []ir.Affine) ir.Expr {
		equal := ir.Call("equal", integerExpr(index[0].Plus(offset)), integerExpr(index[1]))
		return converted(equal, dtype.Float64)
	})
}

func (s shaping) outer() value {
	column := s.withAxis(s.flattened(s.array("a", 0)), 1)
	return s.applyNamed("multiply", s.Span, column, s.flattened(s.array("b", 0)))
}

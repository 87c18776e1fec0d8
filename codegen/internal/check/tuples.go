package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file makes tuples from other tuples, and takes arrays apart.

// maxParts is the most that an array is taken apart into.
const maxParts = 1024

// isTuple reports whether e is a tuple as written, a shape, a name for one, a slice of those, or a sum of them.
func (c *checker) isTuple(expr syntax.Expr) bool {
	switch e := expr.(type) {
	case *syntax.List:
		return e.Tuple
	case *syntax.Name:
		return c.listNamed(e) != nil && c.listNamed(e).Tuple
	case *syntax.Index:
		_, isSlice := e.Items[0].(*syntax.Slice)
		return isSlice && len(e.Items) == 1 && c.isTuple(e.X)
	case *syntax.Chain:
		return !slices.ContainsFunc(e.Ops, func(op syntax.Operator) bool { return op.Text != "+" }) &&
			!slices.ContainsFunc(e.Operands, func(x syntax.Expr) bool { return !c.isTuple(x) })
	}
	return isShape(expr)
}

// tupleItems checks an expression that isTuple accepts.
func (c *checker) tupleItems(e syntax.Expr) []syntax.Expr {
	return c.operand(e).option.(*syntax.List).Items
}

func (c *checker) joinedTuple(sum *syntax.Chain) value {
	tuple := &syntax.List{Span: sum.Span, Tuple: true}
	for _, operand := range sum.Operands {
		tuple.Items = append(tuple.Items, c.tupleItems(operand)...)
		if len(tuple.Items) > maxParts {
			panic(syntax.Problemf(sum.Span, "this tuple is past the limit of %d items", maxParts))
		}
	}
	return static(tuple)
}

func (c *checker) slicedTuple(e *syntax.Index) value {
	if !c.Gufunc {
		panic(needsAxes(e.Span))
	}
	items := c.tupleItems(e.X)
	places, length := c.slice(c.resolved(e.Items[0]).(*syntax.Slice), ir.Fixed(int64(len(items))))
	if !places.start.IsConst() || !length.IsConst() {
		panic(syntax.Problemf(e.Items[0].Pos(), "a slice of a tuple must have constant bounds"))
	}
	tuple := &syntax.List{Span: e.Span, Tuple: true}
	for i := range length.Const {
		tuple.Items = append(tuple.Items, items[places.start.Const+i*places.step])
	}
	return static(tuple)
}

// tuplesAsLists is for an operand that NumPy makes an array of, whichever brackets it has.
func tuplesAsLists(e syntax.Expr) syntax.Expr {
	given, isList := e.(*syntax.List)
	if !isList {
		return e
	}
	list := &syntax.List{Span: given.Span}
	for _, item := range given.Items {
		list.Items = append(list.Items, tuplesAsLists(item))
	}
	return list
}

// several returns the items of a tuple or a list, or else e's one value.
func (c *checker) several(e syntax.Expr) (items []value, isList bool) {
	if list, ok := e.(*syntax.List); ok {
		return c.exprs(list.Items), true
	}
	v := c.operand(e)
	if list, ok := v.option.(*syntax.List); ok {
		return c.exprs(list.Items), true
	}
	return []value{c.asValue(v)}, false
}

// numbers checks an operand that is one number, or a tuple of them.
func (c *checker) numbers(e syntax.Expr) []value {
	items, _ := c.several(e)
	return items
}

// unpacked returns the items of a tuple, or the rows of an array, for some names.
func (c *checker) unpacked(v value, names int) []value {
	if list, isList := v.option.(*syntax.List); isList {
		return c.operandsOf(list.Items)
	}
	switch {
	case v.isStatic() || v.extent == single:
		return []value{v}
	case !c.Gufunc:
		panic(needsAxes(v.at))
	}
	problem := syntax.Problemf(v.at, "cannot assign %s values to %s names", firstDetail, secondDetail)
	holds := c.requireEqual(problem, v.shape[0], ir.Fixed(int64(names)))
	return c.rows(c.provided(v, holds), names)
}

// rows returns v[0], v[1] and so on.
func (c *checker) rows(v value, count int) []value {
	rows := make([]value, count)
	for i := range rows {
		row := c.mapped(v, v.shape[1:], func(index []ir.Affine) []ir.Affine {
			return slices.Insert(index, 0, ir.Fixed(int64(i)))
		})
		rows[i] = c.evaluateIfScalar(c.apartFromInputs(row))
	}
	return rows
}

// split gives a list of views: equal parts, or those between some indices.
func (s shaping) split() value {
	v := s.array("a", 1)
	axis := s.axis("axis", len(v.shape), 0)
	parts := &syntax.List{Span: s.Span}
	add := func(start, length ir.Affine) {
		parts.Items = append(parts.Items, s.asItem(s.args["a"], s.sliced(v, axis, start, length)))
	}
	size, by := v.shape[axis], s.args["indices_or_sections"]
	if indices, ok := by.(*syntax.List); ok {
		bounds := slices.Concat([]syntax.Expr{nil}, indices.Items, []syntax.Expr{nil})
		for i, stop := range bounds[1:] {
			places, length := s.slice(&syntax.Slice{Start: bounds[i], Stop: stop}, size)
			add(places.start, length)
		}
		return static(parts)
	}
	sections, ok := s.expr(by).affine()
	if !ok || !sections.IsConst() || sections.Const < 1 || sections.Const > maxParts {
		panic(syntax.Problemf(by.Pos(), "split needs a list of indices, or a constant count from 1 to %d", maxParts))
	}
	length := s.prover.Divide(size, sections)
	problem := syntax.Problemf(s.Span, "an axis of size %s does not split into %s equal parts", firstDetail, secondDetail)
	s.ensureOrFault(problem, size, sections, length.Scale(sections.Const).Minus(size))
	for i := range sections.Const {
		add(length.Scale(i), length)
	}
	return static(parts)
}

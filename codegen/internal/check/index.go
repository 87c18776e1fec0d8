package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// remap returns the array whose element at an index is v's at another. A view stays one.
func (c *checker) remap(v value, s shape, index func([]ir.Affine) []ir.Affine) value {
	checkRank(len(s), v.at)
	v = c.storedIfComputed(v)
	x := c.snapshot(v.expr)
	mapped := c.arrayOf(v.valueType, s, func(i []ir.Affine) ir.Expr { return c.at(x, index(i)) }, x)
	if outer := v.view; outer != nil {
		mapped.view = &view{outer.storage, func(i []ir.Affine) []ir.Affine { return outer.place(index(i)) }}
	}
	mapped.at, mapped.sources = v.at, v.sources
	mapped.traits = traits{limit: v.limit, wraps: v.wraps, mayBeUniform: v.mayBeUniform}
	return mapped
}

func (c *checker) transposed(v value) value {
	if len(v.shape) < 2 {
		return v
	}
	return c.remap(v, reversed(v.shape), reversed)
}

func reversed[S ~[]E, E any](list S) S {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

// subscript is what an index does with one axis of its array.
type subscript struct {
	start ir.Affine
	step  int64 // 0 for one place
	axis  int   // of the result, that step is along

	places *value // an array of integers
	check  func(value) ir.Affine
}

// indexed checks x[...]. A generated body reads the same few elements of its inputs thousands of times.
func (c *checker) indexed(e *syntax.Index) value {
	if list := c.listNamed(e.X); list != nil && (list.Tuple || len(e.Items) == 1 && isIntegerLiteral(e.Items[0])) {
		return c.item(list, e)
	}
	c.refuseAsRow(e)
	if call, ok := e.X.(*syntax.Call); ok && call.Func.Text == "split" {
		return c.item(c.operand(call).option.(*syntax.List), e)
	}
	v, isKnown := c.elements[c.textOf(e)]
	if isKnown && c.isFixedInputElement(e) {
		return v
	}
	v = c.evaluateIfScalar(c.index(c.expr(e.X), e))
	if c.conditional == 0 && c.DType == 0 && v.shape == nil && c.isFixedInputElement(e) {
		c.elements[c.textOf(e)] = v
	}
	return v
}

// isFixedInputElement reports whether e indexes an input's array with literals alone.
func (c *checker) isFixedInputElement(e *syntax.Index) bool {
	name, _ := e.X.(*syntax.Name)
	if name == nil || c.arrays[name.Text] == nil || c.arrays[name.Text].writable {
		return false
	}
	return !slices.ContainsFunc(e.Items, func(item syntax.Expr) bool {
		_, isNumber := item.(*syntax.Number)
		return !isNumber
	})
}

// index picks a part of v. The result is lazy even if it has no axes.
func (c *checker) index(v value, e *syntax.Index) value {
	if v.shape == nil {
		panic(syntax.Problemf(e.X.Pos(), "only an array can be indexed, and this is one number").
			Hintf(`an argument is an array if the signature gives it dimensions, as in "a[n] -> out"`))
	}
	e = c.resolvedIndex(e)
	var s shape
	var subscripts []subscript
	var gathers []value
	first, last := -1, -1 // among the items that are not slices
	integers := 0         // how many of those there are
	items, before := spreadEllipsis(e, len(v.shape)), 0
	for n, item := range items {
		if isNone(item) {
			s = append(s, one)
			continue
		}
		size := v.shape[len(subscripts)]
		if slice, ok := item.(*syntax.Slice); ok {
			p, length := c.slice(slice, size)
			p.axis = len(s)
			subscripts, s = append(subscripts, p), append(s, length)
			continue
		}
		if first < 0 {
			first, before = n, len(s)
		}
		last, integers = n, integers+1
		p := c.integerSubscript(c.expr(item), size, e.X, len(subscripts))
		subscripts = append(subscripts, p)
		if p.places != nil {
			gathers = append(gathers, *p.places)
		}
	}
	// As in NumPy, the axes of the arrays of indices go in their place if those are neighbours, and otherwise first.
	gathered := c.broadcast(e.Span, gathers...)
	if last-first >= integers {
		before = 0
	}
	result := c.remap(v, slices.Insert(s, before, gathered...), func(index []ir.Affine) []ir.Affine {
		inner, rest := index[before:before+len(gathered)], slices.Concat(index[:before], index[before+len(gathered):])
		place := make([]ir.Affine, len(subscripts))
		for axis, p := range subscripts {
			place[axis] = p.start
			if p.step != 0 {
				place[axis] = p.start.PlusTimes(rest[p.axis], p.step)
			} else if p.places != nil {
				place[axis] = p.check(value{valueType: p.places.valueType, expr: c.at(p.places.expr, inner)})
			}
		}
		return place
	})
	if integers > 0 {
		result = c.apartFromInputs(result)
	}
	for _, places := range gathers {
		leaf := result.expr.(*element)
		leaf.reads, leaf.faults = reads(leaf, places.expr), true
		result = result.detached()
	}
	return result
}

func isNone(e syntax.Expr) bool {
	name, ok := e.(*syntax.Name)
	return ok && syntax.AsWritten(name.Text) == "None"
}

// spreadEllipsis returns an index's items with a slice for each axis that they leave out.
func spreadEllipsis(e *syntax.Index, rank int) []syntax.Expr {
	items := slices.Clone(e.Items)
	at, used := -1, 0
	for i, item := range items {
		switch _, isEllipsis := item.(*syntax.Ellipsis); {
		case isEllipsis && at >= 0:
			panic(syntax.Problemf(item.Pos(), "an index can have only one ellipsis"))
		case isEllipsis:
			at = i
		case !isNone(item):
			used++
		}
	}
	if used > rank {
		panic(syntax.Problemf(e.Span, "this has %d indices, and the array has %s", used, countAxes(rank)))
	}
	whole := slices.Repeat([]syntax.Expr{&syntax.Slice{}}, rank-used)
	if at < 0 {
		return append(items, whole...)
	}
	return slices.Replace(items, at, at+1, whole...)
}

func (c *checker) integerSubscript(v value, size ir.Affine, array syntax.Expr, axis int) subscript {
	if v.known() && !v.isInteger() {
		hint := integerHint(value{})
		if v.DType == dtype.Bool {
			hint = "where(mask, a, b) chooses elements, and sum(x, where=mask) leaves some out"
		}
		panic(syntax.Problemf(v.at, "an index must be an integer, not this %s", v.valueType).
			Hintf("%s", hint).Because(ErrType))
	}
	at, name := v.at, c.textOf(array)
	given := firstDetail
	if v.DType == dtype.Uint64 {
		given = unsignedDetail
	}
	problem := func() syntax.Problem {
		return syntax.Problemf(at,
			"index %s is out of range for axis %d of %q, which has size %s", given, axis, name, secondDetail)
	}
	check := func(v value) ir.Affine { return c.checkIndex(v, size, problem) }
	if v.shape == nil {
		return subscript{start: check(v)}
	}
	places := v
	places.expr = c.snapshot(v.expr)
	return subscript{places: &places, check: check}
}

func (c *checker) textOf(e syntax.Expr) string { return c.body.TextOf(e.Pos()) }

// checkIndex returns the place that one integer picks along an axis.
func (c *checker) checkIndex(v value, size ir.Affine, problem func() syntax.Problem) ir.Affine {
	index, ok := v.affine()
	if x, isInteger := v.expr.(*ir.Integer); isInteger {
		index, ok = x.Affine, true // as an element of arange is
	}
	for _, holds := range []ir.Affine{prove.Below(index, size), index.Plus(size)} {
		ok = ok && c.ensures(Need{Holds: holds, Details: [2]ir.Affine{index, size}, Problem: problem})
	}
	if ok {
		return c.prover.Wrapped(index, size)
	}
	t := dtype.Int64
	if v.DType == dtype.Uint64 {
		t = v.DType
	}
	s := c.prover.Symbol(ir.Checked, "place", ir.Fixed(-1), size)
	x := c.convert(v, valueType{DType: t}).expr
	check := &ir.CheckIndex{Typed: s.Var.Typed, X: x, Size: size, Fault: c.fault(problem())}
	c.guarded(func() { c.block.Add(&ir.Assign{Var: s.Var, X: check}) })
	return s.Affine()
}

// slice follows Python. Each bound is clamped at only one end, since past the other there are no elements.
func (c *checker) slice(e *syntax.Slice, size ir.Affine) (_ subscript, length ir.Affine) {
	step := int64(1)
	if e.Step != nil && !isNone(e.Step) {
		a, ok := c.expr(e.Step).affine()
		step = a.Const
		if !ok || !a.IsConst() || step == 0 || max(step, -step) > ir.MaxTimes {
			panic(syntax.Problemf(e.Step.Pos(),
				"a slice's step must be a constant integer other than 0, of at most %d", ir.MaxTimes).
				Hintf("an array of indices can have any step, as in x[arange(m) * step]"))
		}
	}
	bound := func(e syntax.Expr, end ir.Affine, clamp func(a, b ir.Affine) ir.Affine) ir.Affine {
		if e == nil || isNone(e) {
			return end
		}
		return c.limitSymbols(clamp(c.prover.Wrapped(c.sliceBound(e), size), end))
	}
	var start, span ir.Affine
	if step > 0 {
		start = bound(e.Start, zero, c.prover.Max)
		span = bound(e.Stop, size, c.prover.Min).Minus(start)
	} else {
		start = bound(e.Start, size.Shift(-1), c.prover.Min)
		span = start.Minus(bound(e.Stop, ir.Fixed(-1), c.prover.Max))
	}
	stride := max(step, -step)
	length = c.limitSymbols(c.prover.Quotient(span.Shift(stride-1), stride))
	return subscript{start: start, step: step}, c.prover.Max(length, zero)
}

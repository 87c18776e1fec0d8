package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has a gufunc's reductions, scans and products, which become loops.

// along is the axes that a reduction is over, and the terms that it has been given.
type along struct {
	shape shape // of the terms
	axes  []int
	feeds []*ir.Feed
}

// itemsOf returns those of a list or a tuple, or else the one expression.
func itemsOf(e syntax.Expr) []syntax.Expr {
	if list, ok := e.(*syntax.List); ok {
		return list.Items
	}
	return []syntax.Expr{e}
}

func allAxes(rank int) (axes []int) {
	for axis := range rank {
		axes = append(axes, axis)
	}
	return axes
}

// axesOf checks a reduction's axis, which is nil for all of them.
func (c *checker) axesOf(e syntax.Expr, rank int) (axes []int) {
	if e == nil {
		return allAxes(rank)
	}
	for _, item := range itemsOf(e) {
		axis := c.axisOf(item, rank)
		if slices.Contains(axes, axis) {
			panic(syntax.Problemf(item.Pos(), "axis %d is named twice", axis))
		}
		axes = append(axes, axis)
	}
	slices.Sort(axes)
	return axes
}

func (c *checker) axisOf(e syntax.Expr, rank int) int {
	a, ok := c.expr(e).affine()
	if !ok || !a.IsConst() || a.Const < int64(-rank) || a.Const >= int64(rank) {
		panic(syntax.Problemf(e.Pos(),
			"the array has %s, so an axis is a constant from %d to %d", countAxes(rank), -rank, rank-1).
			Hintf("a body sees only the core dimensions"))
	}
	return (int(a.Const) + rank) % rank
}

// reduceAlong computes a reduction or a scan whose operands are checked.
func (c *checker) reduceAlong(r *builtin.Reduction, use reductionUse) value {
	over := &along{shape: c.broadcast(use.Span, use.x, use.mask), axes: use.axes}
	if r.Kind == builtin.Length {
		return integer(over.shape[0], use.Span)
	}
	if r.Kind == builtin.Dot || r.Kind <= builtin.Scan && builtin.Named(r.Of).Folding().Widens {
		refuseNumberAsTerms(use)
	}
	if over.axes == nil {
		over.axes = c.axesOf(use.axis, len(over.shape))
	}
	if r.Kind == builtin.Scan && len(over.axes) != 1 {
		panic(syntax.Problemf(use.Span, "%s works along one axis, and this array has %d", use.Text, len(over.shape)).
			Hintf("name one, as in axis=0"))
	}
	if len(over.axes) > 1 && !builtin.Named(r.Of).Folding().Reorderable {
		panic(syntax.Problemf(use.Span, "%s folds from the left, so it can take only one axis", use.Text))
	}
	c.program.HasLargeArrays = c.program.HasLargeArrays || over.shape.isLarge()
	use.x.shape = nil // from here on it stands for one term
	c.along = over
	total := c.reduce(r, use)
	c.along = nil
	if use.x.Weak && use.dtype == 0 && r.Kind != builtin.ArgExtreme && c.isGuessing() {
		total.Weak = true
	}

	result := c.snapshot(total.expr)
	sources := []ir.Expr{result}
	for _, feed := range over.feeds {
		for i := range feed.Term {
			feed.Term[i] = c.snapshot(feed.Term[i])
		}
		feed.Where = c.snapshot(feed.Where)
		sources = append(append(sources, feed.Term...), feed.Where)
	}
	if r.Kind == builtin.Scan {
		v := c.arrayOf(total.valueType, over.shape, nil, sources...)
		v.mayBeUniform = total.mayBeUniform
		c.share(v, false, func(index []ir.Affine) ir.Expr { return c.scanAt(over, index, result) })
		if c.Storage != Lazy && v.shape.isLarge() && v.shape.isUniform() {
			return c.copied(v)
		}
		return v
	}
	var kept shape
	for axis, size := range over.shape {
		if !slices.Contains(over.axes, axis) {
			kept = append(kept, size)
		} else if use.keepDims {
			kept = append(kept, one)
		}
	}
	v := c.arrayOf(total.valueType, kept, nil, sources...)
	v.mayBeUniform = total.mayBeUniform
	c.share(v, true, func(index []ir.Affine) ir.Expr {
		index = slices.Clone(index)
		for _, axis := range over.axes {
			if !use.keepDims {
				index = slices.Insert(index, axis, zero)
			}
		}
		return c.reduceAt(over, index, result)
	})
	if c.isStored(v.shape) {
		return c.copied(v)
	}
	return c.evaluateIfScalar(v)
}

// refuseNumberAsTerms refuses to add up an array that is one number on some path, which would count once for
// each place.
func refuseNumberAsTerms(use reductionUse) {
	if use.x.mayBeNumber && !use.x.zeroIfSo {
		panic(syntax.Problemf(use.x.at, "%s needs an array, and on some paths this is one number", use.Text).
			Hintf("make it an array on all of them, as with ones_like(x) in the place of 1"))
	}
}

// evaluateIfScalar computes v if it is one number.
func (c *checker) evaluateIfScalar(v value) value {
	if v.shape == nil {
		return c.evaluate(v)
	}
	return v
}

// terms returns how many a reduction has.
func (c *checker) terms(over *along) value {
	n := integer(one, syntax.Span{})
	for _, axis := range over.axes {
		n = c.countOfElements("multiply", n, integer(over.shape[axis], syntax.Span{}))
	}
	return n
}

// position returns the place of a term among those of its reduction, in C order.
func (c *checker) position() ir.Expr {
	over := c.along
	if over == nil {
		return c.program.Core.Position
	}
	return c.arrayOf(valueType{DType: dtype.Int64}, over.shape, func(index []ir.Affine) ir.Expr {
		n := integer(zero, syntax.Span{})
		for _, axis := range over.axes {
			n = c.countOfElements("multiply", n, integer(over.shape[axis], syntax.Span{}))
			n = c.countOfElements("add", n, integer(index[axis], syntax.Span{}))
		}
		return c.convert(n, weakInt).expr
	}).expr
}

// start begins a copy of each fold, since a reduction can be spelt out in several places.
func (c *checker) start(over *along) map[*ir.Fold]*ir.Fold {
	copies := map[*ir.Fold]*ir.Fold{}
	for _, feed := range over.feeds {
		if copies[feed.Fold] == nil {
			copies[feed.Fold] = new(*feed.Fold)
			c.block.Add(&ir.Start{Fold: copies[feed.Fold]})
		}
	}
	return copies
}

func (c *checker) feedAt(feed *ir.Feed, fold *ir.Fold, index []ir.Affine) {
	spelt := &ir.Feed{Fold: fold}
	add := func() {
		for _, x := range feed.Term {
			spelt.Term = append(spelt.Term, c.at(x, index))
		}
		c.block.Add(spelt)
	}
	if feed.Where == nil {
		add()
		return
	}
	cond := c.at(feed.Where, index)
	then := c.open(&scope{isBranch: true}, add)
	c.block.Add(&ir.If{Cond: cond, Then: then, Else: &ir.Block{}})
}

// resultOf returns x with the copies' results in it.
func resultOf(x ir.Expr, copies map[*ir.Fold]*ir.Fold) ir.Expr {
	if r, ok := x.(*ir.Result); ok {
		return &ir.Result{Typed: r.Typed, Fold: copies[r.Fold], Part: r.Part}
	}
	return ir.WithOperands(x, func(x ir.Expr) ir.Expr { return resultOf(x, copies) })
}

func (c *checker) reduceAt(over *along, index []ir.Affine, result ir.Expr) ir.Expr {
	copies, axes := c.start(over), over.axes
	if c.nesting.flipFolds {
		axes = reversed(axes)
	}
	// An initial value goes last, so that threads which share the loop do not each add it.
	feeds := reversed(over.feeds)
	isSerial := slices.ContainsFunc(feeds, func(feed *ir.Feed) bool { return feed.Fold.Order == ir.FromLeft })
	if isSerial {
		feeds = over.feeds
	}
	for _, feed := range feeds {
		if fold := copies[feed.Fold]; feed.First {
			c.feedAt(feed, fold, nil)
		} else {
			newLoop := func(int) *ir.Range { return &ir.Range{Fold: fold, Carries: isSerial} }
			c.addLoops(over.shape, axes, index, newLoop, func() { c.feedAt(feed, fold, index) })
		}
	}
	return resultOf(result, copies)
}

// scanAt keeps a running total if the innermost loop walks along the scan. Otherwise it adds up all the terms so far.
func (c *checker) scanAt(over *along, index []ir.Affine, result ir.Expr) ir.Expr {
	var copies map[*ir.Fold]*ir.Fold
	axis, depth := over.axes[0], len(c.scopes)-1
	upTo := func(end ir.Affine) {
		copies = c.start(over)
		earlier := slices.Clone(index)
		for _, feed := range over.feeds {
			if !end.Is(0) {
				c.addLoop(zero, end, &ir.Range{Fold: copies[feed.Fold], Carries: true}, func(i ir.Affine) {
					earlier[axis] = i
					c.feedAt(feed, copies[feed.Fold], earlier)
				})
			}
		}
	}
	otherAxes := slices.Delete(slices.Clone(index), axis, axis+1)
	if loop := c.scopes[depth].loop; loop != nil && level(otherAxes) < loop.Counter.Level {
		if times, _, ok := loop.Step(index[axis]); ok && times*loop.Direction() == 1 {
			c.outAt(depth-1, func() { upTo(c.prover.Min(index[axis].Replace(loop.Counter, loop.First()), over.shape[axis])) })
			for _, feed := range over.feeds {
				c.feedAt(feed, copies[feed.Fold], index)
			}
			loop.Carries = true
			return resultOf(result, copies)
		}
	}
	if depth > 0 {
		c.repeatedWork += 2
	}
	upTo(c.prover.Min(index[axis].Shift(1), over.shape[axis])) // a bad index can be past the end
	return resultOf(result, copies)
}

// product checks a @ b, by the rules of NumPy's matmul.
func (c *checker) product(use reductionUse, a, b value) value {
	inner := max(len(b.shape)-2, 0)
	a.shape, b.shape = slices.Clone(a.shape), slices.Clone(b.shape)
	a.view, b.view = nil, nil
	size := c.unify(a.shape[len(a.shape)-1], b.shape[inner], use.Span)
	a.shape[len(a.shape)-1], b.shape[inner] = size, size
	fromEnd := len(b.shape) - inner
	if len(b.shape) > 1 {
		if len(a.shape) > 1 {
			b = c.withAxis(b, inner)
		}
		a = c.withAxis(a, len(a.shape))
	}
	use.x = c.applyNamed("multiply", use.Span, a, b)
	use.axes = []int{len(use.x.shape) - fromEnd}
	return c.reduceAlong(builtin.ReductionNamed("dot"), use)
}

// withAxis adds one of size 1.
func (c *checker) withAxis(v value, axis int) value {
	return c.remap(v, slices.Insert(slices.Clone(v.shape), axis, one), func(index []ir.Affine) []ir.Affine {
		return slices.Delete(slices.Clone(index), axis, axis+1)
	})
}

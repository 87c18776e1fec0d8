package check

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file lowers an ir.Ordering: to one statement for stages, or else to loops. Either way spells out the keys
// once and then the picks once, so that both number their faults alike.

// ordering is one use of an ir.Ordering, along the last axis of its keys.
type ordering struct {
	shaping
	ir.Ordering
	keys, picks value
	wanted      []int // the parts of the results
}

// orderResults has a value for each part that is wanted.
type orderResults [ir.OrderParts]value

var strongInt = valueType{DType: dtype.Int64}

// sortedPart returns the Values or the Indices of a sort.
func (s shaping) sortedPart(keys value, part int) value {
	return ordering{shaping: s, Ordering: ir.Sort, keys: keys, wanted: []int{part}}.lower()[part]
}

func (o ordering) lower() orderResults {
	if o.suitsStages() {
		return o.asStatement()
	}
	switch o.Ordering {
	case ir.SearchLeft, ir.SearchRight:
		return orderResults{ir.Indices: o.binarySearch()}
	case ir.Quantiles:
		if o.padsWithNaN() {
			return o.padded()
		}
		return o.quantilesOf(o.sortedPart(o.keys, ir.Values))
	case ir.Partition:
		results := orderResults{}
		results[o.wanted[0]] = o.sortedPart(o.keys, o.wanted[0])
		if canFault(o.picks.expr) {
			o.sumOfRows(o.picks)
		}
		return results
	}
	if !o.keys.shape.isUniform() {
		return o.padded()
	}
	return o.sortByNetwork()
}

func (o ordering) suitsStages() bool {
	switch {
	case o.Storage != ForStages || !o.keys.shape.isUniform() || !o.picks.shape.isUniform():
		return false
	case !o.IsSearch():
		return !o.keys.shape.hasShortRows()
	case o.picks.shape == nil && o.loop != nil:
		return false // a launch for each iteration would cost more than its search
	}
	return o.keys.shape.isLarge() || o.picks.shape.isLarge()
}

func (o ordering) asStatement() orderResults {
	o.program.HasLargeArrays = true
	stmt := &ir.OrderRows{Ordering: o.Ordering, Keys: o.inNewLocal("keys", o.keys).Array}
	if o.Ordering != ir.Sort {
		stmt.Picks = o.inNewLocal("picks", o.picks).Array
	}
	locals := o.newResults()
	for _, part := range o.wanted {
		stmt.Results[part] = locals[part].Array
	}
	o.guarded(func() { o.block.Add(stmt) })
	return o.resultsIn(locals)
}

func (o ordering) resultShape() shape {
	switch {
	case o.IsSearch():
		return o.picks.shape
	case o.Ordering == ir.Quantiles:
		return o.keys.shape.with(len(o.keys.shape)-1, o.picks.shape[0])
	}
	return o.keys.shape
}

var partNames = [ir.OrderParts]string{ir.Values: "sorted", ir.Indices: "indices", ir.Next: "next", ir.Count: "count"}

// newResults returns a local for each part, of which only those that are stored to take memory.
func (o ordering) newResults() (locals [ir.OrderParts]*storage) {
	for part, name := range partNames {
		locals[part] = newLocal(name, value{valueType: strongInt, shape: o.resultShape()})
	}
	for _, part := range []int{ir.Values, ir.Next} {
		locals[part] = newLocal(partNames[part], value{valueType: o.keys.valueType, shape: o.resultShape()})
		locals[part].hasDraws = o.keys.mayBeUniform
	}
	return locals
}

func (o ordering) resultsIn(locals [ir.OrderParts]*storage) (results orderResults) {
	for _, part := range o.wanted {
		results[part] = o.asCopy(locals[part], o.Span)
	}
	return results
}

// padsWithNaN reports whether some quantiles would be a stage's, if their keys were padded. They leave NaN out.
func (o ordering) padsWithNaN() bool {
	isFloat := o.keys.known() && o.keys.DType.Kind() == dtype.Float
	return isFloat && o.Storage == ForStages && !o.keys.shape.isUniform() && o.picks.shape.isUniform()
}

// padded orders an array whose shape only has a bound. The padding has the largest key, and so stays last.
func (o ordering) padded() orderResults {
	given := o.resultShape()
	for axis, size := range o.keys.shape {
		largest, isBounded := o.prover.UpperBound(size)
		if !isBounded {
			panic(syntax.Problemf(o.keys.at, "this array must be stored to be sorted, but its size has no bound").
				Hintf("make it a slice of an array whose shape the sizes and the scalar operands give"))
		}
		if !size.Uniform() {
			o.keys = o.paddedWithLargest(o.keys, axis, o.prover.Max(largest, zero))
		}
	}
	results := o.lower()
	for _, part := range o.wanted {
		results[part] = o.remap(results[part], given, slices.Clone)
	}
	return results
}

func (c *checker) paddedWithLargest(v value, axis int, size ir.Affine) value {
	x := c.snapshot(v.expr)
	padded := c.arrayOf(v.valueType, v.shape.with(axis, size), func(index []ir.Affine) ir.Expr {
		return c.ifBelow(index[axis], v.shape[axis],
			func() ir.Expr { return c.at(x, index) },
			func() ir.Expr { return largestKey(v.DType) })
	}, x)
	padded.at, padded.mayBeUniform = v.at, v.mayBeUniform
	return padded
}

func largestKey(t dtype.Type) ir.Expr {
	switch {
	case t == 0 || t.Kind() == dtype.Float:
		return &ir.Const{Typed: typed(t), Float: math.NaN()}
	case t == dtype.Bool:
		return constant(yes, t)
	}
	_, high := integerRange(t)
	return &ir.Const{Typed: typed(t), Int: high.Uint64()}
}

// quantilesOf picks them from sorted rows.
func (o ordering) quantilesOf(sorted value) (results orderResults) {
	apply := func(name string, args ...value) value { return o.applyNamed(name, o.Span, args...) }
	rank, sizes := len(sorted.shape), o.resultShape()
	hasNaNs := sorted.known() && sorted.DType.Kind() == dtype.Float
	count := o.convert(integer(sorted.shape[rank-1], o.Span), strongInt)
	if hasNaNs {
		count = o.withAxis(o.sumOfRows(apply("equal", sorted, sorted)), rank-1)
	}
	last := apply("subtract", count, integer(one, o.Span))
	below := apply("floor", apply("multiply", o.materialize(o.picks), o.convert(last, o.picks.valueType)))
	below = apply("minimum", apply("maximum", o.convert(below, strongInt), integer(zero, o.Span)), last)
	above := apply("minimum", apply("add", below, integer(one, o.Span)), last)

	pick := func(places value) value {
		places.shape = sizes
		v := o.gatheredInRows(sorted, places)
		if hasNaNs {
			hasAny := ir.Call("less", integerExpr(zero), count.expr)
			v.expr = &ir.Select{Typed: typed(v.DType), Cond: hasAny, Then: v.expr, Else: largestKey(v.DType)}
		}
		return v
	}
	results[ir.Values], results[ir.Next] = pick(below), pick(above)
	results[ir.Count] = value{valueType: strongInt, expr: count.expr, shape: sizes, extent: array, at: o.Span}
	return results
}

func (s shaping) sumOfRows(v value) value {
	use := reductionUse{Name: syntax.Name{Span: s.Span, Text: s.function}, foldName: "count", x: v}
	use.axes = []int{len(v.shape) - 1}
	return s.reduceAlong(builtin.ReductionNamed("sum"), use)
}

// gatheredInRows is take_along_axis for int64 places that need no check. A place of -1 gives 0.
func (c *checker) gatheredInRows(v, places value) value {
	last, x := len(v.shape)-1, c.snapshot(places.expr)
	gathered := c.mapped(v, places.shape, func(index []ir.Affine) []ir.Affine {
		index[last] = c.symbolFor(c.at(x, index), ir.Checked, ir.Fixed(-1), v.shape[last])
		return index
	})
	leaf := gathered.expr.(*element)
	leaf.reads = reads(leaf, x)
	return gathered.detached()
}

// symbolFor computes an int64 that is known to be from low up to but not high.
func (c *checker) symbolFor(x ir.Expr, kind ir.SymbolKind, low, high ir.Affine) ir.Affine {
	s := c.prover.Symbol(kind, "place", low, high)
	c.block.Add(&ir.Assign{Var: s.Var, X: x})
	return s.Affine()
}

// orderKey returns the unsigned integer that has x's place in the order.
func orderKey(x ir.Expr) ir.Expr { return ir.OrderKey.Apply(unsignedFor(x.Type().Size()), x) }

// unsignedFor returns the type in which a key of some bytes is computed.
func unsignedFor(bytes int) dtype.Type {
	if bytes > dtype.Uint32.Size() {
		return dtype.Uint64
	}
	return dtype.Uint32
}

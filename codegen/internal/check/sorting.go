package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the functions that sort and search. Each checks its operands, and then is an ordering.

// asKeys rounds a half type, so that the ties are NumPy's.
func (s shaping) asKeys(v value) value {
	switch {
	case !v.known():
	case v.DType.Kind() == dtype.Complex:
		panic(syntax.Problemf(v.at, "%s puts real numbers in order, and this is %s", s.function, v.valueType).
			Hintf("lexsort((imag(z), real(z))) gives the indices that sort by real parts, and then by imaginary ones").
			Because(ErrType))
	case ir.ComputeType(v.DType) != v.DType:
		return s.cast(v, v.DType)
	}
	return v
}

// keysInRows checks the operands a and axis, and returns a with that axis last.
func (s shaping) keysInRows() (keys value, axis int) {
	if isNone(s.args["axis"]) {
		return s.asKeys(s.flattened(s.array("a", 0))), 0
	}
	keys = s.array("a", 1)
	axis = s.axis("axis", len(keys.shape), -1)
	return s.asKeys(s.withAxisMoved(keys, axis, len(keys.shape)-1)), axis
}

func (c *checker) withAxisMoved(v value, from, to int) value {
	if from == to {
		return v
	}
	return c.permuted(v, slices.Insert(otherAxes(len(v.shape), from), to, from))
}

// wantedPart tells sort from argsort, and partition from argpartition.
func (s shaping) wantedPart() int {
	if s.function == "argsort" || s.function == "argpartition" {
		return ir.Indices
	}
	return ir.Values
}

func (s shaping) sort() value {
	keys, axis := s.keysInRows()
	s.word("kind", "stable", "quicksort", "mergesort", "heapsort")
	s.flag("stable", true)
	descends := !isNone(s.args["descending"]) && s.flag("descending", false)
	if descends {
		keys = s.inReverseOrder(keys)
	}
	sorted := s.sortedPart(keys, s.wantedPart())
	if descends && s.wantedPart() == ir.Values {
		sorted = s.lazy(s.inReverseOrder(sorted))
	}
	return s.withAxisMoved(sorted, len(sorted.shape)-1, axis)
}

var unsignedOfSize = map[int]dtype.Type{2: dtype.Uint16, 4: dtype.Uint32, 8: dtype.Uint64}

// inReverseOrder maps keys to others that have the opposite order, but for NaN. Done twice, it changes no bit.
func (s shaping) inReverseOrder(v value) value {
	result := value{valueType: v.valueType, at: v.at, expr: v.expr, shape: v.shape, extent: v.extent}
	switch {
	case !v.known():
	case v.DType.Kind() == dtype.Float:
		bits := unsignedOfSize[v.DType.Size()]
		sign := &ir.Const{Typed: typed(bits), Int: 1 << (8*bits.Size() - 1)}
		result.expr = ir.BitCast.Apply(v.DType, ir.Call("bitwise_xor", ir.BitCast.Apply(bits, v.expr), sign))
		result.mayBeUniform = v.mayBeUniform
	default:
		result.expr = ir.Call("invert", v.expr)
	}
	return result
}

// lexsort sorts by each key in turn, from the least significant, which is the first.
func (s shaping) lexsort() value {
	keys := s.lexsortKeys()
	last := len(keys[0].shape) - 1
	axis := s.axis("axis", last+1, -1)
	for i, key := range keys {
		keys[i] = s.asKeys(s.withAxisMoved(key, axis, last))
	}
	keys = packedKeys(keys)
	order := s.sortedPart(keys[0], ir.Indices)
	for _, key := range keys[1:] {
		moves := s.sortedPart(s.gatheredInRows(key, order), ir.Indices)
		order = s.materialize(s.gatheredInRows(order, moves))
	}
	return s.withAxisMoved(order, last, axis)
}

// lexsortKeys checks that they are arrays of one shape.
func (s shaping) lexsortKeys() []value {
	keys := s.arraysIn(s.args["keys"])
	first := keys[0].shape
	for i, key := range keys {
		switch {
		case key.shape == nil:
			panic(syntax.Problemf(key.at, "each key of lexsort must be an array, and this gives one number").
				Hintf("give several arrays, as in lexsort((a, b))"))
		case len(key.shape) != len(first):
			panic(syntax.Problemf(key.at, "this key has %s, and the first has %d", countAxes(len(key.shape)), len(first)))
		}
		var holds unchecked
		for axis, size := range key.shape {
			problem := syntax.Problemf(key.at,
				"on axis %d this key has size %s, and the first has %s", axis, firstDetail, secondDetail)
			holds = append(holds, s.requireEqual(problem, size, first[axis])...)
		}
		keys[i] = s.provided(key, holds)
		keys[i].shape = first
	}
	return keys
}

// packedKeys joins neighbours for as long as they fit in a uint64, so that one sort serves them all.
func packedKeys(keys []value) (packed []value) {
	if slices.ContainsFunc(keys, func(key value) bool { return !key.known() }) {
		return keys
	}
	bytes := 0 // of the last that is packed
	for _, key := range keys {
		size := key.DType.Size()
		if packed == nil || bytes+size > dtype.Uint64.Size() {
			packed, bytes = append(packed, key), size
			continue
		}
		low, t := &packed[len(packed)-1], unsignedFor(bytes+size)
		high := ir.Call("left_shift", converted(orderKey(key.expr), t), &ir.Const{Typed: typed(t), Int: uint64(8 * bytes)})
		both := ir.Call("bitwise_or", high, converted(orderKey(low.expr), t))
		*low = value{valueType: valueType{DType: t}, at: low.at, expr: both, shape: low.shape, extent: array}
		bytes += size
	}
	return packed
}

func (s shaping) partition() value {
	keys, axis := s.keysInRows()
	s.word("kind", "introselect")
	part := s.wantedPart()
	o := ordering{shaping: s, Ordering: ir.Partition, keys: keys, picks: s.ranks(keys.shape), wanted: []int{part}}
	return s.withAxisMoved(o.lower()[part], len(keys.shape)-1, axis)
}

// ranks checks kth, and returns a vector of places along the last axis of a shape.
func (s shaping) ranks(in shape) value {
	items, isList := s.several(s.args["kth"])
	if len(items) == 0 {
		panic(syntax.Problemf(s.args["kth"].Pos(), "%s needs at least one kth", s.function))
	}
	for i, kth := range items {
		switch {
		case len(kth.shape) > 1 || isList && kth.shape != nil:
			panic(syntax.Problemf(kth.at, "kth must be one integer or a vector of them, and this has more axes"))
		case kth.known() && !kth.isInteger():
			panic(syntax.Problemf(kth.at, "kth must be an integer, not this %s", kth.valueType).
				Hintf("%s", integerHint(value{})).Because(ErrType))
		case kth.shape != nil:
			return s.vectorOfRanks(kth, in)
		}
		items[i] = value{valueType: strongInt, expr: integerExpr(s.rank(kth, in)), shape: shape{one}, extent: array}
	}
	return s.concatenated(items, 0)
}

func (s shaping) vectorOfRanks(kth value, in shape) value {
	x := s.snapshot(kth.expr)
	ranks := s.arrayOf(strongInt, kth.shape, func(index []ir.Affine) ir.Expr {
		return integerExpr(s.rankOnDevice(value{valueType: kth.valueType, at: kth.at, expr: s.at(x, index)}, in))
	}, x)
	ranks.expr.(*element).faults = true
	return ranks
}

// rank checks one kth. As in NumPy, any will do for an empty array.
func (s shaping) rank(kth value, in shape) ir.Affine {
	size := in[len(in)-1]
	k, isKnown := kth.affine()
	if !isKnown && kth.known() && !kth.isConst() {
		k, isKnown = s.fromParameter(kth)
	}
	facts := s.prover.Facts // to which the needs add nothing, for that reason
	for _, holds := range []ir.Affine{size.Minus(k).Shift(-1), size.Plus(k)} {
		need := Need{Holds: holds, Trips: slices.Clone(in), Details: [2]ir.Affine{k, size}, Problem: worded(badRank(kth))}
		isKnown = isKnown && in.isUniform() && s.ensures(need)
	}
	s.prover.Facts = facts
	if isKnown {
		return s.prover.Min(s.prover.Wrapped(k, size), size.Shift(-1))
	}
	return s.rankOnDevice(kth, in)
}

func (s shaping) rankOnDevice(kth value, in shape) ir.Affine {
	if kth.DType != dtype.Uint64 {
		kth = s.convert(kth, strongInt)
	}
	kth = s.asArray(kth)
	var hasElements []ir.Expr
	for _, size := range in {
		hasElements = append(hasElements, ir.Call("less", integerExpr(zero), integerExpr(size)))
	}
	kth.expr = selectOf(allOf(hasElements), kth.expr, &ir.Const{Typed: typed(kth.DType)})
	size := in[len(in)-1]
	return s.prover.Min(s.checkIndex(kth, s.prover.Max(size, one), worded(badRank(kth))), size.Shift(-1))
}

func badRank(kth value) syntax.Problem {
	given := firstDetail
	if kth.DType == dtype.Uint64 {
		given = unsignedDetail
	}
	return syntax.Problemf(kth.at, "kth %s is out of range for an axis of size %s", given, secondDetail)
}

func (s shaping) searchSorted() value {
	table, picks := s.array("a", 1), s.array("v", 0)
	if len(table.shape) > 1 {
		panic(syntax.Problemf(table.at, "searchsorted searches a vector, and this has %s", countAxes(len(table.shape))).
			Hintf(`to search each row, declare just one core dimension, as in "a[n], v -> out"`))
	}
	o := ordering{shaping: s, Ordering: ir.SearchLeft, wanted: []int{ir.Indices}}
	if s.word("side", "left", "right") == "right" {
		o.Ordering = ir.SearchRight
	}
	if s.args["sorter"] != nil {
		table = s.bySorter(table)
	}
	t := join(table.valueType, picks.valueType)
	o.keys, o.picks = s.convert(s.asKeys(table), t), s.convert(s.asKeys(picks), t)
	return o.lower()[ir.Indices]
}

func (s shaping) bySorter(table value) value {
	sorter := s.array("sorter", 1)
	if len(sorter.shape) > 1 {
		panic(syntax.Problemf(sorter.at, "the sorter must be a vector, and this has %s", countAxes(len(sorter.shape))))
	}
	problem := syntax.Problemf(sorter.at, "the sorter has size %s, and the array has %s", firstDetail, secondDetail)
	s.requireEqual(problem, sorter.shape[0], table.shape[0])
	return s.takenAlong(table, sorter, 0)
}

// quantilesFunction is _quantiles(a, q), which only the prelude has.
var quantilesFunction = &builtin.ArrayFunction{Name: "_quantiles", Params: []builtin.Param{{Name: "a"}, {Name: "q"}}}

// quantiles gives the tuple of an ir.Quantiles's Values, Next and Count.
func (s shaping) quantiles() value {
	o := ordering{shaping: s, Ordering: ir.Quantiles, wanted: []int{ir.Values, ir.Next, ir.Count}}
	o.keys, o.picks = s.asKeys(s.array("a", 1)), s.array("q", 1)
	results := o.lower()
	tuple := &syntax.List{Span: s.Span, Tuple: true}
	for _, part := range o.wanted {
		tuple.Items = append(tuple.Items, s.asItem(s.args["a"], results[part]))
	}
	return static(tuple)
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the sorts and the search that run inside one launch.

// maxShortRow is the longest that is sorted in a thread's registers.
const maxShortRow = 9

func (s shape) hasShortRows() bool { return s.isSmall() && s[len(s)-1].Const <= maxShortRow }

func (o ordering) sortByNetwork() orderResults {
	isShort := o.keys.shape.hasShortRows()
	if !isShort && o.Storage == Lazy {
		panic(o.needsMemory())
	}
	o.program.HasLargeArrays = o.program.HasLargeArrays || !isShort
	locals := o.newResults()
	switch {
	case !o.keys.known():
	case isShort:
		keys := o.copied(o.keys)
		o.guarded(func() { o.sortShortRows(keys, locals) })
	default:
		o.guarded(func() { o.sortBitonically(locals[ir.Values], locals[ir.Indices]) })
	}
	return o.resultsIn(locals)
}

// needsMemory refuses the lazy lowering, after which a stored one serves.
func (o ordering) needsMemory() syntax.Problem {
	return syntax.Problemf(o.keys.at, "%s needs this array in memory", o.function)
}

func (o ordering) sortShortRows(keys value, locals [ir.OrderParts]*storage) {
	last := len(keys.shape) - 1
	index := make([]ir.Affine, last+1)
	at := func(i int) []ir.Affine { return shape(index).with(last, ir.Fixed(int64(i))) }
	sortRow := func() {
		row := make([][]ir.Expr, keys.shape[last].Const)
		for i := range row {
			x := o.intoTemporary(o.at(keys.expr, at(i)))
			parts := [ir.OrderParts]ir.Expr{ir.Values: x, ir.Indices: integerExpr(ir.Fixed(int64(i)))}
			row[i] = []ir.Expr{o.intoTemporary(orderKey(x)), parts[o.wanted[0]]}
		}
		o.exchangeNeighbours(row)
		for i, entry := range row {
			o.block.Add(&ir.Store{Access: ir.Access{Array: locals[o.wanted[0]].Array, Index: at(i)}, X: entry[1]})
		}
	}
	newLoop := func(int) *ir.Range { return &ir.Range{Carries: true, Elements: true} }
	o.arrange(0, func() bool {
		o.addLoops(keys.shape, allAxes(last), index, newLoop, sortRow)
		return true
	})
}

// exchangeNeighbours is an odd-even transposition sort of entries that start with their keys. In a short row
// it has about as many comparators as a bitonic one, and is stable without comparing positions.
func (c *checker) exchangeNeighbours(row [][]ir.Expr) {
	for round := range row {
		for i := round % 2; i+1 < len(row); i += 2 {
			first, second := row[i], row[i+1]
			swaps := c.intoTemporary(ir.Call("less", second[0], first[0]))
			for part, a := range first {
				b := second[part]
				first[part], second[part] = c.intoTemporary(selectOf(swaps, b, a)), c.intoTemporary(selectOf(swaps, a, b))
			}
		}
	}
}

func selectOf(cond, then, otherwise ir.Expr) ir.Expr {
	return &ir.Select{Typed: typed(then.Type()), Cond: cond, Then: then, Else: otherwise}
}

// newCounter returns an int64 variable that starts as some integer.
func (c *checker) newCounter(name string, first ir.Affine) *ir.Var {
	v := &ir.Var{Typed: typed(dtype.Int64), Name: name}
	c.block.Add(&ir.Assign{Var: v, X: integerExpr(first)})
	return v
}

// bitonic is a sorting network in which every comparator ascends, so that it suits any length. Each step pairs
// places that differ in the bits of a mask, and is an array assignment that threads can share.
type bitonic struct {
	*checker
	run *ir.Var // the length of the sorted runs that are being merged
	bit *ir.Var // the highest of the mask
}

// rowsAndPositions is the arrays that a step reads or stores.
type rowsAndPositions struct{ rows, positions *storage }

func (o ordering) sortBitonically(rows, positions *storage) {
	sizes := o.keys.shape
	o.fill(&view{storage: rows}, sizes, o.keys)
	o.fill(&view{storage: positions}, sizes, o.indexAlong(sizes, len(sizes)-1))
	own := rowsAndPositions{rows, positions}
	other := rowsAndPositions{newLocal("keys", o.keys), newLocal("positions", o.whole(positions))}

	network := bitonic{o.checker, o.newCounter("run", one), o.newCounter("bit", one)}
	loop := &ir.Loop{Cond: ir.Call("less", network.run, integerExpr(sizes[len(sizes)-1])), Post: &ir.Block{}}
	loop.Body = o.within(func() {
		network.step(own, other)
		network.step(other, own) // which changes nothing if the rows are sorted already
	})
	o.block.Add(loop)
}

func (b bitonic) step(from, to rowsAndPositions) {
	isFirst := ir.Call("equal", b.bit, b.run)
	doubled := ir.Call("add", b.run, b.run)
	mask := b.intoTemporary(selectOf(isFirst, ir.Call("subtract", doubled, integerExpr(one)), b.bit))
	for _, pair := range [][2]*storage{{from.rows, to.rows}, {from.positions, to.positions}} {
		v := b.whole(pair[0])
		b.fill(&view{storage: pair[1]}, v.shape, b.arrayOf(v.valueType, v.shape, func(index []ir.Affine) ir.Expr {
			partner, swaps := b.compare(from, index, mask)
			return selectOf(swaps, b.at(v.expr, partner), b.at(v.expr, index))
		}))
	}
	isLast := b.intoTemporary(ir.Call("equal", b.bit, integerExpr(one)))
	b.block.Add(&ir.Assign{Var: b.run, X: selectOf(isLast, doubled, b.run)})
	b.block.Add(&ir.Assign{Var: b.bit, X: selectOf(isLast, b.run, ir.Call("right_shift", b.bit, integerExpr(one)))})
}

// compare finds the element that one is paired with, which is itself if that would be past the end, and
// whether the two change places.
func (b bitonic) compare(in rowsAndPositions, index []ir.Affine, mask ir.Expr) (partner []ir.Affine, swaps ir.Expr) {
	last := len(index) - 1
	own, size := integerExpr(index[last]), in.rows.Shape[last]
	other := b.intoTemporary(ir.Call("bitwise_xor", own, mask))
	partner = slices.Clone(index)
	partner[last] = b.symbolFor(selectOf(ir.Call("less", other, integerExpr(size)), other, own), ir.Opaque, zero, size)

	rows, positions := b.whole(in.rows).expr, b.whole(in.positions).expr
	ownKey, otherKey := b.intoTemporary(orderKey(b.at(rows, index))), b.intoTemporary(orderKey(b.at(rows, partner)))
	wasBefore := ir.Call("less", b.at(positions, partner), b.at(positions, index))
	isBefore := selectOf(ir.Call("equal", otherKey, ownKey), wasBefore, ir.Call("less", otherKey, ownKey))
	return partner, ir.Call("equal", isBefore, ir.Call("less", own, other))
}

// binarySearch has each pick go round a loop of its own.
func (o ordering) binarySearch() value {
	if o.keys.view == nil && o.hasMemory(o.keys.shape) {
		o.keys = o.copied(o.keys)
	}
	table, picks := o.snapshot(o.keys.expr), o.snapshot(o.picks.expr)
	found := o.arrayOf(strongInt, o.picks.shape, nil, table, picks)
	o.share(found, true, func(index []ir.Affine) ir.Expr {
		if !o.keys.known() {
			return integerExpr(zero)
		}
		return o.countBefore(table, o.intoTemporary(orderKey(o.at(picks, index))))
	})
	if found.shape != nil && o.hasMemory(found.shape) {
		return o.copied(found)
	}
	return found
}

func (o ordering) countBefore(table, key ir.Expr) ir.Expr {
	size, comparison := o.keys.shape[0], "less"
	if o.Ordering == ir.SearchRight {
		comparison = "less_equal"
	}
	low, high := o.newCounter("low", zero), o.newCounter("high", size)
	loop := &ir.Loop{Cond: ir.Call("less", low, high), Post: &ir.Block{}}
	loop.Body = o.open(&scope{isBranch: true, isBarrier: true}, func() {
		middle := o.symbolFor(ir.Call("right_shift", ir.Call("add", low, high), integerExpr(one)), ir.Opaque, zero, size)
		isBefore := o.intoTemporary(ir.Call(comparison, orderKey(o.at(table, []ir.Affine{middle})), key))
		o.block.Add(&ir.Assign{Var: low, X: selectOf(isBefore, integerExpr(middle.Shift(1)), low)})
		o.block.Add(&ir.Assign{Var: high, X: selectOf(isBefore, high, integerExpr(middle))})
	})
	// Each probe would repeat a scan or a reduction, whose length the planner cannot guess.
	if o.Storage == Lazy && size.Uniform() && ir.Contains[*ir.Range](loop) {
		panic(o.needsMemory())
	}
	o.block.Add(loop)
	return low
}

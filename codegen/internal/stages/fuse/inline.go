package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file decides which arrays are inlined. The unit of cost is about an instruction.

const (
	readCost   = 2
	divideCost = 14 // since it is rounded correctly
	costlyCost = 20 // of a function such as exp

	maxFreeCost = 12 // of an array that only moves elements about
	// maxExtraCost is what inlining may add for each element of 4 bytes, which the time to store and load it would hide.
	// A reduction stores nothing, and so hides less.
	maxExtraCost, maxExtraCostInFold = 50, 32
	// An array that is repeated more than this is broadcast. Storing it then costs only a launch.
	broadcastRepeats  = 32
	maxBroadcastCost  = 24
	maxBroadcastReads = 3
	maxNumberCost     = 64 // likewise for one with no axes, which a thread computes just once
	// maxReads keeps a stage within the arguments that a kernel can have.
	maxReads = 24
	// maxNesting is for the steps in an index. Each may use the one before it twice, so the
	// time to work with an index can double with each.
	maxNesting = 6
)

// estimate describes one element of an elementwise array, with all that is inlined in it.
type estimate struct {
	cost    float64
	reads   int
	nesting int            // of the steps in those reads' indices
	leaves  []*graph.Array // the stored arrays that those are of
	hasWork bool           // besides moving elements about
	isView  bool           // it only converts a constant, a counter or a view
}

// use is a read of an array by another.
type use struct {
	by   *graph.Array
	read *graph.Node
}

// loops returns the extents of those around the read. Only a search has any to repeat the reads of an ordering.
func (u use) loops() []ir.Affine {
	if order := u.by.Order(); order != nil && (!order.Ordering().IsSearch() || u.read != order.Args[0]) {
		return u.read.Array.Shape
	}
	return graph.Extents(u.by.AllCounters())
}

// mayBeSkipped reports whether it is of a partition's picks. Sorting needs none, and would miss their faults.
func (u use) mayBeSkipped() bool {
	order := u.by.Order()
	return order != nil && order.Ordering() == ir.Partition && u.read == order.Args[1]
}

type inliner struct {
	g         *graph.Graph
	sizes     Sizes
	uses      map[*graph.Array][]use
	updatedBy map[*graph.Array]*graph.Array
	isResult  map[*graph.Array]bool
	inlined   map[*graph.Array]*estimate
}

// findRoots returns the arrays that are not inlined, from the earliest.
func findRoots(g *graph.Graph, results []*graph.Array, sizes Sizes) []*root {
	in := &inliner{
		g: g, sizes: sizes,
		uses:      map[*graph.Array][]use{},
		updatedBy: map[*graph.Array]*graph.Array{},
		isResult:  map[*graph.Array]bool{},
		inlined:   map[*graph.Array]*estimate{},
	}
	arrays := graph.Reachable(results...)
	for _, a := range results {
		in.isResult[a] = true
	}
	isSeen := map[*graph.Node]bool{} // of the orderings, whose results are computed together
	for _, a := range arrays {
		if order := a.Order(); order != nil && isSeen[order] {
			continue
		}
		isSeen[a.Order()] = true
		for _, read := range a.Reads {
			in.uses[read.Array] = append(in.uses[read.Array], use{a, read})
		}
		if a.Updates != nil {
			in.updatedBy[a.Updates] = a
		}
	}
	for _, a := range arrays {
		switch {
		case a.IsElementwise():
			if e := in.estimate(a); in.inlines(a, e) {
				in.inlined[a] = e
			}
		case a.Updates != nil && in.overwritesItsOperands(a):
			delete(in.inlined, a.X.Array)
		}
	}
	return in.roots(arrays)
}

// roots expands those that the results need.
func (in *inliner) roots(arrays []*graph.Array) (roots []*root) {
	readers := map[*graph.Array][]*root{}
	for _, a := range slices.Backward(arrays) {
		if a.X == nil || !in.isResult[a] && readers[a] == nil {
			continue
		}
		r := in.expand(a)
		r.readers, r.isResult = readers[a], in.isResult[a]
		for _, operand := range r.operands() {
			if list := readers[operand]; len(list) == 0 || list[len(list)-1] != r {
				readers[operand] = append(list, r)
			}
		}
		roots = append(roots, r)
	}
	slices.Reverse(roots)
	return roots
}

func (in *inliner) expand(a *graph.Array) *root {
	inliner := in.g.NewInliner(func(operand *graph.Array) bool { return in.inlined[operand] != nil })
	r := &root{Array: a, x: inliner.Node(a.X)}
	graph.Walk(func(n *graph.Node) {
		r.nodes, r.hasLoop = r.nodes+1, r.hasLoop || n.Op == graph.Loop
		if n.Op == graph.Read {
			r.reads = append(r.reads, n)
		}
	}, r.x)
	for _, part := range append(inliner.Inlined, a) {
		r.places = append(r.places, part.At)
	}
	return r
}

func (r *root) operands() (arrays []*graph.Array) {
	for _, read := range r.reads {
		arrays = append(arrays, read.Array)
	}
	if r.Updates != nil {
		arrays = append(arrays, r.Updates)
	}
	return arrays
}

func (in *inliner) estimate(a *graph.Array) *estimate {
	e, repeats := &estimate{isView: true}, map[*ir.Symbol]float64{}
	graph.Walk(func(n *graph.Node) {
		if n.Op == graph.Loop {
			repeats[n.Counter] = in.sizes.Elements(n.Index)
		}
	}, a.X)
	graph.Walk(func(n *graph.Node) {
		cost := float64(indexCost(n.Index))
		operand := in.inlined[n.Array]
		isView := len(n.Inputs) <= 1 && !graph.HasSteps(n.Index) && (operand == nil || operand.isView)
		e.isView = e.isView && isView
		e.nesting = max(e.nesting, nesting(n.Index...))
		switch {
		case operand != nil:
			e.nesting = max(e.nesting, nesting(n.Index...)+operand.nesting)
			cost += operand.cost
			e.reads, e.hasWork = e.reads+operand.reads, e.hasWork || operand.hasWork
			e.addLeaves(operand.leaves...)
		case n.Op == graph.Read:
			cost += readCost
			e.reads++
			e.addLeaves(n.Array)
		case n.Op == graph.Faults || n.Op == graph.Loop || n.Name() != "" && n.Name() != "logical_not":
			cost += workCost(n)
			e.hasWork = true
		case len(n.Args) > 0:
			cost++
		}
		for _, counter := range n.Counters {
			cost *= max(repeats[counter], 1)
		}
		e.cost += cost
	}, a.X)
	return e
}

func (e *estimate) addLeaves(arrays ...*graph.Array) {
	for _, a := range arrays {
		if !slices.Contains(e.leaves, a) {
			e.leaves = append(e.leaves, a)
		}
	}
}

func workCost(n *graph.Node) float64 {
	if apply, isApply := n.Expr.(*ir.Apply); isApply && apply.IsCostly() {
		return costlyCost
	}
	if n.Name() == "divide" {
		return divideCost
	}
	return 1
}

// indexCost counts the steps of an index that no rearranging of loops can remove.
func indexCost(index []ir.Affine) (cost int) {
	for _, a := range index {
		for _, t := range a.Terms {
			if !t.Uniform && (t.Kind == ir.Min || t.Kind == ir.Max || t.Kind == ir.Wrapped) {
				cost++
			}
		}
	}
	return cost
}

// nesting returns how deep the steps in some integers go.
func nesting(index ...ir.Affine) (depth int) {
	for _, a := range index {
		for _, t := range a.Terms {
			if !t.Uniform && t.Var == nil {
				depth = max(depth, 1+nesting(t.A, t.B))
			}
		}
	}
	return depth
}

func (in *inliner) inlines(a *graph.Array, e *estimate) bool {
	uses := in.uses[a]
	if len(uses) == 0 || in.updatedBy[a] != nil || e.nesting > maxNesting || in.outlivesALeaf(e, uses) {
		return false
	}
	// In a product even an index that wraps, or a pad's choice, would be much of the work.
	isInProduct := slices.ContainsFunc(uses, func(u use) bool { return in.hiddenCost(u.by) == 0 })
	if !e.hasWork && e.reads <= 1 && e.cost <= maxFreeCost && (e.isView || !isInProduct) {
		return true
	}
	if in.isResult[a] || e.reads > maxReads || e.hasWork && slices.ContainsFunc(uses, use.mayBeSkipped) {
		return false
	}
	size := in.sizes.Elements(a.Shape)
	var repeats, readers float64
	for i, u := range uses {
		repeats += in.sizes.Elements(u.loops()) / size
		if i == 0 || uses[i-1].by != u.by {
			readers++
		}
	}
	switch {
	case repeats <= 1.25: // a pad makes it a little more than 1
		return true
	case repeats >= broadcastRepeats || len(a.Shape) == 0 && repeats > readers:
		return in.inlinesBroadcast(a, e)
	}
	leafBytes := 0.0
	for _, leaf := range e.leaves {
		leafBytes += min(in.sizes.Elements(leaf.Shape), size*float64(e.reads)) * float64(leaf.Memory.Size())
	}
	storedBytes := size * float64(a.Memory.Size()) * (readers + 1)
	budget := float64(maxExtraCost)
	if slices.ContainsFunc(uses, func(u use) bool { return u.by.Along != nil }) {
		budget = maxExtraCostInFold
	}
	return (repeats-1)*e.cost <= budget*min(1, float64(a.Memory.Size())/4) && leafBytes*(readers-1) <= storedBytes
}

// outlivesALeaf reports whether an array is read after one of its leaves has been updated in place.
func (in *inliner) outlivesALeaf(e *estimate, uses []use) bool {
	return slices.ContainsFunc(e.leaves, func(leaf *graph.Array) bool {
		update := in.updatedBy[leaf]
		return update != nil && update.ID < uses[len(uses)-1].by.ID
	})
}

func (in *inliner) inlinesBroadcast(a *graph.Array, e *estimate) bool {
	// What follows a reduction is done for nothing in that one's stage.
	if slices.ContainsFunc(e.leaves, func(leaf *graph.Array) bool { return leaf.Along != nil }) {
		return false
	}
	if len(a.Shape) == 0 {
		return e.cost <= maxNumberCost
	}
	return e.reads <= maxBroadcastReads &&
		!slices.ContainsFunc(in.uses[a], func(u use) bool { return e.cost > in.hiddenCost(u.by) })
}

// hiddenCost returns how much arithmetic the memory traffic of each of an array's iterations hides.
func (in *inliner) hiddenCost(a *graph.Array) float64 {
	iterations := in.sizes.Elements(graph.Extents(a.AllCounters()))
	isNew := func(read *graph.Node) bool { return in.sizes.Elements(read.Array.Shape) >= iterations/2 }
	switch {
	case a.Along == nil:
		return maxBroadcastCost
	case slices.ContainsFunc(a.Reads, isNew):
		return maxBroadcastCost / 3
	}
	return 0 // as in a matrix product
}

// overwritesItsOperands reports whether an update, with its value inlined,
// would read elements that it may have written.
func (in *inliner) overwritesItsOperands(update *graph.Array) bool {
	return slices.ContainsFunc(in.expand(update).reads, func(read *graph.Node) bool {
		return read.Array == update.Updates && conflicts(in.g, read.Index, update.Place)
	})
}

// otherCounters is an axis from which on no array has counters.
const otherCounters = 32

// conflicts reports whether one iteration may read a place that another writes.
func conflicts(g *graph.Graph, read, written []ir.Affine) bool {
	if graph.SameIndex(read, written) {
		return false
	}
	counters := g.CountersIn(written...)
	others := make([]ir.Affine, len(counters))
	for i, counter := range counters {
		others[i] = g.Counter(otherCounters+i, counter.B).Affine()
	}
	for axis, place := range g.Substitute(counters, others).Index(written) {
		if apart := place.Minus(read[axis]); g.Proves(apart.Shift(-1)) || g.Proves(apart.Scale(-1).Shift(-1)) {
			return false
		}
	}
	return true
}

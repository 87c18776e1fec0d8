package raise

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

// A region cannot sort, so a loop that does would take launches for each iteration. Where those are independent, this
// file raises a batch of them at once: the counter becomes a first axis of each array that an iteration makes.

// maxBatchElements limits each of those arrays, over all the call's cores, so that memory does not grow with the loop.
const maxBatchElements = 1 << 25

// batch says which of the loops around a statement are being raised in batches.
type batch struct {
	batchCounters []*ir.Symbol
	batchAxes     map[*ir.Array]int // how many of those counters each array has, if it has any
}

// batchSize returns how many of a loop's iterations to take at once, and reports whether they can be so raised.
func (r *raiser) batchSize(loop *ir.Range, iteration, cores ir.Affine) (size ir.Affine, ok bool) {
	if !ir.Contains[*ir.OrderRows](loop) || !r.trips(loop).Uniform() {
		return size, false
	}
	r.try(func() {
		elements := r.g.Max(r.largestLocal(&loop.Body), ir.Fixed(1))
		size = r.g.Max(r.g.Divide(r.g.Divide(ir.Fixed(maxBatchElements), cores), elements), ir.Fixed(1))
		r.nthBatch(loop, iteration, size)
		ok = true
		require(false) // so that try undoes it
	})
	return size, ok
}

// largestLocal returns the size of the largest new array that a statement stores to, times the iterations of its loops.
func (r *raiser) largestLocal(stmt ir.Stmt) (elements ir.Affine) {
	times := func(a, b ir.Affine) ir.Affine {
		require(b.Uniform() && prove.CanMultiply(a, b))
		return r.g.Product(a, b)
	}
	if store, isStore := stmt.(*ir.Store); isStore && !r.isShared(store.Array) {
		elements = ir.Fixed(1)
		for _, extent := range r.index(store.Array.Shape) {
			elements = times(elements, extent)
		}
	}
	for _, inner := range ir.Inner(stmt) {
		elements = r.g.Max(elements, r.largestLocal(inner))
	}
	if loop, isRange := stmt.(*ir.Range); isRange && isUsersLoop(loop) {
		return times(elements, r.trips(loop))
	}
	return elements
}

// isShared reports whether an array is there already, so that a loop's iterations would not each have their own.
func (r *raiser) isShared(array *ir.Array) bool { return array.Arg >= 0 || r.get(array.Var) != value{} }

func (r *raiser) nthBatch(loop *ir.Range, n, size ir.Affine) {
	require(prove.CanMultiply(n, size))
	first := r.g.Product(n, size)
	r.batchLoop(loop, first, r.g.Max(r.g.Min(size, r.trips(loop).Minus(first)), ir.Affine{}))
}

// batchLoop raises some of a loop's iterations.
func (r *raiser) batchLoop(loop *ir.Range, first, count ir.Affine) {
	require(!ir.Leaves(&loop.Body) && loops.HasNoDependence(loop, r.isShared))
	mark, outer, counters := len(r.changes), r.batch, r.counters
	counter := r.g.Counter(len(counters), count)
	r.counters = append(slices.Clip(counters), counter)
	r.batch = batch{r.counters, map[*ir.Array]int{}}
	maps.Copy(r.batchAxes, outer.batchAxes)

	r.count(loop, first.Plus(graph.Place(counter)))
	r.stmts(loop.Body.Stmts)
	r.stmts(loop.Post.Stmts)
	r.batch, r.counters = outer, counters
	for _, a := range r.undo(mark) {
		if a.array != nil && r.isShared(a.of) || a.variable == r.passed {
			r.set(a.variable, a.value)
		}
	}
}

// leastInBatch returns the least that an int32 of at most 1 is in any iteration of the batch.
func (r *raiser) leastInBatch(x *graph.Node) *graph.Node {
	number := func(name string) *ir.Var { return &ir.Var{Typed: r.passed.Typed, Name: name} }
	a, b, least := number("a"), number("b"), number("least")
	args := []ir.Arg{{Var: a, In: true}, {Var: b, In: true}, {Var: least, Out: true}}
	minimum := &ir.Program{Args: args, Body: &ir.Block{}}
	minimum.Body.Add(&ir.Assign{Var: least, X: ir.Call("minimum", a, b)})
	fold := &ir.Fold{
		Name: "check", Types: []dtype.Type{a.DType}, Neutral: &ir.Const{Typed: a.Typed, Int: 1},
		Operator: minimum, Operands: []int{0, 1, -1}, Results: []int{2},
	}
	return r.g.Folded(fold, 0, r.g.Bool(true), r.g.Apply(&ir.Convert{Typed: a.Typed}, x))
}

// makesOwn notes that each iteration of any batch has an array to itself, unless that is there already.
func (r *raiser) makesOwn(array *ir.Array) {
	if len(r.batchCounters) > 0 && !r.isShared(array) {
		r.batchAxes[array] = len(r.batchCounters)
	}
}

// shapeOf returns an array's in the graph.
func (r *raiser) shapeOf(array *ir.Array) []ir.Affine {
	return slices.Concat(graph.Extents(r.batchCounters[:r.batchAxes[array]]), r.index(array.Shape))
}

// placeOf returns an access's index in the graph.
func (r *raiser) placeOf(a ir.Access) []ir.Affine {
	return slices.Concat(graph.Places(r.batchCounters[:r.batchAxes[a.Array]]), r.index(a.Index))
}

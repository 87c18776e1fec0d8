package stages

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// reads says how a stage reaches other arrays. A read is a view if its index is linear and sure
// to be in range. The stage's body fetches any other by itself.
type reads struct {
	*lowerer
	stage *fuse.Stage
	order *graph.Node // that it applies, if any
	axes  []*ir.Symbol
	all   []*graph.Node
	views map[element]*Operand

	mergesAxes bool        // of an array, in a view
	assumes    []ir.Affine // of the sizes: none of these is negative
}

type element struct {
	array *graph.Array
	index string
}

func elementOf(read *graph.Node) element { return element{read.Array, prove.Key(read.Index...)} }

// maxViews leaves room among a kernel's arguments. Further reads of one array are fetches, which share theirs.
const maxViews = 32

// classify finds the views among the reads of the stage as it is now.
func (r *reads) classify() {
	s := r.stage
	r.axes, r.order = slices.Concat(s.Across, s.Along), orderOf(s)
	r.all, r.views = nil, map[element]*Operand{}
	count := map[*graph.Array]int{}
	for _, n := range nodesOf(s) {
		if n.Op == graph.Read {
			r.all = append(r.all, n)
			count[n.Array]++
		}
	}
	for _, read := range r.all {
		isCrowded := len(r.all) > maxViews && count[read.Array] > 4
		if view := r.view(read.Array, read.Index); view != nil && read.InRange && !isCrowded {
			r.views[elementOf(read)] = view
		}
	}
}

// cost counts the reads that are no views, and the divisions in their indices. It is infinite if a store is no view.
func (r *reads) cost() (cost float64) {
	defer r.assume(r.assumes)()
	for _, store := range r.stage.Stores {
		if r.view(store.Array, store.Place) == nil {
			return math.Inf(1)
		}
	}
	for _, read := range r.all {
		if !r.isView(read) {
			cost++
		}
	}
	return cost/float64(len(r.stage.Stores)) + float64(len(r.divisions()))
}

// view returns the operand for some elements of an array, or nil if they are no view.
func (r *reads) view(array *graph.Array, index []ir.Affine) *Operand {
	view := &Operand{Role: View, Array: array}
	var flat ir.Affine
	for axis, a := range index {
		if slices.Contains(view.Merged, axis-1) {
			if !prove.CanMultiply(flat, array.Shape[axis]) {
				return nil
			}
			a = r.g.Recombined(r.g.Product(flat, array.Shape[axis]).Plus(a))
		}
		start, steps, isLinear := r.g.Linear(a, r.axes)
		if !isLinear {
			if !r.mergesAxes || axis == len(index)-1 {
				return nil
			}
			flat, view.Merged = a, append(view.Merged, axis)
			start, steps = ir.Affine{}, make([]ir.Affine, len(r.axes))
		}
		view.Start, view.Steps = append(view.Start, start), append(view.Steps, steps)
	}
	return view
}

func (r *reads) isView(read *graph.Node) bool { return r.views[elementOf(read)] != nil }

// guide returns a view that walks an array roughly as the stage's largest fetches do. For
// a stage that has folds, it returns nil unless they are at least half of what it reads.
func (r *reads) guide() *Operand {
	var largest *graph.Node
	perRow := r.perRowNodes()
	bytesOf := func(read *graph.Node) float64 {
		counters := read.Counters
		if perRow[read] {
			counters = counters.Without(r.stage.Along...)
		}
		return r.sizes.Elements(graph.Extents(counters)) * float64(read.Array.Memory.Size())
	}
	viewed, fetched := map[*graph.Array]float64{}, 0.0
	for _, read := range r.all {
		if r.isView(read) {
			viewed[read.Array] = max(viewed[read.Array], bytesOf(read))
		} else if bytesOf(read) > fetched {
			largest, fetched = read, bytesOf(read)
		}
	}
	for _, bytes := range viewed {
		fetched -= bytes
	}
	if largest == nil || r.stage.Along != nil && fetched < 0 {
		return nil
	}
	guide := &Operand{Role: View, Array: largest.Array, Start: make([]ir.Affine, len(largest.Index))}
	for _, index := range largest.Index {
		steps := make([]ir.Affine, len(r.axes))
		for i, axis := range r.axes {
			steps[i] = r.g.Coefficient(index, axis)
			if !steps[i].Uniform() || steps[i].Is(0) && r.g.CountersIn(index).Has(axis) {
				steps[i] = ir.Fixed(1)
			}
		}
		guide.Steps = append(guide.Steps, steps)
	}
	return guide
}

// perRowNodes finds those that depend on the loops along only through reductions, as t[argmax(x)] does.
func (r *reads) perRowNodes() map[*graph.Node]bool {
	perRow := map[*graph.Node]bool{}
	varies := func(n *graph.Node) bool { return !perRow[n] }
	for _, n := range nodesOf(r.stage) {
		isReduction := n.Op == graph.Fold && !n.Fold.Scan
		perRow[n] = isReduction || !slices.ContainsFunc(n.Inputs, varies) && !r.countsAlong(n.Index...)
	}
	return perRow
}

// countsAlong reports whether some integers have a counter of a loop along, other than in a value from the data.
func (r *reads) countsAlong(index ...ir.Affine) bool {
	for _, a := range index {
		for _, t := range a.Terms {
			isDerived := !t.Uniform && t.Var == nil
			if slices.Contains(r.stage.Along, t.Symbol) || isDerived && r.countsAlong(t.A, t.B) {
				return true
			}
		}
	}
	return false
}

// inStepWith lists the arrays that the stage reads only at the place where it makes a store.
func (r *reads) inStepWith(store fuse.Store) (arrays []*graph.Array) {
	isOnly := !slices.ContainsFunc(r.stage.Stores, func(other fuse.Store) bool {
		return other.Array == store.Array && !graph.SameIndex(other.Place, store.Place)
	})
	if !isOnly || store.PerRow || store.Array.Updates != nil || r.order != nil {
		return nil
	}
	isInStep := map[*graph.Array]bool{}
	for _, read := range r.all {
		soFar, isKnown := isInStep[read.Array]
		isInStep[read.Array] = (soFar || !isKnown) && r.isView(read) && graph.SameIndex(read.Index, store.Place)
	}
	for _, read := range r.all {
		a := read.Array
		isAlike := a.Memory == store.Array.Memory && r.g.AreEqual(a.Shape, store.Array.Shape)
		if isInStep[a] && isAlike && !slices.Contains(arrays, a) {
			arrays = append(arrays, a)
		}
	}
	return arrays
}

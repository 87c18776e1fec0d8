// Package fuse decides which arrays of a segment are stored, and which of those are computed in one launch.
//
// First each elementwise array is inlined into its readers, unless storing it costs less. What is left are
// the roots. Then each root joins a stage that has the same loops, if it reads that stage's arrays only at
// the element in hand, or shares a read with it. A root that only its own stage reads is not stored after all.
package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Stage is the work of one launch, or of the few that a reduction takes.
type Stage struct {
	Across, Along []*ir.Symbol // its loops. It has folds, or an ordering, just if it has some along
	Stores        []Store
	Places        []syntax.Span
	// Otherwise, if set, is stages that store the same arrays, for sizes at which this one has no good strategy.
	Otherwise []*Stage
}

// Store gives some elements of an array, one for each iteration of its stage's loops.
type Store struct {
	Array *graph.Array
	Place []ir.Affine
	X     *graph.Node // which reads only arrays that earlier stages store, or that are given
	// PerRow says that it is made once for all the iterations along.
	PerRow bool
	// Folds is set if X is a term, and those of the iterations that have one place are combined.
	Folds *ir.Fold
}

// Sizes has a typical value for each of the host's symbols, since stages are chosen for all sizes at once.
type Sizes []int64

// minTypicalExtent is for one such as n-k, which typical values make too short.
const minTypicalExtent = 8

// Elements returns how many an array of some shape typically has.
func (s Sizes) Elements(shape []ir.Affine) float64 {
	count := 1.0
	for _, extent := range shape {
		if extent.IsConst() {
			count *= float64(max(extent.Const, 1))
		} else {
			count *= float64(max(extent.Value(s), minTypicalExtent))
		}
	}
	return count
}

// root is an array that is not inlined.
type root struct {
	*graph.Array
	x       *graph.Node // with all that is inlined in it
	reads   []*graph.Node
	nodes   int
	hasLoop bool
	places  []syntax.Span

	readers  []*root
	isResult bool
}

// Segment returns stages, in their order, that store some arrays.
func Segment(g *graph.Graph, results []*graph.Array, sizes Sizes) []*Stage {
	roots := withSelections(g, findRoots(g, results, sizes), sizes)
	grouped := func(limit passLimit) []*group {
		return mergePairs(mergePairs(groupRoots(g, roots, limit), mergeAlike), mergeAcross)
	}
	// A second pass down columns saves a launch, but may take a root from a stage that would have saved a read.
	groups := grouped(anyPasses)
	if slices.ContainsFunc(groups, (*group).rereads) {
		if other := grouped(passesAlongRows); traffic(other, sizes) < traffic(groups, sizes) {
			groups = other
		}
	}
	return stagesOf(groups)
}

// traffic returns about how many elements some groups load and store.
func traffic(groups []*group, sizes Sizes) (elements float64) {
	for _, gr := range groups {
		arrays := gr.largeReads()
		if gr.rereads() {
			arrays *= gr.passes()
		}
		for _, m := range gr.members {
			if !m.perRow && !m.foldsAcross && gr.stores(m) {
				arrays++
			}
		}
		elements += float64(arrays) * sizes.Elements(graph.Extents(gr.axes))
	}
	return elements
}

func stagesOf(groups []*group) (stages []*Stage) {
	for _, gr := range groups {
		stages = append(stages, gr.stage())
	}
	return stages
}

func (gr *group) stage() *Stage {
	s := &Stage{Across: graph.Counters(gr.axes).Without(gr.along...), Along: gr.along}
	if gr.order != nil {
		s.Across, s.Along = gr.orderLoops()
	}

	values := map[*graph.Array]*graph.Node{}
	for _, m := range gr.members {
		w := gr.g.Substitute(m.AllCounters(), m.at)
		w.OnRead = func(read *graph.Node) *graph.Node {
			if x := values[read.Array]; x != nil {
				return x
			}
			return read
		}
		store := Store{Array: m.Array, Place: w.Index(m.Place), X: w.Node(m.x), PerRow: m.perRow}
		if gr.order != nil {
			store.PerRow = gr.order.Ordering().IsSearch()
		}
		if m.foldsAcross {
			fold := store.X.Args[0]
			store.X, store.Folds = gr.g.Select(fold.Args[0], fold.Args[1], gr.g.Const(fold.Fold.Neutral)), fold.Fold
		}
		values[m.Array], s.Places = store.X, append(s.Places, m.places...)
		if gr.stores(m) {
			s.Stores = append(s.Stores, store)
		}
	}
	switch {
	case gr.apart != nil:
		s.Otherwise = stagesOf(gr.apart)
	case gr.passes() > 1 && gr.scans == 0 || gr.worksOnOrder():
		s.Otherwise = stagesOf(groupRoots(gr.g, gr.roots(), onePass))
	}
	return s
}

// stores reports whether anything but the group itself needs a member.
func (gr *group) stores(m *member) bool {
	return m.isResult ||
		slices.ContainsFunc(m.readers, func(r *root) bool { return gr.byArray[r.Array] == nil || r.Updates == m.Array })
}

package fuse

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// The limits on a stage. Each pass computes again what it needs of the earlier ones, and compiling
// takes longer than in proportion to the length.
const (
	maxPasses     = 4
	maxScans      = 3
	maxFolds      = 12
	maxOperands   = 28 // reads of other stages' arrays, and results
	maxRowNodes   = 320
	maxNodes      = 1600
	maxCandidates = 8 // the latest stages, which a root tries to join
)

// passLimit says which groups may make several passes. Work on an ordering's results counts as a second.
type passLimit uint8

const (
	onePass passLimit = iota
	passesAlongRows
	anyPasses
)

// group is the roots of a stage in the making.
type group struct {
	g       *graph.Graph
	limit   passLimit
	axes    []*ir.Symbol
	along   []*ir.Symbol // those of them that its folds go along, from the slowest
	order   *graph.Node  // in place of folds, the ordering that it applies
	ordered bool         // some fold needs that order, and each of them forwards

	members []*member
	byArray map[*graph.Array]*member
	reads   []*graph.Node // of other arrays, by the axes

	nodes, folds, scans int
	hasLoop             bool     // which the passes of a stage with folds would each go round
	takesAny            bool     // root that has its loops, whatever that reads
	apart               []*group // that it is made of, if it folds across rows too
}

// member is a root in a group.
type member struct {
	*root
	at          []ir.Affine // the value of each of its counters
	perRow      bool
	foldsAcross bool
	pass        int // how many reductions must end, one after another, before it can start
}

// groupRoots puts each in the first group that it can join, and returns those in their order.
func groupRoots(g *graph.Graph, roots []*root, limit passLimit) (groups []*group) {
	storedBy, lastReadBy := map[*graph.Array]int{}, map[*graph.Array]int{}
	for _, r := range roots {
		earliest := max(0, len(groups)-maxCandidates)
		for _, operand := range r.operands() {
			earliest = max(earliest, storedBy[operand])
		}
		if r.Updates != nil {
			earliest = max(earliest, lastReadBy[r.Updates]) // or it would have to copy that
		}
		i := earliest
		for i < len(groups) && !groups[i].join(r) {
			i++
		}
		if i == len(groups) {
			groups = append(groups, newGroup(g, r, limit))
		}
		storedBy[r.Array] = i
		for _, operand := range r.operands() {
			lastReadBy[operand] = max(lastReadBy[operand], i)
		}
	}
	return groups
}

func newGroup(g *graph.Graph, r *root, limit passLimit) *group {
	if r.order() != nil {
		return newOrderGroup(g, r, limit)
	}
	gr := &group{g: g, limit: limit, axes: r.AllCounters(), along: r.Along, byArray: map[*graph.Array]*member{}}
	gr.add(&member{root: r, at: graph.Places(gr.axes), perRow: r.isReduction()})
	return gr
}

func (r *root) isReduction() bool { return r.Fold() != nil && !r.IsScan() }

func (r *root) needsOrder() bool {
	return r.Fold() != nil && (r.IsScan() || r.Fold().Fold.IsArg() || r.Fold().Fold.Order != ir.AnyOrder)
}

func (gr *group) clone() *group {
	clone := *gr
	clone.members, clone.reads = slices.Clone(gr.members), slices.Clone(gr.reads)
	clone.byArray = maps.Clone(gr.byArray)
	return &clone
}

func (gr *group) roots() (roots []*root) {
	for _, m := range gr.members {
		roots = append(roots, m.root)
	}
	return roots
}

// passes returns how many the group makes over its rows.
func (gr *group) passes() (passes int) {
	for _, m := range gr.members {
		if !m.perRow || m.Along != nil {
			passes = max(passes, m.pass+1)
		}
	}
	return passes
}

func (gr *group) add(m *member) {
	gr.members, gr.byArray[m.Array] = append(gr.members, m), m
	gr.nodes, gr.ordered = gr.nodes+m.nodes, gr.ordered || m.needsOrder()
	gr.hasLoop = gr.hasLoop || m.hasLoop
	if m.Along != nil {
		gr.folds++
	}
	if m.IsScan() {
		gr.scans++
	}
	for _, read := range gr.readsOf(m) {
		if gr.byArray[read.Array] == nil && !slices.Contains(gr.reads, read) {
			gr.reads = append(gr.reads, read)
		}
	}
}

// readsOf returns a member's, by the group's axes.
func (gr *group) readsOf(m *member) []*graph.Node {
	w, reads := gr.g.Substitute(m.AllCounters(), m.at), slices.Clone(m.reads)
	for i, read := range reads {
		reads[i] = w.Node(read)
	}
	return reads
}

func (gr *group) placeOf(m *member) []ir.Affine {
	return gr.g.Substitute(m.AllCounters(), m.at).Index(m.Place)
}

// rereads reports whether the group makes several passes over arrays that are unlikely to stay on the chip.
func (gr *group) rereads() bool { return gr.passes() > 1 && !gr.goesAlongRows() }

func (gr *group) maxPasses() int {
	if gr.limit == onePass || gr.limit == passesAlongRows && !gr.goesAlongRows() {
		return 1
	}
	return maxPasses
}

// join adds a root if that is right, and pays.
func (gr *group) join(r *root) bool {
	switch {
	case r.order() != nil:
		return gr.joinOrder(r)
	case gr.order != nil && (!r.IsElementwise() || gr.limit == onePass):
		return false
	}
	m, axes := gr.align(r)
	if m == nil {
		return false
	}
	isFull := len(axes) == len(withElements(gr.axes))
	var along []*ir.Symbol
	switch {
	case r.Along != nil:
		along = m.axesOf(r.Along)
		m.perRow = r.isReduction()
		if !isFull || len(along) == 0 || !gr.canGoAlong(m, along) {
			return false
		}
	case !isFull || len(gr.along) > len(withElements(gr.along)):
		m.perRow = true
		across := graph.Counters(withElements(gr.axes)).Without(gr.along...)
		if gr.along == nil || r.Updates != nil || !sameSet(axes, across) {
			return false
		}
	}
	if !gr.admits(m) || m.pass >= gr.maxPasses() && (!m.perRow || m.Along != nil) {
		return false
	}
	if gr.along == nil && along != nil || r.needsOrder() {
		gr.along = along
	}
	if r.needsOrder() {
		gr.turnForwards(m)
	}
	gr.add(m)
	return true
}

func sameSet(a, b []*ir.Symbol) bool {
	return len(a) == len(b) && len(graph.Counters(a).Without(b...)) == 0
}

// canGoAlong reports whether a fold along some axes can be among the group's.
func (gr *group) canGoAlong(m *member, along []*ir.Symbol) bool {
	switch {
	case gr.folds == maxFolds || m.IsScan() && gr.scans == maxScans:
		return false
	case gr.along == nil:
		return true
	case gr.ordered && m.needsOrder():
		return slices.Equal(along, gr.along) && len(m.backwards()) == 0
	}
	return sameSet(along, gr.along)
}

// admits holds a member that is aligned to the group's limits and to what its updates overwrite.
// It also finds its pass.
func (gr *group) admits(m *member) bool {
	operands, reads := len(gr.reads), gr.readsOf(m)
	for _, read := range reads {
		other := gr.byArray[read.Array]
		switch {
		case other == nil && !slices.Contains(gr.reads, read):
			operands++
		case other == nil:
		case other.Updates != nil || other.foldsAcross || !gr.g.AreEqual(read.Index, gr.placeOf(other)):
			return false
		case other.isReduction():
			m.pass = max(m.pass, other.pass+1)
		default:
			m.pass = max(m.pass, other.pass)
		}
	}
	for _, other := range gr.members {
		if other.Updates != nil && (other.Updates == m.Updates || gr.overwrites(other, reads)) {
			return false
		}
		if other.isResult || slices.ContainsFunc(other.readers, func(r *root) bool { return r.ID > m.ID }) {
			operands++
		}
	}
	if m.Updates != nil && (gr.byArray[m.Updates] != nil || gr.overwrites(m, slices.Concat(gr.reads, reads))) {
		return false
	}
	limit := maxNodes
	if gr.along != nil || m.Along != nil {
		limit = maxRowNodes
		if gr.hasLoop || m.hasLoop && !m.perRow {
			return false
		}
	}
	return operands <= maxOperands && gr.nodes+m.nodes <= limit && gr.takesChecks(m)
}

// takesChecks keeps those of sizes out of the stages that have folds.
func (gr *group) takesChecks(m *member) bool {
	return (m.x.Op == graph.Check) == (gr.members[0].x.Op == graph.Check)
}

func (gr *group) overwrites(update *member, reads []*graph.Node) bool {
	place := gr.placeOf(update)
	return slices.ContainsFunc(reads, func(read *graph.Node) bool {
		return read.Array == update.Updates && conflicts(gr.g, read.Index, place)
	})
}

// turnForwards reverses the axes that a new member's fold would go backwards along.
func (gr *group) turnForwards(m *member) {
	axes := m.backwards()
	if len(axes) == 0 {
		return
	}
	mirrored := make([]ir.Affine, len(axes))
	for i, axis := range axes {
		mirrored[i] = mirror(axis)
	}
	w := gr.g.Substitute(axes, mirrored)
	for _, other := range append(slices.Clip(gr.members), m) {
		other.at = w.Index(other.at)
	}
	for i, read := range gr.reads {
		gr.reads[i] = w.Node(read)
	}
}

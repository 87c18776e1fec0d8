package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file has the groups that apply an ordering. Such a group's axes are those of the results, and elementwise work
// on those joins it.

// order returns the node of the ordering that the root is a result of, with all that is inlined in it, or nil.
func (r *root) order() *graph.Node {
	if r.Order() == nil {
		return nil
	}
	return r.x.Args[0]
}

func newOrderGroup(g *graph.Graph, r *root, limit passLimit) *group {
	gr := &group{g: g, limit: limit, order: r.order(), axes: r.Counters, byArray: map[*graph.Array]*member{}}
	gr.joinOrder(r)
	return gr
}

// joinOrder adds a result of an ordering, if that is the group's.
func (gr *group) joinOrder(r *root) bool {
	if r.order() != gr.order || !slices.Equal(r.Counters, gr.axes) {
		return false
	}
	gr.add(&member{root: r, at: graph.Places(r.AllCounters())})
	return true
}

// orderLoops returns those of the group's stage, as [ir.Ordered] has them.
func (gr *group) orderLoops() (across, along []*ir.Symbol) {
	along = gr.members[0].Along
	if gr.order.Ordering().IsSearch() {
		return gr.axes, along
	}
	last := len(gr.axes) - 1
	return gr.axes[:last], slices.Insert(slices.Clone(along), 1, gr.axes[last])
}

// worksOnOrder reports whether the group sorts or selects, and has elementwise work on the results. That may
// differ between cores that have the same keys, which should then be sorted once.
func (gr *group) worksOnOrder() bool {
	return gr.order != nil && !gr.order.Ordering().IsSearch() && slices.ContainsFunc(gr.roots(), (*root).IsElementwise)
}

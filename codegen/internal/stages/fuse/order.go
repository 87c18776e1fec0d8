package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file has the groups that apply an ordering. Such a group's axes are those of the results, and elementwise work
// on those joins it. It also makes a selection of a sort from which only some ranks are read.

// order returns the node of the ordering that the root is a result of, with all that is inlined in it, or nil.
func (r *root) order() *graph.Node {
	if r.Order() == nil {
		return nil
	}
	return r.x.Args[0]
}

func newOrderGroup(g *graph.Graph, r *root) *group {
	gr := &group{g: g, order: r.order(), axes: r.Counters, byArray: map[*graph.Array]*member{}}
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

// ranks is some neighbouring ones.
type ranks struct{ first, count ir.Affine }

// narrowSorts has each sort give only the ranks that are read, from the first to the last.
func narrowSorts(g *graph.Graph, roots []*root) {
	for _, r := range roots {
		order := r.order()
		if order == nil || order.Ordering() != ir.Sort || !r.Shape[len(r.Shape)-1].Equal(r.Along[0].B) {
			continue
		}
		results := slices.DeleteFunc(slices.Clone(roots), func(other *root) bool {
			return other.order() != order || !slices.Equal(other.Counters, r.Counters)
		})
		if wanted, ok := ranksRead(g, results); ok && !g.AtMost(r.Along[0].B, wanted.count) {
			for _, result := range results {
				result.narrow(g, wanted)
			}
		}
	}
}

// ranksRead returns those that are read of a sort's results, if the host can tell.
func ranksRead(g *graph.Graph, results []*root) (all ranks, ok bool) {
	var list []ranks
	for _, r := range results {
		if r.isResult {
			return all, false
		}
		for _, reader := range r.readers {
			if reader.Updates == r.Array {
				return all, false
			}
			for _, read := range reader.reads {
				if read.Array != r.Array {
					continue
				}
				own, isKnown := ranksOf(g, read)
				if !isKnown {
					return all, false
				}
				list = append(list, own)
			}
		}
	}
	return span(g, list, results[0].Along[0].B), true
}

func ranksOf(g *graph.Graph, read *graph.Node) (_ ranks, ok bool) {
	index := read.Index[len(read.Index)-1]
	counters := g.CountersIn(index)
	first, steps, isLinear := g.Linear(index, counters)
	if !isLinear || !read.InRange {
		return ranks{}, false
	}

	count := ir.Fixed(1)
	for i, step := range steps {
		if !step.IsConst() || !step.Modest() {
			return ranks{}, false
		}
		moves := counters[i].B.Shift(-1)
		first = first.PlusTimes(moves, min(step.Const, 0))
		count = count.PlusTimes(moves, max(step.Const, -step.Const))
	}
	return ranks{first, count}, first.Modest() && count.Modest()
}

// maxSpanned is how many different slices of a sort are looked at, since each makes the bounds longer.
const maxSpanned = 8

// span returns ranks that include some others, among n.
func span(g *graph.Graph, list []ranks, n ir.Affine) ranks {
	list = slices.CompactFunc(list, func(a, b ranks) bool { return a.first.Equal(b.first) && a.count.Equal(b.count) })
	switch {
	case len(list) == 1:
		return list[0]
	case len(list) > maxSpanned:
		return ranks{count: n}
	}

	first, end := list[0].first, list[0].first.Plus(list[0].count)
	for _, other := range list[1:] {
		first, end = g.Min(first, other.first), g.Max(end, other.first.Plus(other.count))
	}
	first, end = g.Max(first, ir.Affine{}), g.Min(end, n) // which an empty slice may be past
	return ranks{first, g.Max(end.Minus(first), ir.Affine{})}
}

// narrow gives a result of a sort a new array, which has only some ranks.
func (r *root) narrow(g *graph.Graph, wanted ranks) {
	whole, last := r.Array, len(r.Counters)-1
	part := *whole
	part.Counters = append(slices.Clone(whole.Counters[:last]), g.Counter(last, wanted.count))
	part.Shape, part.Place = graph.Extents(part.Counters), graph.Places(part.Counters)
	r.x = g.PartOf(g.Order(ir.Sort, wanted.first, r.order().Args...), r.x.Part, r.DType)
	r.Array = g.Add(part)

	w := g.Substitute(nil, nil)
	w.OnRead = func(read *graph.Node) *graph.Node {
		if read.Array != whole {
			return read
		}
		index := slices.Clone(read.Index)
		index[last] = index[last].Minus(wanted.first)
		return g.Read(r.Array, index, true)
	}
	for _, reader := range r.readers {
		reader.x = w.Node(reader.x)
		reader.reads = graph.Reads(reader.x)
	}
}

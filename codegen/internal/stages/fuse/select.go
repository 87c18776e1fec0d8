package fuse

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file makes selections of a sort from which only some ranks are read.

const (
	maxSelections = 3  // that stand for one sort
	maxSpanned    = 8  // different slices of a sort that are looked at, since each makes the bounds longer
	maxGap        = 64 // ranks between two slices that one selection gives
)

// selection is some neighbouring ranks, with those that are read among them.
type selection struct {
	first, count ir.Affine
	pick         *graph.Node // in place of first, a rank that only the device knows
	ranks        []ir.Affine // as the reads spell them
}

// withSelections returns the roots with selections in the places of such sorts.
func withSelections(g *graph.Graph, roots []*root, sizes Sizes) []*root {
	for _, r := range slices.Clone(roots) {
		order := r.order()
		isResult := func(other *root) bool { return other.order() == order && slices.Equal(other.Counters, r.Counters) }
		at := slices.IndexFunc(roots, isResult)
		if order == nil || order.Ordering() != ir.Sort || at < 0 || roots[at] != r {
			continue
		}

		results := slices.DeleteFunc(slices.Clone(roots), func(other *root) bool { return !isResult(other) })
		var selected []*root
		for _, s := range selectionsOf(g, results, sizes) {
			for _, result := range results {
				selected = append(selected, result.selected(g, s)...)
			}
		}
		if selected != nil {
			roots = slices.Insert(slices.DeleteFunc(roots, isResult), at, selected...)
			replaceReaders(roots, results, selected)
		}
	}
	return roots
}

// selectionsOf returns some that include all the reads of a sort's results, or nil if it is better whole.
func selectionsOf(g *graph.Graph, results []*root, sizes Sizes) (list []selection) {
	for _, read := range readsOfAll(results) {
		s, ok := selectionFor(g, read)
		if !ok {
			return nil
		}
		isSame := func(t selection) bool { return t.pick == s.pick && t.first.Equal(s.first) && t.count.Equal(s.count) }
		if i := slices.IndexFunc(list, isSame); i >= 0 {
			list[i].ranks = append(list[i].ranks, s.ranks...)
		} else {
			list = append(list, s)
		}
	}
	if len(list) > maxSpanned {
		return nil
	}

	n := results[0].Along[0].B
	list = joinNeighbours(g, list, n, sizes)
	typical := int64(0)
	for _, s := range list {
		typical += s.count.Value(sizes)
		if g.AtMost(n, s.count) {
			return nil
		}
	}
	if len(list) > maxSelections || len(list) > 1 && 2*typical > n.Value(sizes) {
		return nil
	}
	return list
}

// readsOfAll lists those of some roots, or returns nil if one is also needed whole.
func readsOfAll(roots []*root) (reads []*graph.Node) {
	for _, r := range roots {
		if r.isResult || slices.ContainsFunc(r.readers, func(reader *root) bool { return reader.Updates == r.Array }) {
			return nil
		}
		for _, reader := range r.readers {
			for _, read := range reader.reads {
				if read.Array == r.Array {
					reads = append(reads, read)
				}
			}
		}
	}
	return reads
}

// selectionFor returns the ranks that a read may be of, if those are known before the sort.
func selectionFor(g *graph.Graph, read *graph.Node) (_ selection, ok bool) {
	index := read.Index[len(read.Index)-1]
	counters := g.CountersIn(index)
	s := selection{count: ir.Fixed(1), ranks: []ir.Affine{index}}
	if len(counters) == 0 && !index.Uniform() {
		s.pick = g.Integer(index)
		isComputed := func(read *graph.Node) bool { return read.Array.X != nil }
		isChecked := len(index.Terms) == 1 && index.Terms[0].Kind == ir.Checked && index.Equal(index.Terms[0].Affine())
		return s, isChecked && !slices.ContainsFunc(graph.Reads(s.pick), isComputed)
	}

	first, steps, isLinear := g.Linear(index, counters)
	if !isLinear || !read.InRange {
		return s, false
	}
	for i, step := range steps {
		if !step.IsConst() || !step.Modest() {
			return s, false
		}
		moves := counters[i].B.Shift(-1)
		first = first.PlusTimes(moves, min(step.Const, 0))
		s.count = s.count.PlusTimes(moves, max(step.Const, -step.Const))
	}
	s.first = first
	return s, first.Modest() && s.count.Modest()
}

// joinNeighbours makes one selection of those that typically lie close together, among n ranks.
func joinNeighbours(g *graph.Graph, list []selection, n ir.Affine, sizes Sizes) (joined []selection) {
	byFirst := func(a, b selection) int { return cmp.Compare(a.first.Value(sizes), b.first.Value(sizes)) }
	slices.SortStableFunc(list, byFirst)
	for _, s := range list {
		last := len(joined) - 1
		if last < 0 || s.pick != nil || joined[last].pick != nil {
			joined = append(joined, s)
			continue
		}
		t := &joined[last]
		end := t.first.Plus(t.count)
		if s.first.Value(sizes) > end.Value(sizes)+maxGap {
			joined = append(joined, s)
			continue
		}

		// An empty slice may lie past either end.
		t.first, end = g.Max(g.Min(t.first, s.first), ir.Affine{}), g.Min(g.Max(end, s.first.Plus(s.count)), n)
		t.count, t.ranks = g.Max(end.Minus(t.first), ir.Affine{}), append(t.ranks, s.ranks...)
	}
	return joined
}

// selected returns a root for a selection of r, and turns its reads to that. It returns none if there are no such.
func (r *root) selected(g *graph.Graph, s selection) []*root {
	array, last := *r.Array, len(r.Counters)-1
	isSelected := func(read *graph.Node) bool {
		return read.Array == r.Array && slices.ContainsFunc(s.ranks, read.Index[last].Equal)
	}
	if !slices.ContainsFunc(readsOfAll([]*root{r}), isSelected) {
		return nil
	}

	array.Counters = append(slices.Clone(r.Counters[:last]), g.Counter(last, s.count))
	array.Shape, array.Place = graph.Extents(array.Counters), graph.Places(array.Counters)
	args := r.order().Args
	if s.pick != nil {
		args = append(slices.Clip(args), s.pick)
	}
	part := *r
	part.Array, part.x, part.readers = g.Add(array), g.PartOf(g.Order(ir.Sort, s.first, args...), r.x.Part, r.DType), nil
	part.reads = graph.Reads(part.x)

	w := g.Substitute(nil, nil)
	w.Replace = func(read *graph.Node) *graph.Node {
		if !isSelected(read) {
			return nil
		}
		index := w.Index(read.Index)
		index[last] = index[last].Minus(s.first)
		if s.pick != nil {
			index[last] = g.Min(index[last], ir.Affine{}) // which keeps its fault, since an empty sort has no launch
		}
		return g.Read(part.Array, index, read.InRange)
	}
	for _, reader := range r.readers {
		if slices.ContainsFunc(reader.reads, isSelected) {
			reader.x, part.readers = w.Node(reader.x), append(part.readers, reader)
			reader.reads = graph.Reads(reader.x)
		}
	}
	return []*root{&part}
}

// replaceReaders is for when some roots have taken the place of others, whose operands they read too.
func replaceReaders(roots, old, replacements []*root) {
	isOld := func(reader *root) bool { return slices.Contains(old, reader) }
	for _, r := range roots {
		if slices.Contains(r.readers, old[0]) {
			r.readers = append(slices.DeleteFunc(slices.Clone(r.readers), isOld), replacements...)
		}
	}
}

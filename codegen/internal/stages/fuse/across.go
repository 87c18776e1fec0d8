package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file merges groups that read the same large array. If one goes along rows and the
// other down their columns, the first also folds across its rows.

const maxFoldsAcross = 4

// mergePairs puts what merge makes of two groups in their place, wherever that is not nil.
func mergePairs(groups []*group, merge func(first, last *group) []*group) []*group {
	for i := 0; i < len(groups); i++ {
		for j := i + 1; j < min(len(groups), i+maxCandidates); j++ {
			first, last := groups[i], groups[j]
			between := groups[i+1 : j]
			canGoFirst := !slices.ContainsFunc(between, last.needs)
			canGoLast := !slices.ContainsFunc(between, func(other *group) bool { return other.needs(first) })
			orders := first.order != nil || last.order != nil
			if orders || !canGoFirst && !canGoLast || slices.ContainsFunc(groups[i:j+1], (*group).hasUpdates) {
				continue
			}
			merged := merge(first, last)
			switch {
			case merged == nil:
				continue
			case canGoFirst:
				groups = slices.Concat(groups[:i], merged, between, groups[j+1:])
			default:
				groups = slices.Concat(groups[:i], between, merged, groups[j+1:])
			}
			j = i // since what is there now may merge again
		}
	}
	return groups
}

// mergeAlike returns one group for two that have the same loops, if that reads less. The roots of the first
// had nothing to do with those of the last until a later one joined.
func mergeAlike(first, last *group) []*group {
	before := first.largeReads() + last.largeReads()
	if len(first.axes) != len(last.axes) || before < 2 {
		return nil
	}
	merged := newGroup(first.g, first.members[0].root, first.limit)
	merged.takesAny = true
	for _, r := range slices.Concat(first.roots()[1:], last.roots()) {
		if !merged.join(r) {
			return nil
		}
	}
	if merged.largeReads() >= before {
		return nil
	}
	return []*group{merged}
}

// largeReads counts those that differ at every iteration.
func (gr *group) largeReads() (count int) {
	for _, read := range gr.reads {
		if len(read.Counters) > 0 && len(read.Counters) == len(withElements(gr.axes)) {
			count++
		}
	}
	return count
}

// needs reports whether the group reads an array of another's.
func (gr *group) needs(other *group) bool {
	return slices.ContainsFunc(gr.reads, func(read *graph.Node) bool { return other.byArray[read.Array] != nil })
}

func (gr *group) hasUpdates() bool {
	return slices.ContainsFunc(gr.members, func(m *member) bool { return m.Updates != nil })
}

// mergeAcross returns a group that does the work of two, and then any that finish the columns' results.
func mergeAcross(first, last *group) []*group {
	g := first.g
	rows, columns := first, last
	if !rows.goesAlongRows() {
		rows, columns = last, first
	}
	if !rows.goesAlongRows() || columns.along == nil || columns.passes() > 1 || columns.folds > maxFoldsAcross ||
		columns.apart != nil || rows.apart != nil || rows.scans > 0 || rows.needs(columns) {
		return nil
	}
	merged := rows.clone()
	var folding, finishing []*root
	for _, m := range columns.members {
		if m.perRow && m.Along == nil {
			finishing = append(finishing, m.root)
			continue
		}
		folding = append(folding, m.root)
		if m.Along == nil && !merged.join(m.root) || m.Along != nil && !merged.joinAcross(m.root) {
			return nil
		}
	}
	merged.apart = append([]*group{rows}, groupRoots(g, folding, onePass)...)
	return append([]*group{merged}, groupRoots(g, finishing, onePass)...)
}

// goesAlongRows reports whether the group's folds go along the last axis of an array that it reads whole.
func (gr *group) goesAlongRows() bool {
	return gr.along != nil && slices.ContainsFunc(gr.reads, func(read *graph.Node) bool {
		return len(read.Counters) == len(withElements(gr.axes)) && len(read.Index) > 0 &&
			gr.g.CountersIn(read.Index[len(read.Index)-1]).Has(gr.along[len(gr.along)-1])
	})
}

// joinAcross adds a reduction that keeps the axes which the group goes along.
func (gr *group) joinAcross(r *root) bool {
	fold := r.Fold().Fold
	hasInitial := len(r.Fold().Args) > 2
	if fold.Scan || fold.Kind != ir.ByOperator || fold.Order != ir.AnyOrder || fold.Neutral == nil || hasInitial {
		return false
	}
	m, axes := gr.align(r)
	if m == nil || len(axes) < len(withElements(gr.axes)) {
		return false
	}
	folded := m.axesOf(r.Along)
	differs := func(other *member) bool { return other.foldsAcross && !sameSet(folded, other.axesOf(other.Along)) }
	if len(folded) == 0 || slices.ContainsFunc(gr.along, graph.Counters(folded).Has) ||
		slices.ContainsFunc(gr.members, differs) || !gr.admits(m) {
		return false
	}
	m.foldsAcross = true
	gr.add(m)
	return true
}

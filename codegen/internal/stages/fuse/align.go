package fuse

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file matches a root's counters with a group's axes, each forwards or backwards.

// withElements leaves out the counters of axes that have just one.
func withElements(counters []*ir.Symbol) []*ir.Symbol {
	return slices.DeleteFunc(slices.Clone(counters), func(c *ir.Symbol) bool { return c.B.Is(1) })
}

func mirror(axis *ir.Symbol) ir.Affine { return axis.B.Shift(-1).Minus(axis.Affine()) }

// alignment has a value for each counter so far.
type alignment struct {
	g      *graph.Graph
	values map[*ir.Symbol]ir.Affine
	axes   []*ir.Symbol // that those take
}

// align returns a member for a root, and the axes that its counters take. It returns nil if they do not
// match, or if the root neither reads an array of the group's nor shares a large read with it.
func (gr *group) align(r *root) (*member, []*ir.Symbol) {
	counters := withElements(r.AllCounters())
	if len(counters) > len(withElements(gr.axes)) {
		return nil, nil
	}
	a := alignment{g: gr.g, values: map[*ir.Symbol]ir.Affine{}}
	isRelated := gr.takesAny || gr.order == nil && len(counters) == 0 && len(withElements(gr.axes)) == 0
	for _, read := range r.reads {
		if other := gr.byArray[read.Array]; other != nil {
			isRelated = true
			a.match(read.Index, gr.placeOf(other))
		}
	}
	for _, read := range r.reads {
		for _, other := range gr.reads {
			if gr.order == nil && read.Array == other.Array && len(counters) > 0 && len(read.Counters) == len(counters) &&
				len(other.Counters) == len(withElements(gr.axes)) {
				isRelated = true
				a.match(read.Index, other.Index)
			}
		}
	}
	if !isRelated {
		return nil, nil
	}
	m := &member{root: r}
	for _, counter := range r.AllCounters() {
		for _, axis := range withElements(gr.axes) {
			a.assign(counter, axis, true)
		}
		value, isMatched := a.values[counter]
		if !isMatched && !counter.B.Is(1) {
			return nil, nil
		}
		m.at = append(m.at, value)
	}
	return m, a.axes
}

// match pairs the counters and the axes that two indices have in the same places.
func (a *alignment) match(byCounters, byAxes []ir.Affine) {
	for i, index := range byCounters {
		counters, axes := a.g.CountersIn(index), a.g.CountersIn(byAxes[i])
		if len(counters) == 1 && len(axes) == 1 {
			a.assign(counters[0], axes[0], index.Times(counters[0])*byAxes[i].Times(axes[0]) >= 0)
		}
	}
}

// assign pairs two that are free, and have one extent.
func (a *alignment) assign(counter, axis *ir.Symbol, forwards bool) {
	_, isTaken := a.values[counter]
	if isTaken || slices.Contains(a.axes, axis) || !a.g.AreEqual([]ir.Affine{counter.B}, []ir.Affine{axis.B}) {
		return
	}
	a.values[counter], a.axes = axis.Affine(), append(a.axes, axis)
	if !forwards {
		a.values[counter] = mirror(axis)
	}
}

// axisOf returns the axis that one of a member's counters takes, or nil, and whether it goes forwards.
func (m *member) axisOf(counter *ir.Symbol) (axis *ir.Symbol, forwards bool) {
	for _, t := range m.at[slices.Index(m.AllCounters(), counter)].Terms {
		if t.Kind == ir.Counter {
			return t.Symbol, t.Times > 0
		}
	}
	return nil, true
}

func (m *member) axesOf(counters []*ir.Symbol) (axes []*ir.Symbol) {
	for _, counter := range counters {
		if axis, _ := m.axisOf(counter); axis != nil {
			axes = append(axes, axis)
		}
	}
	return axes
}

// backwards lists the axes that a member's fold goes backwards along.
func (m *member) backwards() (axes []*ir.Symbol) {
	for _, counter := range m.Along {
		if axis, forwards := m.axisOf(counter); !forwards {
			axes = append(axes, axis)
		}
	}
	return axes
}

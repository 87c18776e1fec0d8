package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// In NumPy, a change to an array shows in every name for it or for a part of it. Views of
// memory do the same here. This file refuses the names that would miss such a change.

const copyHint = "as in NumPy, assigning an array or a slice to a name shares its elements; " +
	"to keep them apart, take a .copy()"

func missedChange(name *syntax.Name, through string) syntax.Problem {
	return syntax.Problemf(name.Span,
		"%q cannot be used here, since it shares elements with %q, which has changed", name.Text, through).
		Hintf(copyHint).Because(errNeedsMemory)
}

// lostAlias is the binding of a name that cannot follow what it is a view of.
func lostAlias(why string) binding { return binding{partial: true, lost: why, needsCopy: true} }

// detached returns v as a copy, through which nothing else can be changed.
func (v value) detached() value {
	v.view, v.sources = nil, nil
	return v
}

// isStaleView reports whether a name is a view of a local whose memory has been used again.
func (b binding) isStaleView(name string) bool {
	return b.view != nil && b.view.rebound > b.born && b.view.Var.Name != name
}

// sourcesOf returns those of the value that a name gives.
func (c *checker) sourcesOf(name string, v value) []string {
	if i := c.argIndex(name); v.extent != single || i >= 0 && c.Args[i].Array {
		return []string{name}
	}
	return nil
}

// apartFromInputs is for a row that an integer picks. After total = x[0], adding
// the other rows to total is right, though in NumPy it changes the input too.
func (c *checker) apartFromInputs(v value) value {
	isInput := func(name string) bool { return c.argIndex(name) >= 0 && !c.isOutput(name) }
	v.sources = slices.DeleteFunc(slices.Clone(v.sources), isInput)
	return v
}

// aliases returns the other names that may share elements with one.
func (c *checker) aliases(name string) (others []string) {
	for _, h := range c.hazardsOf(name) {
		if h.cause == sharesWith {
			others = append(others, h.other)
		}
	}
	return others
}

// isRebound reports whether an assignment gives its i-th target other elements, and leaves the old ones as they are.
func isRebound(s *syntax.Assign, i int) bool { return !s.Updates && s.Places[i] == nil }

// sharedBy returns, for each of an assignment's targets, the names that will share its elements afterwards.
func (c *checker) sharedBy(s *syntax.Assign, values []value) [][]string {
	shared := make([][]string, len(values))
	if !c.uses.changesAny {
		return shared
	}
	// An output stores a copy.
	takesElements := func(i int) bool { return isRebound(s, i) && !c.isOutput(s.Targets[i].Text) }
	isGone := func(name string) bool {
		i := slices.IndexFunc(s.Targets, func(target *syntax.Name) bool { return target.Text == name })
		return i >= 0 && isRebound(s, i) || !c.isUsedLater(name)
	}
	for i, v := range values {
		if len(v.sources) == 0 || !takesElements(i) {
			continue
		}
		before := slices.Clone(v.sources)
		for _, source := range v.sources {
			before = append(before, c.aliases(source)...)
		}
		wasShared := func(name string) bool { return slices.Contains(before, name) }
		for j, other := range values[:i] {
			if takesElements(j) && slices.ContainsFunc(other.sources, wasShared) {
				shared[i] = append(shared[i], s.Targets[j].Text)
			}
		}
		shared[i] = append(shared[i], slices.DeleteFunc(before, isGone)...)
	}
	return shared
}

// reshare has a name that is assigned share elements with just the given ones.
func (c *checker) reshare(name string, with []string) {
	for _, old := range c.aliases(name) {
		c.dropHazards(old, func(h hazard) bool { return h == hazard{cause: sharesWith, other: name} })
	}
	c.dropHazards(name, func(h hazard) bool { return h.cause != shadowed })
	for _, other := range with {
		if other != name {
			c.addHazards(name, hazard{cause: sharesWith, other: other})
			c.addHazards(other, hazard{cause: sharesWith, other: name})
		}
	}
}

// noteChange follows a change to a name's elements. It is made in memory if that is not nil, and the views of
// that see it.
func (c *checker) noteChange(name string, memory *storage) {
	for _, other := range c.aliases(name) {
		if b, _ := c.env.get(other); b.view == nil || b.view.storage != memory || c.deferredTo(other) != nil {
			c.addHazards(other, hazard{cause: changedThrough, other: name})
		}
	}
}

// staysView reports whether one of several values that are assigned together needs no copy, and must have none.
func (c *checker) staysView(s *syntax.Assign, i int, v value) bool {
	name := s.Targets[i].Text
	if v.shape == nil || v.view == nil || s.Places[i] != nil || c.arrays[name] != nil || c.canKeep(name, v) {
		return false
	}
	for _, j := range c.orderOfTargets(s) {
		if j == i && !v.view.isLocal() {
			break // a later store to the output finds this view
		}
		if s.Places[j] == nil && s.Targets[j].Text == v.view.Var.Name {
			return false
		}
	}
	return true
}

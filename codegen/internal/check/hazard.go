package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// A name may hold something else here than it would in NumPy, or in Go. That is no mistake until it is
// read, so it is noted as a hazard, which holds on from any path that has it.

type hazard struct {
	cause      cause
	other      string       // for sharesWith and changedThrough
	definition *syntax.Name // for shadowed
}

type cause uint8

const (
	sharesWith     cause = iota // it may share elements with another name, which is harmless until one changes
	changedThrough              // that one has changed, and this one has not
	reassigned                  // it is a view of an output that has been assigned
	shadowed                    // it was assigned by a := that would have made a new variable in Go
)

// hazards is a set, which is never changed in place.
type hazards []hazard

func (list hazards) with(more ...hazard) hazards {
	list = slices.Clip(list)
	for _, h := range more {
		if !slices.Contains(list, h) {
			list = append(list, h)
		}
	}
	return list
}

func (c *checker) hazardsOf(name string) hazards {
	list, _ := c.env.hazards.get(name)
	return list
}

func (c *checker) addHazards(name string, more ...hazard) {
	if list := c.hazardsOf(name); len(list.with(more...)) > len(list) {
		c.env.hazards.set(name, list.with(more...))
	}
}

func (c *checker) dropHazards(name string, isOver func(hazard) bool) {
	if list := c.hazardsOf(name); slices.ContainsFunc(list, isOver) {
		c.env.hazards.set(name, slices.DeleteFunc(slices.Clone(list), isOver))
	}
}

// refuseHazards checks a use of a name.
func (c *checker) refuseHazards(name *syntax.Name) {
	for _, h := range c.hazardsOf(name.Text) {
		switch {
		case h.cause == changedThrough:
			panic(missedChange(name, h.other))
		case h.cause == reassigned:
			panic(viewOfReassigned(name, h.other))
		case h.cause == shadowed && c.scopeDepths[name] < c.scopeDepths[h.definition]:
			panic(shadowing(h.definition))
		}
	}
}

// mergeHazards is the part of merge that is for them.
func (c *checker) mergeHazards(paths []path) {
	merged := map[string]hazards{}
	for _, p := range paths {
		for name := range p.hazards {
			merged[name] = nil
		}
	}
	for name, all := range merged {
		for _, p := range paths {
			list, changed := p.hazards[name]
			if !changed {
				list = c.hazardsOf(name)
			}
			all = all.with(list...)
		}
		c.env.hazards.set(name, all)
	}
}

// inheritHazards starts an iteration of a loop with those that an iteration can leave.
func (c *checker) inheritHazards(s *syntax.For) {
	for name, list := range c.carriedHazards[s] {
		c.addHazards(name, list...)
	}
}

// leaveHazards ends an iteration that began at mark. It reports whether the next begins with no new one.
func (c *checker) leaveHazards(s *syntax.For, mark envMark) (settled bool) {
	left := c.env.hazards.since(mark.hazards)
	c.env.hazards.undo(mark.hazards)
	// No tuple outlives the iteration that made it, and its items have other names on each try.
	added := c.env.addedSince(mark.bindings)
	isGone := func(name string) bool { return added[name] && namesItem(name) }
	sharesWithGone := func(h hazard) bool { return h.cause == sharesWith && isGone(h.other) }
	settled = true
	for name, list := range left {
		if isGone(name) {
			continue
		}
		list = slices.DeleteFunc(slices.Clone(list), sharesWithGone)
		if known := c.hazardsOf(name); len(known.with(list...)) > len(known) {
			if c.carriedHazards[s] == nil {
				c.carriedHazards[s] = map[string]hazards{}
			}
			c.carriedHazards[s][name], settled = c.carriedHazards[s][name].with(list...), false
		}
	}
	return settled
}

// isUsedLater reports whether anything may use a name after the current statement.
func (c *checker) isUsedLater(name string) bool {
	from := c.topStart
	if c.loop != nil {
		from = min(from, c.loop.outermost)
	}
	return c.uses.named(name).last >= from || c.isOutput(name) || namesItem(name)
}

func (k *Kernel) isOutput(name string) bool {
	i := k.argIndex(name)
	return i >= 0 && k.Args[i].Out
}

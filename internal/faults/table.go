package faults

import (
	"slices"
	"sync/atomic"
)

// Taints is the taints of one buffer. They go by region, so that callers who each write
// their own rows of an array get only their own faults. The zero value has none.
type Taints struct{ table atomic.Pointer[table] }

// IsEmpty reports whether work on the buffer need not be recorded, unless it can fault itself.
func (ts *Taints) IsEmpty() bool {
	tab := ts.table.Load()
	return tab == nil || !tab.hasEntries.Load()
}

// ensureTable makes the table if need be. The caller holds the tracker's mu.
func (ts *Taints) ensureTable() *table {
	if ts.table.Load() == nil {
		ts.table.Store(new(table))
	}
	return ts.table.Load()
}

// table is allocated apart from its buffer, so that what refers to it leaves the buffer collectable.
type table struct {
	hasEntries atomic.Bool
	current    []*entry

	// The faults of elements that have been written again affect nothing, and so are not passed
	// on. They are kept only so that none goes unreported.
	overwritten  []*entry
	pruneAt      int  // a length of overwritten
	hasAbandoned bool // among overwritten

	sinks   []*Sink
	aliases []*table // of other buffers over the same memory, which each write reaches too
}

// entry is a taint, with its elements that have been neither written again nor cleared.
type entry struct {
	*taint
	remainder
	isAbandoned   bool // its caller gave up waiting, or cleared some of it
	isOverwritten bool
	hasNewHole    bool // since isGone last looked
}

// maxPending keeps a call's cost bounded. Past that many unresolved regions in one buffer, what
// has finished is resolved. It is more than a stream can have unfinished.
const maxPending = 896

// remove takes a part away, and reports whether nothing is left.
func (e *entry) remove(part *region) bool {
	if !e.mayOverlap(part) {
		return e.isGone()
	}
	e.hasNewHole = true
	return e.subtract(*part) || e.isGone()
}

// isGone reports whether an entry that has faulted has lost all its elements, in parts.
func (e *entry) isGone() bool {
	if !e.hasNewHole || e.fault == nil {
		return false
	}
	e.hasNewHole = false
	return e.mayBeGone() && !e.overlaps(&e.region)
}

// read adds the taints of some elements to a list.
func (tr *Tracker) read(tab *table, part *region, taints []*taint) []*taint {
	for _, e := range tab.current {
		if e.isClean() || !e.mayOverlap(part) || slices.Contains(taints, e.taint) {
			continue
		}
		left := e.near(part)
		switch {
		case len(left.holes) == 0, e.isResolved() && left.overlaps(part):
			taints = append(taints, e.taint)
		case !e.isResolved():
			taints = append(taints, tr.derive([]*taint{e.taint}, &overlapTest{left, *part}))
		}
	}
	return taints
}

// write gives some elements a taint, or none if it is nil. It stands for those in sources.
func (tr *Tracker) write(tab *table, part *region, t *taint, sources []*taint) {
	if tab.hasAbandoned {
		tab.dropAbandoned(part)
	}
	pending := 0
	tab.current = slices.DeleteFunc(tab.current, func(e *entry) bool {
		if e.isClean() {
			return true
		}
		isGone := e.remove(part)
		if isGone && !slices.Contains(sources, e.taint) {
			tab.retire(e)
		}
		if !isGone && !e.isResolved() {
			pending += 1 + len(e.holes)
		}
		return isGone
	})
	if t != nil {
		tab.current = append(tab.current, &entry{taint: t, remainder: remainder{region: *part}})
	}
	if len(tab.overwritten) > max(tab.pruneAt, minPruneLen) {
		tab.prune()
		tr.shouldResolve = tr.shouldResolve || len(tab.overwritten) > maxUnresolved
	}
	tr.shouldResolve = tr.shouldResolve || pending > maxPending
	tab.updateHasEntries()
}

// dropAbandoned is for elements that have a new user, who should not get the last one's overwritten faults.
func (tab *table) dropAbandoned(part *region) {
	tab.overwritten = slices.DeleteFunc(tab.overwritten, func(e *entry) bool {
		return e.isAbandoned && e.region.overlaps(part)
	})
	tab.hasAbandoned = slices.ContainsFunc(tab.overwritten, func(e *entry) bool { return e.isAbandoned })
}

// retire is for an entry whose elements have all been written again.
func (tab *table) retire(e *entry) {
	if !e.isAbandoned && !e.isHandled() {
		e.isOverwritten = true
		e.holes = nil
		tab.overwritten = append(tab.overwritten, e)
	}
}

// prune drops the overwritten entries that no wait would report: one reports only the first fault that it finds.
func (tab *table) prune() {
	firsts := map[[2]int]*entry{}
	tab.overwritten = slices.DeleteFunc(tab.overwritten, func(e *entry) bool {
		if e.isHandled() {
			return true
		}
		if !e.isResolved() || e.isAbandoned {
			return false
		}
		bounds := [2]int{e.low, e.high}
		if first := firsts[bounds]; first != nil {
			return first.covers(&e.region)
		}
		firsts[bounds] = e
		return false
	})
	tab.pruneAt = 2 * len(tab.overwritten)
}

// compact drops what has been resolved as clean, or reported after it was overwritten.
func (tab *table) compact() {
	tab.current = slices.DeleteFunc(tab.current, func(e *entry) bool {
		if e.isGone() {
			tab.retire(e)
			return true
		}
		return e.isClean()
	})
	tab.overwritten = slices.DeleteFunc(tab.overwritten, (*entry).isHandled)
	tab.updateHasEntries()
}

// updateHasEntries puts the buffer's calls back on the fast path, if it has no taints.
func (tab *table) updateHasEntries() {
	hasEntries := len(tab.current)+len(tab.overwritten) > 0
	if hasEntries != tab.hasEntries.Load() {
		tab.hasEntries.Store(hasEntries)
	}
}

// withAliases calls f for the table of each buffer over this memory.
func (tab *table) withAliases(f func(*table)) {
	f(tab)
	for _, alias := range tab.aliases {
		f(alias)
	}
}

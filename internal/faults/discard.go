package faults

import "slices"

// Abandon is for a wait that was cancelled. Another wait still gets the elements'
// faults, but whoever writes them first is taken for a new user, and does not.
func (tr *Tracker) Abandon(ts *Taints, elements Elements) {
	tr.discard(ts, elements, func(tab *table, part *region) {
		for _, e := range slices.Concat(tab.current, tab.overwritten) {
			if e.mayOverlap(part) {
				e.isAbandoned = true
				tab.hasAbandoned = true
			}
		}
	})
}

// Clear takes from some elements the faults of all the work so far, finished or not.
func (tr *Tracker) Clear(ts *Taints, elements Elements) {
	tr.discard(ts, elements, func(tab *table, part *region) {
		tab.overwritten = slices.DeleteFunc(tab.overwritten, func(e *entry) bool { return e.region.overlaps(part) })
		tab.current = slices.DeleteFunc(tab.current, func(e *entry) bool {
			if !e.region.overlaps(part) {
				return false
			}
			e.isAbandoned = true
			return e.remove(part)
		})
		tab.compact()
	})
}

// discard is for a caller who has no more use for some elements' faults. It calls f for each buffer over them.
func (tr *Tracker) discard(ts *Taints, elements Elements, f func(tab *table, part *region)) {
	if ts.IsEmpty() {
		return
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	part := regionOf(elements)
	ts.ensureTable().withAliases(func(tab *table) {
		f(tab, &part)
		for _, e := range tr.escapes {
			if e.reportOnce && e.sink.table == tab && e.part.overlaps(&part) {
				e.reportOnce = false
			}
		}
	})
}

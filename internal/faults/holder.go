package faults

import (
	"slices"
	"sync/atomic"
)

// Holder is the tickets of one buffer. They go by region, so that callers who each write
// their own rows of an array hear only of their own faults. The zero Holder has none.
type Holder struct{ held atomic.Pointer[holdings] }

// IsEmpty reports whether work on the buffer need not be noted, unless it can fault itself.
func (h *Holder) IsEmpty() bool {
	held := h.held.Load()
	return held == nil || !held.isUsed.Load()
}

// holdings makes them if need be. The caller holds the log's mu.
func (h *Holder) holdings() *holdings {
	if h.held.Load() == nil {
		h.held.Store(new(holdings))
	}
	return h.held.Load()
}

// holdings are apart from their Holder, so that what refers to them leaves the buffer collectable.
type holdings struct {
	isUsed  atomic.Bool
	current []*holding

	// The faults of elements that have been written again spoil nothing, and so are not passed
	// on. They are kept only so that none goes unreported.
	overwritten  []*holding
	pruneAt      int  // a length of overwritten
	hasAbandoned bool // among overwritten

	outlets []*Outlet
	peers   []*holdings // of other buffers over the same memory, which each write reaches too
}

// holding is a ticket, with the elements that have been neither written again nor cleared.
type holding struct {
	*ticket
	remnant
	isAbandoned   bool // its caller gave up waiting, or cleared some of it
	isOverwritten bool
	isUnchecked   bool // it has lost a part since isGone last looked
}

const (
	// maxPending keeps a call's cost bounded. Past that many unsettled regions in one buffer, what
	// has finished is settled. It is more than a stream can have unfinished.
	maxPending = 896
	// leastPruned is the length below which a list is not worth pruning.
	leastPruned = 2048
)

// take removes a part, and reports whether nothing is left.
func (h *holding) take(part *region) bool {
	if !h.mayMeet(part) {
		return h.isGone()
	}
	h.isUnchecked = true
	return h.lose(*part) || h.isGone()
}

// isGone reports whether a holding that has faulted has lost all its elements, in parts.
func (h *holding) isGone() bool {
	if !h.isUnchecked || h.fault == nil {
		return false
	}
	h.isUnchecked = false
	return h.mayBeGone() && !h.meets(&h.region)
}

// read adds the tickets of some elements to a list.
func (l *Log) read(held *holdings, part *region, tickets []*ticket) []*ticket {
	for _, h := range held.current {
		if h.isClean() || !h.mayMeet(part) || slices.Contains(tickets, h.ticket) {
			continue
		}
		switch left := h.near(part); {
		case len(left.gone) == 0, h.isSettled() && left.meets(part):
			tickets = append(tickets, h.ticket)
		case !h.isSettled():
			tickets = append(tickets, l.follow([]*ticket{h.ticket}, &doubt{left, *part}))
		}
	}
	return tickets
}

// write gives some elements a ticket, or none if it is nil. It stands for those in passedOn.
func (l *Log) write(held *holdings, part *region, t *ticket, passedOn []*ticket) {
	if held.hasAbandoned {
		held.overwritten = slices.DeleteFunc(held.overwritten, func(h *holding) bool { return h.isAbandoned && h.region.meets(part) })
		held.hasAbandoned = slices.ContainsFunc(held.overwritten, func(h *holding) bool { return h.isAbandoned })
	}
	pending := 0
	held.current = slices.DeleteFunc(held.current, func(h *holding) bool {
		switch {
		case h.isClean():
		case !h.take(part):
			if !h.isSettled() {
				pending += 1 + len(h.gone)
			}
			return false
		case !slices.Contains(passedOn, h.ticket):
			held.retire(h)
		}
		return true
	})
	if t != nil {
		held.current = append(held.current, &holding{ticket: t, remnant: remnant{region: *part}})
	}
	if len(held.overwritten) > max(held.pruneAt, leastPruned) {
		held.prune()
		l.shouldSettle = l.shouldSettle || len(held.overwritten) > maxUnsettled
	}
	l.shouldSettle = l.shouldSettle || pending > maxPending
	held.noteUse()
}

// retire is for a holding whose elements have all been written again.
func (held *holdings) retire(h *holding) {
	if !h.isAbandoned && !h.isHeard() {
		h.isOverwritten, h.gone = true, nil
		held.overwritten = append(held.overwritten, h)
	}
}

// prune drops the overwritten holdings that no wait would report: one reports only the first fault that it finds.
func (held *holdings) prune() {
	firsts := map[[2]int]*holding{}
	held.overwritten = slices.DeleteFunc(held.overwritten, func(h *holding) bool {
		if h.isHeard() || h.fault == nil || h.isAbandoned {
			return h.isHeard()
		}
		bounds := [2]int{h.low, h.high}
		if first := firsts[bounds]; first != nil {
			return first.covers(&h.region)
		}
		firsts[bounds] = h
		return false
	})
	held.pruneAt = 2 * len(held.overwritten)
}

// tidy drops what has been settled as clean, or reported after it was overwritten.
func (held *holdings) tidy() {
	held.current = slices.DeleteFunc(held.current, func(h *holding) bool {
		if h.isGone() {
			held.retire(h)
			return true
		}
		return h.isClean()
	})
	held.overwritten = slices.DeleteFunc(held.overwritten, (*holding).isHeard)
	held.noteUse()
}

// noteUse puts the buffer's calls back on the quick path, if it has no tickets.
func (held *holdings) noteUse() {
	if isUsed := len(held.current)+len(held.overwritten) > 0; isUsed != held.isUsed.Load() {
		held.isUsed.Store(isUsed)
	}
}

// withPeers shows f the holdings of each buffer over this memory.
func (held *holdings) withPeers(f func(*holdings)) {
	f(held)
	for _, peer := range held.peers {
		f(peer)
	}
}

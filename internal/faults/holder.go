package faults

import (
	"slices"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Holder is the tickets of one buffer. They go by region, so that callers who each write
// their own rows of an array hear only of their own faults. The zero Holder has none.
type Holder struct{ held atomic.Pointer[holdings] }

type holdings struct {
	current []*holding

	// The faults of elements that have been written again spoil nothing, and so are not passed
	// on. They are kept only so that none goes unreported.
	overwritten []*holding
}

// holding is a ticket, with the elements that have been neither written again nor waited for.
type holding struct {
	*ticket
	remnant
	isAbandoned bool // its caller gave up waiting
	isTaken     bool
}

// maxHoldings keeps a call's cost bounded. Past it, a list of holdings is merged into one.
// So that it seldom is, what has finished is settled before then.
const (
	maxHoldings = 1024
	settleFrom  = maxHoldings - 128 // more than a stream can have unfinished
)

// IsEmpty reports whether work on the buffer need not be noted, unless it can fault itself.
func (h *Holder) IsEmpty() bool { return h.held.Load() == nil }

// Access is how some work uses a region of a buffer. One that writes and does not read sets every element.
type Access struct {
	*Holder
	Region        layout.Layout
	Reads, Writes bool
}

// Step is one call of some work. A graph has many.
type Step struct {
	Accesses []Access // its inputs first
	Check    int      // its place among the work's checks, or NoCheck
}

// NoCheck is the Check of a step that cannot fault.
const NoCheck = -1

// Note gives what each step of some work writes the tickets of its check, and of what it reads.
func (l *Log) Note(work queue.Mark, checks []Check, steps []Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := len(l.unsettled)
	for _, check := range checks {
		l.unsettled = append(l.unsettled, &ticket{Check: check, marks: []queue.Mark{work}})
	}
	for _, step := range steps {
		tickets := make([]*ticket, 0, 8)
		for _, a := range step.Accesses {
			if held := a.held.Load(); held != nil {
				tickets = l.access(held, a, tickets)
			}
		}
		if step.Check != NoCheck {
			tickets = append(tickets, l.unsettled[first+step.Check])
		}
		t := l.join(tickets)
		for _, a := range step.Accesses {
			if a.Writes && t != nil {
				l.hold(a, t)
			}
			a.dropIfEmpty()
		}
	}
}

// join returns a ticket that stands for some others, or nil for none.
func (l *Log) join(tickets []*ticket) *ticket {
	if len(tickets) == 0 {
		return nil
	}
	// A graph's steps mostly bring the same few together again.
	first := tickets[0]
	if !slices.ContainsFunc(tickets, func(t *ticket) bool { return t != first && !slices.Contains(first.earlier, t) }) {
		return first
	}
	joined := &ticket{earlier: slices.Clone(tickets), marks: []queue.Mark{{}}}
	for _, t := range tickets {
		for _, m := range t.marks {
			joined.marks = queue.Join(joined.marks, m)
		}
	}
	l.unsettled = append(l.unsettled, joined)
	return joined
}

// access adds the tickets of what is read to a list, and takes away those of what is written.
func (l *Log) access(held *holdings, a Access, read []*ticket) []*ticket {
	part := regionOf(a.Region)
	held.current = slices.DeleteFunc(held.current, func(h *holding) bool {
		if h.isSpent() {
			return true
		}
		if a.Reads && h.meets(&part) && !slices.Contains(read, h.ticket) {
			read = append(read, h.ticket)
		}
		if !a.Writes || !h.lose(part) {
			return false
		}
		h.gone = nil
		if !a.Reads && !h.isAbandoned {
			held.overwritten = append(held.overwritten, h)
		}
		return true
	})
	if len(held.overwritten) > 2*maxHoldings {
		held.overwritten = l.merged(slices.DeleteFunc(held.overwritten, func(h *holding) bool { return h.isSpent() || h.fault != nil && h.fault.isReported }))
	}
	return read
}

func (h *holding) isSpent() bool { return h.isTaken || h.isClean() }

func (l *Log) hold(a Access, t *ticket) {
	held := a.held.Load()
	if held == nil {
		held = new(holdings)
		a.held.Store(held)
	}
	held.current = l.merged(append(held.current, &holding{ticket: t, remnant: remnant{region: regionOf(a.Region)}}))
	l.shouldSettle = l.shouldSettle || len(held.current) > settleFrom
}

// merged returns a list as it is, or if it is too long, one holding for it all.
func (l *Log) merged(list []*holding) []*holding {
	if len(list) <= maxHoldings {
		return list
	}
	all, isSeen := &holding{remnant: remnant{region: list[0].region}}, map[*ticket]bool{}
	var tickets []*ticket
	for _, h := range list {
		all.region = span(all.region, h.region)
		if !isSeen[h.ticket] {
			tickets, isSeen[h.ticket] = append(tickets, h.ticket), true
		}
	}
	all.ticket = l.join(tickets)
	return []*holding{all}
}

// dropIfEmpty puts the buffer's calls back on the quick path.
func (h *Holder) dropIfEmpty() {
	if held := h.held.Load(); held != nil && len(held.current)+len(held.overwritten) == 0 {
		h.held.Store(nil)
	}
}

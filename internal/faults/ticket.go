package faults

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/internal/queue"
)

// ticket is a check, or else stands for earlier tickets.
type ticket struct {
	Check
	earlier []*ticket
	doubt   *doubt       // if not nil, it has their fault only if that holds
	marks   []queue.Mark // the work that decides it; nil once it is settled
	fault   *fault       // its own, or the first of theirs
}

// doubt is whether a call read any of what was left of an earlier one's elements. That can be
// slow to work out, so it is put off until the earlier call is known to have faulted.
type doubt struct {
	left remnant
	read region
}

type fault struct {
	err        error
	isReported bool
}

func (t *ticket) isSettled() bool { return t.marks == nil }

func (t *ticket) isClean() bool { return t.isSettled() && t.fault == nil }

// isHeard reports whether the ticket has nothing to tell that some caller has not been told.
func (t *ticket) isHeard() bool { return t.isSettled() && (t.fault == nil || t.fault.isReported) }

// inherited returns the fault that t has from its earlier tickets, which are settled.
func (t *ticket) inherited() (first *fault) {
	for _, earlier := range t.earlier {
		first = cmp.Or(first, earlier.fault)
	}
	if first != nil && t.doubt != nil && !t.doubt.left.meets(&t.doubt.read) {
		return nil
	}
	return first
}

// join returns a ticket that stands for some others, or nil for none.
func (l *Log) join(tickets []*ticket) *ticket {
	if len(tickets) == 0 {
		return nil
	}
	// A graph's steps mostly bring the same few together again.
	first := tickets[0]
	isNew := func(t *ticket) bool { return t != first && (first.doubt != nil || !slices.Contains(first.earlier, t)) }
	if !slices.ContainsFunc(tickets, isNew) {
		return first
	}
	return l.follow(slices.Clone(tickets), nil)
}

func (l *Log) follow(earlier []*ticket, d *doubt) *ticket {
	later := &ticket{earlier: earlier, doubt: d, marks: []queue.Mark{{}}}
	for _, t := range earlier {
		later.marks = t.addMarks(later.marks)
	}
	l.unsettled = append(l.unsettled, later)
	return later
}

// addMarks adds the work that must be settled for t to a list.
func (t *ticket) addMarks(marks []queue.Mark) []queue.Mark {
	for _, m := range t.marks {
		marks = queue.Join(marks, m)
	}
	return marks
}

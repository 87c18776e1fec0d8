package faults

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/internal/queue"
)

// taint is a possible fault. It is that of a check, or else it is derived from other taints.
type taint struct {
	Check
	sources   []*taint
	condition *overlapTest // if not nil, it has its sources' fault only if this holds
	marks     []queue.Mark // the work that decides it; nil once it is resolved
	fault     *fault       // its own, or the first of its sources'
}

// overlapTest is whether a call read any of what was left of an earlier one's elements. That can be
// slow to work out, so it is put off until the earlier call is known to have faulted.
type overlapTest struct {
	left remainder
	read region
}

type fault struct {
	err        error
	isReported bool
}

func (t *taint) isResolved() bool { return t.marks == nil }

func (t *taint) isClean() bool { return t.isResolved() && t.fault == nil }

// isHandled reports whether the taint is clean, or some caller has been given its fault.
func (t *taint) isHandled() bool { return t.isResolved() && (t.fault == nil || t.fault.isReported) }

// inherited returns the fault that t has from its sources, which are resolved.
func (t *taint) inherited() (first *fault) {
	for _, source := range t.sources {
		first = cmp.Or(first, source.fault)
	}
	if first != nil && t.condition != nil && !t.condition.left.overlaps(&t.condition.read) {
		return nil
	}
	return first
}

// includes reports whether t plainly has any fault that another taint has.
func (t *taint) includes(other *taint) bool {
	return other == t || t.condition == nil && slices.Contains(t.sources, other)
}

// union returns a taint that stands for some others, or nil for none.
func (tr *Tracker) union(taints []*taint) *taint {
	if len(taints) == 0 {
		return nil
	}
	// A graph's steps mostly bring the same few together again.
	first := taints[0]
	if !slices.ContainsFunc(taints, func(t *taint) bool { return !first.includes(t) }) {
		return first
	}
	return tr.derive(slices.Clone(taints), nil)
}

func (tr *Tracker) derive(sources []*taint, condition *overlapTest) *taint {
	// The zero Mark leaves it unresolved even if its sources are all resolved.
	derived := &taint{sources: sources, condition: condition, marks: []queue.Mark{{}}}
	for _, t := range sources {
		derived.marks = t.addMarks(derived.marks)
	}
	tr.unresolved = append(tr.unresolved, derived)
	return derived
}

// addMarks adds the work that decides t to a list.
func (t *taint) addMarks(marks []queue.Mark) []queue.Mark {
	for _, m := range t.marks {
		marks = queue.Join(marks, m)
	}
	return marks
}

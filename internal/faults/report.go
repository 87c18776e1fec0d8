package faults

import (
	"cmp"
	"context"

	"github.com/gpuelem/gpuelem/internal/queue"
)

// Report waits for the work so far that has tainted some elements, and returns the first fault.
// They keep it. One of elements that have been written again is returned only if it never has been.
func (tr *Tracker) Report(ctx context.Context, ts *Taints, elements Elements) error {
	if ts.IsEmpty() {
		return nil
	}
	return tr.report(ctx, ts.table.Load(), regionOf(elements), true)
}

// Peek is Report for a caller who cannot return an error. It leaves the faults of overwritten
// elements to one who can.
func (tr *Tracker) Peek(ctx context.Context, ts *Taints, elements Elements) error {
	if ts.IsEmpty() {
		return nil
	}
	return tr.report(ctx, ts.table.Load(), regionOf(elements), false)
}

// Download is Report, and then a download of the elements if they have no fault.
func (tr *Tracker) Download(
	ctx context.Context, ts *Taints, elements Elements,
	on *queue.Stream, data []byte, src uint64, history *queue.History,
) error {
	var ready batch
	if len(data) > 0 && len(data) < queue.MaxDownloadTwo && !ts.IsEmpty() {
		ready = tr.ready(on)
	}
	slots := ready.bytes()
	if len(slots) == 0 || len(data)+len(slots) > queue.MaxDownloadTwo {
		if err := tr.Report(ctx, ts, elements); err != nil {
			return err
		}
		return on.Download(ctx, data, src, history)
	}

	// A small one brings the slots with it, which takes one wait instead of three.
	both := make([]byte, len(data)+len(slots))
	if err := on.DownloadTwo(ctx, both, len(data), src, tr.address(ready.firstSlot), history); err != nil {
		return err
	}
	copy(slots, both[len(data):])
	err := tr.withSlotLock(ctx, func() error {
		tr.resolve(ready)
		return nil
	})
	if err == nil {
		err = tr.Report(ctx, ts, elements)
	}
	if err == nil {
		copy(data, both)
	}
	return err
}

// candidate is an entry that a wait may have to report, with what was left of it when the wait began.
type candidate struct {
	*entry
	left *remainder // nil for none of the elements that are waited for
}

func (tr *Tracker) report(ctx context.Context, tab *table, wanted region, consumesOverwritten bool) error {
	candidates, marks := tr.findCandidates(tab, &wanted)
	if err := tr.resolveAfter(ctx, marks); err != nil {
		return err
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tab.compact()
	defer tab.compact()
	var first *fault
	for _, c := range candidates {
		if c.fault == nil {
			continue
		}
		isCurrent := c.left != nil && c.left.overlaps(&wanted)
		if isCurrent || c.isOverwritten && !c.fault.isReported {
			first = cmp.Or(first, c.fault)
			c.fault.isReported = c.fault.isReported || isCurrent || consumesOverwritten
		}
	}
	if first == nil {
		return nil
	}
	for _, e := range tr.escapes { // which may have kept another of the overwritten faults than the table did
		if consumesOverwritten && e.sink.table == tab && e.fault != nil && e.part.overlaps(&wanted) {
			e.fault.isReported = true
		}
	}
	return first.err
}

// findCandidates returns the entries that may overlap a region, and the work that decides them.
func (tr *Tracker) findCandidates(tab *table, wanted *region) (found []candidate, marks []queue.Mark) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, e := range tab.overwritten {
		if !e.isHandled() && e.region.overlaps(wanted) {
			found = append(found, candidate{e, nil})
		}
	}
	for _, e := range tab.current {
		switch {
		case e.isClean():
		case e.mayOverlap(wanted):
			found = append(found, candidate{e, new(e.near(wanted))})
		case e.mayBeGone() && e.region.overlaps(wanted):
			found = append(found, candidate{e, nil})
		}
	}
	for _, c := range found {
		marks = c.addMarks(marks)
	}
	return found, marks
}

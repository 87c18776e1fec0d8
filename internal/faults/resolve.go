package faults

import (
	"context"
	"slices"
	"unsafe"

	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/status"
)

// resolveAfter waits for some work, and then resolves the taints of all that has finished.
func (tr *Tracker) resolveAfter(ctx context.Context, marks []queue.Mark) error {
	if marks == nil {
		return nil
	}
	if err := queue.WaitAll(ctx, marks); err != nil {
		return err
	}
	return tr.withSlotLock(ctx, func() error { return tr.resolveFinished(ctx) })
}

// resolveFinished reads the slots of all the work that is known to have finished. The caller holds slotLock.
func (tr *Tracker) resolveFinished(ctx context.Context) error {
	ready := tr.ready(nil)
	if err := tr.streams.Aux().Download(ctx, ready.bytes(), tr.address(ready.firstSlot), &tr.history); err != nil {
		return err
	}
	tr.resolve(ready)
	return nil
}

// batch is some taints to resolve, and the statuses in a range of slots that includes all of theirs.
type batch struct {
	taints    []*taint
	firstSlot int
	statuses  []status.Status
}

func (b batch) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(b.statuses))), len(b.statuses)*SlotBytes)
}

// ready returns the unresolved taints whose work has finished, or is queued on a stream, which may be nil.
func (tr *Tracker) ready(on *queue.Stream) batch {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	// Work may finish meanwhile. Going backwards, the sources of a taint that is ready are then ready too.
	var taints []*taint
	first, end := numSlots, 0
	for _, t := range slices.Backward(tr.unresolved) {
		if slices.ContainsFunc(t.marks, func(m queue.Mark) bool { return m.Blocks(on) }) {
			continue
		}
		taints = append(taints, t)
		if t.Program != nil {
			first = min(first, t.slot)
			end = max(end, t.slot+1)
		}
	}
	slices.Reverse(taints)
	return batch{taints, first, make([]status.Status, max(end-first, 0))}
}

// resolve takes a batch whose statuses have been read. The caller holds slotLock.
func (tr *Tracker) resolve(b batch) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, t := range b.taints {
		if t.isResolved() {
			continue // by another goroutine, so its slot may have been another call's when it was read
		}
		result := t.inherited()
		if t.Program != nil {
			if err := tr.releaseSlot(t.Check, b.statuses[t.slot-b.firstSlot]); err != nil {
				result = &fault{err: err}
			}
		}
		*t = taint{fault: result}
	}
	tr.unresolved = slices.DeleteFunc(tr.unresolved, (*taint).isResolved)
}

// releaseSlot takes back a check's slot, and returns the fault that was in it.
func (tr *Tracker) releaseSlot(check Check, s status.Status) error {
	if s == (status.Status{}) {
		tr.free = append(tr.free, check.slot)
		return nil
	}
	tr.dirty = append(tr.dirty, check.slot)
	return check.Program.Fault(s)
}

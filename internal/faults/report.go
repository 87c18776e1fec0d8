package faults

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpuelem/gpuelem/internal/queue"
)

// Report waits for the work so far that may have spoilt some elements, and returns the first fault.
// They keep it. One of elements that have been written again is returned only if it never has been.
func (l *Log) Report(ctx context.Context, h *Holder, elements Elements) error {
	if h.IsEmpty() {
		return nil
	}
	return l.report(ctx, h.held.Load(), regionOf(elements), true)
}

// Peek is Report for a caller who cannot return an error, and so leaves the faults of overwritten elements to one who can.
func (l *Log) Peek(ctx context.Context, h *Holder, elements Elements) error {
	if h.IsEmpty() {
		return nil
	}
	return l.report(ctx, h.held.Load(), regionOf(elements), false)
}

// Download is Report, and then a download of the elements if they have no fault.
func (l *Log) Download(ctx context.Context, h *Holder, elements Elements, on *queue.Stream, data []byte, src uint64, history *queue.History) error {
	var ready batch
	if len(data) > 0 && len(data) < queue.MaxDownloadTwo && !h.IsEmpty() {
		ready = l.ready(on)
	}
	slots := ready.bytes()
	if len(slots) == 0 || len(data)+len(slots) > queue.MaxDownloadTwo {
		if err := l.Report(ctx, h, elements); err != nil {
			return err
		}
		return on.Download(ctx, data, src, history)
	}

	// A small one brings the slots with it, which makes one wait of three.
	both := make([]byte, len(data)+len(slots))
	if err := on.DownloadTwo(ctx, both, len(data), src, l.address(ready.first), history); err != nil {
		return err
	}
	copy(slots, both[len(data):])
	err := l.whileReading(ctx, func() error {
		l.record(ready)
		return nil
	})
	if err == nil {
		err = l.Report(ctx, h, elements)
	}
	if err == nil {
		copy(data, both)
	}
	return err
}

// finding is a holding, with what was left of it when a wait began.
type finding struct {
	*holding
	left *remnant // nil for none of the elements that are waited for
}

func (l *Log) report(ctx context.Context, held *holdings, wanted region, takesOverwritten bool) error {
	found, marks := l.find(held, &wanted)
	if err := l.settleAfter(ctx, marks); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	held.tidy()
	defer held.tidy()
	var first *fault
	for _, f := range found {
		if f.fault == nil {
			continue
		}
		isCurrent := f.left != nil && f.left.meets(&wanted)
		if isCurrent || f.isOverwritten && !f.fault.isReported {
			first = cmp.Or(first, f.fault)
			f.fault.isReported = f.fault.isReported || isCurrent || takesOverwritten
		}
	}
	if first == nil {
		return nil
	}
	for _, d := range l.departures { // which may have kept another of the overwritten faults than the holder did
		if takesOverwritten && d.outlet.held == held && d.fault != nil && d.part.meets(&wanted) {
			d.fault.isReported = true
		}
	}
	return first.err
}

// find returns the holdings that a region may meet, and the work that must be settled for them.
func (l *Log) find(held *holdings, wanted *region) (found []finding, marks []queue.Mark) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, h := range held.overwritten {
		if !h.isHeard() && h.region.meets(wanted) {
			found, marks = append(found, finding{h, nil}), h.addMarks(marks)
		}
	}
	for _, h := range held.current {
		switch {
		case h.isClean():
		case h.mayMeet(wanted):
			found, marks = append(found, finding{h, new(h.near(wanted))}), h.addMarks(marks)
		case h.mayBeGone() && h.region.meets(wanted):
			found, marks = append(found, finding{h, nil}), h.addMarks(marks)
		}
	}
	return found, marks
}

func (l *Log) settleAfter(ctx context.Context, marks []queue.Mark) error {
	if marks == nil {
		return nil
	}
	if err := queue.WaitAll(ctx, marks); err != nil {
		return err
	}
	return l.whileReading(ctx, func() error { return l.settle(ctx) })
}

func (l *Log) whileReading(ctx context.Context, f func() error) error {
	select {
	case l.reading <- struct{}{}:
		defer func() { <-l.reading }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Abandon is for a wait that was cancelled. Another wait still hears of the elements'
// faults, but whoever writes them first is taken for a new user, and does not.
func (l *Log) Abandon(h *Holder, elements Elements) {
	l.disown(h, elements, func(held *holdings, part *region) {
		for _, h := range slices.Concat(held.current, held.overwritten) {
			if h.mayMeet(part) {
				h.isAbandoned, held.hasAbandoned = true, true
			}
		}
	})
}

// Clear takes from some elements the faults of all the work so far, finished or not.
func (l *Log) Clear(h *Holder, elements Elements) {
	l.disown(h, elements, func(held *holdings, part *region) {
		held.overwritten = slices.DeleteFunc(held.overwritten, func(h *holding) bool { return h.region.meets(part) })
		held.current = slices.DeleteFunc(held.current, func(h *holding) bool {
			if !h.region.meets(part) {
				return false
			}
			h.isAbandoned = true
			return h.take(part)
		})
		held.tidy()
	})
}

// disown is for a caller who has no more use for some elements' faults. It shows f each buffer over their memory.
func (l *Log) disown(h *Holder, elements Elements, f func(held *holdings, part *region)) {
	if h.IsEmpty() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	part := regionOf(elements)
	h.holdings().withPeers(func(held *holdings) {
		f(held, &part)
		for _, d := range l.departures {
			d.isOwed = d.isOwed && (d.outlet.held != held || !d.part.meets(&part))
		}
	})
}

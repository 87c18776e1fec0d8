package faults

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Take waits for the work so far that may have spoilt some elements, and returns the first
// fault. Those elements then have none, unless it fails to find out.
func (l *Log) Take(ctx context.Context, h *Holder, elements layout.Layout) error {
	if h.IsEmpty() {
		return nil
	}
	wanted := regionOf(elements)
	found, marks := l.find(h, &wanted)
	if marks != nil {
		if err := l.settleAfter(ctx, marks); err != nil {
			return err
		}
	}
	return l.report(h, wanted, found)
}

// Download is Take, and then a download of the elements if they have no fault.
func (l *Log) Download(ctx context.Context, h *Holder, elements layout.Layout, on *queue.Stream, data []byte, src uint64, history *queue.History) error {
	var ready batch
	if len(data) > 0 && len(data) < queue.MaxDownloadTwo && !h.IsEmpty() {
		ready = l.ready(on)
	}
	slots := ready.bytes()
	if len(slots) == 0 || len(data)+len(slots) > queue.MaxDownloadTwo {
		if err := l.Take(ctx, h, elements); err != nil {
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
		err = l.Take(ctx, h, elements)
	}
	if err == nil {
		copy(data, both)
	}
	return err
}

// find returns the holdings that a region meets, and the work that must be settled for them.
func (l *Log) find(h *Holder, wanted *region) (found holdings, marks []queue.Mark) {
	l.mu.Lock()
	defer l.mu.Unlock()
	pick := func(all []*holding) (picked []*holding) {
		for _, h := range all {
			if h.meets(wanted) {
				picked = append(picked, h)
				for _, m := range h.marks {
					marks = queue.Join(marks, m)
				}
			}
		}
		return picked
	}
	if held := h.held.Load(); held != nil {
		found = holdings{current: pick(held.current), overwritten: pick(held.overwritten)}
	}
	return found, marks
}

func (l *Log) settleAfter(ctx context.Context, marks []queue.Mark) error {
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

// report returns the first fault of some settled holdings, and takes a region from them.
func (l *Log) report(h *Holder, wanted region, found holdings) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var first *fault
	for _, h := range found.overwritten {
		h.isTaken = true
		if first == nil && h.fault != nil && !h.fault.isReported {
			first = h.fault
		}
	}
	for _, h := range found.current {
		h.isTaken, first = h.isSpent() || h.lose(wanted), cmp.Or(first, h.fault)
	}
	if held := h.held.Load(); held != nil {
		held.current, held.overwritten = slices.DeleteFunc(held.current, (*holding).isSpent), slices.DeleteFunc(held.overwritten, (*holding).isSpent)
		h.dropIfEmpty()
	}
	if first == nil {
		return nil
	}
	first.isReported = true
	return first.err
}

// Abandon is for a wait that was cancelled. Whoever next writes the elements will not hear of their faults.
func (l *Log) Abandon(h *Holder, elements layout.Layout) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held, wanted := h.held.Load(), regionOf(elements); held != nil {
		held.overwritten = slices.DeleteFunc(held.overwritten, func(h *holding) bool { return h.meets(&wanted) })
		for _, h := range held.current {
			h.isAbandoned = h.isAbandoned || h.meets(&wanted)
		}
	}
}

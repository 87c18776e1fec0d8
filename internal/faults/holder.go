package faults

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Holder is the tickets of one buffer. They go by region, so that callers who each write
// their own rows of an array hear only of their own faults. The zero Holder has none.
type Holder struct{ held atomic.Pointer[holdings] }

type holdings struct {
	current []holding

	// The faults of elements that have been written again spoil nothing, and so are not passed
	// on. They are kept only so that none goes unreported.
	overwritten []holding
	pruneAt     int
}

type holding struct {
	*ticket
	region      layout.Layout
	low, high   int  // the region's bounds
	isWhole     bool // it stands for all the buffer
	isAbandoned bool // its caller gave up waiting
}

// maxHoldings keeps a call's cost bounded. Past it, the current tickets are joined into one
// for the whole buffer, and the later overwritten faults are dropped.
const maxHoldings = 1024

// IsEmpty reports whether work on the buffer need not be noted, unless it can fault itself.
func (h *Holder) IsEmpty() bool { return h.held.Load() == nil }

// Access is how some work uses a region of a buffer. One that writes and does not read sets every element.
type Access struct {
	*Holder
	Region        layout.Layout
	Reads, Writes bool
}

func over(region layout.Layout) holding {
	low, high := region.Bounds()
	return holding{region: region, low: low, high: high, isWhole: layout.Size(region.Shape) == 0}
}

func (h *holding) meets(other *holding) bool {
	return h.isWhole || other.isWhole || h.low <= other.high && other.low <= h.high && layout.MayOverlap(h.region, other.region)
}

// covers reports whether writing an output's region certainly sets all of another.
func (h *holding) covers(other *holding) bool {
	if h.isWhole || other.isWhole {
		return h.isWhole && other.isWhole && layout.Size(other.region.Shape) == 0
	}
	return h.low <= other.low && other.high <= h.high && (h.high-h.low+1 == layout.Size(h.region.Shape) ||
		slices.Equal(h.region.Shape, other.region.Shape) && layout.InStep(h.region, other.region))
}

// Note gives what some work writes the tickets of its checks, and of what it reads.
func (l *Log) Note(work queue.Mark, checks []Check, accesses []Access) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var earlier []*ticket
	for _, a := range accesses {
		if held := a.held.Load(); held != nil && a.Reads {
			read := over(a.Region)
			for i := range held.current {
				if h := &held.current[i]; !h.isClean() && h.meets(&read) && !slices.Contains(earlier, h.ticket) {
					earlier = append(earlier, h.ticket)
				}
			}
		}
	}
	for _, check := range checks {
		earlier = []*ticket{l.issue(work, check, earlier)}
	}
	if len(earlier) > 1 {
		earlier = []*ticket{l.issue(work, Check{}, earlier)}
	}
	for _, a := range accesses {
		if a.Writes {
			a.replace()
		}
	}
	for _, a := range accesses {
		if a.Writes && len(earlier) == 1 {
			l.hold(a, work, earlier[0])
		}
		a.dropIfEmpty()
	}
}

func (l *Log) issue(work queue.Mark, check Check, earlier []*ticket) *ticket {
	t := &ticket{Check: check, earlier: earlier, marks: []queue.Mark{work}}
	for _, e := range earlier {
		for _, m := range e.marks {
			t.marks = queue.Join(t.marks, m)
		}
	}
	l.unsettled = append(l.unsettled, t)
	return t
}

// replace takes the tickets away from a region that is written. If it is read too, the new one has them.
func (a Access) replace() {
	held, written := a.held.Load(), over(a.Region)
	if held == nil {
		return
	}
	held.current = slices.DeleteFunc(held.current, func(h holding) bool {
		if h.isClean() || !written.covers(&h) {
			return h.isClean()
		}
		if !a.Reads && !h.isAbandoned {
			held.overwritten = append(held.overwritten, h)
		}
		return true
	})
	if len(held.overwritten) > held.pruneAt {
		faults := 0
		held.overwritten = slices.DeleteFunc(held.overwritten, func(h holding) bool {
			if h.fault != nil {
				faults++
				return h.fault.isReported || faults > maxHoldings
			}
			return h.isClean()
		})
		held.pruneAt = 2 * len(held.overwritten)
	}
}

func (l *Log) hold(a Access, work queue.Mark, t *ticket) {
	held := a.held.Load()
	if held == nil {
		held = new(holdings)
		a.held.Store(held)
	}
	h := over(a.Region)
	if h.ticket = t; len(held.current) == maxHoldings {
		all := []*ticket{t}
		for _, other := range held.current {
			all = append(all, other.ticket)
		}
		h, held.current = holding{ticket: l.issue(work, Check{}, all), isWhole: true}, nil
	}
	held.current = append(held.current, h)
}

// dropIfEmpty puts the buffer's calls back on the quick path.
func (h *Holder) dropIfEmpty() {
	if held := h.held.Load(); held != nil {
		held.current = slices.DeleteFunc(held.current, func(h holding) bool { return h.isClean() })
		if len(held.current)+len(held.overwritten) == 0 {
			h.held.Store(nil)
		}
	}
}

// Take waits for the work that may have spoilt a region, and returns the first fault. It
// forgets them all, unless it fails to find out.
func (l *Log) Take(ctx context.Context, h *Holder, region layout.Layout) error {
	wanted := over(region)
	for !h.IsEmpty() {
		marks, fault := l.tryTake(h, &wanted)
		if marks == nil {
			return fault
		}
		if err := queue.WaitAll(ctx, marks); err != nil {
			return err
		}
		select {
		case l.reading <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		err := l.settle(ctx)
		if <-l.reading; err != nil {
			return err
		}
	}
	return nil
}

// tryTake returns the work that must be settled first, if there is any.
func (l *Log) tryTake(h *Holder, wanted *holding) (marks []queue.Mark, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := h.held.Load()
	if held == nil {
		return nil, nil
	}
	for _, h := range slices.Concat(held.overwritten, held.current) {
		if !h.isSettled() && h.meets(wanted) {
			for _, m := range h.marks {
				marks = queue.Join(marks, m)
			}
		}
	}
	if marks != nil {
		return marks, nil
	}
	take := func(list []holding, again bool) []holding {
		return slices.DeleteFunc(list, func(h holding) bool {
			if !h.meets(wanted) {
				return false
			}
			if h.fault != nil && err == nil && (again || !h.fault.isReported) {
				err, h.fault.isReported = h.fault.err, true
			}
			return true
		})
	}
	held.overwritten, held.current = take(held.overwritten, false), take(held.current, true)
	h.dropIfEmpty()
	return nil, err
}

// Abandon is for a wait that was cancelled. Whoever next writes the region will not hear of its faults.
func (l *Log) Abandon(h *Holder, region layout.Layout) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held, wanted := h.held.Load(), over(region); held != nil {
		held.overwritten = slices.DeleteFunc(held.overwritten, func(h holding) bool { return h.meets(&wanted) })
		for i := range held.current {
			h := &held.current[i]
			h.isAbandoned = h.isAbandoned || h.meets(&wanted)
		}
	}
}

package faults

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Origin is one user's hold on a stream. A later user of the handle does not hear of its faults.
type Origin struct {
	Handle   driver.Stream
	IsClosed atomic.Bool
}

// departure is a ticket that has reached an Outlet. Whoever waits for the stream that brought
// it may then read the elements, so that wait reports it for as long as they have it.
type departure struct {
	*ticket
	outlet *Outlet
	part   region
	from   *Origin

	// One that is owed is reported once even if the elements no longer have it, unless some caller has heard of it.
	// If it was lent, another library's work on the stream has used it, so only a wait for the stream will do.
	isOwed, isLent bool
}

// Departures is what a wait for some streams has to report.
type Departures struct{ list []*departure }

// depart notes that t, which may be nil, has been given to some elements.
func (l *Log) depart(held *holdings, part *region, t *ticket, from *Origin) {
	for _, o := range held.outlets {
		if t != nil && o.region.meets(part) {
			l.addDeparture(departure{ticket: t, outlet: o, part: *part, from: from, isOwed: true})
		}
	}
}

// Lend notes that another library will use an Outlet's elements, as they are now, on a stream.
func (l *Log) Lend(o *Outlet, on *Origin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.join(l.read(o.held, &o.region, nil)); t != nil {
		l.addDeparture(departure{ticket: t, outlet: o, part: o.region, from: on, isOwed: true, isLent: true})
	}
}

// Follow makes a wait for a stream report some of another's departures too.
func (l *Log) Follow(on *Origin, earlier Departures) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range earlier.list {
		if d.from != on && !d.isSpent() {
			followed := *d
			followed.from = on
			l.addDeparture(followed)
		}
	}
}

func (l *Log) addDeparture(d departure) {
	if l.departures = append(l.departures, &d); len(l.departures) > max(l.pruneAt, leastPruned) {
		l.pruneDepartures()
		l.shouldSettle = l.shouldSettle || len(l.departures) > maxUnsettled
	}
}

// isCurrent reports whether the elements still have d's fault.
func (d *departure) isCurrent() bool {
	return d.isHeld(func(h *holding) bool { return h.fault == d.fault && h.meets(&d.part) })
}

// mayBePassedOn reports whether unfinished work on the elements may be keeping d's fault.
func (d *departure) mayBePassedOn() bool {
	return d.isHeld(func(h *holding) bool { return !h.isSettled() && h.mayMeet(&d.part) })
}

func (d *departure) isHeld(by func(*holding) bool) bool {
	return !d.outlet.isShut && slices.ContainsFunc(d.outlet.held.current, by)
}

func (d *departure) isDue() bool {
	return d.isOwed && (!d.fault.isReported || d.isLent && !d.from.IsClosed.Load())
}

func (d *departure) isSpent() bool {
	return d.isSettled() && (d.fault == nil || !d.isDue() && !d.isCurrent() && !d.mayBePassedOn())
}

// likeness is the same for departures that any wait finds together.
type likeness struct {
	from          *Origin // nil for any that is closed
	outlet        *Outlet // nil for any that is shut
	low, high     int
	fault         *fault // nil for any that the elements no longer have
	isDue, isLent bool
}

func (d *departure) likeness() likeness {
	like := likeness{isDue: d.isDue(), isLent: d.isLent}
	if !d.from.IsClosed.Load() {
		like.from = d.from
	}
	if !d.outlet.isShut {
		like.outlet, like.low, like.high = d.outlet, d.part.low, d.part.high
	}
	if d.isCurrent() {
		like.fault = d.fault
	}
	return like
}

// pruneDepartures drops those that no wait would report: one reports only the first fault that it finds.
func (l *Log) pruneDepartures() {
	isSeen := map[likeness]bool{}
	l.departures = slices.DeleteFunc(l.departures, func(d *departure) bool {
		if !d.isSettled() || d.isSpent() {
			return d.isSettled()
		}
		like := d.likeness()
		repeats := isSeen[like]
		isSeen[like] = true
		return repeats
	})
	l.pruneAt = 2 * len(l.departures)
}

// Departures returns those so far on a stream, or for nil on them all.
func (l *Log) Departures(on *Origin) (found Departures) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.departures = slices.DeleteFunc(l.departures, (*departure).isClean)
	for _, d := range l.departures {
		if on == nil || d.from == on || d.from.Handle == on.Handle && !d.from.IsClosed.Load() {
			found.list = append(found.list, d)
		}
	}
	return found
}

// ReportDepartures waits for the work that decides some departures, and returns the first fault.
func (l *Log) ReportDepartures(ctx context.Context, found Departures) error {
	return l.reportIf(ctx, found, func(d *departure) bool { return !d.isSpent() })
}

// ReportUnheard is for a device that is closing. It returns a fault that has left, and that no caller has been told of.
func (l *Log) ReportUnheard() error {
	return l.reportIf(context.Background(), l.Departures(nil), func(d *departure) bool { return !d.isSpent() && !d.isHeard() })
}

func (l *Log) reportIf(ctx context.Context, found Departures, counts func(*departure) bool) error {
	if len(found.list) == 0 {
		return nil
	}
	var marks []queue.Mark
	l.mu.Lock()
	for _, d := range found.list {
		marks = d.addMarks(marks)
	}
	l.mu.Unlock()
	if err := l.settleAfter(ctx, marks); err != nil {
		return err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	var first error
	for _, d := range found.list {
		if d.fault != nil && counts(d) {
			first, d.fault.isReported, d.isOwed = cmp.Or(first, d.fault.err), true, false
		}
	}
	l.pruneDepartures()
	return first
}

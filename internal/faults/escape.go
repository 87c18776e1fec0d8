package faults

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Origin is a stream, for as long as one user has it. A later user of the handle does not get its faults.
type Origin struct {
	Handle   driver.Stream
	IsClosed atomic.Bool
}

// escape is a taint that has reached a sink. Whoever waits for the stream that brought
// it may then read the elements, so that wait reports it for as long as they have it.
type escape struct {
	*taint
	sink *Sink
	part region
	from *Origin

	// It is reported once even if the elements have lost it, unless some caller has been given its fault.
	reportOnce bool
	// Another library's work on the stream has used it, so only a wait for the stream counts as that once.
	isExported bool
}

// Escapes is what a wait for some streams has to report.
type Escapes struct{ list []*escape }

// recordEscapes adds one for each sink among some elements that have been given t, which may be nil.
func (tr *Tracker) recordEscapes(tab *table, part *region, t *taint, from *Origin) {
	for _, s := range tab.sinks {
		if t != nil && s.region.overlaps(part) {
			tr.addEscape(escape{taint: t, sink: s, part: *part, from: from, reportOnce: true})
		}
	}
}

// Export records that another library will use a sink's elements, as they are now, on a stream.
func (tr *Tracker) Export(s *Sink, on *Origin) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if t := tr.union(tr.read(s.table, &s.region, nil)); t != nil {
		tr.addEscape(escape{taint: t, sink: s, part: s.region, from: on, reportOnce: true, isExported: true})
	}
}

// Inherit makes a wait for a stream report some of another's escapes too.
func (tr *Tracker) Inherit(on *Origin, earlier Escapes) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, e := range earlier.list {
		if e.from != on && !e.isStale() {
			inherited := *e
			inherited.from = on
			tr.addEscape(inherited)
		}
	}
}

func (tr *Tracker) addEscape(e escape) {
	tr.escapes = append(tr.escapes, &e)
	if len(tr.escapes) > max(tr.pruneAt, minPruneLen) {
		tr.pruneEscapes()
		tr.shouldResolve = tr.shouldResolve || len(tr.escapes) > maxUnresolved
	}
}

// isCurrent reports whether the elements still have e's fault.
func (e *escape) isCurrent() bool {
	return e.sinkHas(func(other *entry) bool { return other.fault == e.fault && other.overlaps(&e.part) })
}

// mayBeCurrent reports whether unfinished work on the elements may be passing e's fault on.
func (e *escape) mayBeCurrent() bool {
	return e.sinkHas(func(other *entry) bool { return !other.isResolved() && other.mayOverlap(&e.part) })
}

func (e *escape) sinkHas(match func(*entry) bool) bool {
	return !e.sink.isClosed && slices.ContainsFunc(e.sink.table.current, match)
}

// mustReport reports whether a wait returns e's fault whether or not the elements have it.
func (e *escape) mustReport() bool {
	return e.reportOnce && (!e.fault.isReported || e.isExported && !e.from.IsClosed.Load())
}

// isStale reports whether no wait will report e.
func (e *escape) isStale() bool {
	return e.isResolved() && (e.fault == nil || !e.mustReport() && !e.isCurrent() && !e.mayBeCurrent())
}

// escapeKey is the same for escapes that any wait finds together.
type escapeKey struct {
	from                   *Origin // nil for any that is closed
	sink                   *Sink   // nil for any that is closed
	bounds                 [2]int
	fault                  *fault // nil for any that the elements have lost
	mustReport, isExported bool
}

func (e *escape) key() escapeKey {
	key := escapeKey{mustReport: e.mustReport(), isExported: e.isExported}
	if !e.from.IsClosed.Load() {
		key.from = e.from
	}
	if !e.sink.isClosed {
		key.sink = e.sink
		key.bounds = [2]int{e.part.low, e.part.high}
	}
	if e.isCurrent() {
		key.fault = e.fault
	}
	return key
}

// pruneEscapes drops those that no wait would report: one reports only the first fault that it finds.
func (tr *Tracker) pruneEscapes() {
	isSeen := map[escapeKey]bool{}
	tr.escapes = slices.DeleteFunc(tr.escapes, func(e *escape) bool {
		if !e.isResolved() {
			return false
		}
		if e.isStale() {
			return true
		}
		key := e.key()
		isDuplicate := isSeen[key]
		isSeen[key] = true
		return isDuplicate
	})
	tr.pruneAt = 2 * len(tr.escapes)
}

// Escapes returns those so far on a stream, or for nil on them all.
func (tr *Tracker) Escapes(on *Origin) (found Escapes) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.escapes = slices.DeleteFunc(tr.escapes, (*escape).isClean)
	for _, e := range tr.escapes {
		if on == nil || e.from == on || e.from.Handle == on.Handle && !e.from.IsClosed.Load() {
			found.list = append(found.list, e)
		}
	}
	return found
}

// ReportEscapes waits for the work that decides some escapes, and returns the first fault.
func (tr *Tracker) ReportEscapes(ctx context.Context, found Escapes) error {
	return tr.reportEscapesIf(ctx, found, func(e *escape) bool { return !e.isStale() })
}

// ReportRemaining is for a device that is closing. It returns a fault that has escaped, and has not been reported.
func (tr *Tracker) ReportRemaining() error {
	isUnreported := func(e *escape) bool { return !e.isStale() && !e.isHandled() }
	return tr.reportEscapesIf(context.Background(), tr.Escapes(nil), isUnreported)
}

func (tr *Tracker) reportEscapesIf(ctx context.Context, found Escapes, counts func(*escape) bool) error {
	if len(found.list) == 0 {
		return nil
	}
	var marks []queue.Mark
	tr.mu.Lock()
	for _, e := range found.list {
		marks = e.addMarks(marks)
	}
	tr.mu.Unlock()
	if err := tr.resolveAfter(ctx, marks); err != nil {
		return err
	}

	tr.mu.Lock()
	defer tr.mu.Unlock()
	var first error
	for _, e := range found.list {
		if e.fault != nil && counts(e) {
			first = cmp.Or(first, e.fault.err)
			e.fault.isReported = true
			e.reportOnce = false
		}
	}
	tr.pruneEscapes()
	return first
}

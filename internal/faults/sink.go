package faults

import (
	"context"
	"slices"
)

// Sink is elements that others can read without asking: they are exported, wrapped or pinned.
type Sink struct {
	table    *table
	region   region
	isClosed bool
	isLeaked bool
}

// OpenSink makes some elements a sink, until [Tracker.CloseSink].
func (tr *Tracker) OpenSink(ts *Taints, elements Elements) *Sink {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	s := &Sink{table: ts.ensureTable(), region: regionOf(elements)}
	s.table.sinks = append(s.table.sinks, s)
	return s
}

// CloseSink ends a sink. A fault that escaped through it, and has not been reported, still is.
func (tr *Tracker) CloseSink(s *Sink) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	s.close()
}

// LeakSink is for a sink that nobody can close any more. One is enough for the same elements.
func (tr *Tracker) LeakSink(s *Sink) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	replaces := func(other *Sink) bool { return other.isLeaked && other.region.covers(&s.region) }
	if slices.ContainsFunc(s.table.sinks, replaces) {
		s.close()
	}
	s.isLeaked = true
}

func (s *Sink) close() {
	s.isClosed = true
	s.table.sinks = slices.DeleteFunc(s.table.sinks, func(other *Sink) bool { return other == s })
}

// ReportSink is [Tracker.Report] for a sink's elements.
func (tr *Tracker) ReportSink(ctx context.Context, s *Sink) error {
	if !s.table.hasEntries.Load() {
		return nil
	}
	return tr.report(ctx, s.table, s.region, true)
}

// Link is for a new buffer that shares memory with another. It takes on that one's
// faults, and until [Tracker.Unlink] what is written through either reaches both.
func (tr *Tracker) Link(s, earlier *Sink) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tab, alias := s.table, earlier.table
	tab.aliases = append(tab.aliases, alias)
	alias.aliases = append(alias.aliases, tab)
	inherited := tab.current
	for _, e := range alias.current {
		isSame := func(other *entry) bool { return other.taint == e.taint && other.covers(&e.region) }
		if !e.isClean() && e.mayOverlap(&s.region) && !slices.ContainsFunc(inherited, isSame) {
			copied := *e
			copied.holes = slices.Clone(e.holes)
			tab.current = append(tab.current, &copied)
		}
	}
	tab.updateHasEntries()
}

// Unlink is for a buffer that will not be used again.
func (tr *Tracker) Unlink(s *Sink) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, alias := range s.table.aliases {
		alias.aliases = slices.DeleteFunc(alias.aliases, func(tab *table) bool { return tab == s.table })
	}
	s.table.aliases = nil
}

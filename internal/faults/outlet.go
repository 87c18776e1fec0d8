package faults

import (
	"context"
	"slices"
)

// Outlet is elements that others can read without asking: they are exported, wrapped or pinned.
type Outlet struct {
	held   *holdings
	region region
	isShut bool
	isKept bool
}

// Open makes an Outlet of some elements, until [Log.Shut].
func (l *Log) Open(h *Holder, elements Elements) *Outlet {
	l.mu.Lock()
	defer l.mu.Unlock()
	o := &Outlet{held: h.holdings(), region: regionOf(elements)}
	o.held.outlets = append(o.held.outlets, o)
	return o
}

// Shut ends an Outlet. A fault that left through it, and that nobody has heard of, is still reported.
func (l *Log) Shut(o *Outlet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	o.shut()
}

// Keep is for an Outlet that nobody can shut any more. One is enough for the same elements.
func (l *Log) Keep(o *Outlet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(o.held.outlets, func(other *Outlet) bool { return other.isKept && other.region.covers(&o.region) }) {
		o.shut()
	}
	o.isKept = true
}

func (o *Outlet) shut() {
	o.isShut = true
	o.held.outlets = slices.DeleteFunc(o.held.outlets, func(other *Outlet) bool { return other == o })
}

// ReportOutlet is [Log.Report] for an Outlet's elements.
func (l *Log) ReportOutlet(ctx context.Context, o *Outlet) error {
	if !o.held.isUsed.Load() {
		return nil
	}
	return l.report(ctx, o.held, o.region, true)
}

// Link is for a new buffer that shares memory with another. It takes on that one's
// faults, and until [Log.Unlink] what is written through either reaches both.
func (l *Log) Link(o, earlier *Outlet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, peer := o.held, earlier.held
	held.peers, peer.peers = append(held.peers, peer), append(peer.peers, held)
	inherited := held.current
	for _, h := range peer.current {
		isSame := func(other *holding) bool { return other.ticket == h.ticket && other.covers(&h.region) }
		if !h.isClean() && h.mayMeet(&o.region) && !slices.ContainsFunc(inherited, isSame) {
			copied := *h
			copied.gone = slices.Clone(h.gone)
			held.current = append(held.current, &copied)
		}
	}
	held.noteUse()
}

// Unlink is for a buffer that will not be used again.
func (l *Log) Unlink(o *Outlet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, peer := range o.held.peers {
		peer.peers = slices.DeleteFunc(peer.peers, func(held *holdings) bool { return held == o.held })
	}
	o.held.peers = nil
}

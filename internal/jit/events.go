package jit

import (
	"context"
	"log/slog"
)

// Stats counts where code was found.
type Stats struct{ MemoryHits, BundleHits, DiskHits, Compiles, GenericFallbacks int64 }

type event int

const (
	memoryHit event = iota
	bundleHit
	diskHit
	compiled
	fellBack
)

var eventMessages = [...]string{"memory hit", "bundle hit", "disk hit", "compiled", "generic fallback"}

// Stats returns the counts so far.
func (c *CodeCache) Stats() Stats {
	return Stats{
		MemoryHits:       c.counts[memoryHit].Load(),
		BundleHits:       c.counts[bundleHit].Load(),
		DiskHits:         c.counts[diskHit].Load(),
		Compiles:         c.counts[compiled].Load(),
		GenericFallbacks: c.counts[fellBack].Load(),
	}
}

// NoteMemoryHit counts a launch of code that was loaded already.
func (c *CodeCache) NoteMemoryHit(k Kernel) { c.note(memoryHit, slog.LevelDebug, k) }

// note is on every launch's path, so it describes nothing unless that will be logged.
func (c *CodeCache) note(e event, level slog.Level, k Kernel, more ...slog.Attr) {
	c.counts[e].Add(1)
	if ctx := context.Background(); c.Log.Enabled(ctx, level) {
		attrs := append([]slog.Attr{slog.String("kernel", k.Name()), slog.String("variant", k.Describe())}, more...)
		c.Log.LogAttrs(ctx, level, eventMessages[e], attrs...)
	}
}

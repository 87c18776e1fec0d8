package elemwise

import (
	"context"
	"log/slog"
	"sync/atomic"
)

// CacheStats counts where a device's launches have found their code. Each launch
// adds to one of the first four.
type CacheStats struct {
	MemoryHits int64 // the code was loaded already
	BundleHits int64
	DiskHits   int64
	Compiles   int64

	// GenericFallbacks counts the launches that ran a kernel's generic variant, because
	// the tuned one was not warmed and there is no compiler.
	GenericFallbacks int64
}

// CacheStats returns the counts since the device was opened.
func (d *Device) CacheStats() CacheStats {
	if d == nil || d.driver == nil {
		return CacheStats{}
	}
	return d.modules.store.stats()
}

type event int

const (
	memoryHit event = iota
	bundleHit
	diskHit
	compiled
	fellBack
)

var eventMessages = [...]string{"memory hit", "bundle hit", "disk hit", "compiled", "generic fallback"}

// events counts and logs what happens on the way to a kernel's code.
type events struct {
	log    *slog.Logger
	counts [len(eventMessages)]atomic.Int64
}

func (e *events) stats() CacheStats {
	count := func(kind event) int64 { return e.counts[kind].Load() }
	return CacheStats{count(memoryHit), count(bundleHit), count(diskHit), count(compiled), count(fellBack)}
}

// note is on every launch's path, so it describes nothing unless that will be logged.
func (e *events) note(kind event, level slog.Level, u *specialization, more ...slog.Attr) {
	e.counts[kind].Add(1)
	if ctx := context.Background(); e.log.Enabled(ctx, level) {
		attrs := append([]slog.Attr{slog.String("kernel", u.program.label), slog.String("variant", u.describe())}, more...)
		e.log.LogAttrs(ctx, level, eventMessages[kind], attrs...)
	}
}

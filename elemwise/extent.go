package elemwise

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// extent is the memory of a buffer whose address others know: it is wrapped or pinned, or has
// been exported. Anyone may wrap that address, and the two buffers must then be ordered as one.
type extent struct {
	device  *Device
	history *queue.History
	sink    *faults.Sink
	exports atomic.Int32 // that are open

	isWrapped bool
	pooled    weak.Pointer[buffer] // for the pool's memory, which is another's as soon as this is collected

	low, high uint64 // its first address, and the one after its last; guarded by extents
}

// extents is those of all devices, which share the process's addresses.
var extents = struct {
	sync.Mutex
	all map[*extent]bool
}{all: map[*extent]bool{}}

// external returns a new array over memory that is not the pool's. The caller publishes it, and then owns or ends it.
func (ec *execContext) external(t dtype.Type, l layout.Layout, base uint64, history *queue.History) *Array {
	b := &buffer{device: ec.device, base: base, history: history, userStream: ec.userStream}
	a := &Array{dtype: t, layout: l, buffer: b, owner: true}
	b.extent.Store(&extent{device: b.device, history: history, sink: b.device.faults.OpenSink(&b.faults, a.elements())})
	return a
}

// own gives an external array to ec's device and scope. free waits for its work, and must not refer to it.
func (ec *execContext) own(a *Array, free func() error) {
	b, e := a.buffer, a.buffer.extent.Load()
	b.external = newMemoryResource(ec.device, b, e.size(), func() error {
		defer e.end()
		return free()
	})
	ec.scope.adopt(b)
}

// publish lets wraps find an external array's memory.
func (a *Array) publish() {
	extents.Lock()
	defer extents.Unlock()
	a.buffer.extent.Load().cover(a)
}

// publishWrapped is publish for memory that other buffers may have too.
func (a *Array) publishWrapped() error {
	extents.Lock()
	defer extents.Unlock()
	e := a.buffer.extent.Load()
	e.isWrapped = true
	e.cover(a)
	isLent, isTaken := false, false
	for other := range extents.all {
		switch {
		case other == e || !other.overlaps(e):
		case other.device == e.device:
			e.device.streams.Link(e.history, other.history)
			e.device.faults.Link(e.sink, other.sink)
		default:
			isTaken = isTaken || other.isWrapped
			isLent = isLent || other.isWrapped && other.exports.Load() > 0
		}
	}
	if isTaken && !isLent {
		return errs.Newf(ErrArgs, "another open Device has wrapped this memory, and each orders only its own work: "+
			"close that array first, or Export it and wrap the export")
	}
	return nil
}

// publishExported is publish for any array, or view of one, that is being exported through a sink.
func (a *Array) publishExported(sink *faults.Sink) *extent {
	extents.Lock()
	defer extents.Unlock()
	b := a.buffer
	e := b.extent.Load()
	if e == nil {
		e = &extent{device: b.device, history: b.history, sink: sink, pooled: weak.Make(b)}
		b.extent.Store(e)
		runtime.AddCleanup(b, (*extent).withdraw, e)
	}
	e.cover(a)
	return e
}

// cover widens e to have all of a's elements. The caller holds extents.
func (e *extent) cover(a *Array) {
	if a.Size() == 0 {
		return
	}
	low, high := a.span()
	if extents.all[e] {
		low, high = min(low, e.low), max(high, e.high)
	}
	e.low, e.high = low, high
	extents.all[e] = true
}

func (e *extent) size() int {
	extents.Lock()
	defer extents.Unlock()
	return int(e.high - e.low)
}

func (e *extent) overlaps(other *extent) bool {
	return e.low < other.high && other.low < e.high && (e.pooled == weak.Pointer[buffer]{} || e.pooled.Value() != nil)
}

// withdraw keeps later wraps from finding e.
func (e *extent) withdraw() {
	extents.Lock()
	defer extents.Unlock()
	delete(extents.all, e)
}

// end is for external memory that no work will use again.
func (e *extent) end() {
	e.withdraw()
	e.device.streams.Unlink(e.history)
	e.device.faults.Unlink(e.sink)
	e.device.faults.CloseSink(e.sink)
}

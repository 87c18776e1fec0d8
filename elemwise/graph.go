package elemwise

import (
	"cmp"
	"runtime"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// Graph is a recorded sequence of calls, which the driver replays far more cheaply than it takes them one by one.
type Graph struct {
	recording *recording
	resource  *resource
}

// NewGraph returns a graph of the work that f does at the place r, for the caller to close. None of
// that runs until the graph is replayed. Each call, copy and new array of f's on this device must name r,
// with [On] or as its place. One that does not is an [ErrArgs], from that call and from NewGraph.
// The work of other goroutines runs as usual, unless it names r or uses an array that the graph writes.
//
// A replay works on the same arrays, whatever they hold by then, and on the values that
// scalars and Go slices had when they were recorded. The graph keeps the memory of all its
// arrays, even of those that are closed. To read a new one before the first replay is an error.
func NewGraph(on Place, f func(r Place) error) (g *Graph, err error) {
	ec := *execContextOf(on)
	if err := ec.enter(); err != nil {
		return nil, err
	}
	d := ec.device
	d.leave()
	if f == nil {
		return nil, errs.Newf(ErrArgs, "NewGraph needs a function")
	}
	if ec.recording != nil {
		return nil, errs.Newf(ErrArgs, "the place is being recorded already: call the function with it instead")
	}
	r := newRecording(d)
	ec.recording = r
	defer func() { // f may panic
		r.end()
		if g == nil {
			r.release()
		}
	}()
	if err := d.recordings.run(f, &ec); err != nil {
		return nil, err
	}
	r.end()
	if r.hasUnrecorded.Load() {
		return nil, errUnrecorded
	}
	if !r.isUsed.Load() {
		return nil, errs.Newf(ErrArgs, "nothing was recorded: "+
			"pass On(r) to each call, with the place that NewGraph gave its function")
	}

	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	var handle driver.Graph
	if err := d.pool.RetryIfFull(func() (err error) {
		handle, err = d.driver.NewGraph(r.ops)
		return err
	}); err != nil {
		return nil, err
	}
	r.ops = []driver.Op{{Kind: driver.Replay, Graph: handle}}
	g = &Graph{recording: r}
	g.resource = newMemoryResource(d, g, 0, func() error {
		defer r.release() // which lets its code be unloaded
		return d.driver.DestroyGraph(handle)
	})
	return g, nil
}

// Replay queues the graph's work at a place on its device. It is ordered with other work as a call
// is. Faults go as if its calls were made one by one, but all those of a kernel report any one's.
func (g *Graph) Replay(on Place) error {
	ec := execContextOf(on)
	if err := ec.enter(); err != nil {
		return err
	}
	defer ec.device.leave()
	switch {
	case g == nil || g.recording == nil:
		return errs.Newf(ErrArgs, "the graph is not one that NewGraph returned")
	case ec.device != g.recording.device:
		return errs.Newf(ErrArgs, "the graph was recorded on another device")
	case ec.recording != nil:
		return errs.Newf(ErrArgs, "a replay cannot be recorded: record its calls again")
	}
	r := g.recording
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isReleased {
		return errs.Newf(ErrClosed, "the graph is closed")
	}
	defer runtime.KeepAlive(g)
	return ec.submit(ec.pickStream(r.lastWritten...), &r.task)
}

// Close lets go of the graph's arrays, once the replays already queued are done with them. It returns the
// fault of wrapped or pinned memory that the graph writes, if that has been closed. Closing again does nothing.
func (g *Graph) Close() (fault error) {
	if g == nil || g.recording == nil {
		return nil
	}
	for _, sink := range g.recording.closedSinks() {
		fault = cmp.Or(fault, g.recording.device.reportClosing(sink))
	}
	return cmp.Or(g.resource.close(), fault)
}

package elemwise

import (
	"cmp"
	"runtime"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Graph is a recorded sequence of calls, which the driver replays far more cheaply than it takes them one by one.
type Graph struct {
	recording *recording
	resource  *resource
}

// Record returns a graph of the work that f does at the place r, for the caller to close. None of
// that runs until the graph is replayed. Each call must name r with [On], and until f returns,
// any other use of an array that it writes is an error.
//
// A replay works on the same arrays, whatever they hold by then, and on the values that
// scalars and Go slices had when they were recorded. The graph keeps the memory of all its
// arrays, even of those that are closed.
func Record(on Place, f func(r Place) error) (g *Graph, err error) {
	at := *siteOf(on)
	if err := at.enter(); err != nil {
		return nil, err
	}
	d := at.device
	d.leave()
	if at.recording != nil || f == nil {
		return nil, errorf(ErrArgs, "Record needs a function, and a place that is not being recorded")
	}
	r := newRecording(d)
	at.recording = r
	defer func() { // f may panic
		if r.end(); g == nil {
			r.release()
		}
	}()
	if err := f(&at); err != nil {
		return nil, err
	}
	if r.end(); !r.isUsed.Load() {
		return nil, errorf(ErrArgs, "nothing was recorded: pass On(r) to each call, with the place that Record gave its function")
	}

	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	handle, err := d.driver.NewGraph(r.ops)
	if err != nil {
		return nil, err
	}
	r.ops = []driver.Op{{Kind: driver.Replay, Graph: handle}}
	g = &Graph{recording: r}
	g.resource = newResource(d, g, func() error {
		r.release()
		return d.driver.DestroyGraph(handle)
	})
	return g, nil
}

// Replay queues the graph's work at a place on its device. It is ordered with other work as a call
// is. A fault in any of it comes from all the arrays that the graph writes.
func (g *Graph) Replay(on Place) error {
	at := siteOf(on)
	if err := at.enter(); err != nil {
		return err
	}
	defer at.device.leave()
	switch {
	case g == nil || g.recording == nil:
		return errorf(ErrArgs, "the graph is not one that Record returned")
	case at.device != g.recording.device:
		return errorf(ErrArgs, "the graph was recorded on another device")
	case at.recording != nil:
		return errorf(ErrArgs, "a replay cannot be recorded: record its calls again")
	}
	r := g.recording
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isReleased {
		return errorf(ErrClosed, "the graph is closed")
	}
	defer runtime.KeepAlive(g)
	return at.submit(at.lane(r.lastWritten...), &r.task)
}

// Close lets go of the graph's arrays, once the replays already queued are done with them. Closing again does nothing.
func (g *Graph) Close() error { return cmp.Or(g, new(Graph)).resource.close() }

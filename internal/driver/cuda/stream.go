package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// The handles up to this one name a stream of whatever context and thread they are used in.
const perThreadStream = 2

func (d *device) NewStream() (driver.Stream, error) {
	return create[driver.Stream](d, "creating a stream", d.api.createStream)
}

// create makes one of the driver's objects.
func create[H ~uintptr](d *device, action string, build func() (handle, error)) (H, error) {
	var h handle
	err := d.do(action, func() (err error) {
		h, err = build()
		return err
	})
	return H(h), err
}

func (d *device) DestroyStream(s driver.Stream) error {
	return d.do("closing a stream", func() error {
		return cmp.Or(d.api.synchronize(handle(s)), d.api.destroyStream(handle(s)))
	})
}

func (d *device) CheckStream(s driver.Stream) error {
	if s == perThreadStream {
		return errors.New("it is the per-thread stream, and goroutines move between threads")
	}
	return d.do("it is not a stream that this device can use", func() error {
		context, err := d.api.streamContext(handle(s))
		if err == nil && context != d.context {
			return errors.New("it belongs to another GPU, or to a context that is not the primary one")
		}
		return err
	})
}

func (d *device) Sync(s driver.Stream) error {
	return d.do(waiting, func() error { return d.api.synchronize(handle(s)) })
}

const waiting = "waiting for the GPU"

var actions = [...]string{
	driver.Launch: "launching a kernel",
	driver.Copy:   "copying memory",
	driver.Upload: "copying to the GPU",
	driver.Zero:   "clearing GPU memory",
	driver.Signal: "recording an event",
	driver.Await:  "ordering two streams",
	driver.Replay: "replaying a graph",
}

func (d *device) Queue(s driver.Stream, op *driver.Op) error {
	// The thread usually has the context already, so a launch is first tried without looking.
	// It names its stream, so in another context it either still goes there or is refused.
	if op.Kind == driver.Launch && s > perThreadStream && d.broken.Load() == nil && d.queue(handle(s), op) == nil {
		return nil
	}
	return d.do(actions[op.Kind], func() error { return d.queue(handle(s), op) })
}

// uploads is ordinary memory, which the driver has read by the time that it returns. The
// caller's may be pinned, and the driver would read that only when the stream came to it.
var uploads = sync.Pool{New: func() any { return new([driver.MaxUpload]byte) }}

func (d *device) queue(stream handle, op *driver.Op) error {
	switch op.Kind {
	case driver.Launch:
		if err := d.checkLaunch(op); err != nil {
			return err
		}
		return d.api.launch(handle(op.Function), op.Blocks, op.Threads, op.Params, stream)
	case driver.Copy:
		return d.api.copy(op.Dst, op.Src, op.Size, stream)
	case driver.Upload:
		data := uploads.Get().(*[driver.MaxUpload]byte)
		defer uploads.Put(data)
		return d.api.upload(op.Dst, data[:copy(data[:], op.Data)], stream)
	case driver.Zero:
		return d.api.zero(op.Dst, op.Size, stream)
	case driver.Signal:
		return d.api.recordEvent(handle(op.Event), stream)
	case driver.Await:
		return d.api.awaitEvent(handle(op.Event), stream)
	}
	return d.api.launchGraph(handle(op.Graph), stream)
}

// checkLaunch is needed because the driver takes 32-bit counts, and would not see one that overflowed.
func (d *device) checkLaunch(op *driver.Op) error {
	switch {
	case op.Kind != driver.Launch:
	case op.Blocks < 1 || op.Blocks > d.maxBlocks:
		return fmt.Errorf("%d blocks, where this GPU takes up to %d", op.Blocks, d.maxBlocks)
	case op.Threads < 1 || op.Threads > d.maxThreads:
		return fmt.Errorf("%d threads to a block, where this GPU takes 1 to %d", op.Threads, d.maxThreads)
	case len(op.Params) > maxParams:
		return fmt.Errorf("%d parameters, where a launch takes up to %d", len(op.Params), maxParams)
	}
	return nil
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	return create[driver.Event](d, "creating an event", func() (handle, error) { return d.api.createEvent(timed) })
}

func (d *device) DestroyEvent(e driver.Event) error {
	return d.do("closing an event", func() error { return d.api.destroyEvent(handle(e)) })
}

func (d *device) IsSignalled(e driver.Event) (done bool, err error) {
	err = d.do(waiting, func() (err error) {
		done, err = d.api.queryEvent(handle(e))
		return err
	})
	return done, err
}

func (d *device) WaitFor(e driver.Event) error {
	return d.do(waiting, func() error { return d.api.synchronizeEvent(handle(e)) })
}

func (d *device) Elapsed(start, end driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := d.do("timing two events", func() (err error) {
		milliseconds, err = d.api.elapsed(handle(start), handle(end))
		return err
	})
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// NewGraph adds the nodes itself. While a stream is being captured, any other library that
// waits for the whole device fails, and spoils the capture too.
func (d *device) NewGraph(ops []driver.Op) (driver.Graph, error) {
	return create[driver.Graph](d, "building a graph", func() (handle, error) {
		graph, err := d.api.createGraph()
		if err != nil {
			return 0, err
		}
		executable, err := d.chain(graph, ops)
		if destroyErr := d.api.destroyGraph(graph); err == nil && destroyErr != nil {
			return 0, errors.Join(destroyErr, d.api.destroyExecutable(executable))
		}
		return executable, err
	})
}

// chain puts each operation after the one before, and returns the executable graph.
func (d *device) chain(graph handle, ops []driver.Op) (handle, error) {
	var last []handle
	for i := range ops {
		if err := d.checkLaunch(&ops[i]); err != nil {
			return 0, err
		}
		node, err := d.api.addNode(graph, last, &ops[i], d.context)
		if err != nil {
			return 0, err
		}
		last = []handle{node}
	}
	return d.api.instantiate(graph)
}

func (d *device) DestroyGraph(g driver.Graph) error {
	return d.do("closing a graph", func() error { return d.api.destroyExecutable(handle(g)) })
}

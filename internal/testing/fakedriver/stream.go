package fakedriver

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// stream is all the operations that have been queued. The first done of them have run.
type stream struct {
	ops  []func()
	done int
}

// position is the first n operations of a stream. The zero position has been reached.
type position struct {
	stream *stream
	n      int
}

func (s *stream) end() position { return position{s, len(s.ops)} }

func (p position) isReached() bool { return p.stream == nil || p.n <= p.stream.done }

// reach runs the operations up to p, with those of other streams that they wait for.
func (p position) reach() {
	for !p.isReached() {
		p.stream.ops[p.stream.done]()
		p.stream.done++
	}
}

// Kernel returns a launch of f, which must not call the device.
func (d *Device) Kernel(f func()) driver.Op {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.kernels = append(d.kernels, f)
	return driver.Op{Kind: driver.Launch, Function: driver.Function(len(d.kernels)), Blocks: 1, Threads: 1}
}

// Run lets a stream finish its work so far, as a GPU would in time. It is not counted as a call.
func (d *Device) Run(s driver.Stream) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stream(s).end().reach()
}

func (d *Device) stream(handle driver.Stream) *stream {
	if s := lookup(d, d.streams, handle); s != nil {
		return s
	}
	return new(stream)
}

func (d *Device) newHandle(kind string) uintptr {
	d.live[kind]++
	d.handles++
	return d.handles
}

// NewStream returns a handle that no earlier stream has had.
func (d *Device) NewStream() (s driver.Stream, err error) {
	err = d.call("NewStream", func() {
		s = driver.Stream(d.newHandle("stream"))
		d.streams[s] = new(stream)
	})
	return s, err
}

// DestroyStream runs the stream's work first.
func (d *Device) DestroyStream(s driver.Stream) error {
	return d.release("DestroyStream", "stream", func() {
		d.stream(s).end().reach()
		delete(d.streams, s)
	})
}

// CheckStream accepts any stream of this device.
func (d *Device) CheckStream(s driver.Stream) error {
	return d.call("CheckStream", func() { d.stream(s) })
}

var opNames = map[driver.Kind]string{
	driver.Launch: "Launch",
	driver.Copy:   "Copy",
	driver.Upload: "Upload",
	driver.Zero:   "Zero",
	driver.Signal: "Signal",
	driver.Await:  "Await",
}

// Queue adds an operation to a stream, and does not run it.
func (d *Device) Queue(handle driver.Stream, op *driver.Op) error {
	return d.call(opNames[op.Kind], func() {
		s := d.stream(handle)
		if op.Kind == driver.Signal {
			lookup(d, d.events, op.Event)
			d.events[op.Event] = s.end()
			return
		}
		s.ops = append(s.ops, d.bind(*op))
	})
}

// bind returns what an operation does. Memory is looked up when it runs, to catch any that was freed too soon.
func (d *Device) bind(op driver.Op) func() {
	switch op.Kind {
	case driver.Launch:
		return d.kernels[op.Function-1]
	case driver.Copy:
		return func() { copy(d.bytesAt(op.Dst, op.Size), d.bytesAt(op.Src, op.Size)) }
	case driver.Upload:
		data := slices.Clone(op.Data)
		return func() { copy(d.bytesAt(op.Dst, len(data)), data) }
	case driver.Zero:
		return func() { clear(d.bytesAt(op.Dst, op.Size)) }
	case driver.Await:
		return lookup(d, d.events, op.Event).reach
	}
	panic("the fake device has no graphs")
}

// Sync runs a stream's work.
func (d *Device) Sync(s driver.Stream) error {
	return d.call("Sync", func() { d.stream(s).end().reach() })
}

// NewEvent returns an event that counts as signalled.
func (d *Device) NewEvent(bool) (e driver.Event, err error) {
	err = d.call("NewEvent", func() {
		e = driver.Event(d.newHandle("event"))
		d.events[e] = position{}
	})
	return e, err
}

// DestroyEvent leaves queued waits for the event as they are.
func (d *Device) DestroyEvent(e driver.Event) error {
	return d.release("DestroyEvent", "event", func() {
		lookup(d, d.events, e)
		delete(d.events, e)
	})
}

// IsSignalled runs nothing.
func (d *Device) IsSignalled(e driver.Event) (isSignalled bool, err error) {
	err = d.call("IsSignalled", func() { isSignalled = lookup(d, d.events, e).isReached() })
	return isSignalled, err
}

// WaitFor runs the work that an event stands for.
func (d *Device) WaitFor(e driver.Event) error {
	return d.call("WaitFor", func() { lookup(d, d.events, e).reach() })
}

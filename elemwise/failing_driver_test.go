package elemwise_test

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

var errInjected = errors.New("injected failure")

// failingDriver fails one of its calls, and counts what has not been released. A call that
// releases something does so even when it fails.
type failingDriver struct {
	driver.Device

	doomed string // the name of the call that fails

	mu        sync.Mutex
	countdown int // of the calls of that name; 0 or less once one has failed
	held      map[string]int
}

func (d *failingDriver) call(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name != d.doomed {
		return nil
	}
	if d.countdown--; d.countdown != 0 {
		return nil
	}
	return errInjected
}

func (d *failingDriver) count(kind string, change int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.held[kind] += change; d.held[kind] == 0 {
		delete(d.held, kind)
	}
}

func get[T any](d *failingDriver, name string, f func() (T, error)) (value T, err error) {
	if err := d.call(name); err != nil {
		return value, err
	}
	return f()
}

func (d *failingDriver) do(name string, f func() error) error {
	return errorOf(get(d, name, func() (any, error) { return nil, f() }))
}

func create[T any](d *failingDriver, kind string, f func() (T, error)) (T, error) {
	value, err := get(d, "new "+kind, f)
	if err == nil {
		d.count(kind, 1)
	}
	return value, err
}

func (d *failingDriver) released(kind string, err error) error {
	d.count(kind, -1)
	return cmp.Or(err, d.call("free "+kind))
}

func (d *failingDriver) Alloc(size int) (uint64, error) {
	return create(d, "memory", func() (uint64, error) { return d.Device.Alloc(size) })
}

func (d *failingDriver) AllocHost(size int) ([]byte, error) {
	return create(d, "stage", func() ([]byte, error) { return d.Device.AllocHost(size) })
}

func (d *failingDriver) FreeHost(memory []byte) error {
	return d.released("stage", d.Device.FreeHost(memory))
}

func (d *failingDriver) Pin(pages []byte) error {
	return errorOf(create(d, "pages", func() (any, error) { return nil, d.Device.Pin(pages) }))
}

func (d *failingDriver) NewStream() (driver.Stream, error) {
	return create(d, "stream", d.Device.NewStream)
}

func (d *failingDriver) NewEvent(timed bool) (driver.Event, error) {
	return create(d, "event", func() (driver.Event, error) { return d.Device.NewEvent(timed) })
}

func (d *failingDriver) NewGraph(ops []driver.Op) (driver.Graph, error) {
	return create(d, "graph", func() (driver.Graph, error) { return d.Device.NewGraph(ops) })
}

func (d *failingDriver) Free(addr uint64) error { return d.released("memory", d.Device.Free(addr)) }

func (d *failingDriver) Unpin(pages []byte) error { return d.released("pages", d.Device.Unpin(pages)) }

func (d *failingDriver) DestroyStream(s driver.Stream) error {
	return d.released("stream", d.Device.DestroyStream(s))
}

func (d *failingDriver) DestroyEvent(e driver.Event) error {
	return d.released("event", d.Device.DestroyEvent(e))
}

func (d *failingDriver) DestroyGraph(g driver.Graph) error {
	return d.released("graph", d.Device.DestroyGraph(g))
}

func (d *failingDriver) Close() error { return d.released("device", d.Device.Close()) }

func (d *failingDriver) Load(image []byte, name string) (driver.Function, error) {
	return get(d, "Load", func() (driver.Function, error) { return d.Device.Load(image, name) })
}

func (d *failingDriver) Queue(s driver.Stream, op *driver.Op) error {
	names := [...]string{"Launch", "Copy", "Upload", "Zero", "Signal", "Await", "Replay"}
	return d.do(names[op.Kind], func() error { return d.Device.Queue(s, op) })
}

func (d *failingDriver) Sync(s driver.Stream) error {
	return d.do("Sync", func() error { return d.Device.Sync(s) })
}

func (d *failingDriver) WaitFor(e driver.Event) error {
	return d.do("WaitFor", func() error { return d.Device.WaitFor(e) })
}

func (d *failingDriver) IsSignalled(e driver.Event) (bool, error) {
	return get(d, "IsSignalled", func() (bool, error) {
		if d.doomed == "WaitFor" {
			return false, nil // or a quick device would never be waited for
		}
		return true, d.Device.WaitFor(e) // so that the number of calls does not depend on time
	})
}

func (d *failingDriver) Elapsed(start, end driver.Event) (time.Duration, error) {
	return get(d, "Elapsed", func() (time.Duration, error) { return d.Device.Elapsed(start, end) })
}

func (d *failingDriver) CheckMemory(addr uint64, size int) error {
	return d.do("CheckMemory", func() error { return d.Device.CheckMemory(addr, size) })
}

func (d *failingDriver) CheckStream(s driver.Stream) error {
	return d.do("CheckStream", func() error { return d.Device.CheckStream(s) })
}

func (d *failingDriver) InContext(f func()) error {
	return d.do("InContext", func() error { return d.Device.InContext(f) })
}

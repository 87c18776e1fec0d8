//go:build !gorgonia

package cuda

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/ebitengine/purego"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// attempt is a run of steps that stops at its first error, and then releases what it got.
type attempt struct {
	err      error
	releases []func() error
}

func (a *attempt) do(step func() error) {
	if a.err == nil {
		a.err = step()
	}
}

func acquire[T any](a *attempt, get func() (T, error), release func(T) error) (value T) {
	a.do(func() (err error) {
		if value, err = get(); err == nil {
			a.releases = append(a.releases, func() error { return release(value) })
		}
		return err
	})
	return value
}

func useEverything(library string) error {
	d, err := openDevice(machine{library, fstest.MapFS{}}, 0)
	if err != nil {
		return err
	}
	if err := d.api.setContext(0); err != nil { // so that entering the context is among the calls
		return errors.Join(err, d.Close())
	}
	a, pages := new(attempt), make([]byte, 4096)
	r := rig{d, acquire(a, d.NewStream, d.DestroyStream), fakeCubin}
	event := acquire(a, func() (driver.Event, error) { return d.NewEvent(true) }, d.DestroyEvent)
	addr := acquire(a, func() (uint64, error) { return d.Alloc(8 * maxParams) }, d.Free)
	acquire(a, func() ([]byte, error) { return pages, d.Pin(pages) }, d.Unpin)
	echo := acquire(a, func() (driver.Function, error) { return d.Load(fakeCubin, "echo") }, d.Unload)
	a.do(func() error { _, err := d.Load(fakeCubin, "echo"); return err }) // for Close to unload
	acquire(a, func() ([]byte, error) { return d.AllocHost(8) }, d.FreeHost)
	ops := []driver.Op{
		{Kind: driver.Zero, Dst: addr, Size: 8},
		{Function: echo, Blocks: 1, Threads: 32, Params: []uint64{addr}},
		{Kind: driver.Copy, Dst: driver.AddressOf(pages), Src: addr, Size: 8},
	}
	graph := acquire(a, func() (driver.Graph, error) { return d.NewGraph(ops) }, d.DestroyGraph)
	a.do(func() error {
		return r.queue(append(ops, driver.Op{Kind: driver.Upload, Dst: addr, Data: pages}, driver.Op{Kind: driver.Replay, Graph: graph},
			driver.Op{Kind: driver.Signal, Event: event}, driver.Op{Kind: driver.Await, Event: event})...)
	})
	a.do(func() error {
		_, queryErr := d.IsSignalled(event)
		_, timeErr := d.Elapsed(event, event)
		return errors.Join(queryErr, timeErr, d.WaitFor(event), d.Sync(r.stream), d.CheckStream(r.stream), d.CheckMemory(addr, 8))
	})

	for _, release := range slices.Backward(a.releases) {
		a.err = errors.Join(a.err, release())
	}
	return errors.Join(a.err, d.Close())
}

func TestEachCallOfTheDriverFailsInTurn(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	library := fakeDriver(t)
	lib, err := purego.Dlopen(library, purego.RTLD_LAZY)
	noError(t, err)
	var live func() int32
	var fail func(int32) int32
	purego.RegisterLibFunc(&live, lib, "fake_live")
	purego.RegisterLibFunc(&fail, lib, "fake_fail")

	unnoticed := 0
	for n := int32(1); ; n++ {
		fail(n)
		err := useEverything(library)
		if live() != 0 {
			t.Fatalf("call %d failed with %v, and %d of the driver's objects are still held", n, err, live())
		}
		if fail(0) > 0 {
			noError(t, err)
			t.Logf("%d calls", n-1)
			break
		}
		if err == nil {
			unnoticed++
		} else if codeOf(err) != 999 {
			t.Errorf("call %d failed with %v, want the driver's error", n, err)
		}
	}
	if unnoticed != 1 {
		t.Errorf("%d failures gave no error, want only the launch's, which is tried again in the context", unnoticed)
	}
}

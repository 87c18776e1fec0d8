package elemwise_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// codeCounter is a device that counts its loaded functions.
type codeCounter struct {
	driver.Device
	loaded atomic.Int32
}

func (d *codeCounter) Load(image []byte, name string) (driver.Function, error) {
	d.loaded.Add(1)
	return d.Device.Load(image, name)
}

func (d *codeCounter) Unload(f driver.Function) error {
	defer d.loaded.Add(-1)
	return d.Device.Unload(f)
}

func openCounted(t *testing.T) (*elemwise.Device, *codeCounter) {
	t.Helper()
	counter := new(codeCounter)
	d := must(elemwise.OpenThrough(func(device driver.Device) driver.Device { counter.Device = device; return counter }))
	t.Cleanup(func() { noError(t, d.Close()) })
	return d, counter
}

// wantLoaded gives the collector time to unload what it can.
func (d *codeCounter) wantLoaded(t *testing.T, want int32) {
	t.Helper()
	collectUntil(t, func() bool { return d.loaded.Load() <= want })
	for range 5 {
		runtime.GC()
		time.Sleep(2 * time.Millisecond)
	}
	if got := d.loaded.Load(); got != want {
		t.Errorf("%d functions are loaded, want %d", got, want)
	}
}

// newTriple returns a kernel that has triple's source, and a text of its own.
func newTriple(n int) *elemwise.Kernel { return elemwise.MustKernel("", fmt.Sprint("out = a*3 # ", n)) }

func TestACollectedKernelsCodeIsUnloaded(t *testing.T) {
	d, code := openCounted(t)
	x := four(d, 1)
	mappedLibraries := func() int { return strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "(deleted)") }
	before := mappedLibraries()

	// One has a barrier, and so on the CPU device it has variables for each thread.
	wantElements[int32](t, must(newTriple(0).Call(x)), 3, 6, 9, 12)
	wantElements[int32](t, must(elemwise.MustKernel("a[n] -> out", "out = max(a)").Call(x, elemwise.Generic())), 4)
	code.wantLoaded(t, 0)
	// NVIDIA's driver has such mappings of its own.
	if after := mappedLibraries(); after > before && d.Info().Backend == "cpu" {
		t.Errorf("%d mappings of libraries are left", after-before)
	}

	// Kernels with one source or one text share code, which lasts as long as any of them.
	sameSource, sameText := newTriple(1), newTriple(2)
	for _, k := range []*elemwise.Kernel{newTriple(2), sameSource, sameText} {
		wantElements[int32](t, must(k.Call(x)), 3, 6, 9, 12)
	}
	code.wantLoaded(t, 1)
	wantElements[int32](t, must(sameSource.Call(x)), 3, 6, 9, 12)
	code.wantLoaded(t, 1)
	wantElements[int32](t, must(sameText.Call(x)), 3, 6, 9, 12)
	code.wantLoaded(t, 0)
}

func TestDroppedKernelsLeaveNothingOnTheHeap(t *testing.T) {
	d, code := openCounted(t)
	x := four(d, 1)
	var heaps [2]int
	for round := range heaps {
		for i := range 400 {
			noError(t, elemwise.MustKernel("", fmt.Sprint("out = a*3 # ", round, i, strings.Repeat(".", 10_000))).Run(x, x))
		}
		code.wantLoaded(t, 0)
		heaps[round] = heapInUse()
	}
	if grown := heaps[1] - heaps[0]; grown > 1<<20 {
		t.Errorf("400 kernels of 10 KB left %d bytes", grown)
	}
}

func TestCodeOutlastsItsKernelForAGraphAndForQueuedWork(t *testing.T) {
	d, code := openCounted(t)
	gate, stream, x := newGate(t, d), newStream(t, d), four(d, 1)
	g := record(t, d, func(r elemwise.Place) { noError(t, newTriple(3).Run(x, x, elemwise.On(r))) })
	code.wantLoaded(t, 1)

	release := gate.hold(t, stream)
	noError(t, errors.Join(g.Replay(stream), g.Close()))
	code.wantLoaded(t, 2)
	release()
	wantElements[int32](t, x, 3, 6, 9, 12)
	code.wantLoaded(t, 1) // the gate's
}

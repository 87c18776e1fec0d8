package elemwise_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

var triple = elemwise.MustKernel("", "out = a*3")

func callOn(d *elemwise.Device, k *elemwise.Kernel, values ...int32) (*elemwise.Array, error) {
	return k.Call(values, elemwise.On(d))
}

func TestManyGoroutines(t *testing.T) {
	t.Parallel()
	d := open(t, elemwise.WithCacheDir("")) // so that they race to compile, too
	var all sync.WaitGroup
	for g := range int32(32) {
		all.Go(func() {
			for i := range int32(50) {
				out := must(callOn(d, triple, g, i))
				wantElements(t, out, 3*g, 3*i)
				noError(t, out.Close())
			}
		})
	}
	all.Wait()
	if d.MemoryStats().InUse != 0 {
		t.Errorf("%d bytes leaked", d.MemoryStats().InUse)
	}
	wantStats(t, d, elemwise.CacheStats{Compiles: 1, MemoryHits: 32*50 - 1})
}

func TestOneKernelOnTwoDevices(t *testing.T) {
	t.Parallel()
	cpu := must(elemwise.Open("cpu"))
	defer cpu.Close()
	for _, d := range []*elemwise.Device{dev, open(t), dev, cpu, dev} {
		wantElements[int32](t, must(callOn(d, triple, 4)), 12)
	}
}

func TestTheCacheIsKeyedBySource(t *testing.T) {
	dir := t.TempDir()
	minusOne := elemwise.MustKernel("", "out = a-1")
	first := open(t, elemwise.WithCacheDir(dir))
	wantElements[int32](t, must(callOn(first, triple, 4)), 12)
	wantElements[int32](t, must(callOn(first, minusOne, 4)), 3)
	for s := range 3 {
		wantElements(t, must(elemwise.MustKernel("", "out = a*s").Call([]int32{4}, s, elemwise.On(first))), int32(4*s))
	}
	if entries := must(os.ReadDir(dir)); len(entries) != 3 {
		t.Errorf("the cache has %d files, want one for each of 3 kernels", len(entries))
	}

	// With no compiler, only what is cached can run. Spaces and comments change no source.
	t.Setenv("CXX", filepath.Join(dir, "missing"))
	second := open(t, elemwise.WithCacheDir(dir), elemwise.WithNVRTC("off"))
	wantElements[int32](t, must(callOn(second, elemwise.MustKernel("", "out = a * 3  # again"), 4)), 12)
	_, err := callOn(second, elemwise.MustKernel("", "out = a*4"), 4)
	if !errors.Is(err, elemwise.ErrNotWarmed) || !strings.Contains(err.Error(), "C++ compiler") && !strings.Contains(err.Error(), "NVRTC") {
		t.Errorf("got %v, want an error that names the missing compiler", err)
	}
	if inUse := second.MemoryStats().InUse; inUse != 16 {
		t.Errorf("%d bytes are in use after a failed call, want the one vector of one result", inUse)
	}
}

func TestClosingUnderRunningCalls(t *testing.T) {
	t.Parallel()
	for _, closeDevice := range []bool{false, true} {
		d := open(t)
		x := must(elemwise.FromSlice(d, []int32{1, 2}))
		var started, all sync.WaitGroup
		started.Add(8)
		for range 8 {
			all.Go(func() {
				start := sync.OnceFunc(started.Done)
				defer start()
				for {
					out, err := triple.Call(x)
					if err == nil {
						err = errors.Join(out.Wait(t.Context()), out.Close())
					}
					if start(); err != nil {
						if !errors.Is(err, elemwise.ErrClosed) {
							t.Error(err)
						}
						return
					}
				}
			})
		}
		started.Wait()
		if closeDevice {
			noError(t, d.Close())
		}
		noError(t, errors.Join(x.Close(), x.Close()))
		all.Wait()
		if !closeDevice && d.MemoryStats().InUse != 0 {
			t.Errorf("%d bytes leaked", d.MemoryStats().InUse)
		}
	}
}

func TestTheCollectorFreesForgottenArrays(t *testing.T) {
	d := open(t)
	view := must(elemwise.Zeros(d, dtype.Int32, 4)).Slice(":2")
	closed := must(elemwise.Zeros(d, dtype.Int32, 1000))
	noError(t, closed.Close())
	must(elemwise.Zeros(d, dtype.Int32, 1000)) // takes the same memory
	for tries := 0; d.MemoryStats().InUse != 16; tries++ {
		if tries == 1000 {
			t.Fatalf("%d bytes are in use, want the 16 that a view still reaches", d.MemoryStats().InUse)
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	noError(t, errors.Join(view.Close(), closed.Close()))
	wantElements[int32](t, view, 0, 0)
}

package elemwise_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/gpuelem/gpuelem/elemwise"
)

var spin = elemwise.MustCUDAKernel("uint64 flag -> int32 out", "while (*(volatile int*)flag == 0) {}\nout = 0;", "")

// gate holds a stream back with a real kernel, so that tests of order need no luck. A GPU
// can load and free nothing meanwhile, and at times can make no stream. So such tests are
// not parallel, and call their kernels once before.
type gate struct {
	flag *int32
}

func newGate(t *testing.T, d *elemwise.Device) gate {
	t.Helper()
	pinned := must(elemwise.NewPinned[int32](d, 1))
	t.Cleanup(func() { noError(t, pinned.Close()) })
	return gate{&must(pinned.Wait(t.Context()))[0]}
}

// hold returns the function that lets the place's work go on.
func (g gate) hold(t *testing.T, on elemwise.Place) (release func()) {
	t.Helper()
	atomic.StoreInt32(g.flag, 0)
	out := must(spin.Call(uint64(uintptr(unsafe.Pointer(g.flag))), elemwise.On(on)))
	watchdog := time.AfterFunc(20*time.Second, func() {
		t.Error("the test is stuck behind its own gate")
		atomic.StoreInt32(g.flag, 1)
	})
	release = sync.OnceFunc(func() {
		watchdog.Stop()
		atomic.StoreInt32(g.flag, 1)
		noError(t, errors.Join(out.Wait(context.Background()), out.Close()))
	})
	t.Cleanup(release)
	return release
}

// wantBlocked fails unless a wait lasts until its deadline.
func wantBlocked(t *testing.T, wait func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the wait returned %v, want it held up", err)
	}
}

func newStream(t *testing.T, d *elemwise.Device) *elemwise.Stream {
	t.Helper()
	s := must(d.NewStream())
	t.Cleanup(func() { noError(t, s.Close()) })
	return s
}

// gated is a device with a gate and two streams, on which triple has run on four int32.
type gated struct {
	*elemwise.Device
	gate
	slow, quick *elemwise.Stream
}

func openGated(t *testing.T, options ...elemwise.DeviceOption) gated {
	t.Helper()
	d := open(t, options...)
	noError(t, errors.Join(must(callOn(d, checkedDouble, 1, 2, 3, 4)).Close(), must(callOn(d, triple, 1, 2, 3, 4)).Close(), d.Trim()))
	return gated{d, newGate(t, d), newStream(t, d), newStream(t, d)}
}

func four(on elemwise.Place, first int32) *elemwise.Array {
	return must(elemwise.FromSlice(on, []int32{first, first + 1, first + 2, first + 3}))
}

package elemwise

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/errs"
)

// Work that NewGraph's function does at another place would run once, and be missing from the replays.
// Only its goroutine tells such work from that of others, which must go on as usual.

var errUnrecorded = errs.Newf(ErrArgs, "work inside NewGraph's function would run once, and not in the replays: "+
	"pass On(r) to a call or a copy, and make an array at r, or else do it before NewGraph")

// recordings is those of a device whose functions are running.
type recordings struct {
	count atomic.Int32

	mu     sync.Mutex
	latest map[string]*recording // by goroutine
}

// run calls a recording's function.
func (all *recordings) run(f func(Place) error, ec *execContext) error {
	goroutine := goroutineID()
	outer := all.swap(goroutine, ec.recording)
	defer all.swap(goroutine, outer)
	all.count.Add(1)
	defer all.count.Add(-1)
	return callRecorded(f, ec)
}

func (all *recordings) swap(goroutine string, r *recording) (old *recording) {
	all.mu.Lock()
	defer all.mu.Unlock()
	old = all.latest[goroutine]
	if r == nil {
		delete(all.latest, goroutine)
	} else {
		all.latest[goroutine] = r
	}
	return old
}

// checkNotUnrecorded refuses work that is not being recorded, if NewGraph's function is what does it.
func (ec *execContext) checkNotUnrecorded() error {
	if ec.device.recordings.count.Load() == 0 {
		return nil
	}
	return ec.refuseUnrecorded()
}

func (ec *execContext) refuseUnrecorded() error {
	if ec.recording != nil || ec.isInner || !mayBeRecording() {
		return nil
	}
	all, goroutine := &ec.device.recordings, goroutineID()
	all.mu.Lock()
	defer all.mu.Unlock()
	r := all.latest[goroutine]
	if r == nil {
		return nil
	}
	r.hasUnrecorded.Store(true)
	return errUnrecorded
}

// goroutineID reads the number from "goroutine 7 [running]:", which is the only way that Go gives it.
func goroutineID() string {
	var trace [64]byte
	return string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1])
}

// mayBeRecording spares other goroutines goroutineID, which takes longer than a call and holds a lock of the runtime's.
func mayBeRecording() bool {
	var callers [64]uintptr
	n := runtime.Callers(0, callers[:])
	return n == len(callers) || slices.Contains(callers[:n], inCallRecorded())
}

//go:noinline
func callRecorded(f func(Place) error, ec *execContext) error { return f(ec) }

// inCallRecorded returns the address that a recording's function returns to.
var inCallRecorded = sync.OnceValue(func() uintptr {
	var caller [1]uintptr
	_ = callRecorded(func(Place) error { runtime.Callers(2, caller[:]); return nil }, nil)
	return caller[0]
})

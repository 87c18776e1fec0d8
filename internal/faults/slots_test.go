package faults_test

import (
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/testing/fakedriver"
)

const numSlots = 4096

// takeSlots submits work that has n slots, and raises c in each.
func (r *rig) takeSlots(s *stream, n int, c code) {
	r.Helper()
	for ; n > 0; n -= faults.MaxChecks {
		codes := make([]code, min(n, faults.MaxChecks))
		for i := range codes {
			codes[i] = c
		}
		r.ok(r.submit(s, codes, nil))
	}
}

func TestNoSlotIsReadBeforeAWait(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, x)
	r.raise(r.a, 2, y)
	r.equal("copies before", r.device.Calls()["Copy"], 0)
	r.reports("the later array", y, code(2))
	r.reports("the earlier array", x, code(1))
	r.equal("copies after", r.device.Calls()["Copy"], 1)
}

func TestAFaultOutlastsItsSlot(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, x)
	r.takeSlots(r.a, numSlots-1, 2)
	r.ok(r.a.Wait(t.Context()))
	r.raise(r.a, none, y)
	r.reports("a call with a slot that had a fault", y, nil)
	r.takeSlots(r.a, numSlots, 3)
	r.reports("the first call", x, code(1))
	r.equal("allocations, with the arrays' two", r.device.Calls()["Alloc"], 3)
}

func TestWithNoSlotLeftACallWaitsForWhicheverStreamFinishes(t *testing.T) {
	r := newRig(t)
	slow, x := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, slow)
	r.takeSlots(r.b, numSlots-1, none)
	slowWork, handle := r.set.LastWrite(&slow.history), r.b.Handle()
	limit := r.device.Calls()["IsSignalled"] + 10
	r.device.Before("IsSignalled", func() error {
		if r.device.Calls()["IsSignalled"] > limit {
			r.device.Run(handle)
		}
		return nil
	})
	r.raise(r.b, 2, x)
	r.reports("the call", x, code(2))
	r.equal("the slow stream was waited for", slowWork.IsDone(), false)
	r.reports("the slow stream's array", slow, code(1))
}

func TestAFaultOutlastsThousandsOfOverwrites(t *testing.T) {
	r := newRig(t)
	x, other := r.newArray(4), r.newArray(4)
	r.tracker.OpenSink(&x.taints, x.Elements)
	r.raise(r.a, 1, x)
	for range 5 { // enough for the lists to be pruned
		for range 500 {
			r.raise(r.a, 2, x)
		}
		r.raise(r.a, none, other)
		r.ok(r.report(other)) // reads the slots, and reports none of x's faults
	}
	r.compute(r.a, x)
	r.equal("Peek", r.tracker.Peek(t.Context(), &x.taints, x.Elements), code(1))
	r.equal("the stream", r.sync(r.a), code(1))
}

func TestADownloadBringsDataOnlyIfItHasNoFault(t *testing.T) {
	for name, n := range map[string]int{"small": 1, "large": 20_000} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			x := r.newArray(n)
			data := make([]byte, 4*n)
			download := func() error {
				return r.tracker.Download(t.Context(), &x.taints, x.Elements, r.a.Stream, data, x.addr, &x.history)
			}
			r.device.Bytes(x.addr, 1)[0] = 7
			r.raise(r.a, 1, x)
			r.equal("error", download(), code(1))
			r.equal("data with a fault", data[0], byte(0))

			r.raise(r.a, none, x)
			before := r.device.Calls()["WaitFor"]
			r.ok(download())
			r.equal("data with none", data[0], byte(7))
			r.equal("one wait", r.device.Calls()["WaitFor"]-before == 1, name == "small")
		})
	}
}

func TestAFailedCallOfTheDriverLosesNoFault(t *testing.T) {
	for _, call := range []string{"Alloc", "Zero", "WaitFor"} {
		t.Run("Reserve/"+call, func(t *testing.T) {
			r := newRig(t)
			x := r.newArray(4)
			r.device.Fail(call, 1)
			r.equal("error", r.tryRaise(r.a, 1, x), fakedriver.ErrInjected)
			r.raise(r.a, none, x)
			r.reports("the next call", x, nil)
		})
	}
	for _, call := range []string{"Signal", "IsSignalled", "WaitFor", "AllocHost", "Copy"} {
		t.Run("Report/"+call, func(t *testing.T) {
			r := newRig(t)
			x := r.newArray(4)
			r.raise(r.a, 1, x)
			r.device.Fail(call, 1)
			r.reports("two waits", x, fakedriver.ErrInjected, code(1))
		})
	}
}

func TestGoroutinesThatShareAnArrayGetOnlyTheirOwnFaults(t *testing.T) {
	r := newRig(t)
	x := r.newArray(4)
	var callers sync.WaitGroup
	for i, s := range []*stream{r.a, r.a, r.b, r.b} {
		own := x.slice(i, i+1)
		callers.Go(func() {
			for range 25 {
				r.equal("error", r.tryRaise(s, code(i+1), own), nil)
				r.reports("a call that faults", own, code(i+1))
				r.equal("error", r.tryRaise(s, none, own), nil)
				r.reports("a call that does not", own, nil)
			}
		})
	}
	callers.Wait()
}

package queue_test

import (
	"context"
	"sync"
	"testing"
)

func TestAWaitAfterAFenceLeavesLaterWork(t *testing.T) {
	r := newRig(t)
	var x cell
	first := r.store(r.a, &x, 1)
	r.ok(first.Fence())
	second := r.store(r.a, &x, 2)
	r.ok(first.Wait(t.Context()))
	r.equal("value", x.value, 1)
	r.equal("done", []bool{first.IsDone(), second.IsDone()}, []bool{true, false})
}

func TestPollFindsFinishedWorkAndWaitsForNone(t *testing.T) {
	r := newRig(t)
	finished, running := r.launch(r.a, func() {}), r.launch(r.b, func() {})
	r.finish(r.a)
	r.ok(r.set.Poll())
	r.equal("done", []bool{finished.IsDone(), running.IsDone()}, []bool{true, false})
}

func TestACancelledWaitLeavesTheWorkRunning(t *testing.T) {
	r := newRig(t)
	var x cell
	work := r.store(r.a, &x, 1)
	stalled, resume := r.stall()
	r.equal("a wait for the work", work.Wait(stalled), context.Canceled)
	r.equal("a wait for its stream", r.a.Wait(stalled), context.Canceled)
	r.equal("a wait for all streams", r.set.Wait(stalled), context.Canceled)
	r.equal("done", work.IsDone(), false)
	resume()
	r.ok(work.Wait(t.Context()))
	r.equal("value", x.value, 1)
}

// joining is a context that tells when a wait is about to block on it.
type joining struct {
	context.Context
	joined func()
}

func (j joining) Done() <-chan struct{} {
	j.joined()
	return j.Context.Done()
}

func TestManyWaitersShareOneWaitInTheDriver(t *testing.T) {
	r := newRig(t)
	work := r.launch(r.a, func() {})
	_, resume := r.stall()
	var joined, waiters sync.WaitGroup
	for range 20 {
		joined.Add(1)
		ctx := joining{t.Context(), sync.OnceFunc(joined.Done)}
		waiters.Go(func() { r.equal("error", work.Wait(ctx), nil) })
	}
	joined.Wait()
	resume()
	waiters.Wait()
	r.ok(r.close())
	r.equal("waits in the driver", r.device.Calls()["WaitFor"], 1)
}

// maxAhead is the most unfinished submissions that a stream takes.
const maxAhead = 768

func TestSubmitWaitsForAStreamThatIsFull(t *testing.T) {
	r := newRig(t)
	var ran, furthestAhead int
	for submitted := 1; submitted <= 5*maxAhead; submitted++ {
		r.launch(r.a, func() { ran++ })
		furthestAhead = max(furthestAhead, submitted-ran)
	}
	r.equal("the most unfinished work", furthestAhead, maxAhead)
	if events := r.device.Live("event"); events > 5 {
		t.Errorf("%d events were made, so they are not reused", events)
	}
}

func TestAWaitForRoomCanBeCancelled(t *testing.T) {
	r := newRig(t)
	for range maxAhead {
		r.launch(r.a, func() {})
	}
	stalled, _ := r.stall()
	r.equal("WaitForRoom", r.a.WaitForRoom(stalled), context.Canceled)
	r.equal("SubmitAndWait", r.a.SubmitAndWait(stalled, r.ops(func() {})), context.Canceled)
	r.equal("launches", r.device.Calls()["Launch"], maxAhead)
	_, err := r.a.Submit(nil)
	r.equal("a submission of no operations", err, nil)
}

package queue_test

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/testing/fakedriver"
)

func TestAStreamIsReusedOnceItsWorkHasFinished(t *testing.T) {
	r := newRig(t)
	r.launch(r.a, func() {})
	r.ok(r.set.Release(r.a))
	r.equal("reused while busy", r.newStream() == r.a, false)
	r.finish(r.a)
	r.equal("reused once idle", r.newStream() == r.a, true)
}

func TestBusyStreamsAreSharedWhenThereAreMany(t *testing.T) {
	r := newRig(t)
	calls := r.callsDuring(func() {
		for range 100 {
			s := r.newStream()
			r.launch(s, func() {})
			r.ok(r.set.Release(s))
		}
	})
	r.equal("new streams", calls["NewStream"], 64)
}

func TestWorkForATrimmedStreamGoesToTheMainOne(t *testing.T) {
	r := newRig(t)
	var x, y cell
	r.store(r.a, &x, 1)
	r.ok(r.set.Release(r.a))
	calls := r.callsDuring(func() { r.ok(r.set.Trim()) })
	r.equal("streams destroyed", calls["DestroyStream"], 1)
	r.move(r.a, &y, &x)
	r.finish(r.set.Main())
	r.equal("value", y.value, 1)
}

func TestABorrowedStreamIsWaitedForAndNotDestroyed(t *testing.T) {
	r := newRig(t)
	handle, err := r.device.NewStream()
	r.ok(err)
	s, err := r.set.Borrow(handle)
	r.ok(err)
	var x cell
	r.ok(r.device.Queue(handle, new(r.device.Kernel(func() { x.value = 1 }))))
	r.ok(s.Wait(t.Context()))
	r.equal("the other library's result", x.value, 1)
	work := r.store(s, &x, 2)
	r.ok(r.set.Release(s))
	r.equal("our result", x.value, 2)
	r.equal("done", work.IsDone(), true)
	r.ok(r.device.DestroyStream(handle))
}

func TestWorkIsSpreadForAWhileAfterContention(t *testing.T) {
	r := newRig(t)
	main := r.set.Main()
	r.launch(main, func() {})
	r.equal("contended with one goroutine", r.set.IsContended(), false)

	var second sync.WaitGroup
	r.device.Before("Launch", func() error { // with the stream locked
		second.Go(func() { r.equal("error", main.WaitOn(queue.Mark{}), nil) })
		for !r.set.IsContended() {
			runtime.Gosched()
		}
		return nil
	})
	r.launch(main, func() {})
	second.Wait()
	r.device.Before("Launch", nil)

	var x cell
	writer := r.set.Spread(nil)
	r.store(writer, &x, 1)
	r.equal("work goes to its memory's writer", r.set.Spread([]queue.Use{x.Reading()}) == writer, true)
	picked := map[driver.Stream]bool{}
	for r.set.IsContended() {
		picked[r.set.Spread(nil).Handle()] = true
	}
	r.equal("streams picked", len(picked), 7)
}

func TestCloseFinishesTheWorkOfEveryStream(t *testing.T) {
	r := newRig(t)
	var x, y cell
	r.store(r.a, &x, 1)
	r.move(r.b, &y, &x)
	r.ok(r.set.Release(r.b))
	r.ok(r.close())
	r.equal("value", y.value, 1)
}

func TestCheckDoesNotWaitForAQueueThatIsStuck(t *testing.T) {
	r := newRig(t)
	r.launch(r.set.Aux(), func() {})
	stalled, _ := r.stall()
	calls := r.callsDuring(func() {
		r.ok(r.set.Check(t.Context()))
		<-stalled.Done()
		r.ok(r.set.Check(t.Context()))
	})
	r.equal("events sent", calls["Signal"], 1)
	r.equal("a cancelled check", r.set.Check(stalled), context.Canceled)

	r.device.Fail("IsSignalled", 1)
	r.equal("a check that the driver fails", r.set.Check(t.Context()), fakedriver.ErrInjected)
}

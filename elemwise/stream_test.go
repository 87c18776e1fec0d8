package elemwise_test

import (
	"context"
	"errors"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func TestStreamsRunApart(t *testing.T) {
	d := openGated(t)
	shared := four(d, 1)
	release := d.hold(t, d.slow)
	held := must(triple.Call(shared, elemwise.On(d.slow)))

	wantElements[int32](t, must(triple.Call(shared, elemwise.On(d.quick))), 3, 6, 9, 12)
	wantElements[int32](t, must(checkedDouble.Call(shared)), 2, 4, 6, 8)
	noError(t, errors.Join(d.quick.Sync(t.Context()), d.Check(t.Context()), shared.Wait(t.Context())))
	for _, wait := range []func(context.Context) error{held.Wait, d.slow.Sync, d.Sync} {
		wantBlocked(t, wait)
	}
	release()
	wantElements[int32](t, held, 3, 6, 9, 12)
}

func TestConflictingWorkWaitsAcrossStreams(t *testing.T) {
	for name, c := range map[string]struct {
		slow, quick func(in, x, out *elemwise.Array) []any
		wantX       int32
		wantOut     int32
	}{
		"a read after a write": {
			func(in, x, _ *elemwise.Array) []any { return []any{in, x} }, func(_, x, out *elemwise.Array) []any { return []any{x, out} }, 3, 9},
		"a write after a read": {
			func(_, x, out *elemwise.Array) []any { return []any{x, out} }, func(in, x, _ *elemwise.Array) []any { return []any{in, x} }, 3, 30},
		"a write after a write": {
			func(in, x, _ *elemwise.Array) []any { return []any{in, x} }, func(_, x, out *elemwise.Array) []any { return []any{out, x} }, 300, 100},
	} {
		t.Run(name, func(t *testing.T) {
			d := openGated(t)
			in, x, out := four(d, 1), four(d, 10), four(d, 100)
			release := d.hold(t, d.slow)
			noError(t, triple.Run(append(c.slow(in, x, out), elemwise.On(d.slow))...))
			noError(t, triple.Run(append(c.quick(in, x, out), elemwise.On(d.quick))...))
			wantBlocked(t, d.quick.Sync)
			release()
			wantElements(t, x.Slice(":1"), c.wantX)
			wantElements(t, out.Slice(":1"), c.wantOut)
		})
	}
}

func TestMemoryIsNotReusedUnderAReader(t *testing.T) {
	// With room for three arrays and the gate's, the new one must take the closed one's place.
	for name, limit := range map[string]int{"with room": 0, "at the limit": 3 * 16} {
		t.Run(name, func(t *testing.T) {
			d := openGated(t, elemwise.WithMemoryLimit(limit))
			x := four(d.quick, 1)
			release := d.hold(t, d.slow)
			out := must(triple.Call(x, elemwise.On(d.slow)))
			noError(t, x.Close())
			next := four(d.quick, 50)
			if limit > 0 {
				wantBlocked(t, next.Wait)
			} else {
				noError(t, next.Wait(t.Context()))
			}
			release()
			wantElements[int32](t, out, 3, 6, 9, 12)
			wantElements[int32](t, next, 50, 51, 52, 53)
		})
	}
}

func TestACallFollowsItsArraysStream(t *testing.T) {
	d := openGated(t)
	x := four(d.slow, 1)
	noError(t, x.Wait(t.Context()))
	release := d.hold(t, d.slow)
	following := must(triple.Call(x))
	wantElements[int32](t, must(triple.Call(x, elemwise.On(d))), 3, 6, 9, 12)
	wantBlocked(t, following.Wait)

	// Neither the device nor a new stream is held up by one that was closed with work left.
	noError(t, errors.Join(d.slow.Close(), d.quick.Close()))
	wantElements[int32](t, must(triple.Call(x)), 3, 6, 9, 12)
	noError(t, newStream(t, d.Device).Sync(t.Context()))
	wantError(t, errorOf(triple.Call(x, elemwise.On(d.slow))), elemwise.ErrClosed, "the stream is closed")
	release()
	wantElements[int32](t, following, 3, 6, 9, 12)
}

func TestACallTakesTheNewestOfItsArraysStreams(t *testing.T) {
	d := openGated(t)
	weights, x := four(d.slow, 1), four(d.quick, 10)
	noError(t, must(ufunc.Add.Call(weights, x)).Wait(t.Context()))
	d.hold(t, d.slow)
	wantElements[int32](t, must(ufunc.Add.Call(weights, x)), 11, 13, 15, 17)
}

func TestClosedStreamsAreReusedAndTrimmed(t *testing.T) {
	t.Parallel()
	d, small := openSmall(t)
	own, weights := small.streams.Load(), four(d, 1)
	for range 200 {
		s := must(d.NewStream())
		e := must(weights.ExportReadOnly(s))
		noError(t, errors.Join(s.Close(), e.Close())) // which leaves work on a closed stream
	}
	if made := small.streams.Load() - own; made > 64 {
		t.Errorf("200 requests in turn made %d streams", made)
	}
	noError(t, d.Trim())
	if left := small.streams.Load() - own; left != 0 {
		t.Errorf("Trim left %d streams", left)
	}
	wantElements[int32](t, must(triple.Call(weights, elemwise.On(newStream(t, d)))), 3, 6, 9, 12)
}

func TestEvents(t *testing.T) {
	d := openGated(t)
	start := must(d.slow.Event())
	release := d.hold(t, d.slow)
	end := must(d.slow.Event())
	noError(t, d.quick.After(start))
	noError(t, d.quick.Sync(t.Context()))
	noError(t, d.quick.After(end))
	wantBlocked(t, end.Wait)
	wantBlocked(t, d.quick.Sync)
	noError(t, start.Wait(t.Context())) // while the stream's watcher waits for a later one
	release()
	if took := must(end.Since(t.Context(), start)); took < 50*time.Millisecond || took > time.Minute {
		t.Errorf("the events are %v apart, across two waits of 50 ms", took)
	}
	wantError(t, newStream(t, dev).After(end), elemwise.ErrArgs, "the event is not of the stream's device: Wait for it instead")
}

func TestWaitersTakeNoThreads(t *testing.T) {
	d := openGated(t)
	x := four(d, 1)
	release := d.hold(t, d.slow)
	out, threads := must(triple.Call(x, elemwise.On(d.slow))), pprof.Lookup("threadcreate")
	before := threads.Count()
	var all sync.WaitGroup
	for range 1000 {
		all.Go(func() { wantBlocked(t, out.Wait) })
	}
	all.Wait()
	release()
	if more := threads.Count() - before; more > 100 {
		t.Errorf("1,000 waits made %d threads", more)
	}
}

func TestAStreamTakesOnlySoMuchWork(t *testing.T) {
	d := openGated(t)
	x, out := four(d, 1), four(d, 0)
	release := d.hold(t, d.slow)
	queued := make(chan struct{})
	go func() {
		defer close(queued)
		for range 2000 {
			noError(t, triple.Run(x, out, elemwise.On(d.slow)))
		}
	}()
	wantBlocked(t, func(ctx context.Context) error {
		select {
		case <-queued:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	wantElements[int32](t, must(triple.Call(x, elemwise.On(d.quick))), 3, 6, 9, 12)
	release()
	<-queued
	wantElements[int32](t, out, 3, 6, 9, 12)
}

func TestWaitsOnAFullStreamHeedTheirContext(t *testing.T) {
	d := openGated(t)
	x := four(d.slow, 0)
	noError(t, d.slow.Sync(t.Context()))
	d.hold(t, d.slow)
	for range 767 {
		noError(t, triple.Run(x, x))
	}
	wantBlocked(t, d.slow.Sync)
	wantBlocked(t, func(ctx context.Context) error { return x.CopyTo(ctx, make([]int32, 4)) })
	wantBlocked(t, func(ctx context.Context) error { return x.Slice("::2").CopyTo(ctx, make([]int32, 2)) })
	noError(t, d.slow.Close())
}

func TestUpdatesFromManyStreamsAllCount(t *testing.T) {
	t.Parallel()
	d := open(t)
	count, add := must(elemwise.Zeros(d, dtype.Int32, 4)), elemwise.MustKernel("n -> n", "n += 1")
	var all sync.WaitGroup
	for g := range 16 {
		var on elemwise.Place = d
		if g%2 == 0 {
			on = newStream(t, d)
		}
		all.Go(func() {
			for range 200 {
				noError(t, add.Run(count, elemwise.On(on)))
			}
		})
	}
	all.Wait()
	wantElements[int32](t, count, 3200, 3200, 3200, 3200)
}

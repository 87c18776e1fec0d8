package elemwise_test

import (
	"errors"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// foreign returns n int32 of another library's, which are zeros.
func foreign(t *testing.T, n int) elemwise.Memory {
	t.Helper()
	x := must(elemwise.Zeros(open(t), dtype.Int32, n))
	e := must(x.Export(x.Device()))
	t.Cleanup(func() { noError(t, e.Close()) })
	noError(t, x.Wait(t.Context()))
	return e.Memory
}

// waysOut each let faulted elements leave at a place, and return what closes them.
var waysOut = map[string]func(t *testing.T, on elemwise.Place) func() error{
	"exported": func(_ *testing.T, on elemwise.Place) func() error { return must(faulted(on).Export(on)).Close },
	"exported to read, after it was heard of": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		y := faulted(on)
		wantFault(t, y.Wait(t.Context()))
		return must(y.ExportReadOnly(on)).Close
	},
	"written while exported": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		y := four(on, 0)
		e := must(y.Export(on))
		noError(t, checkedDouble.Run(four(on, -1), y))
		return e.Close
	},
	"wrapped": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		y := must(elemwise.Wrap(on, foreign(t, 4), nil))
		noError(t, triple.Run(faulted(on), y))
		return y.Close
	},
	"pinned": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		p := must(elemwise.NewPinned[int32](on, 4))
		noError(t, p.CopyFrom(faulted(on)))
		return p.Close
	},
	"pinned in a scope": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		scope := elemwise.NewScope(on)
		noError(t, must(elemwise.NewPinned[int32](elemwise.NewScope(scope), 4)).CopyFrom(faulted(scope)))
		return scope.Close
	},
	"wrapped, and held only by a graph": func(t *testing.T, on elemwise.Place) func() error {
		t.Helper()
		bad, y := four(on, -1), must(elemwise.Wrap(on, foreign(t, 4), nil))
		g := must(elemwise.NewGraph(on, func(r elemwise.Place) error { return checkedDouble.Run(bad, y, elemwise.On(r)) }))
		noError(t, errors.Join(y.Close(), g.Replay(on)))
		return g.Close
	},
}

func TestAWaitForDataThatLeavesReturnsItsFault(t *testing.T) {
	t.Parallel()
	for name, letOut := range waysOut {
		t.Run(name, func(t *testing.T) {
			d, ctx := open(t), t.Context()
			stream, other, follower := newStream(t, d), newStream(t, d), newStream(t, d)
			before := must(stream.Event())
			closeIt := letOut(t, stream)
			after, alias := must(stream.Event()), must(d.WrapStream(stream.Handle()))
			noError(t, errors.Join(follower.After(after), before.Wait(ctx), other.Sync(ctx), d.Check(ctx)))
			wantFault(t, after.Wait(ctx), stream.Sync(ctx), stream.Sync(ctx), d.Sync(ctx), follower.Sync(ctx), errorOf(after.Since(ctx, before)), alias.Close())
			wantFault(t, closeIt())
			noError(t, errors.Join(closeIt(), stream.Sync(ctx), d.Sync(ctx)))
		})
	}
}

func TestALaterRequestDoesNotHearOfAFaultThatLeft(t *testing.T) {
	t.Parallel()
	for name, letOut := range waysOut {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			first := must(d.NewStream())
			handle, closeIt := first.Handle(), letOut(t, first)
			wantFault(t, first.Sync(t.Context()))
			noError(t, first.Close())
			next := newStream(t, d)
			for next.Handle() != handle { // it is reused once its work is seen to be done
				next = newStream(t, d)
			}
			noError(t, next.Sync(t.Context()))
			wantFault(t, closeIt())
		})
	}
}

func TestClosingReportsAFaultThatNoWaitHas(t *testing.T) {
	t.Parallel()
	d := must(elemwise.Open("auto"))
	wantFault(t, waysOut["wrapped"](t, d)())
	noError(t, d.Sync(t.Context()))
	waysOut["pinned"](t, d)
	wantFault(t, d.Close())
}

// The library's work, which has read the elements, is still on the stream when the export is closed.
func TestTheStreamOfAClosedExportReportsItsFault(t *testing.T) {
	t.Parallel()
	stream := newStream(t, open(t))
	wantFault(t, must(faulted(stream).Export(stream)).Close(), stream.Sync(t.Context()))
	noError(t, stream.Sync(t.Context()))
}

func TestTheStreamOfADroppedExportReportsLaterFaults(t *testing.T) {
	t.Parallel()
	d := open(t)
	stream := newStream(t, d)
	y := four(stream, 0)
	must(y.Export(stream))
	collectUntil(t, func() bool { return d.MemoryStats().Leaked > 0 })
	noError(t, checkedDouble.Run(four(stream, -1), y))
	wantFault(t, stream.Sync(t.Context()), d.Sync(t.Context()))
}

func TestAFaultThatStaysInFailsNoWaitForAStream(t *testing.T) {
	t.Parallel()
	d := open(t)
	stream, batch := newStream(t, d), must(elemwise.Zeros(d, dtype.Int32, 2, 4))
	e := must(batch.Slice("0").Export(stream))
	noError(t, checkedDouble.Run(four(stream, -1), batch.Slice("1")))
	noError(t, errors.Join(stream.Sync(t.Context()), d.Sync(t.Context()), e.Close()))
	wantFault(t, batch.Wait(t.Context()))
}

func TestAWrappedOutputThatIsReused(t *testing.T) {
	t.Parallel()
	stream, ctx := newStream(t, open(t)), t.Context()
	bad, good, y := four(stream, -1), four(stream, 1), must(elemwise.Wrap(stream, foreign(t, 4), nil))

	// One wait at the end of a loop hears of any turn's fault.
	noError(t, checkedDouble.Run(bad, y))
	for range 5000 {
		noError(t, checkedDouble.Run(good, y))
	}
	wantFault(t, stream.Sync(ctx))
	noError(t, errors.Join(stream.Sync(ctx), y.Wait(ctx)))

	noError(t, checkedDouble.Run(bad, y))
	wantFault(t, y.Wait(ctx))
	noError(t, errors.Join(checkedDouble.Run(good, y), stream.Sync(ctx)))
	noError(t, errors.Join(checkedDouble.Run(bad, y), y.ClearFault(), stream.Sync(ctx), y.Close()))
}

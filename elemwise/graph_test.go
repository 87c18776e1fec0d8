package elemwise_test

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func record(t *testing.T, on elemwise.Place, f func(r elemwise.Place)) *elemwise.Graph {
	t.Helper()
	g := must(elemwise.NewGraph(on, func(r elemwise.Place) error { f(r); return nil }))
	t.Cleanup(func() { noError(t, g.Close()) })
	return g
}

// Between them these have tables, scratch memory, several launches, copies and fills.
func TestAReplayIsTheSameAsItsCalls(t *testing.T) {
	t.Parallel()
	const n = 1 << 19
	work := func(at elemwise.Place, x *elemwise.Array) []*elemwise.Array {
		on := elemwise.On(at)
		bins, constant := must(elemwise.Zeros(at, dtype.Int32, 4)), four(at, 1)
		noError(t, ufunc.Add.At(bins, []int{0, 3, 0}, x.Slice(":3"), on))
		noError(t, ufunc.Add.Run(constant, bins, constant, on, elemwise.Generic()))
		noError(t, ufunc.Add.Run(x.Slice("1:9"), x.Slice(":8"), x.Slice("1:9"), on, elemwise.Generic()))
		return []*elemwise.Array{
			constant, must(x.Copy(on)), must(ufunc.Sum.Call(x, elemwise.DType(dtype.Int32), on)), must(ufunc.CumSum.Call(x, elemwise.DType(dtype.Int32), on)),
			must(elemwise.Arange(at, dtype.Int32, 0, 5, 1)), must(elemwise.Full(at, dtype.Int32, 7, 3)),
		}
	}
	called, replayed := counting[int32](n), counting[int32](n)
	var got []*elemwise.Array
	g := record(t, dev, func(r elemwise.Place) { got = work(r, replayed) })
	wantElements[int32](t, replayed.Slice(":3"), 0, 1, 2)
	for turn, on := range []elemwise.Place{dev, newStream(t, dev), dev} {
		noError(t, g.Replay(on))
		for i, want := range work(dev, called) {
			if !slices.Equal(must(want.Bytes()), must(got[i].Bytes())) {
				t.Errorf("turn %d, result %d: got %v, want %v", turn, i, got[i], want)
			}
		}
	}
	wantElements[int32](t, got[0], 5, 2, 3, 5) // x[:3] was 0, 1, 4 by the third turn
}

func TestAGraphKeepsItsArrays(t *testing.T) {
	t.Parallel()
	d := open(t)
	scope := elemwise.NewScope(d)
	in, out := must(elemwise.NewPinned[int32](d, 4)), must(elemwise.NewPinned[int32](d, 4))
	weights := four(scope, 1)
	g := record(t, scope, func(r elemwise.Place) {
		product := must(ufunc.Multiply.Call(in, weights, elemwise.On(r)))
		noError(t, errors.Join(out.CopyFrom(product, elemwise.On(r)), product.Close()))
	})
	noError(t, errors.Join(scope.Close(), d.Trim()))
	for value := range int32(3) {
		other := four(d, 100)
		copy(must(in.Wait(t.Context())), []int32{value, value, value, value})
		noError(t, g.Replay(d))
		if diff := cmp.Diff([]int32{value, 2 * value, 3 * value, 4 * value}, must(out.Wait(t.Context()))); diff != "" {
			t.Errorf("elements (-want +got):\n%s", diff)
		}
		wantElements[int32](t, other, 100, 101, 102, 103)
		noError(t, other.Close())
	}
	noError(t, errors.Join(g.Replay(d), g.Close(), g.Close()))
	wantError(t, g.Replay(d), elemwise.ErrClosed, "the graph is closed")
	if inUse := d.MemoryStats().InUse; inUse != 0 {
		t.Errorf("%d bytes are still in use", inUse)
	}
}

func TestAReplayIsOrderedAsACallIs(t *testing.T) {
	d := openGated(t)
	x, out := four(d, 1), four(d, 0)
	g := record(t, d, func(r elemwise.Place) { noError(t, triple.Run(x, out, elemwise.On(r))) })
	release := d.hold(t, d.slow)
	noError(t, errors.Join(triple.Run(x, x, elemwise.On(d.slow)), g.Replay(d.quick), x.CopyFrom([]int32{0, 0, 0, 0})))
	wantBlocked(t, out.Wait)
	release()
	wantElements[int32](t, out, 9, 18, 27, 36)
}

func TestEachReplayHasItsOwnFaults(t *testing.T) {
	t.Parallel()
	x, out := four(dev, 0), four(dev, 0)
	small := elemwise.MustKernel("", "assert x < 100; out = x")
	g := record(t, dev, func(r elemwise.Place) {
		on := elemwise.On(r)
		noError(t, errors.Join(checkedDouble.Run(x, out, on), small.Run(out, out, on), checkedDouble.Run(out, out, on)))
	})
	var results []*elemwise.Array
	for _, first := range []int32{1, -1, 2, 60, 3} {
		noError(t, errors.Join(x.CopyFrom(four(dev, first)), g.Replay(dev)))
		results = append(results, must(out.Copy()))
	}
	for i, first := range []int32{4, 8, 12} {
		wantElements(t, results[2*i].Slice(":1"), first)
	}
	wantError(t, results[1].Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	wantError(t, results[3].Wait(t.Context()), elemwise.ErrFault, "body:1:1: assertion failed\n    assert x < 100; out = x\n    ^~~~~~~~~~~~~~")
}

func TestABadReplaySpoilsNoLaterOne(t *testing.T) {
	t.Parallel()
	x, out, count := four(dev, 1), four(dev, 0), four(dev, 0)
	replay := func(g *elemwise.Graph, first int32) {
		noError(t, errors.Join(x.CopyFrom([]int32{first, 2, 3, 4}), g.Replay(dev)))
	}
	throughViews := record(t, dev, func(r elemwise.Place) {
		on, temporary := elemwise.On(r), must(elemwise.Empty(r, dtype.Int32, 4))
		for _, part := range []string{"::2", "1::2"} {
			noError(t, checkedDouble.Run(x.Slice(part), temporary.Slice(part), on, elemwise.Generic()))
		}
		noError(t, errors.Join(triple.Run(temporary.Slice("::-1"), out, on, elemwise.Generic()), temporary.Close()))
	})
	replay(throughViews, -1)
	first := must(out.Copy())
	replay(throughViews, 1)
	wantElements[int32](t, must(out.Copy()), 24, 18, 12, 6)
	wantError(t, first.Wait(t.Context()), elemwise.ErrFault, assertionFailed)

	withState := record(t, dev, func(r elemwise.Place) {
		noError(t, errors.Join(checkedDouble.Run(x, out, elemwise.On(r)), triple.Run(count, count, elemwise.On(r))))
	})
	replay(withState, -1)
	wantError(t, out.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	replay(withState, 1)
	wantElements[int32](t, out, 2, 4, 6, 8)
	wantElements[int32](t, count, 0, 9, 18, 27)
}

func TestAGraphCopiesAndClearsOver4GiB(t *testing.T) {
	if dev.Info().Memory < 20<<30 || dev.Info().ID == "cpu" {
		t.Skip("needs a GPU of 20 GiB, whose driver limits the pitch of a copy")
	}
	const n = 1<<32 + 3
	scope := elemwise.NewScope(open(t))
	sevens := must(elemwise.Full(scope, dtype.Uint8, 7, n))
	noError(t, must(sevens.Copy()).Close()) // for Zeros to reuse
	var zeros, copied *elemwise.Array
	g := record(t, scope, func(r elemwise.Place) {
		zeros, copied = must(elemwise.Zeros(r, dtype.Uint8, n)), must(sevens.Copy(elemwise.On(r)))
	})
	noError(t, g.Replay(scope))
	wantElements[uint8](t, zeros.Slice("-2:"), 0, 0)
	wantElements[uint8](t, copied.Slice("-2:"), 7, 7)
}

func TestMistakesInRecording(t *testing.T) {
	t.Parallel()
	d := open(t)
	x := four(d, 1)
	const recorded = "the array is written by a graph that is still being recorded: pass On(r) to record this call too, or wait until NewGraph returns"
	var ended elemwise.Place
	g := record(t, d, func(r elemwise.Place) {
		ended = r
		noError(t, triple.Run(x, x, elemwise.On(r)))
		others := make(chan []error)
		go func() { others <- []error{triple.Run(x, x), x.CopyFrom([]int32{1, 2, 3, 4}), errorOf(x.Export(d))} }()
		for _, err := range append(<-others, x.Wait(t.Context()), errorOf(x.Bytes())) {
			wantError(t, err, elemwise.ErrArgs, recorded)
		}
		wantError(t, errorOf(x.Export(r)), elemwise.ErrArgs, "another library's work cannot be recorded")
		wantError(t, errorOf(four(dev, 0).Copy(elemwise.On(r))), elemwise.ErrArgs, "a copy between devices cannot be recorded")
	})
	wantError(t, triple.Run(x, x, elemwise.On(ended)), elemwise.ErrClosed, "the recording has ended: its place serves only until NewGraph's function returns")
	wantError(t, g.Replay(dev), elemwise.ErrArgs, "the graph was recorded on another device")
	wantError(t, errorOf(elemwise.NewGraph(d, func(elemwise.Place) error { return nil })), elemwise.ErrArgs,
		"nothing was recorded: pass On(r) to each call, with the place that NewGraph gave its function")
	wantError(t, errorOf(elemwise.NewGraph(d, g.Replay)), elemwise.ErrArgs, "a replay cannot be recorded: record its calls again")
	noError(t, record(t, d, func(r elemwise.Place) { must(triple.Call(x.Slice(":0"), elemwise.On(r))) }).Replay(d))

	// A function that fails or panics leaves nothing held.
	failing := func(r elemwise.Place) error { return errors.Join(checkedDouble.Run(x, x, elemwise.On(r)), io.EOF) }
	wantError(t, errorOf(elemwise.NewGraph(d, failing)), io.EOF, "EOF")
	func() {
		defer func() { _ = recover() }()
		must(elemwise.NewGraph(d, func(r elemwise.Place) error { panic(failing(r)) }))
	}()
	wantElements[int32](t, x, 1, 2, 3, 4)
	if noError(t, errors.Join(g.Close(), x.Close())); d.MemoryStats().InUse != 0 {
		t.Errorf("at the end: %+v", d.MemoryStats())
	}
}

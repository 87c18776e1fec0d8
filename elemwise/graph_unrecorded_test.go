package elemwise_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

const unrecorded = "work inside NewGraph's function would run once, and not in the replays: pass On(r) to a call or a copy, " +
	"and make an array at r, or else do it before NewGraph"

func deeply(depth int, f func() error) error {
	if depth == 0 {
		return f()
	}
	return deeply(depth-1, f)
}

func TestWorkThatForgetsTheRecordingIsAnError(t *testing.T) {
	t.Parallel()
	d := open(t)
	stream, pinned, elsewhere := newStream(t, d), must(elemwise.NewPinned[int32](d, 4)), four(dev, 0)
	x, y, recorded, large := four(d, 1), four(d, 10), four(d, 0), must(elemwise.Zeros(d, dtype.Int32, 1<<16))
	other := record(t, d, func(r elemwise.Place) { noError(t, triple.Run(x, y, elemwise.On(r))) })
	for name, work := range map[string]func() error{
		"Run":                 func() error { return triple.Run(x, y) },
		"Call":                func() error { return errorOf(triple.Call(x)) },
		"on a stream":         func() error { return triple.Run(x, y, elemwise.On(stream)) },
		"far down the stack":  func() error { return deeply(200, func() error { return triple.Run(x, y) }) },
		"on the graph's data": func() error { return triple.Run(recorded, y) },
		"At":                  func() error { return ufunc.Add.At(y, []int{0}, 1) },
		"Copy":                func() error { return errorOf(x.Copy()) },
		"a slice":             func() error { return y.CopyFrom([]int32{1, 2, 3, 4}) },
		"a large slice":       func() error { return large.CopyFrom(make([]int32, 1<<16)) },
		"from pinned":         func() error { return y.CopyFrom(pinned) },
		"to pinned":           func() error { return pinned.CopyFrom(x) },
		"from another device": func() error { return errorOf(elsewhere.Copy(elemwise.On(d))) },
		"Zeros":               func() error { return errorOf(elemwise.Zeros(d, dtype.Int32, 4)) },
		"FromSlice":           func() error { return errorOf(elemwise.FromSlice(d, []int32{1})) },
		"Export":              func() error { return errorOf(x.Export(d)) },
		"Replay":              func() error { return other.Replay(d) },
		"ClearFault":          x.ClearFault,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := elemwise.NewGraph(d, func(r elemwise.Place) error {
				noError(t, triple.Run(x, recorded, elemwise.On(r)))
				wantError(t, work(), elemwise.ErrArgs, unrecorded)
				return nil // as if the error were ignored
			})
			wantError(t, err, elemwise.ErrArgs, unrecorded)
			wantElements[int32](t, y, 10, 11, 12, 13)
		})
	}
	noError(t, triple.Run(x, y))
}

func TestOtherWorkGoesOnDuringARecording(t *testing.T) {
	t.Parallel()
	d := open(t)
	x, theirs, nested := four(d, 1), four(d, 1), four(d, 1)
	g := record(t, d, func(r elemwise.Place) {
		var other sync.WaitGroup
		other.Go(func() { noError(t, deeply(200, func() error { return triple.Run(theirs, theirs) })) })
		other.Wait()
		other.Go(func() { noError(t, triple.Run(x, x, elemwise.On(r))) })
		other.Wait()
		wantElements[int32](t, theirs.Slice("::-1"), 12, 9, 6, 3)
		wantElements[int32](t, must(triple.Call(four(dev, 0))), 0, 3, 6, 9)
		record(t, d, func(inner elemwise.Place) { noError(t, triple.Run(nested, nested, elemwise.On(inner))) })
	})
	noError(t, errors.Join(g.Replay(d), g.Replay(d)))
	wantElements[int32](t, x, 9, 18, 27, 36)
	wantElements[int32](t, theirs, 3, 6, 9, 12)
}

func TestAGraphsNewArraysCannotBeReadBeforeAReplay(t *testing.T) {
	t.Parallel()
	x, mask := four(dev, 1), arrayOf(true, false, true, true)
	var made []*elemwise.Array
	g := record(t, dev, func(r elemwise.Place) {
		made = []*elemwise.Array{
			must(triple.Call(x, elemwise.On(r), elemwise.Where(mask), elemwise.Generic())), four(r, 1), must(elemwise.Zeros(r, dtype.Int32, 4)),
		}
	})
	for _, a := range made {
		for _, err := range []error{errorOf(a.Bytes()), must(triple.Call(a)).Wait(t.Context())} {
			wantError(t, err, elemwise.ErrArgs, "the array was made by a graph that has not been replayed, or computed from such an array: call Replay first")
		}
	}
	noError(t, g.Replay(dev))
	wantElements[int32](t, made[0], 3, 0, 9, 12)
	wantElements[int32](t, made[1], 1, 2, 3, 4)
	wantElements[int32](t, made[2], 0, 0, 0, 0)
}

package elemwise_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func TestEveryReadReportsAFault(t *testing.T) {
	t.Parallel()
	ctx, other := t.Context(), open(t)
	y := must(four(dev, 1).Take(arrayOf[int32](0, 9, 1, 2)))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if text := fmt.Sprint(y); !strings.Contains(text, "index 9 is out of range") {
				t.Errorf("it printed as %s", text)
			}
			pinned := must(elemwise.NewPinned[int32](dev, 4))
			noError(t, pinned.CopyFrom(y))
			wantFault(t, y.Wait(ctx), y.CopyTo(ctx, make([]int32, 4)), errorOf(elemwise.ToSlice[int32](y)), errorOf(y.Bytes()), errorOf(y.Text()),
				y.Slice("2").Wait(ctx), npy.Write(io.Discard, y), errorOf(y.Copy(elemwise.On(other))), four(other, 0).CopyFrom(y),
				must(triple.Call(y)).Wait(ctx), errorOf(pinned.Wait(ctx)), errorOf(pinned.Wait(ctx)), pinned.Close())
		})
	}
	all.Wait()
	noError(t, errors.Join(y.Slice("1:1").Wait(ctx), y.CopyFrom([]int32{5, 6, 7, 8})))
	wantElements[int32](t, y, 5, 6, 7, 8)
}

func TestPrintingReportsAFaultBetweenTheEdges(t *testing.T) {
	t.Parallel()
	large := must(elemwise.Zeros(dev, dtype.Int32, 2000))
	noError(t, large.Slice("1000:1004").CopyFrom(faulted(dev)))
	wantFault(t, errorOf(large.Text()))
}

func TestOnlyAWriteOfEveryElementEndsAFault(t *testing.T) {
	t.Parallel()
	mask, generic := arrayOf(true, false, true, true), elemwise.Generic()
	for name, c := range map[string]struct {
		write func(y *elemwise.Array) error
		keeps bool
	}{
		"in place": {func(y *elemwise.Array) error { return triple.Run(y, y) }, true},
		"masked":   {func(y *elemwise.Array) error { return triple.Run(four(dev, 0), y, elemwise.Where(mask), generic) }, true},
		"At":       {func(y *elemwise.Array) error { return ufunc.Add.At(y, []int{0, 1, 2, 3}, 1) }, true},
		"a part":   {func(y *elemwise.Array) error { return y.Slice(":3").CopyFrom([]int32{1, 2, 3}) }, true},
		"a call":   {func(y *elemwise.Array) error { return triple.Run(four(dev, 0), y) }, false},
		"a masked reduction": {func(y *elemwise.Array) error {
			return ufunc.Sum.Run(counting[int32](4, 4), y, elemwise.Axis(1), elemwise.Where(mask), generic)
		}, false},
	} {
		y := faulted(dev)
		wantFault(t, y.Wait(t.Context()))
		noError(t, c.write(y))
		for range 2 {
			if err := y.Wait(t.Context()); errors.Is(err, elemwise.ErrFault) != c.keeps {
				t.Errorf("after %s: got %v", name, err)
			}
		}
	}
}

func TestClearingDoesNotWait(t *testing.T) {
	d := openGated(t)
	bad := four(d.slow, -1)
	release := d.hold(t, d.slow)
	y := must(checkedDouble.Call(bad))
	noError(t, y.Slice("1:").ClearFault())
	release()
	wantElements[int32](t, y.Slice("1:"), 0, 2, 4)
	wantFault(t, y.Wait(t.Context()))
	noError(t, y.Close())
	wantError(t, y.ClearFault(), elemwise.ErrClosed, "the array, or the one that it is a view of, is closed")
	noError(t, four(d.slow, 0).Wait(t.Context())) // which has y's memory
}

func TestAnOverwrittenFaultOutlastsALogLineAndACancelledWait(t *testing.T) {
	t.Parallel()
	out := faulted(dev)
	noError(t, checkedDouble.Run(four(dev, 1), out))
	if diff := cmp.Diff("<array: "+assertionFailed+">", out.String()); diff != "" {
		t.Errorf("text (-want +got):\n%s", diff)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, out.Wait(cancelled), context.Canceled, "context canceled")
	wantFault(t, out.Wait(t.Context()))
	wantElements[int32](t, out, 2, 4, 6, 8)
}

func TestAFaultEndsWhenItsLastElementIsWritten(t *testing.T) {
	t.Parallel()
	const n = 200_000 // several windows
	y, zero := must(checkedDouble.Call(must(elemwise.Full(dev, dtype.Int32, -1, n)))), arrayOf[int32](0)
	write := func(part string) { noError(t, triple.Run(zero, y.Slice(part), elemwise.Generic())) }
	write("::2")
	write("1:-1:2")
	noError(t, y.Slice(":-1").Wait(t.Context()))
	derived := must(y.Copy())
	write("-1:")
	noError(t, must(y.Copy()).Wait(t.Context()))
	wantFault(t, y.Wait(t.Context())) // since nobody has heard of it
	noError(t, y.Wait(t.Context()))
	wantFault(t, derived.Wait(t.Context()))
}

// Random views are spoilt, written, cleared and read, beside a flag for each element.
func TestFaultsFollowEachElement(t *testing.T) {
	t.Parallel()
	const rows, columns = 6, 7
	d, random, generic := open(t), rand.New(rand.NewPCG(1, 2)), elemwise.Generic()
	pick := func(n int) (selector elemwise.Selector, places []int) {
		start, step := random.IntN(3), 1+random.IntN(3)
		stop := n - random.IntN(3)
		for i := start; i < stop; i += step {
			places = append(places, i)
		}
		return elemwise.Range(start, stop).Step(step), places
	}
	good, bad := four(d, 1).Slice("0"), four(d, -1).Slice("0")
	for round := range 100 {
		y := must(elemwise.Zeros(d, dtype.Int32, rows, columns))
		var isSpoilt [rows][columns]bool
		want := map[*elemwise.Array]bool{}
		for turn := range 30 {
			down, is := pick(rows)
			across, js := pick(columns)
			view, wasSpoilt, action := y.Index(down, across), false, random.IntN(10)
			for _, i := range is {
				for _, j := range js {
					wasSpoilt = wasSpoilt || isSpoilt[i][j]
					isSpoilt[i][j] = turn%15 == 0 || action >= 6 && isSpoilt[i][j]
				}
			}
			switch {
			case turn%15 == 0:
				noError(t, checkedDouble.Run(bad, view, generic))
			case action < 5:
				noError(t, checkedDouble.Run(good, view, generic))
			case action == 5:
				noError(t, view.ClearFault())
			default:
				derived := must(triple.Call(view, generic))
				if want[derived] = wasSpoilt; round%2 == 0 { // or else all is passed on before any of it is settled
					_ = derived.Wait(t.Context())
				}
			}
		}
		for derived, isFaulted := range want {
			if err := derived.Wait(t.Context()); errors.Is(err, elemwise.ErrFault) != isFaulted {
				t.Fatalf("round %d: a result of shape %v gave %v, want a fault: %v", round, derived.Shape(), err, isFaulted)
			}
		}
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestFaultsThatNobodyReadsTakeBoundedMemory(t *testing.T) {
	d := open(t)
	bad, out, updated, pinned := four(d, -1), four(d, 0), faulted(d), must(elemwise.NewPinned[int32](d, 4))
	var heaps []int
	for range 4 {
		for range 8000 {
			noError(t, errors.Join(checkedDouble.Run(bad, out), pinned.CopyFrom(out), checkedDouble.Run(updated, updated)))
		}
		heaps = append(heaps, heapInUse())
	}
	if slices.Min(heaps[2:]) > heaps[0]+4<<20 { // two rounds' faults would take more
		t.Errorf("the heap grew: %v", heaps)
	}
	wantFault(t, out.Wait(t.Context()), updated.Wait(t.Context()), pinned.Close())
}

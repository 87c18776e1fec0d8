package elemwise_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

var checkedDouble = elemwise.MustKernel("", "assert x >= 0; out = 2*x")

const assertionFailed = `body:1:1: assertion failed
    assert x >= 0; out = 2*x
    ^~~~~~~~~~~~~`

func wantFault(t *testing.T, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, elemwise.ErrFault) {
			t.Errorf("error %d is %v, want a fault", i, err)
		}
	}
}

// faulted returns four int32 whose call has faulted, or will.
func faulted(on elemwise.Place) *elemwise.Array { return must(checkedDouble.Call(four(on, -1))) }

func TestAFaultReachesOnlyItsOwnOutputs(t *testing.T) {
	t.Parallel()
	bad, good := must(checkedDouble.Call(arrayOf[int32](1, -1, 3))), must(checkedDouble.Call(arrayOf[int32](1, 2, 3)))
	derived := call("out = a + b", good, bad.Slice("::-1"))

	noError(t, dev.Sync(t.Context()))
	wantElements[int32](t, good, 2, 4, 6)
	wantError(t, errorOf(elemwise.ToSlice[int32](derived)), elemwise.ErrFault, assertionFailed)
	wantError(t, bad.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	noError(t, bad.ClearFault())
	wantElements[int32](t, bad.Slice("::2"), 2, 6)
	wantFault(t, derived.Wait(t.Context()))
}

// A small copy brings the fault slots with it, and the largest sizes here leave them no room.
func TestACopyWithAFaultLeavesItsDestinationAlone(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 16_370, 16_383, 16_384} {
		bad, good := must(checkedDouble.Call(must(elemwise.Full(dev, dtype.Int32, -1, n)))), must(checkedDouble.Call(counting[int32](n)))
		dst := make([]int32, n)
		wantError(t, bad.CopyTo(t.Context(), dst), elemwise.ErrFault, assertionFailed)
		if diff := cmp.Diff(make([]int32, n), dst); diff != "" {
			t.Errorf("%d elements (-want +got):\n%s", n, diff)
		}
		wantElements(t, good.Slice("-1:"), int32(2*n-2))
	}
}

func TestFaultsOutlastTheirSlots(t *testing.T) {
	t.Parallel()
	d := open(t)
	x := must(elemwise.FromSlice(d, []int32{1, -1}))
	var outputs []*elemwise.Array
	for i := range 10000 {
		outputs = append(outputs, must(checkedDouble.Call(x.Index(elemwise.At(min(i%1000, 1)-1)))))
	}
	for i, out := range outputs {
		if err := out.Wait(t.Context()); errors.Is(err, elemwise.ErrFault) != (i%1000 == 0) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestAComputedWeakIntegerMustFit(t *testing.T) {
	t.Parallel()
	k, a := elemwise.MustKernel("", "out = a + (s + 1)"), arrayOf[uint8](1)
	wantElements[uint8](t, must(k.Call(a, 254)), 0)
	wantError(t, must(k.Call(a, 255, elemwise.Generic())).Wait(t.Context()), elemwise.ErrFault, `body:1:12: this integer does not fit in uint8
    out = a + (s + 1)
               ^~~~~
hint: uint8 holds 0 to 255; convert what it meets to a wider type`)
}

func TestAFaultDoesNotWaitForOtherStreams(t *testing.T) {
	d := openGated(t)
	bad, good := four(d, -1), four(d, 1)
	release := d.hold(t, d.slow)
	slowBad, slowGood := must(checkedDouble.Call(bad, elemwise.On(d.slow))), must(checkedDouble.Call(good, elemwise.On(d.slow)))
	wantError(t, must(checkedDouble.Call(bad, elemwise.On(d.quick))).Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	noError(t, must(checkedDouble.Call(good, elemwise.On(d.quick))).Wait(t.Context()))

	derived := must(triple.Call(slowBad, elemwise.On(d.quick)))
	wantBlocked(t, derived.Wait)
	release()
	noError(t, slowGood.Wait(t.Context()))
	wantError(t, derived.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
}

func TestCallersWhoShareAnArrayHearOnlyOfTheirOwnFaults(t *testing.T) {
	t.Parallel()
	for _, batch := range []*elemwise.Array{counting[int32](3, 4), counting[int32](4, 3).T()} {
		for row, first := range []int32{1, -1, 1} {
			noError(t, checkedDouble.Run(four(dev, first), batch.Index(elemwise.At(row))))
		}
		fromGood, fromAll := must(triple.Call(batch.Slice("::2"))), must(triple.Call(batch))
		wantElements[int32](t, batch.Slice("0"), 2, 4, 6, 8)
		noError(t, errors.Join(batch.Slice("2").Wait(t.Context()), fromGood.Wait(t.Context())))
		wantError(t, batch.Slice("1").Wait(t.Context()), elemwise.ErrFault, assertionFailed)
		wantError(t, fromAll.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	}
}

func TestFaultsInVeryManyRows(t *testing.T) {
	t.Parallel()
	d := open(t) // whose work stays on one stream, which can have only so much unfinished
	for _, badEvery := range []int{2000, 2} {
		batch, good, bad := must(elemwise.Zeros(d, dtype.Int32, 3000, 4)), four(d, 1), four(d, -1)
		for row := range 3000 {
			in := good
			if row%badEvery == 0 {
				in = bad
			}
			noError(t, checkedDouble.Run(in, batch.Index(elemwise.At(row))))
		}
		for _, row := range []int{7, 0, 2000, 2998, 2999} {
			if err := batch.Index(elemwise.At(row)).Wait(t.Context()); errors.Is(err, elemwise.ErrFault) != (row%badEvery == 0) {
				t.Errorf("with one row in %d bad, row %d gave %v", badEvery, row, err)
			}
		}
		noError(t, errors.Join(batch.Slice("1::2").Wait(t.Context()), batch.CopyFrom(good), must(triple.Call(batch)).Wait(t.Context())))
	}
}

func TestAFaultOutlastsVeryManyWrites(t *testing.T) {
	t.Parallel()
	d := open(t)
	good, out := four(d, 1), four(d, 0)
	noError(t, checkedDouble.Run(four(d, -1), out))
	for range 5000 {
		noError(t, checkedDouble.Run(good, out))
	}
	wantElements[int32](t, must(out.Copy()), 2, 4, 6, 8)
	wantError(t, out.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
}

func TestRowsThatAreWrittenAgainPassNoFaultOn(t *testing.T) {
	t.Parallel()
	batch := must(checkedDouble.Call(must(elemwise.Full(dev, dtype.Int32, -1, 3, 4))))
	derive := func(rows string) error { return must(triple.Call(batch.Slice(rows))).Wait(t.Context()) }
	for _, row := range []string{"2", "0", "1"} {
		wantError(t, derive(row), elemwise.ErrFault, assertionFailed)
		noError(t, errors.Join(batch.Slice(row).CopyFrom([]int32{1, 2, 3, 4}), derive(row)))
	}
	noError(t, derive(":"))
}

// Each reader sees the array either before the bad call or after it, and then with its fault.
func TestAFaultIsNotLostInARace(t *testing.T) {
	t.Parallel()
	d := open(t)
	bad, writing, reading := four(d, -1), newStream(t, d), newStream(t, d)
	for i := range 2000 {
		x := four(d, 100)
		var writer sync.WaitGroup
		writer.Go(func() { noError(t, checkedDouble.Run(bad, x, elemwise.On(writing))) })
		runtime.Gosched()
		seen := x
		if i%2 == 0 {
			seen = must(x.Copy(elemwise.On(reading)))
		}
		if got, err := elemwise.ToSlice[int32](seen); err == nil && got[3] != 103 {
			t.Errorf("turn %d: got %v, with no fault", i, got)
		}
		writer.Wait()
		noError(t, errors.Join(x.Close(), seen.Close()))
	}
}

func TestAWaitIsNotForLaterFaults(t *testing.T) {
	d := open(t)
	x := must(callOn(d, checkedDouble, 1, 2, 3, 4))
	var stop atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for zeros := must(elemwise.Zeros(d, dtype.Int32, 4)); !stop.Load(); {
			noError(t, checkedDouble.Run(zeros, x))
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for range 10 {
		noError(t, errors.Join(x.Wait(ctx), x.CopyTo(ctx, make([]int32, 4))))
	}
	stop.Store(true)
	writer.Wait()
}

func TestSlotsAreNotHeldUpByASlowStream(t *testing.T) {
	d := openGated(t)
	x := four(d, 1)
	noError(t, x.Wait(t.Context()))
	var outputs []*elemwise.Array
	for range 24 {
		outputs = append(outputs, four(newStream(t, d.Device), 0))
	}
	d.hold(t, d.slow)
	must(checkedDouble.Call(x, elemwise.On(d.slow)))
	for _, out := range outputs {
		for range 200 {
			noError(t, checkedDouble.Run(x, out))
		}
	}
}

func TestAReusedArrayDoesNotPassOnAnOldFault(t *testing.T) {
	t.Parallel()
	bad, good, reused := four(dev, -1), four(dev, 1), four(dev, 0)
	request := func(x *elemwise.Array) *elemwise.Array {
		noError(t, checkedDouble.Run(x, reused))
		return must(triple.Call(reused))
	}
	first, second := request(bad), request(good)
	wantElements[int32](t, second, 6, 12, 18, 24)
	wantError(t, first.Wait(t.Context()), elemwise.ErrFault, assertionFailed)
	noError(t, reused.Wait(t.Context()))

	// One that nobody has heard of is not lost, unless its caller gave up.
	noError(t, errors.Join(checkedDouble.Run(bad, reused), reused.CopyFrom([]int32{1, 2, 3, 4})))
	wantError(t, reused.Wait(t.Context()), elemwise.ErrFault, assertionFailed)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	noError(t, checkedDouble.Run(bad, reused))
	wantError(t, reused.Wait(cancelled), context.Canceled, "context canceled")
	noError(t, errors.Join(checkedDouble.Run(good, reused), reused.Wait(t.Context())))
}

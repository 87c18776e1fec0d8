package elemwise_test

import (
	"errors"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func TestACallTakesWhatAnotherReturns(t *testing.T) {
	t.Parallel()
	x, w, divmod := four(dev, 1), four(dev, 10), elemwise.MustKernel("", "q, r = divmod(a, b)")
	wantElements[int64](t, must(ufunc.Sum.Call(ufunc.Multiply.Call(x, w))), 120)
	wantElements[int32](t, must(triple.CallAll(triple.Call(triple.Call(x))))[0], 27, 54, 81, 108)
	wantElements[int32](t, must(ufunc.Maximum.Reduce(elemwise.FromSlice(dev, []int32{1, 5, 2}))), 5)
	wantElements[int32](t, must(ufunc.Multiply.Call(divmod.CallAll(w, x))), 0, 5, 0, 3)
	wantElements[int32](t, must(ufunc.Multiply.Outer(divmod.CallAll(w.Slice("3:"), 5))), 6)
	noError(t, elemwise.MustKernel("n -> n", "n += 1").Run(triple.Call(x, elemwise.Named("out", w))))
	wantElements[int32](t, w, 4, 7, 10, 13)

	short := x.Slice(":3")
	inner := errorOf(ufunc.Multiply.Call(x, short))
	for _, err := range []error{
		errorOf(ufunc.Sum.Call(ufunc.Multiply.Call(x, short))), errorOf(triple.CallAll(triple.Call(ufunc.Multiply.Call(x, short)))),
		triple.Run(ufunc.Multiply.Call(x, short)), errorOf(ufunc.Add.Accumulate(ufunc.Multiply.Call(x, short))),
		errorOf(ufunc.Add.Outer(ufunc.Multiply.CallAll(x, short))), errorOf(ufunc.Clip.Call(ufunc.Multiply.Call(x, short))),
	} {
		wantError(t, err, elemwise.ErrShape, inner.Error())
	}
}

func TestAnInnerResultIsNoLeak(t *testing.T) {
	t.Parallel()
	d := open(t)
	x, scope := four(d, 1), elemwise.NewScope(d)
	must(triple.Call(triple.Call(four(scope, 1))))
	if noError(t, scope.Close()); d.MemoryStats().InUse != 16 {
		t.Errorf("after the scope is closed: %+v", d.MemoryStats())
	}

	// The caller may still have it.
	y, err := triple.Call(x)
	noError(t, must(triple.Call(y, err)).Close())
	wantElements[int32](t, y, 3, 6, 9, 12)
	noError(t, errors.Join(must(triple.Call(triple.Call(x))).Close(), x.Close()))
	collectUntil(t, func() bool { return d.MemoryStats().InUse == 0 })
	if leaked := d.MemoryStats().Leaked; leaked != 0 {
		t.Errorf("%d bytes count as leaked", leaked)
	}

	noError(t, d.Sync(t.Context()))
	four(d, 0) // in the same memory
	collectUntil(t, func() bool { return d.MemoryStats().Leaked == 16 })
}

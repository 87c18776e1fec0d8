package elemwise_test

import (
	"errors"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
)

var checkedDouble = elemwise.MustKernel("", "assert x >= 0; out = 2*x")

const assertionFailed = `body:1:1: assertion failed
    assert x >= 0; out = 2*x
    ^~~~~~~~~~~~~`

func TestAFaultReachesOnlyItsOwnOutputs(t *testing.T) {
	t.Parallel()
	bad, good := must(checkedDouble.Call(arrayOf[int32](1, -1, 3))), must(checkedDouble.Call(arrayOf[int32](1, 2, 3)))
	derived := call("out = a + b", good, bad.Slice("::-1"))

	noError(t, dev.Sync())
	wantElements[int32](t, good, 2, 4, 6)
	wantError(t, errorOf(elemwise.ToSlice[int32](derived)), elemwise.ErrFault, assertionFailed)
	wantError(t, bad.Wait(), elemwise.ErrFault, assertionFailed)
	wantElements[int32](t, bad.Slice("::2"), 2, 6)
}

func TestFaultsOutlastTheirSlots(t *testing.T) {
	t.Parallel()
	d := open(t)
	x := must(elemwise.FromSlice(d, []int32{1, -1}))
	var outputs []*elemwise.Array
	for i := range 2500 {
		outputs = append(outputs, must(checkedDouble.Call(x.Index(elemwise.At(min(i%1000, 1)-1)))))
	}
	for i, out := range outputs {
		if err := out.Wait(); errors.Is(err, elemwise.ErrFault) != (i%1000 == 0) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestAComputedWeakIntegerMustFit(t *testing.T) {
	t.Parallel()
	k, a := elemwise.MustKernel("", "out = a + (s + 1)"), arrayOf[uint8](1)
	wantElements[uint8](t, must(k.Call(a, 254)), 0)
	wantError(t, must(k.Call(a, 255, elemwise.Generic())).Wait(), elemwise.ErrFault, `body:1:12: this integer does not fit in uint8
    out = a + (s + 1)
               ^~~~~
hint: uint8 holds 0 to 255; convert what it meets to a wider type`)
}

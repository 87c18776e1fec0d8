package elemwise_test

import (
	"errors"
	"math/big"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestBadInput(t *testing.T) {
	t.Parallel()
	mul := elemwise.MustKernel("float32 a, float32 b -> float32 out", "out = a*b")
	x, ints := counting[float32](2, 3), counting[int32](3)
	closed := counting[float32](3)
	view := closed.Slice("::-1")
	noError(t, closed.Close())
	elsewhere := must(elemwise.Zeros(open(t), dtype.Float32, 3))
	id := dev.Info().ID
	call := func(args ...any) error { return errorOf(mul.Call(args...)) }

	for kind, cases := range map[error]map[string]error{
		elemwise.ErrShape: {
			`"a" of shape (2,3) and "b" of shape (3,2) do not broadcast: from the last axis back, sizes must be equal or 1`:        call(x, x.T()),
			`output "out" has shape (3,), but the operands broadcast to (2,3)`:                                                     mul.Run(x, 2, x.Slice("0")),
			`argument "b": index 5 is out of range for axis 0 of shape (2,3)`:                                                      call(x, x.Slice("5").T().Reshape(3)),
			`bad index "1.5" in [0, 1.5]: write an integer, start:stop:step, None or an ellipsis`:                                  x.Slice("0, 1.5").Err(),
			"3 indices are too many for shape (2,3)":                                                                               x.Slice("0, 0, 0").Wait(t.Context()),
			"axis 0 is named twice":                                                                                                x.Transpose(0, -2).Err(),
			"cannot squeeze axis 1 of shape (2,3): its size is not 1":                                                              x.Squeeze(1).Err(),
			"a new axis of shape (2,3) must be from -3 to 2, not 3":                                                                x.NewAxis(3).Err(),
			"cannot broadcast shape (2,3) to (3,)":                                                                                 x.BroadcastTo(3).Err(),
			"cannot reshape the 6 elements of shape (2,3) into (4,-1)":                                                             x.Reshape(4, -1).Err(),
			"no view of this array of shape (3,2) has shape (6,), as its elements are not evenly spaced: copy it in C order first": x.T().Reshape(6).Err(),
			"shape (2,2) has 4 elements, but the slice has 3":                                                                      errorOf(elemwise.FromSlice(dev, []int{1, 2, 3}, 2, 2)),
			"shape (2,-1) has a negative size":                                                                                     errorOf(elemwise.Zeros(dev, dtype.Bool, 2, -1)),
			"there is no array from 0 to 1 in steps of 0":                                                                          errorOf(elemwise.Arange(dev, dtype.Int32, 0, 1, 0)),
			"the operands broadcast too far: shape (1099511627776,1099511627776) is past the limit of 2^58 elements":               call(x.Slice("0, 0").BroadcastTo(1<<40), x.Slice("0, 0").BroadcastTo(1<<40, 1)),
		},
		elemwise.ErrType: {
			`wrong type: argument "b" is declared float32, which cannot hold every int32: convert the operand, or declare a wider type`: call(x, ints),
			`wrong type: output "out" is declared float32, which cannot be stored in an array of int32`:                                 mul.Run(1, 2, ints),
			`argument "b": converting int32(2) to float32 could lose its value`:                                                         call(x, int32(2)),
			`argument "b": an integer of 65 bits fits in no type: pass a float`:                                                         call(x, new(big.Int).Lsh(big.NewInt(1), 64)),
			`argument "b": an operand is an *Array, a number, a bool or a slice of those, not string`:                                   call(x, "2"),
			`argument "b": an operand is an *Array, a number, a bool or a slice of those, not <nil>`:                                    call(x, nil),
			`argument "out": the kernel writes to it, so it must be an *Array, not []float32`:                                           mul.Run(x, 2, make([]float32, 3)),
			"the array holds float32, not float64: ask for that type, or Convert it first":                                              errorOf(elemwise.ToSlice[float64](x)),
			"copying float32 into an array of int32 could lose values: Convert it first":                                                ints.CopyFrom(x.Slice("0")),
			"300 does not fit in uint8":                             errorOf(elemwise.Full(dev, dtype.Uint8, 300, 0)),
			"converting float64(2.5) to int32 could lose its value": errorOf(elemwise.Full(dev, dtype.Int32, 2.5, 2)),
			"Arange: 299 does not fit in uint8":                     errorOf(elemwise.Arange(dev, dtype.Uint8, 0, 300, 1)),
			"dtype.Type(99) is not an element type":                 errorOf(x.Convert(99)),
		},
		elemwise.ErrArgs: {
			"no operand for b: the call needs a, b":                                                                         call(x),
			"no operand for out: the call needs a, b, out":                                                                  mul.Run(x, x),
			"too many operands: the kernel's inputs are a, b; to give the outputs too, use Run":                             call(x, x, x),
			"too many operands: the kernel's arguments are a, b, out":                                                       mul.Run(x, x, x, x),
			`the kernel has no argument "c" (its arguments are a, b, out)`:                                                  call(x, elemwise.Named("c", x)),
			`argument "a" is given twice`:                                                                                   call(elemwise.Named("a", x), elemwise.Named("a", x)),
			"no operand is an Array, so the call has no device: pass On(dev)":                                               call(1, []float32{2}),
			`"a" is not on the device that On names`:                                                                        call(elsewhere, 2, elemwise.On(dev)),
			`"a" and "b" are on separately opened devices (` + id + " and " + id + "): bring one across with Copy(On(dev))": call(x, elsewhere),
			`argument "a": a placeholder has no elements`:                                                                   call(elemwise.Placeholder(dtype.Float32), x),
			`argument "a": the array is nil, or was not made by this package`:                                               call((*elemwise.Array)(nil), x),
			"the array is nil, or was not made by this package":                                                             errorOf(new(elemwise.Array).T().Copy()),
			"the device, stream or scope is nil, or was not made by this package":                                           errorOf(elemwise.Empty(nil, dtype.Bool)),
			"the kernel is not one that NewKernel returned":                                                                 (*elemwise.Kernel)(nil).Run(),
			"the kernel has 2 outputs (q, r): use CallAll":                                                                  errorOf(elemwise.MustKernel("", "q, r = divmod(a, 2)").Call(x)),
		},
		elemwise.ErrClosed: {
			`argument "b": the array, or the one that it is a view of, is closed`: call(x, view),
			"the array, or the one that it is a view of, is closed":               errorOf(closed.Text()),
		},
		elemwise.ErrDeviceName: {
			`unknown device "gpu": write auto, cpu or cuda:N`:     errorOf(elemwise.Open("gpu")),
			`unknown device "cuda:-1": write auto, cpu or cuda:N`: errorOf(elemwise.Open("cuda:-1")),
		},
	} {
		for message, err := range cases {
			wantError(t, err, kind, message)
		}
	}
}

func TestRunningOutOfMemoryLeavesTheDeviceUsable(t *testing.T) {
	t.Parallel()
	x := counting[float32](2)
	huge := x.BroadcastTo(1<<50, 2)
	for _, err := range []error{errorOf(elemwise.Empty(dev, dtype.Float64, 1<<50)), errorOf(huge.Copy()), errorOf(elemwise.ToSlice[float32](huge))} {
		if !errors.Is(err, elemwise.ErrOutOfMemory) {
			t.Errorf("got %v, want ErrOutOfMemory", err)
		}
	}
	wantElements[float32](t, x, 0, 1)
}

func TestMoreThanALaunchCoversIsAnErrShape(t *testing.T) {
	_, err := elemwise.Ufunc("sqrt").Source(elemwise.Placeholder(dtype.Float32, 1<<25, 1<<25))
	wantError(t, err, elemwise.ErrShape, "the call has more elements than one launch can cover: split it into several")
}

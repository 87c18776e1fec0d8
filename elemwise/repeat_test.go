package elemwise_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// Each run differs in one way from the one before, whose plan it must not wrongly reuse.
func TestRunsInARow(t *testing.T) {
	t.Parallel()
	k, x, out := elemwise.MustKernel("", "out = a + s"), counting[int32](16), counting[int32](8)
	first, closed := x.Slice(":8"), counting[int32](8)
	noError(t, closed.Close())
	next := func(args ...any) error { return errors.Join(k.Run(first, 1, out), k.Run(args...)) }

	for _, c := range []struct {
		args []any
		want []int32
	}{
		{[]any{x.Slice("8:"), 1, out}, []int32{9, 10, 11, 12, 13, 14, 15, 16}},
		{[]any{x.Slice("3:11"), 1, out}, []int32{4, 5, 6, 7, 8, 9, 10, 11}},
		{[]any{x.Slice("::2"), 1, out}, []int32{1, 3, 5, 7, 9, 11, 13, 15}},
		{[]any{x.Slice("8:12"), 1, out.Slice(":4")}, []int32{9, 10, 11, 12, 5, 6, 7, 8}},
		{[]any{arrayOf[uint32](7, 6, 5, 4, 3, 2, 1, 0), 1, out}, []int32{8, 7, 6, 5, 4, 3, 2, 1}},
		{[]any{first, 2, out}, []int32{2, 3, 4, 5, 6, 7, 8, 9}},
		{[]any{first, first, out}, []int32{0, 2, 4, 6, 8, 10, 12, 14}},
		{[]any{3, 1, out}, []int32{4, 4, 4, 4, 4, 4, 4, 4}},
		{[]any{out, 1, out}, []int32{2, 3, 4, 5, 6, 7, 8, 9}},
	} {
		noError(t, next(c.args...))
		wantElements(t, out, c.want...)
	}

	spoilt := must(checkedDouble.Call(arrayOf[int32](0, 0, 0, 0, 0, 0, 0, -1)))
	for kind, err := range map[error]error{
		elemwise.ErrClosed: next(closed, 1, out),
		elemwise.ErrType:   next(first, 1<<40, out),
		elemwise.ErrArgs:   next(must(elemwise.FromSlice(open(t), make([]int32, 8))), 1, out),
		elemwise.ErrFault:  errors.Join(next(spoilt, 1, out), out.Wait(t.Context())),
	} {
		if !errors.Is(err, kind) {
			t.Errorf("got %v, want %v", err, kind)
		}
	}

	// The arguments were in another order the time before.
	noError(t, k.Run(elemwise.Named("out", out), first, 1))
	noError(t, k.Run(x.Slice("8:"), 1, out))
	wantElements[int32](t, out, 9, 10, 11, 12, 13, 14, 15, 16)
}

func TestAnOverlapAfterARunWithNone(t *testing.T) {
	t.Parallel()
	const n = 1 << 16
	k, x, want := elemwise.MustKernel("", "out = a + 1"), counting[int32](n+4), make([]int32, n)
	for i := range want {
		want[i] = int32(i + 1)
	}
	noError(t, k.Run(x.Slice(":-4"), counting[int32](n)))
	noError(t, k.Run(x.Slice(":-4"), x.Slice("4:")))
	wantElements(t, x.Slice("4:"), want...)
}

// outcome is all that a caller can see of a call.
type outcome struct {
	Type           dtype.Type
	Shape, Strides []int
	Elements       []float64
	Err            string
}

// outcomeOf leaves the result open, so that the next one has another address.
func outcomeOf(t *testing.T, k *elemwise.Kernel, args []any) outcome {
	t.Helper()
	out, err := k.Call(args...)
	if err == nil {
		t.Cleanup(func() { noError(t, out.Close()) })
		err = out.Wait(t.Context())
	}
	if err != nil {
		return outcome{Err: err.Error()}
	}
	converted := must(out.Convert(dtype.Float64, elemwise.Generic()))
	defer converted.Close()
	return outcome{out.DType(), out.Shape(), out.Strides(), must(elemwise.ToSlice[float64](converted)), ""}
}

// Each call follows each other, and itself, and must give what it does on a kernel that is new.
func TestCallsInARow(t *testing.T) {
	t.Parallel()
	x, long, closed := counting[int32](64), counting[int32](1<<18+4), counting[int32](4, 4)
	square := func(index string) *elemwise.Array { return x.Slice(index).Reshape(4, 4) }
	a, b, misaligned, floats := square(":16"), square("32:48"), square("1:17"), counting[float32](4, 4)
	elsewhere := must(elemwise.FromSlice(open(t), make([]int32, 16), 4, 4))
	noError(t, closed.Close())

	for _, c := range []struct {
		name, signature, body string
		calls                 [][]any
	}{
		{"elementwise", "", "out = a - s", [][]any{
			{a, 1}, {b, 1}, {a, 2}, {a, 1 << 40}, {a, int64(1)}, {1, a}, {a, b}, {a, x.Slice("5")}, {a, int32(5)},
			{misaligned, 1}, {floats, 1}, {a.T(), 1}, {a.Slice(":2"), 1}, {a.Slice(":0"), 1},
			{closed, 1}, {closed.T().T(), 1}, {elsewhere, 1}, {elsewhere, a}, {a}, {a, nil},
			{a, 1, elemwise.OrderF}, {a, 1, elemwise.DType(dtype.Int64)}, {a, 1, elemwise.Axis(0)},
			{a, 1, elemwise.Generic()}, {b, 1, elemwise.Generic()},
			{a, 1, elemwise.Where(true)}, {a, 1, elemwise.Where(false)},
			{elemwise.Named("s", a), 1}, {a, 1, elemwise.Named("out", counting[int32](4, 4))},
			{x.Slice(":2"), 1}, {[]int32{7, 8}, 1, elemwise.On(dev)}, {[]int32{8, 9}, 1, elemwise.On(dev)},
		}},
		{"reduction", "a[n] -> out", "out = sum(a)", [][]any{
			{a}, {b}, {misaligned}, {closed}, {a, elemwise.Axis(0)}, {b, elemwise.Axis(0)}, {a, elemwise.Axis(1)},
			{a, elemwise.Axis(2)}, {a, elemwise.AllAxes()}, {a, elemwise.KeepDims()}, {long.Slice(":-4")}, {long.Slice("4:")},
		}},
		{"scan in stages", "a[n] -> out[n]", "out = cumsum(a)", [][]any{{long.Slice(":20000")}, {long.Slice("4:20004")}}},
		{"gufunc that can fault", "a[n], i -> out[k]", "out[0] = a[i]", [][]any{
			{a, 1, elemwise.Dim("k", 1)}, {b, 1, elemwise.Dim("k", 1)}, {a, 4, elemwise.Dim("k", 1)}, {a, 1, elemwise.Dim("k", 2)}, {a, 1},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := elemwise.MustKernel(c.signature, c.body)
			for i, args := range c.calls {
				want := outcomeOf(t, elemwise.MustKernel(c.signature, c.body), args)
				for j, before := range c.calls {
					outcomeOf(t, k, before)
					if got := outcomeOf(t, k, args); !reflect.DeepEqual(want, got) { // which is quicker on the long ones
						t.Errorf("call %d after call %d (-want +got):\n%s", i, j, cmp.Diff(want, got))
					}
				}
			}
		})
	}
}

func TestAnAxisListThatChangesBetweenCalls(t *testing.T) {
	t.Parallel()
	k, x, list := elemwise.MustKernel("a[n] -> out", "out = sum(a)"), counting[int32](4, 4), []int{0}
	wantElements[int64](t, must(k.Call(x, elemwise.Axis(list...))), 24, 28, 32, 36)
	list[0] = 1
	wantElements[int64](t, must(k.Call(x, elemwise.Axis(list...))), 6, 22, 38, 54)
}

func TestRunAndCallInTurns(t *testing.T) {
	t.Parallel()
	k, x, out := elemwise.MustKernel("", "out = a + 1"), counting[int32](4), counting[int32](4)
	wantElements[int32](t, must(k.Call(x)), 1, 2, 3, 4)
	wantError(t, k.Run(x), elemwise.ErrArgs, "no operand for out: the call needs a, out")
	noError(t, k.Run(x, out))
	wantError(t, errorOf(k.Call(x, out)), elemwise.ErrArgs, "too many operands: the kernel's inputs are a; to give the outputs too, use Run")
}

// An array's memory goes to the next result, but the array and its views stay closed.
func TestAClosedResultStaysClosed(t *testing.T) {
	t.Parallel()
	d := open(t)
	x := must(elemwise.FromSlice(d, []int32{1, 2}))
	first := must(triple.Call(x))
	view := first.Slice(":")
	noError(t, first.Close())
	second := must(triple.Call(x))
	for _, stale := range []*elemwise.Array{first, view} {
		noError(t, stale.Close())
		wantError(t, errorOf(triple.Call(stale)), elemwise.ErrClosed, `argument "a": the array, or the one that it is a view of, is closed`)
	}
	wantElements[int32](t, must(triple.Call(second)), 9, 18)
	wantElements[int32](t, second, 3, 6)
}

package elemwise_test

import (
	"errors"
	"testing"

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
		elemwise.ErrFault:  errors.Join(next(spoilt, 1, out), out.Wait()),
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

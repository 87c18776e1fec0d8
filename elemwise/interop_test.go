package elemwise_test

import (
	"errors"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// In these tests, a second handle on the device plays the other library.

func TestLendingAViewAndItsStream(t *testing.T) {
	d, library := openGated(t), openGated(t)
	x := must(elemwise.FromSlice(d, []int32{1, 2, 3, 4, 5, 6, 7, 8}))
	noError(t, errors.Join(triple.Run(four(library, 0).Slice("::-1"), four(library, 0).Slice("::-1"), elemwise.Generic()), d.Sync(t.Context())))
	mine := x.Slice("4:")

	release := d.hold(t, d.slow)
	noError(t, triple.Run(mine, mine, elemwise.On(d.slow)))
	e := must(x.Slice("7:2:-2").Export(d.quick))
	if diff := cmp.Diff([]any{dtype.Int32, []int{3}, []int{-2}, d.quick.Handle()}, []any{e.DType, e.Shape, e.Strides, e.Stream}); diff != "" {
		t.Errorf("the export (-want +got):\n%s", diff)
	}
	stream, released := must(library.WrapStream(e.Stream)), 0
	theirs := must(elemwise.Wrap(stream, e.Memory, func() { released++ }))
	noError(t, errors.Join(triple.Run(theirs, theirs, elemwise.Generic()), e.Close(), e.Close()))
	after := must(x.Copy())
	wantBlocked(t, theirs.Wait)
	release()

	wantElements[int32](t, after, 1, 2, 3, 12, 15, 54, 21, 72)
	if noError(t, errors.Join(theirs.Close(), theirs.Close(), stream.Close())); released != 1 {
		t.Errorf("the memory was released %d times", released)
	}
}

func TestOurWorkFollowsTheLibrarys(t *testing.T) {
	for name, writes := range map[string]bool{"it writes": true, "it only reads": false} {
		t.Run(name, func(t *testing.T) {
			d, library := openGated(t), openGated(t)
			x, export := four(d, 1), (*elemwise.Array).ExportReadOnly
			if writes {
				export = (*elemwise.Array).Export
			}
			noError(t, x.Wait(t.Context()))
			e := must(export(x, d.slow))
			stream := must(library.WrapStream(e.Stream))
			release := library.hold(t, stream)
			noError(t, e.Close())

			if read := must(triple.Call(x, elemwise.On(d.quick))); writes {
				wantBlocked(t, read.Wait)
			} else {
				noError(t, read.Wait(t.Context()))
			}
			noError(t, triple.Run(x, x))
			wantBlocked(t, x.Wait)
			release()
			noError(t, stream.Close())
		})
	}
}

func TestWrappedMemoryIsReleasedAfterItsLastUse(t *testing.T) {
	t.Parallel()
	d, owner := open(t), four(dev, 1)
	e := must(owner.Export(dev))
	defer e.Close()
	noError(t, errors.Join(owner.Wait(t.Context()), owner.Close())) // the export holds it
	var events []string
	wrap := func(name string) *elemwise.Array {
		return must(elemwise.Wrap(d, e.Memory, func() { events = append(events, name+" released") }))
	}
	recorded, forgotten, plain := wrap("recorded"), wrap("forgotten"), wrap("plain")
	g := record(t, d, func(r elemwise.Place) { noError(t, triple.Run(recorded, recorded, elemwise.On(r))) })
	noError(t, errors.Join(recorded.Close(), triple.Run(plain, plain), plain.Close()))
	noError(t, errors.Join(g.Replay(newStream(t, d)), g.Close()))
	wantElements[int32](t, forgotten, 9, 18, 27, 36)
	noError(t, errors.Join(d.Close(), forgotten.Close()))
	if diff := cmp.Diff([]string{"plain released", "recorded released", "forgotten released"}, events); diff != "" {
		t.Errorf("releases (-want +got):\n%s", diff)
	}
}

func TestAWrapThatOverlapsAnotherArray(t *testing.T) {
	t.Parallel()
	const n = 1 << 16
	x := counting[int32](n)
	e := must(x.Slice("::-1").Export(dev))
	defer e.Close()
	noError(t, x.Wait(t.Context()))
	stream := newStream(t, dev)
	reversed := must(elemwise.Wrap(stream, e.Memory, nil))
	noError(t, triple.Run(reversed, x))
	want := make([]int32, n)
	for i := range want {
		want[i] = 3 * int32(n-1-i)
	}
	wantElements(t, x, want...)
	both := elemwise.MustKernel("", "a = 1; b = 2")
	wantError(t, both.Run(x, reversed), elemwise.ErrOverlap, `outputs "a" and "b" overlap: give each its own memory`)
	noError(t, errors.Join(both.Run(x.Slice("::2"), reversed.Slice("::2"), elemwise.Generic()), reversed.Close()))
	wantElements[int32](t, x.Slice(":4"), 1, 2, 1, 2)
}

func TestBadWraps(t *testing.T) {
	t.Parallel()
	e := must(four(dev, 0).Export(dev))
	defer e.Close()
	for name, c := range map[string]struct {
		memory elemwise.Memory
		kind   error
	}{
		"nil":              {elemwise.Memory{DType: dtype.Int32, Shape: []int{4}}, elemwise.ErrArgs},
		"misaligned":       {elemwise.Memory{Pointer: e.Pointer + 2, DType: dtype.Int32, Shape: []int{2}}, elemwise.ErrArgs},
		"too long":         {elemwise.Memory{Pointer: e.Pointer, DType: dtype.Int32, Shape: []int{1 << 45}}, elemwise.ErrArgs},
		"before address 0": {elemwise.Memory{Pointer: e.Pointer, DType: dtype.Int32, Shape: []int{2}, Strides: []int{-1 << 50}}, elemwise.ErrArgs},
		"no type":          {elemwise.Memory{Pointer: e.Pointer}, elemwise.ErrType},
		"too few strides":  {elemwise.Memory{Pointer: e.Pointer, DType: dtype.Int32, Shape: []int{2, 2}, Strides: []int{1}}, elemwise.ErrShape},
		"overflow":         {elemwise.Memory{Pointer: e.Pointer, DType: dtype.Int32, Shape: []int{5}, Strides: []int{1 << 62}}, elemwise.ErrShape},
	} {
		if _, err := elemwise.Wrap(dev, c.memory, func() { t.Error("released what was not wrapped") }); !errors.Is(err, c.kind) {
			t.Errorf("%s: got %v, want %v", name, err, c.kind)
		}
	}
	wantElements[int32](t, must(elemwise.Wrap(dev, elemwise.Memory{DType: dtype.Int32, Shape: []int{0}}, nil)))
	wantError(t, dev.InContext(func() error { return io.EOF }), io.EOF, "EOF")
}

package elemwise_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func TestSlicesOfEverySizeOfStage(t *testing.T) {
	t.Parallel()
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, 64 << 10, 64<<10 + 1, 2 << 20, 2<<20 + 1, 37<<20 + 5} {
		data := make([]uint8, size)
		must(random.Read(data))
		want := slices.Clone(data)
		a := must(elemwise.FromSlice(dev, data))
		clear(data)
		if !slices.Equal(want, must(elemwise.ToSlice[uint8](a))) {
			t.Errorf("%d bytes came back changed", size)
		}
		noError(t, a.Close())
	}
}

func TestHostViews(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		shape, strides, packed []int
		want                   []int32 // both the elements and their places
	}{
		"C order":     {[]int{2, 3}, nil, []int{3, 1}, []int32{0, 1, 2, 3, 4, 5}},
		"transposed":  {[]int{3, 2}, []int{1, 3}, []int{1, 3}, []int32{0, 3, 1, 4, 2, 5}},
		"padded rows": {[]int{2, 2}, []int{5, 1}, []int{2, 1}, []int32{0, 1, 5, 6}},
		"a column":    {[]int{3}, []int{4}, []int{1}, []int32{0, 4, 8}},
		"permuted":    {[]int{2, 2, 2}, []int{3, 1, 7}, []int{2, 1, 4}, []int32{0, 7, 1, 8, 3, 10, 4, 11}},
		"one stride":  {[]int{3, 1}, []int{2}, []int{1, 1}, []int32{0, 2, 4}},
		"0-d":         {[]int{}, nil, []int{}, []int32{0}},
		"empty":       {[]int{0, 3}, []int{9, 1}, []int{3, 1}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			view := elemwise.HostView(must(elemwise.ToSlice[int32](counting[int32](12))), c.shape, c.strides)
			a, over := must(elemwise.FromHost(dev, view)), must(elemwise.Zeros(dev, dtype.Int32, c.shape...))
			noError(t, over.CopyFrom(view))
			for _, got := range []*elemwise.Array{a, over, call("out = a", view, elemwise.On(dev), elemwise.Generic())} {
				wantElements(t, got, c.want...)
			}
			if diff := cmp.Diff(c.packed, a.Strides()); diff != "" {
				t.Errorf("strides (-want +got):\n%s", diff)
			}

			got, want := slices.Repeat([]int32{-1}, 12), slices.Repeat([]int32{-1}, 12)
			for _, place := range c.want {
				want[place] = place
			}
			noError(t, over.CopyTo(t.Context(), elemwise.HostView(got, c.shape, c.strides)))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the host's elements (-want +got):\n%s", diff)
			}
		})
	}
}

func TestBadCopies(t *testing.T) {
	x, ctx, six := counting[int32](2, 3), t.Context(), make([]int32, 6)
	pinned, elsewhere := must(elemwise.NewPinned[int32](dev, 6)), must(elemwise.NewPinned[int32](open(t), 2, 3))
	outside := elemwise.HostView(six, []int{2, 3}, []int{4, 1})
	const reaches = "shape (2,3) with strides (4,1) and offset 0 reaches outside an array of shape (6,)"
	for _, c := range []struct {
		err, kind error
		want      string
	}{
		{errorOf(elemwise.FromHost(dev, outside)), elemwise.ErrShape, reaches},
		{x.CopyTo(ctx, outside), elemwise.ErrShape, reaches},
		{errorOf(triple.Call(outside)), elemwise.ErrShape, `argument "a": ` + reaches},
		{x.CopyTo(ctx, six[:5]), elemwise.ErrShape, "the array has shape (2,3), and its destination (5,)"},
		{x.CopyTo(ctx, make([]float32, 6)), elemwise.ErrType, "the array holds int32, and its destination float32: Convert it first"},
		{x.CopyTo(ctx, x), elemwise.ErrType, "CopyTo takes a plain slice, such as a []float32, or a HostView, not *elemwise.Array: an Array and a Pinned have CopyFrom"},
		{x.CopyTo(ctx, elemwise.HostView(six, []int{2, 3}, []int{0, 1})), elemwise.ErrOverlap, "the elements of the view to copy to may overlap"},
		{x.CopyFrom(1, elemwise.OrderF), elemwise.ErrArgs, "CopyFrom takes no option but On"},
		{pinned.CopyFrom(x), elemwise.ErrShape, "the array has shape (2,3), and its destination (6,)"},
		{pinned.View(1, 2, 3).CopyFrom(x), elemwise.ErrShape, "shape (2,3) with strides (3,1) and offset 1 reaches outside an array of shape (6,)"},
		{elsewhere.CopyFrom(x), elemwise.ErrArgs, "the pinned memory was made for another device"},
		{errorOf(ufunc.Add.Call(x, elsewhere)), elemwise.ErrArgs, `argument "b": the pinned memory was made for another device`},
		{x.CopyTo(ctx, elemwise.Host{}), elemwise.ErrArgs, "the view is not one that HostView returned"},
		{errorOf(triple.Call(x, dev)), elemwise.ErrType, "a device, a stream or a scope is not an operand: pass it as On(place)"},
		{errorOf(elemwise.NewPinned[int32](dev, 1<<45)), syscall.ENOMEM, "the host has no 128 TiB to pin: cannot allocate memory"},
		{x.CopyFrom(elsewhere), elemwise.ErrArgs, "the pinned memory was made for another device"},
	} {
		wantError(t, c.err, c.kind, c.want)
	}
}

func TestPinnedCopiesOnlyQueue(t *testing.T) {
	d := openGated(t)
	in, out, x := must(elemwise.NewPinned[int32](d, 4)), must(elemwise.NewPinned[int32](d, 2, 4)), four(d, 0)
	elements := must(in.Wait(t.Context()))
	copy(elements, []int32{1, 2, 3, 4})

	release := d.hold(t, d.slow)
	noError(t, x.CopyFrom(in, elemwise.On(d.slow)))
	noError(t, out.View(0, 4).CopyFrom(x, elemwise.On(d.quick)))
	noError(t, out.View(4, 4).CopyFrom(must(triple.Call(in, elemwise.On(d.slow)))))
	for _, p := range []*elemwise.Pinned[int32]{in, out} {
		wantBlocked(t, func(ctx context.Context) error { return errorOf(p.Wait(ctx)) })
	}
	release()
	if diff := cmp.Diff([]int32{1, 2, 3, 4, 3, 6, 9, 12}, must(out.Wait(t.Context()))); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}

	noError(t, errors.Join(in.Close(), in.Close()))
	elements[0]++ // still Go's memory
	if err := x.CopyFrom(in); !errors.Is(err, elemwise.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}

func TestPinnedMemoryTakesViewsAndFaults(t *testing.T) {
	t.Parallel()
	p := must(elemwise.NewPinned[int32](dev, 3, 2))
	defer p.Close()
	noError(t, p.CopyFrom(counting[int32](2, 3).T()))
	if diff := cmp.Diff([]int32{1, 4, 2}, must(p.View(2, 3).Wait(t.Context()))); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
	floats := must(elemwise.Zeros(dev, dtype.Float64, 2, 2))
	noError(t, floats.CopyFrom(p.View(4, 2)))
	wantElements[float64](t, floats, 2, 5, 2, 5)

	noError(t, p.View(0, 4).CopyFrom(must(checkedDouble.Call(four(dev, -1)))))
	wantError(t, errorOf(p.Wait(t.Context())), elemwise.ErrFault, assertionFailed)

	wantFault(t, errorOf(p.Wait(t.Context())), must(triple.Call(p.View(0, 2))).Wait(t.Context()))

	noError(t, p.View(0, 4).CopyFrom(must(checkedDouble.Call(four(dev, -1)))))
	copy(must(p.Reuse(t.Context())), []int32{1, 2})
	wantElements[int32](t, must(triple.Call(p.View(0, 2))), 3, 6)
}

func TestASliceOfPinnedMemoryIsFreeAtOnce(t *testing.T) {
	d := openGated(t)
	elements := must(must(elemwise.NewPinned[int32](elemwise.NewScope(d), 4)).Wait(t.Context()))
	copy(elements, []int32{1, 2, 3, 4})
	release := d.hold(t, d.slow)
	x := must(elemwise.FromSlice(d.slow, elements))
	clear(elements)
	release()
	wantElements[int32](t, x, 1, 2, 3, 4)
}

func TestACancelledWaitDoesNotFreeClosedPinnedMemory(t *testing.T) {
	d := openGated(t)
	p, x := must(elemwise.NewPinned[int32](d, 4)), four(d.slow, 1)
	d.hold(t, d.slow)
	noError(t, p.CopyFrom(x))
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := p.Wait(closingContext{ctx, func() { noError(t, p.Close()); cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	wantError(t, errorOf(p.Wait(ctx)), elemwise.ErrClosed, "the pinned memory is closed")
}

// closingContext calls a function once a wait has begun to sleep.
type closingContext struct {
	context.Context //nolint:containedctx // it is one
	onDone          func()
}

func (c closingContext) Done() <-chan struct{} {
	c.onDone()
	return c.Context.Done()
}

func TestLargeCopiesDoNotTear(t *testing.T) {
	t.Parallel()
	const n = 1 << 18
	d, other := open(t), open(t)
	x, writing := must(elemwise.Zeros(d, dtype.Int32, n)), newStream(t, d)
	var stop atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := int32(0); !stop.Load(); i++ {
			noError(t, errors.Join(x.CopyFrom(slices.Repeat([]int32{i}, n), elemwise.On(writing)), writing.Sync(t.Context())))
		}
	})
	for i := range 30 {
		seen := x
		if i%3 > 0 {
			seen = must(x.Copy(elemwise.On([]*elemwise.Device{d, other}[i%3-1])))
		}
		if got := must(elemwise.ToSlice[int32](seen)); slices.Min(got) != slices.Max(got) {
			t.Errorf("read %d has parts of writes %d and %d", i, slices.Min(got), slices.Max(got))
		}
	}
	stop.Store(true)
	writer.Wait()
}

func TestACopyWithNoRoomForATemporaryDoesNotTear(t *testing.T) {
	t.Parallel()
	const n = 1 << 20
	d := open(t, elemwise.WithMemoryLimit(4*n+1024))
	x, seen, reading := must(elemwise.Zeros(d, dtype.Int32, n)), must(elemwise.NewPinned[int32](d, n)), newStream(t, d)
	var isDone atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		defer isDone.Store(true)
		for i := range int32(20) {
			noError(t, x.CopyFrom(slices.Repeat([]int32{i}, n)))
		}
	})
	defer writer.Wait()
	for !isDone.Load() {
		noError(t, seen.CopyFrom(x, elemwise.On(reading)))
		if got := must(seen.Wait(t.Context())); slices.Min(got) != slices.Max(got) {
			t.Fatalf("a read has parts of writes %d and %d", slices.Min(got), slices.Max(got))
		}
	}
}

func TestASliceFillsAnArrayThatTakesAllTheMemory(t *testing.T) {
	t.Parallel()
	const n = 1 << 18
	x, want := must(elemwise.Empty(open(t, elemwise.WithMemoryLimit(4*n)), dtype.Float32, 2, n/2)), randomFloats(n)
	if noError(t, x.CopyFrom(want)); !slices.Equal(want, must(elemwise.ToSlice[float32](x))) {
		t.Error("the elements came back changed")
	}
}

func TestACancelledCopyWritesNothingLater(t *testing.T) {
	d := openGated(t)
	x := four(d.slow, 1)
	got := make([]int32, 4)
	release := d.hold(t, d.slow)
	noError(t, triple.Run(x, x))
	wantBlocked(t, func(ctx context.Context) error { return x.CopyTo(ctx, got) })
	release()
	wantElements[int32](t, x, 3, 6, 9, 12)
	if diff := cmp.Diff(make([]int32, 4), got); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}

func TestCopiesBetweenDevices(t *testing.T) {
	t.Parallel()
	cpu := must(elemwise.Open("cpu"))
	defer cpu.Close()
	x := counting[int32](2, 3).T()
	for _, to := range []elemwise.Place{newStream(t, open(t)), cpu, dev, open(t)} {
		x = must(must(triple.Call(x, elemwise.Generic())).Copy(elemwise.On(to)))
	}
	wantElements[int32](t, x, 0, 243, 81, 324, 162, 405)
	if !x.IsContiguous(elemwise.OrderF) {
		t.Errorf("the copies did not keep the order of the axes: strides %v", x.Strides())
	}
	wantElements[float32](t, must(x.Slice("::-2, 1").Convert(dtype.Float32, elemwise.On(cpu))), 405, 243)
	wantElements[int32](t, must(x.Slice(":0").Copy(elemwise.On(dev))))

	scope := elemwise.NewScope(dev)
	copied := must(four(scope, 1).Copy(elemwise.On(cpu)))
	if noError(t, scope.Close()); copied.Err() == nil {
		t.Error("the copy outlived its source's scope")
	}

	rows := counting[int32](2, 2)
	noError(t, rows.CopyFrom(x.Slice("1")))
	wantElements[int32](t, rows, 81, 324, 81, 324)
	wantError(t, errorOf(must(checkedDouble.Call(four(dev, -1))).Copy(elemwise.On(cpu))), elemwise.ErrFault, assertionFailed)
}

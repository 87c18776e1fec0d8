package elemwise_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func wantMemory(t *testing.T, d *elemwise.Device, want elemwise.MemoryStats) {
	t.Helper()
	if diff := cmp.Diff(want, d.MemoryStats()); diff != "" {
		t.Errorf("memory (-want +got):\n%s", diff)
	}
}

// collectUntil runs the collector until done says that its cleanups have run.
func collectUntil(t *testing.T, done func() bool) {
	t.Helper()
	for tries := 0; !done(); tries++ {
		if tries == 1000 {
			t.Fatal("what was dropped has not been freed")
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestTheLimitAndTheCounts(t *testing.T) {
	d := open(t, elemwise.WithMemoryLimit(4096))
	bytes := func(n int) (*elemwise.Array, error) { return elemwise.Zeros(d, dtype.Uint8, n) }
	kept := must(bytes(1024))
	noError(t, must(bytes(2048)).Close())
	wantMemory(t, d, elemwise.MemoryStats{InUse: 1024, Cached: 2048, Peak: 3072})

	noError(t, must(bytes(3072)).Close()) // fits only once the cache is released
	wantMemory(t, d, elemwise.MemoryStats{InUse: 1024, Cached: 3072, Peak: 4096})
	noError(t, d.Trim())
	wantMemory(t, d, elemwise.MemoryStats{InUse: 1024, Peak: 4096})
	wantError(t, errorOf(bytes(3073)), elemwise.ErrOutOfMemory, "out of device memory: 3.0 KiB more were asked for, "+
		"with 1.0 KiB in use and a limit of 4.0 KiB: close the arrays that are no longer needed, or work in smaller pieces")

	must(bytes(512))
	collectUntil(t, func() bool { return d.MemoryStats().Cached > 0 })
	wantMemory(t, d, elemwise.MemoryStats{InUse: 1024, Cached: 512, Peak: 4096, Leaked: 512})
	wantElements[uint8](t, kept.Slice(":2"), 0, 0)
	wantError(t, errorOf(elemwise.Open("auto", elemwise.WithMemoryLimit(-1))), elemwise.ErrArgs, "the memory limit cannot be -1")
}

func TestARequestPastTheLimitLeavesTheCache(t *testing.T) {
	t.Parallel()
	d := open(t, elemwise.WithMemoryLimit(4096))
	noError(t, must(elemwise.Empty(d, dtype.Uint8, 1024)).Close())
	if _, err := elemwise.Empty(d, dtype.Uint8, 4097); !errors.Is(err, elemwise.ErrOutOfMemory) {
		t.Errorf("got %v, want ErrOutOfMemory", err)
	}
	wantMemory(t, d, elemwise.MemoryStats{Cached: 1024, Peak: 1024})
}

func TestTheCacheMakesWayForCodeGraphsAndFaults(t *testing.T) {
	t.Parallel()
	d, small := openSmall(t)
	x := four(d, 1)
	fillCache := func() { noError(t, must(elemwise.Empty(d, dtype.Uint8, int(small.room.Load()))).Close()) }
	fillCache()
	noError(t, triple.Run(x, x))
	g := record(t, d, func(r elemwise.Place) {
		noError(t, checkedDouble.Run(x, x, elemwise.On(r)))
		fillCache()
	})
	fillCache()
	noError(t, g.Replay(d))
	wantElements[int32](t, x, 6, 12, 18, 24)
}

func TestScopes(t *testing.T) {
	t.Parallel()
	d, add := open(t), elemwise.MustKernel("", "out = a + b")
	model := elemwise.NewScope(d)
	request := elemwise.NewScope(newStream(t, d))
	inner := elemwise.NewScope(request)
	outside, weights, x := four(d, 0), four(model, 10), four(request, 1)
	arrays := map[string]*elemwise.Array{
		"outside": outside, "weights": weights, "x": x, "a view": x.Slice("1:"),
		"computed":          must(add.Call(weights, x)),
		"on another stream": must(add.Call(x, outside, elemwise.On(d))),
		"placed":            must(add.Call(x, x, elemwise.On(model))),
		"given":             must(add.Call(x, x, elemwise.Named("out", four(d, 0)))),
		"inner":             must(add.Call(four(inner, 0), x)),
		"kept once":         inner.Keep(four(inner, 0)),
		"kept":              request.Keep(must(add.Call(weights, x))),
	}
	noError(t, errors.Join(four(request, 0).Close(), request.Close(), request.Close()))

	isOpen := map[string]bool{}
	for name, a := range arrays {
		if a.Err() == nil {
			isOpen[name] = true
		}
	}
	if diff := cmp.Diff(map[string]bool{"outside": true, "weights": true, "placed": true, "given": true, "kept": true}, isOpen); diff != "" {
		t.Errorf("open arrays (-want +got):\n%s", diff)
	}
	wantElements[int32](t, arrays["kept"], 11, 13, 15, 17)
	wantError(t, errorOf(elemwise.Zeros(inner, dtype.Bool)), elemwise.ErrClosed, "the scope is closed")
	noError(t, errors.Join(model.Close(), outside.Close(), arrays["given"].Close(), arrays["kept"].Close()))
	if stats := d.MemoryStats(); stats.InUse != 0 || stats.Leaked != 0 {
		t.Errorf("at the end: %+v", stats)
	}
}

func TestNilPlacesAndHandles(t *testing.T) {
	const nowhere = "the device, stream or scope is nil, or was not made by this package"
	x, ctx := arrayOf[int32](1), t.Context()
	for _, on := range []elemwise.Place{nil, (*elemwise.Device)(nil), (*elemwise.Stream)(nil), new(elemwise.Stream), new(elemwise.Scope), elemwise.NewScope(nil)} {
		for _, err := range []error{
			errorOf(triple.Call(x, elemwise.On(on))), errorOf(elemwise.FromSlice(on, []int32{1})), errorOf(elemwise.NewPinned[bool](on)),
			errorOf(x.Export(on)), errorOf(elemwise.NewGraph(on, nil)), x.CopyFrom([]int32{1}, elemwise.On(on)), new(elemwise.Graph).Replay(on),
		} {
			wantError(t, err, elemwise.ErrArgs, nowhere)
		}
	}
	var (
		d      *elemwise.Device
		stream *elemwise.Stream
		event  *elemwise.Event
		graph  *elemwise.Graph
		pinned *elemwise.Pinned[int32]
		scope  *elemwise.Scope
		export *elemwise.Export
	)
	for i, err := range []error{
		errorOf(d.NewStream()), errorOf(d.WrapStream(0)), d.Check(ctx), d.Trim(), d.InContext(nil), dev.InContext(nil), stream.Sync(ctx), errorOf(stream.Event()),
		event.Wait(ctx), graph.Replay(dev), errorOf(pinned.Wait(ctx)), pinned.View(0).CopyFrom(x), x.CopyFrom(pinned), errorOf(triple.Call(pinned)),
		errorOf(elemwise.FromHost(dev, elemwise.Host{})), errorOf(elemwise.NewGraph(dev, nil)),
	} {
		if !errors.Is(err, elemwise.ErrArgs) {
			t.Errorf("call %d: got %v, want ErrArgs", i, err)
		}
	}
	noError(t, errors.Join(stream.Close(), graph.Close(), pinned.Close(), scope.Close(), export.Close(), scope.Keep(x).Err()))
}

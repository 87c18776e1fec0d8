package elemwise_test

import (
	"errors"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// withoutGoPacing leaves all collections to gpuelem. The test must not be parallel.
func withoutGoPacing(t *testing.T) {
	t.Helper()
	percent := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(percent) })
}

func TestRunningOutCollectsWhatWasDropped(t *testing.T) {
	withoutGoPacing(t)
	const size = smallMemory / 8
	small, _ := openSmall(t)
	for name, d := range map[string]*elemwise.Device{"the device": small, "the limit": open(t, elemwise.WithMemoryLimit(smallMemory))} {
		for dropped, drop := range map[string]func() error{
			"arrays": func() error { return errorOf(elemwise.Zeros(d, dtype.Uint8, size)) },
			"scopes": func() error { return errorOf(elemwise.Zeros(elemwise.NewScope(d), dtype.Uint8, size)) },
			"graphs": func() error {
				return errorOf(elemwise.NewGraph(d, func(r elemwise.Place) error { return errorOf(elemwise.Zeros(r, dtype.Uint8, size)) }))
			},
		} {
			before := d.MemoryStats().Leaked
			for i := range 40 {
				if err := drop(); err != nil {
					t.Fatalf("%s, with %d %s dropped: %v", name, i, dropped, err)
				}
			}
			if leaked := d.MemoryStats().Leaked - before; leaked < 32*size {
				t.Errorf("%s, with %s dropped: only %d bytes count as leaked", name, dropped, leaked)
			}
		}
	}
}

func TestManyGoroutinesDropArraysAtOnce(t *testing.T) {
	withoutGoPacing(t)
	const size = 1 << 16
	d := open(t, elemwise.WithMemoryLimit(32*size))
	var droppers errgroup.Group
	for range 8 {
		droppers.Go(func() (err error) {
			for i := 0; i < 200 && err == nil; i++ {
				var x *elemwise.Array
				if x, err = elemwise.Zeros(d, dtype.Uint8, size); err == nil {
					err = x.Wait(t.Context())
				}
			}
			return err
		})
	}
	noError(t, droppers.Wait())
}

func TestAllocationsPaceTheCollector(t *testing.T) {
	withoutGoPacing(t)
	const size = 256 << 20
	d := open(t)
	kept := four(d, 1)
	for range 557 {
		must(elemwise.Empty(d, dtype.Uint8, size))
	}
	if stats := d.MemoryStats(); stats.Peak > d.Info().Memory/8+4*size || stats.Leaked < 400*size {
		t.Errorf("at the end: %+v", stats)
	}
	wantElements[int32](t, kept, 1, 2, 3, 4)
}

func TestWrapsPaceTheCollector(t *testing.T) {
	withoutGoPacing(t)
	d, theirs := open(t), must(elemwise.Empty(dev, dtype.Uint8, 256<<20))
	e := must(theirs.Export(dev))
	var released atomic.Int32
	for range 40 {
		must(elemwise.Wrap(d, e.Memory, func() { released.Add(1) }))
	}
	if released.Load() < 30 {
		t.Errorf("of 40 dropped wraps of 256 MiB, %d have been released", released.Load())
	}
	noError(t, errors.Join(d.Close(), e.Close(), theirs.Close()))
}

func TestStreamsPaceTheCollector(t *testing.T) {
	withoutGoPacing(t)
	d, small := openSmall(t)
	for range 4000 {
		noError(t, must(d.NewStream()).Sync(t.Context()))
	}
	if made := small.streams.Load(); made > 2000 {
		t.Errorf("4,000 streams that were dropped in turn made %d", made)
	}
}

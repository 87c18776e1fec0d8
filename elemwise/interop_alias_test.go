package elemwise_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// wrapPart wraps some of a memory's int32 until the test ends.
func wrapPart(t *testing.T, d *elemwise.Device, m elemwise.Memory, first, count int) *elemwise.Array {
	t.Helper()
	m.Pointer, m.Shape = m.Pointer+uintptr(4*first), []int{count}
	a := must(elemwise.Wrap(d, m, nil))
	t.Cleanup(func() { noError(t, a.Close()) })
	return a
}

// Each case gives two arrays of the same four elements.
var aliases = map[string]func(*testing.T, *elemwise.Device) (a, b *elemwise.Array){
	"two wraps": func(t *testing.T, d *elemwise.Device) (a, b *elemwise.Array) {
		t.Helper()
		m := foreign(t, 4)
		return wrapPart(t, d, m, 0, 4), wrapPart(t, d, m, 0, 4)
	},
	"a wrap across two others": func(t *testing.T, d *elemwise.Device) (a, b *elemwise.Array) {
		t.Helper()
		m := foreign(t, 16)
		wrapPart(t, d, m, 0, 8)
		return wrapPart(t, d, m, 8, 8).Slice(":4"), wrapPart(t, d, m, 4, 8).Slice("4:")
	},
	"an array and a wrap of its pointer": func(t *testing.T, d *elemwise.Device) (a, b *elemwise.Array) {
		t.Helper()
		a = must(elemwise.Zeros(d, dtype.Int32, 4))
		e := must(a.Export(d))
		noError(t, e.Close())
		return a, wrapPart(t, d, e.Memory, 0, 4)
	},
}

func TestUpdatesThroughAliasesAllCount(t *testing.T) {
	t.Parallel()
	add := elemwise.MustKernel("n -> n", "n += 1")
	for name, alias := range aliases {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			a, b := alias(t, d)
			var all sync.WaitGroup
			for g := range 8 {
				var on elemwise.Place = d
				if g >= 4 {
					on = newStream(t, d)
				}
				all.Go(func() {
					for range 50 {
						noError(t, add.Run([]*elemwise.Array{a, b}[g%2], elemwise.On(on)))
					}
				})
			}
			all.Wait()
			wantElements[int32](t, a, 400, 400, 400, 400)
			wantElements[int32](t, b, 400, 400, 400, 400)
		})
	}
}

func TestAliasesWaitForEachOther(t *testing.T) {
	for name, alias := range aliases {
		t.Run(name, func(t *testing.T) {
			d := openGated(t)
			a, b := alias(t, d.Device)
			in := four(d, 1)
			release := d.hold(t, d.slow)
			read := must(triple.Call(a, elemwise.On(d.slow)))
			noError(t, triple.Run(in, b, elemwise.On(d.quick)))
			wantBlocked(t, a.Wait)
			release()
			wantElements[int32](t, read, 0, 0, 0, 0)
			wantElements[int32](t, a, 3, 6, 9, 12)
		})
	}
}

func TestAliasesShareTheirFaults(t *testing.T) {
	t.Parallel()
	d, m, ctx := open(t), foreign(t, 8), t.Context()
	earlier := wrapPart(t, d, m, 0, 8)
	noError(t, earlier.Slice("4:").CopyFrom(faulted(d)))
	bytes := must(elemwise.Wrap(d, elemwise.Memory{Pointer: m.Pointer + 8, DType: dtype.Uint8, Shape: []int{24}}, nil))
	noError(t, bytes.Slice(":8").Wait(ctx))
	wantFault(t, bytes.Slice("8").Wait(ctx))

	noError(t, bytes.Slice(":-1").CopyFrom(make([]uint8, 23)))
	noError(t, earlier.Slice(":7").Wait(ctx))
	wantFault(t, earlier.Slice("7").Wait(ctx))
	noError(t, errors.Join(earlier.ClearFault(), bytes.Close()))
}

func TestTwoDevicesCannotWrapOneMemory(t *testing.T) {
	t.Parallel()
	d, other, m := open(t), open(t), foreign(t, 8)
	first := wrapPart(t, d, m, 0, 4)
	wantError(t, errorOf(elemwise.Wrap(other, m, func() { t.Error("released what was not wrapped") })), elemwise.ErrArgs,
		"another open Device has wrapped this memory, and each orders only its own work: close that array first, or Export it and wrap the export")
	wrapPart(t, other, m, 4, 4)

	e := must(first.Export(d))
	noError(t, errors.Join(wrapPart(t, other, e.Memory, 0, 4).Close(), e.Close(), first.Close()))
	wantElements[int32](t, wrapPart(t, other, m, 0, 2), 0, 0)
}

func TestADroppedExportKeepsItsMemory(t *testing.T) {
	t.Parallel()
	for name, closesArray := range map[string]bool{"the array is closed": true, "the array is dropped too": false} {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			x := four(d, 1)
			lent := must(x.Export(d)).Memory
			must(x.Slice("1:").ExportReadOnly(d))
			if closesArray {
				noError(t, x.Close())
			}
			collectUntil(t, func() bool { return d.MemoryStats().Leaked > 0 })
			for range 3 {
				runtime.GC()
				noError(t, errors.Join(four(d, 100).Close(), d.Trim()))
			}
			wantMemory(t, d, elemwise.MemoryStats{InUse: 16, Peak: 32, Leaked: 16})
			wantElements[int32](t, wrapPart(t, open(t), lent, 0, 4), 1, 2, 3, 4)
		})
	}
}

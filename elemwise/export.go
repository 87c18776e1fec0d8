package elemwise

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Export is an array that is lent to another library. Its memory is not reused until Close. One that
// is dropped and never closed keeps the memory as long as its device, and counts as leaked in [MemoryStats].
type Export struct {
	Memory
	Stream uintptr // the CUstream that the library must queue its work on

	loan *loan
}

// loan is apart from its Export, which users may copy.
type loan struct {
	buffer *buffer
	sink   *faults.Sink
	stream *queue.Stream
	use    queue.Use

	cleanup runtime.Cleanup // which holds the buffer
	ending  sync.Once
}

// Export lends the array to another library, to read and write. The work that it queues on the
// export's stream comes after all of ours that uses the array, and after [Export.Close], before
// all of ours. It waits for nothing. The array's fault comes from a wait for that stream, and from Close.
func (a *Array) Export(on Place) (*Export, error) { return a.export(on, true) }

// ExportReadOnly is [Array.Export] for a library that only reads, which other readers then need not wait for.
func (a *Array) ExportReadOnly(on Place) (*Export, error) { return a.export(on, false) }

func (a *Array) export(on Place, writes bool) (e *Export, err error) {
	err = a.useAt(execContextOf(on), func(ec *execContext) error {
		if ec.recording != nil {
			return errs.Newf(ErrArgs, "another library's work cannot be recorded")
		}
		d, b := ec.device, a.buffer
		// All of a device's exports name one stream, so that a library can take several in one call.
		stream := d.streams.Main()
		if ec.userStream != nil {
			stream = ec.userStream.stream
		}
		if err := ec.submit(stream, &task{accesses: []access{{Array: a, reads: true, writes: writes}}}); err != nil {
			return err
		}
		b.users.share()
		l := &loan{
			buffer: b,
			sink:   d.faults.OpenSink(&b.faults, a.elements()),
			stream: stream,
			use:    queue.Use{History: b.history, Writes: writes},
		}
		d.faults.Export(l.sink, ec.origin())
		a.publishExported(l.sink).exports.Add(1)
		l.cleanup = runtime.AddCleanup(l, droppedLoan.keep, droppedLoan{b, l.sink})
		memory := Memory{uintptr(a.address()), a.dtype, a.Shape(), a.Strides()}
		e = &Export{Memory: memory, Stream: uintptr(stream.Handle()), loan: l}
		return nil
	})
	return e, err
}

// Close says that the library has queued all its work on the array, and returns the array's fault. It waits
// only for calls that can fault, or for a wrapped array that has been closed. Closing again does nothing.
func (e *Export) Close() (err error) {
	if e != nil && e.loan != nil {
		e.loan.ending.Do(func() { err = e.loan.end() })
	}
	return err
}

func (l *loan) end() error {
	l.cleanup.Stop()
	b, d := l.buffer, l.buffer.device
	defer b.releaseAndWait()
	b.extent.Load().exports.Add(-1)
	if !d.calls.acquire() {
		return nil // the memory has gone with its device
	}
	defer d.leave()
	defer d.faults.CloseSink(l.sink)
	_, err := l.stream.Submit(nil, l.use)
	return cmp.Or(err, d.reportClosing(l.sink))
}

// droppedLoan is what is left of an export that was collected. The other library may still have its pointer.
type droppedLoan struct {
	buffer *buffer
	sink   *faults.Sink
}

// keep stops the memory from ever being reused, and lets its faults go on being reported.
func (l droppedLoan) keep() {
	d := l.buffer.device
	if !d.calls.acquire() {
		return // the memory has gone with its device
	}
	defer d.leave()
	d.faults.LeakSink(l.sink)
	if _, wasKept := d.neverReturned.LoadOrStore(l.buffer, true); wasKept {
		return
	}
	if block := l.buffer.block; block != nil {
		d.pool.AddLeaked(block.Size())
	} else {
		d.pool.AddLeaked(l.buffer.extent.Load().size())
	}
}

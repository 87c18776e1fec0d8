package elemwise

import (
	"context"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Stream is a [Place] whose work runs in order, and beside that of other streams. Where two
// streams use one array, the later work waits for the earlier if either writes it.
type Stream struct {
	ec        execContext
	stream    *queue.Stream
	origin    *faults.Origin
	resource  *resource
	serial    uint64
	isWrapped bool
	closed    atomic.Bool
}

// streamBytes is about what a stream keeps, in the driver and in staging memory.
const streamBytes = 1 << 20

// NewStream returns a stream for the caller to close. Streams are reused, so one for each request is cheap.
func (d *Device) NewStream() (*Stream, error) {
	return d.newStream(false, func() (*queue.Stream, error) { return d.streams.NewStream() })
}

func (d *Device) newStream(isWrapped bool, get func() (*queue.Stream, error)) (*Stream, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	stream, err := get()
	if err != nil {
		return nil, err
	}
	origin := &faults.Origin{Handle: stream.Handle()}
	s := &Stream{stream: stream, origin: origin, serial: serials.Add(1), isWrapped: isWrapped}
	s.ec = execContext{device: d, userStream: s}
	s.resource = newResource(d, s, streamBytes, func() error {
		origin.IsClosed.Store(true)
		return d.streams.Release(stream)
	})
	return s, nil
}

func (s *Stream) isNewerThan(other *Stream) bool { return other == nil || s.serial > other.serial }

func (s *Stream) place() *execContext {
	if s == nil {
		return nilExecContext
	}
	return &s.ec
}

// Sync waits for the stream's work so far, or until ctx is done. It returns the fault of
// elements that were exported on the stream, or that its work wrote to exported, wrapped or pinned memory.
func (s *Stream) Sync(ctx context.Context) error {
	if err := s.place().enter(); err != nil {
		return err
	}
	d := s.ec.device
	defer d.leave()
	return d.waitAndReport(ctx, d.faults.Escapes(s.origin), s.stream.Wait)
}

// Close lets the queued work go on, and the arrays that were made on the stream stay open.
// For a stream from [Device.WrapStream], it waits, and returns what [Stream.Sync] would. Closing again does nothing.
func (s *Stream) Close() error {
	if s == nil {
		return nil
	}
	if wasClosed := s.closed.Swap(true); wasClosed || !s.isWrapped || s.ec.device.enter() != nil {
		return s.resource.close()
	}
	d := s.ec.device
	defer d.leave()
	closeAndWait := func(context.Context) error { return s.resource.close() }
	return d.waitAndReport(context.Background(), d.faults.Escapes(s.origin), closeAndWait)
}

package elemwise

import (
	"context"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/queue"
)

// Stream is a [Place] whose work runs in order, and beside that of other streams. Where two
// streams use one array, the later work waits for the earlier if either writes it.
type Stream struct {
	at       site
	lane     *queue.Stream
	resource *resource
	serial   uint64
	closed   atomic.Bool
}

// NewStream returns a stream for the caller to close. Streams are reused, so one for each request is cheap.
func (d *Device) NewStream() (*Stream, error) {
	return d.newStream(func() (*queue.Stream, error) { return d.streams.NewStream() })
}

func (d *Device) newStream(get func() (*queue.Stream, error)) (*Stream, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	lane, err := get()
	if err != nil {
		return nil, err
	}
	s := &Stream{lane: lane, serial: serials.Add(1)}
	s.at, s.resource = site{device: d, stream: s}, newResource(d, s, func() error { return d.streams.GiveBack(lane) })
	return s, nil
}

func (s *Stream) place() *site {
	if s == nil {
		return nowhere
	}
	return &s.at
}

// Sync waits for the stream's work so far, or until ctx is done. As with [Device.Sync], a fault is not reported here.
func (s *Stream) Sync(ctx context.Context) error {
	if err := s.place().enter(); err != nil {
		return err
	}
	defer s.at.device.leave()
	return s.lane.Wait(ctx)
}

// Close lets the queued work go on, and the arrays that were made on the stream stay open.
// For a stream from [Device.WrapStream], it waits. Closing again does nothing.
func (s *Stream) Close() error {
	if s == nil {
		return nil
	}
	s.closed.Store(true)
	return s.resource.close()
}

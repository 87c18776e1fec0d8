package elemwise

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Event is a point in a stream's work. Arrays need none: it is for timing, for waiting for
// part of a stream's work, and for ordering another library's. It needs no Close.
type Event struct {
	device *Device
	mark   queue.Mark
	timer  driver.Event

	escapes faults.Escapes // of the work before it
}

// Event returns the point that the stream's work has been queued up to.
func (s *Stream) Event() (*Event, error) {
	if err := s.place().enter(); err != nil {
		return nil, err
	}
	d := s.ec.device
	defer d.leave()
	timer, err := d.driver.NewEvent(true)
	if err != nil {
		return nil, err
	}
	e := &Event{device: d, timer: timer, escapes: d.faults.Escapes(s.origin)}
	r := newResource(d, e, 0, func() error { return d.driver.DestroyEvent(timer) })
	e.mark, err = s.stream.Submit([]driver.Op{{Kind: driver.Signal, Event: timer}})
	if err = cmp.Or(err, e.mark.Fence()); err != nil {
		return nil, cmp.Or(err, r.close())
	}
	return e, nil
}

// After holds the stream's later work back until e, which may be another stream's. It does not wait itself.
func (s *Stream) After(e *Event) error {
	if err := s.place().enter(); err != nil {
		return err
	}
	defer s.ec.device.leave()
	if e == nil {
		return errs.Newf(ErrArgs, "the event is nil")
	}
	if e.device != s.ec.device {
		return errs.Newf(ErrArgs, "the event is not of the stream's device: Wait for it instead")
	}
	e.device.faults.Inherit(s.origin, e.escapes)
	return s.stream.WaitOn(e.mark)
}

// Wait waits for the stream to reach the event, or until ctx is done.
// It returns the faults that [Stream.Sync] does, of the work before the event.
func (e *Event) Wait(ctx context.Context) error {
	if e == nil || e.device == nil {
		return errs.Newf(ErrArgs, "the event is not one that a stream returned")
	}
	if err := e.device.enter(); err != nil {
		return err
	}
	defer e.device.leave()
	return e.device.waitAndReport(ctx, e.escapes, e.mark.Wait)
}

// Since waits for both events, as [Event.Wait] does, and returns the device's time from start to e.
func (e *Event) Since(ctx context.Context, start *Event) (time.Duration, error) {
	if e == nil || start == nil || e.device == nil || e.device != start.device {
		return 0, errs.Newf(ErrArgs, "an event is nil, or the two are not of one device")
	}
	if err := e.device.enter(); err != nil {
		return 0, err
	}
	defer e.device.leave()
	for _, event := range []*Event{start, e} {
		if err := e.device.waitAndReport(ctx, event.escapes, event.mark.Wait); err != nil {
			return 0, err
		}
	}
	defer runtime.KeepAlive([]*Event{start, e})
	return e.device.driver.Elapsed(start.timer, e.timer)
}

package cpu

import (
	"sync/atomic"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// An event is the last signal that was queued for it.
var events handles[driver.Event, atomic.Pointer[signal]]

// signal is a place in a stream.
type signal struct {
	stream *stream
	raised chan struct{}
	at     time.Time
	err    error
}

func (s *stream) newSignal() *signal { return &signal{stream: s, raised: make(chan struct{})} }

func (s *signal) raise(err error) {
	s.at, s.err = time.Now(), err
	close(s.raised)
}

func (s *signal) isRaised() bool {
	select {
	case <-s.raised:
		return true
	default:
		return false
	}
}

func (s *signal) wait() error {
	if !s.isRaised() {
		nudge(s.stream.hurry)
		<-s.raised
	}
	return s.err
}

func (d *device) NewEvent(bool) (driver.Event, error) {
	return events.add(new(atomic.Pointer[signal])), nil
}

func (d *device) DestroyEvent(e driver.Event) error {
	events.remove(e)
	return nil
}

func (d *device) IsSignalled(e driver.Event) (bool, error) {
	if s := events.get(e).Load(); s.isRaised() {
		return s.err == nil, s.err
	}
	return false, nil
}

func (d *device) WaitFor(e driver.Event) error { return events.get(e).Load().wait() }

func (d *device) Elapsed(start, end driver.Event) (time.Duration, error) {
	return events.get(end).Load().at.Sub(events.get(start).Load().at), nil
}

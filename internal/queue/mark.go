package queue

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Mark is one submission to a stream, and so all those before it. The zero Mark is done.
type Mark struct {
	stream *Stream
	number uint64
}

// fence is an event that was recorded after a submission.
type fence struct {
	number  uint64
	event   driver.Event
	waiters *waiters // nil if the host does not wait for it
}

type waiters struct {
	passed chan struct{}
	err    error
}

func (f *fence) wake(err error) {
	if f.waiters != nil {
		f.waiters.err = err
		close(f.waiters.passed)
		f.waiters = nil
	}
}

// IsDone reports whether the work is known to have finished. It does not ask the driver.
func (m Mark) IsDone() bool { return m.stream == nil || m.number <= m.stream.done.Load() }

// Delays reports whether conflicting work on s would have to wait for m.
func (m Mark) Delays(s *Stream) bool { return m.stream != s && !m.IsDone() }

// Fence records an event now, so that a later wait for m does not cover later work.
func (m Mark) Fence() error { return m.withFence(func(*fence) error { return nil }) }

// withFence shows f the first fence that covers m, unless m is done.
func (m Mark) withFence(f func(*fence) error) error {
	if m.IsDone() {
		return nil
	}
	s := m.stream
	// Work is booked a moment before the driver has it. It waits only for work that was booked
	// earlier, so this ends, where taking the stream's lock could deadlock.
	for tries := 0; s.queued.Load() < m.number; tries++ {
		if runtime.Gosched(); tries > 100 {
			time.Sleep(100 * time.Microsecond)
		}
	}
	s.fencing.Lock()
	defer s.fencing.Unlock()
	i := slices.IndexFunc(s.fences, func(f fence) bool { return f.number >= m.number })
	if i < 0 && !m.IsDone() {
		if err := s.addFence(); err != nil {
			return err
		}
		i = len(s.fences) - 1
	}
	if m.IsDone() {
		return nil
	}
	return f(&s.fences[i])
}

func (s *Stream) addFence() error {
	if err := s.reap(); err != nil {
		return err
	}
	if len(s.events) == 0 {
		event, err := s.set.driver.NewEvent(false)
		if err != nil {
			return err
		}
		s.events = append(s.events, event)
	}
	f := fence{number: s.queued.Load(), event: s.events[len(s.events)-1]}
	if err := s.set.driver.Queue(s.handle, &driver.Op{Kind: driver.Signal, Event: f.event}); err != nil {
		return err
	}
	s.fences, s.events = append(s.fences, f), s.events[:len(s.events)-1]
	return nil
}

// poll finds out how much of the stream's work has finished.
func (s *Stream) poll() error {
	if err := s.latest().Fence(); err != nil {
		return err
	}
	return s.pollFences()
}

func (s *Stream) pollFences() error {
	s.fencing.Lock()
	defer s.fencing.Unlock()
	return s.reap()
}

// reap drops the fences that have been passed, unless a watcher is doing that.
func (s *Stream) reap() error {
	for len(s.fences) > 0 && !s.isWatched {
		if passed, err := s.set.driver.IsSignalled(s.fences[0].event); !passed {
			return err
		}
		s.passFence()
	}
	return nil
}

func (s *Stream) passFence() {
	f := &s.fences[0]
	s.done.Store(max(s.done.Load(), f.number))
	f.wake(nil)
	s.events, s.fences = append(s.events, f.event), slices.Delete(s.fences, 0, 1)
}

// Wait waits until the work has finished, or ctx is done. However many goroutines wait
// for a stream, only its watcher is in the driver, and takes up a thread.
func (m Mark) Wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := m.pollAWhile(ctx); err != nil {
		return err
	}
	var w *waiters
	err := m.withFence(func(f *fence) error {
		if f.waiters == nil {
			f.waiters = &waiters{passed: make(chan struct{})}
		}
		if w = f.waiters; !m.stream.isWatched {
			m.stream.isWatched = true
			m.stream.set.watchers.Go(m.stream.watch)
		}
		return nil
	})
	if w == nil {
		return err
	}
	select {
	case <-w.passed:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pollAWhile spares a short wait the waking of two goroutines. One waiter for each stream does it.
func (m Mark) pollAWhile(ctx context.Context) error {
	if m.IsDone() || !m.stream.isPolled.CompareAndSwap(false, true) {
		return nil
	}
	defer m.stream.isPolled.Store(false)
	limit := 50 * time.Microsecond
	if patience := &m.stream.set.patience; patience.CompareAndSwap(true, false) {
		defer patience.Store(true)
		limit = time.Millisecond
	}
	err := m.Fence()
	for start := time.Now(); err == nil && !m.IsDone() && time.Since(start) < limit && ctx.Err() == nil; {
		err = m.stream.pollFences()
	}
	return err
}

// watch waits for each fence in turn, as far as the last that has waiters.
func (s *Stream) watch() {
	s.fencing.Lock()
	defer s.fencing.Unlock()
	for slices.ContainsFunc(s.fences, func(f fence) bool { return f.waiters != nil }) {
		event := s.fences[0].event
		s.fencing.Unlock()
		err := s.set.driver.WaitFor(event)
		s.fencing.Lock()
		if err == nil {
			s.passFence()
			continue
		}
		for i := range s.fences {
			s.fences[i].wake(err)
		}
	}
	s.isWatched = false
}

// Drain is Wait before memory is freed. After an error it tries once more, in case the work still runs.
func (m Mark) Drain() error {
	err := m.Wait(context.Background())
	if err != nil {
		_ = m.Wait(context.Background()) // the first error is the one that explains
	}
	return err
}

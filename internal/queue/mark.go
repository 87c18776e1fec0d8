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
	seq    uint64
}

// fence is an event that was recorded after a submission.
type fence struct {
	seq     uint64
	event   driver.Event
	waiters *waiters // nil if the host does not wait for it
}

// waiters is the result that goroutines wait for. Its err is set before done is closed.
type waiters struct {
	done chan struct{}
	err  error
}

func (f *fence) wake(err error) {
	if f.waiters != nil {
		f.waiters.err = err
		close(f.waiters.done)
		f.waiters = nil
	}
}

// IsDone reports whether the work is known to have finished. It does not ask the driver.
func (m Mark) IsDone() bool { return m.stream == nil || m.seq <= m.stream.done.Load() }

// Blocks reports whether conflicting work on s would have to wait for m.
func (m Mark) Blocks(s *Stream) bool { return m.stream != s && !m.IsDone() }

// Fence records an event now, so that a later wait for m does not cover later work.
func (m Mark) Fence() error { return m.withFence(func(*fence) error { return nil }) }

// withFence calls f with the first fence that covers m, unless m is done.
func (m Mark) withFence(f func(*fence) error) error {
	if m.IsDone() {
		return nil
	}
	s := m.stream
	// Work is in the histories a moment before the driver has it. It waits only for work that was
	// there earlier, so this ends, where taking the stream's lock could deadlock.
	for tries := 0; s.queued.Load() < m.seq; tries++ {
		runtime.Gosched()
		if tries > 100 {
			time.Sleep(100 * time.Microsecond)
		}
	}
	s.fenceMu.Lock()
	defer s.fenceMu.Unlock()
	i := slices.IndexFunc(s.fences, func(f fence) bool { return f.seq >= m.seq })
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
	if len(s.freeEvents) == 0 {
		event, err := s.set.driver.NewEvent(false)
		if err != nil {
			return err
		}
		s.freeEvents = append(s.freeEvents, event)
	}
	f := fence{seq: s.queued.Load(), event: s.freeEvents[len(s.freeEvents)-1]}
	if err := s.set.driver.Queue(s.handle, &driver.Op{Kind: driver.Signal, Event: f.event}); err != nil {
		return err
	}
	s.fences = append(s.fences, f)
	s.freeEvents = s.freeEvents[:len(s.freeEvents)-1]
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
	s.fenceMu.Lock()
	defer s.fenceMu.Unlock()
	return s.reap()
}

// reap drops the fences that have been signalled, unless a watcher is doing that.
func (s *Stream) reap() error {
	for len(s.fences) > 0 && !s.isWatched {
		isSignalled, err := s.set.driver.IsSignalled(s.fences[0].event)
		if !isSignalled {
			return err
		}
		s.retireFence()
	}
	return nil
}

func (s *Stream) retireFence() {
	f := &s.fences[0]
	s.done.Store(max(s.done.Load(), f.seq))
	f.wake(nil)
	s.freeEvents = append(s.freeEvents, f.event)
	s.fences = slices.Delete(s.fences, 0, 1)
}

// Wait waits until the work has finished, or ctx is done. However many goroutines wait
// for a stream, only its watcher is in the driver, and takes up a thread.
func (m Mark) Wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := m.spin(ctx); err != nil {
		return err
	}
	var w *waiters
	err := m.withFence(func(f *fence) error {
		if f.waiters == nil {
			f.waiters = &waiters{done: make(chan struct{})}
		}
		w = f.waiters
		if !m.stream.isWatched {
			m.stream.isWatched = true
			m.stream.set.watchers.Go(m.stream.watch)
		}
		return nil
	})
	if w == nil {
		return err
	}
	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// spin polls for a while, which spares a short wait the waking of two goroutines.
// One waiter for each stream does it.
func (m Mark) spin(ctx context.Context) error {
	if m.IsDone() || !m.stream.hasSpinner.CompareAndSwap(false, true) {
		return nil
	}
	defer m.stream.hasSpinner.Store(false)
	limit := 50 * time.Microsecond
	canSpinLong := &m.stream.set.canSpinLong
	if canSpinLong.CompareAndSwap(true, false) {
		defer canSpinLong.Store(true)
		limit = time.Millisecond
	}
	err := m.Fence()
	start := time.Now()
	for err == nil && !m.IsDone() && time.Since(start) < limit && ctx.Err() == nil {
		err = m.stream.pollFences()
	}
	return err
}

// watch waits for each fence in order, as far as the last that has waiters.
func (s *Stream) watch() {
	s.fenceMu.Lock()
	defer s.fenceMu.Unlock()
	for slices.ContainsFunc(s.fences, func(f fence) bool { return f.waiters != nil }) {
		event := s.fences[0].event
		s.fenceMu.Unlock()
		err := s.set.driver.WaitFor(event)
		s.fenceMu.Lock()
		if err == nil {
			s.retireFence()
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

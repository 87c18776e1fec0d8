package queue

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Stream runs work in order. It numbers each submission, from 1.
type Stream struct {
	set          *Set
	isDefault    bool // it is one of the Set's defaults
	small, large ring

	queued atomic.Uint64 // the last that the driver has
	done   atomic.Uint64 // the last that is known to have finished

	submitMu   sync.Mutex
	handle     driver.Stream
	isBorrowed bool               // the handle is another library's
	isDetached bool               // the handle must not be used
	awaited    map[*Stream]uint64 // how much of each other stream this one has waited for
	deps       []Mark             // kept between submissions, to save allocating

	fenceMu    sync.Mutex
	fences     []fence // in order
	freeEvents []driver.Event
	isWatched  bool // a goroutine is in watch
	hasSpinner atomic.Bool
}

// A stream gets a fence every so often, which keeps its count of finished work fresh. And it takes
// less work than CUDA would, since a goroutine that the driver holds back keeps a thread spinning.
const (
	fenceEvery = 256
	maxAhead   = 3 * fenceEvery
)

// newStream returns one that has no handle yet.
func newStream(set *Set) *Stream {
	return &Stream{
		set:        set,
		small:      newRing(smallStaging),
		large:      newRing(largeStaging),
		isDetached: true,
		awaited:    map[*Stream]uint64{},
	}
}

// Handle returns the driver's name for the stream.
func (s *Stream) Handle() driver.Stream {
	s.submitMu.Lock()
	defer s.submitMu.Unlock()
	return s.handle
}

func (s *Stream) latest() Mark { return Mark{s, s.queued.Load()} }

// WaitForRoom waits until the stream can take more work, or ctx is done.
func (s *Stream) WaitForRoom(ctx context.Context) error {
	done := s.done.Load()
	queued := s.queued.Load()
	if queued-done >= maxAhead {
		return Mark{s, queued - maxAhead + 1}.Wait(ctx)
	}
	return nil
}

// Submit queues some operations, after all earlier work that conflicts with their uses. After
// an error some of them may still run, and the Mark covers those. With none, it never waits for room.
func (s *Stream) Submit(ops []driver.Op, uses ...Use) (Mark, error) {
	return s.SubmitObserved(nil, ops, uses)
}

// Observer is told of a submission before any later one, so its records are in the order of the histories.
type Observer interface{ OnSubmit(work Mark) }

// SubmitObserved is Submit with an Observer, which has been told unless the Mark is zero.
func (s *Stream) SubmitObserved(observer Observer, ops []driver.Op, uses []Use) (Mark, error) {
	if len(ops) > 0 {
		if err := s.WaitForRoom(context.Background()); err != nil {
			return Mark{}, err
		}
	}
	if !s.submitMu.TryLock() {
		if s.isDefault && s.set.spreadLeft.Load() < spreadCount/2 {
			s.set.spreadLeft.Store(spreadCount)
		}
		s.submitMu.Lock()
	}
	return s.submitAndUnlock(observer, ops, uses)
}

// submitChunk is Submit for goroutines that may be sharing one caller's copy, which is not contention.
func (s *Stream) submitChunk(ctx context.Context, ops []driver.Op, uses ...Use) (Mark, error) {
	if err := s.WaitForRoom(ctx); err != nil {
		return Mark{}, err
	}
	s.submitMu.Lock()
	return s.submitAndUnlock(nil, ops, uses)
}

// SubmitAndWait is Submit and then a wait, either of which ctx can end. It never marks the Set as contended.
func (s *Stream) SubmitAndWait(ctx context.Context, ops []driver.Op, uses ...Use) error {
	work, err := s.submitChunk(ctx, ops, uses...)
	if err != nil {
		return err
	}
	return work.Wait(ctx)
}

func (s *Stream) submitAndUnlock(observer Observer, ops []driver.Op, uses []Use) (Mark, error) {
	if s.isDetached { // it was released under a call
		s.submitMu.Unlock()
		s = s.set.Main()
		s.submitMu.Lock()
	}
	work, err := s.submit(observer, ops, uses)
	s.submitMu.Unlock()
	return work, err
}

func (s *Stream) submit(observer Observer, ops []driver.Op, uses []Use) (work Mark, err error) {
	last := s.latest()
	if last.seq%fenceEvery == 0 {
		if err := last.Fence(); err != nil {
			return Mark{}, err
		}
	}

	// The order in which work enters the histories is the order in which it takes effect.
	work = Mark{s, last.seq + 1}
	deps := s.deps[:0]
	s.set.historyMu.Lock()
	for _, u := range uses {
		deps = u.record(work, deps)
	}
	if observer != nil {
		observer.OnSubmit(work)
	}
	s.set.historyMu.Unlock()

	for _, m := range deps {
		if awaitErr := s.await(m); awaitErr != nil {
			// The histories now name this work in m's place, so it must not finish first.
			err = cmp.Or(err, awaitErr, m.Drain())
		}
	}
	for i := 0; i < len(ops) && err == nil; i++ {
		err = s.set.driver.Queue(s.handle, &ops[i])
	}
	s.deps = deps
	s.queued.Store(work.seq)
	return work, err
}

// await holds the stream back until another's work is done.
func (s *Stream) await(m Mark) error {
	if m.seq <= s.awaited[m.stream] {
		return nil
	}
	return m.withFence(func(f *fence) error {
		err := s.set.driver.Queue(s.handle, &driver.Op{Kind: driver.Await, Event: f.event})
		if err == nil {
			s.awaited[m.stream] = f.seq
		}
		return err
	})
}

// WaitOn makes the stream's later work wait for m.
func (s *Stream) WaitOn(m Mark) error {
	_, err := s.Submit(nil, (&History{write: m}).Reading())
	return err
}

// Wait waits for all the stream's work so far, with any that another library has queued.
func (s *Stream) Wait(ctx context.Context) error { return s.SubmitAndWait(ctx, nil) }

func (s *Stream) fenceAll() error {
	end, err := s.Submit(nil)
	return cmp.Or(err, end.Fence())
}

// detach waits for the stream's work, after which nothing needs its handle. It destroys one of ours.
func (s *Stream) detach() (err error) {
	s.submitMu.Lock()
	defer s.submitMu.Unlock()
	if s.isDetached {
		return nil
	}
	err = s.set.driver.Sync(s.handle)
	if err != nil {
		_ = s.latest().Wait(context.Background()) // another way, should the work still be running
	}
	s.fenceMu.Lock()
	s.done.Store(s.queued.Load())
	s.fenceMu.Unlock()
	if !s.isBorrowed {
		err = cmp.Or(err, s.set.driver.DestroyStream(s.handle))
	}
	s.isDetached = true
	return err
}

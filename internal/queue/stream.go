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
	isOwn        bool
	small, large ring

	queued atomic.Uint64 // the last that the driver has
	done   atomic.Uint64 // the last that is known to have finished

	submitting sync.Mutex
	handle     driver.Stream
	isBorrowed bool               // the handle is another library's
	isVacant   bool               // the handle must not be used
	awaited    map[*Stream]uint64 // how much of each other stream this one has waited for
	before     []Mark

	fencing   sync.Mutex
	fences    []fence // in order
	events    []driver.Event
	isWatched bool
	isPolled  atomic.Bool
}

// A stream gets a fence every so often, which keeps its count of finished work fresh. And it takes
// less work than CUDA would, since a goroutine that the driver holds back keeps a thread spinning.
const (
	fenceEvery = 256
	maxAhead   = 3 * fenceEvery
)

// Handle returns the driver's name for the stream.
func (s *Stream) Handle() driver.Stream {
	s.submitting.Lock()
	defer s.submitting.Unlock()
	return s.handle
}

func (s *Stream) latest() Mark { return Mark{s, s.queued.Load()} }

// WaitForRoom waits until the stream can take more work, or ctx is done.
func (s *Stream) WaitForRoom(ctx context.Context) error {
	if done, queued := s.done.Load(), s.queued.Load(); queued-done >= maxAhead {
		return Mark{s, queued - maxAhead + 1}.Wait(ctx)
	}
	return nil
}

// Submit queues some operations, after all earlier work that conflicts with their uses. After
// an error some of them may still run, and the Mark covers those. With none, it never waits for room.
func (s *Stream) Submit(ops []driver.Op, uses ...Use) (Mark, error) {
	return s.SubmitFor(nil, ops, uses)
}

// Bookkeeper is told of work before any later work can be, so its records are in the order of the histories.
type Bookkeeper interface{ Booked(work Mark) }

// SubmitFor is Submit with a Bookkeeper, who has been told unless the Mark is zero.
func (s *Stream) SubmitFor(keeper Bookkeeper, ops []driver.Op, uses []Use) (Mark, error) {
	if len(ops) > 0 {
		if err := s.WaitForRoom(context.Background()); err != nil {
			return Mark{}, err
		}
	}
	if !s.submitting.TryLock() {
		if s.isOwn && s.set.crowd.Load() < crowdPicks/2 {
			s.set.crowd.Store(crowdPicks)
		}
		s.submitting.Lock()
	}
	return s.submitAndUnlock(keeper, ops, uses)
}

// submitPiece is Submit for goroutines that may be sharing one caller's copy, and so are no crowd.
func (s *Stream) submitPiece(ctx context.Context, ops []driver.Op, uses ...Use) (Mark, error) {
	if err := s.WaitForRoom(ctx); err != nil {
		return Mark{}, err
	}
	s.submitting.Lock()
	return s.submitAndUnlock(nil, ops, uses)
}

// SubmitAndWait is Submit and then a wait, either of which ctx can end. It never marks the Set as crowded.
func (s *Stream) SubmitAndWait(ctx context.Context, ops []driver.Op, uses ...Use) error {
	work, err := s.submitPiece(ctx, ops, uses...)
	if err != nil {
		return err
	}
	return work.Wait(ctx)
}

func (s *Stream) submitAndUnlock(keeper Bookkeeper, ops []driver.Op, uses []Use) (Mark, error) {
	if s.isVacant { // it was given back under a call
		s.submitting.Unlock()
		s = s.set.Main()
		s.submitting.Lock()
	}
	work, err := s.submit(keeper, ops, uses)
	s.submitting.Unlock()
	return work, err
}

func (s *Stream) submit(keeper Bookkeeper, ops []driver.Op, uses []Use) (work Mark, err error) {
	last := s.latest()
	if last.number%fenceEvery == 0 {
		if err := last.Fence(); err != nil {
			return Mark{}, err
		}
	}

	// The order in which work is booked is the order in which it takes effect.
	work, before := Mark{s, last.number + 1}, s.before[:0]
	s.set.book.Lock()
	for _, u := range uses {
		before = u.note(work, before)
	}
	if keeper != nil {
		keeper.Booked(work)
	}
	s.set.book.Unlock()

	for _, m := range before {
		if awaitErr := s.await(m); awaitErr != nil {
			// The histories now name this work in m's place, so it must not finish first.
			err = cmp.Or(err, awaitErr, m.Drain())
		}
	}
	for i := 0; i < len(ops) && err == nil; i++ {
		err = s.set.driver.Queue(s.handle, &ops[i])
	}
	s.before = before
	s.queued.Store(work.number)
	return work, err
}

// await holds the stream back until another's work is done.
func (s *Stream) await(m Mark) error {
	if m.number <= s.awaited[m.stream] {
		return nil
	}
	return m.withFence(func(f *fence) error {
		err := s.set.driver.Queue(s.handle, &driver.Op{Kind: driver.Await, Event: f.event})
		if err == nil {
			s.awaited[m.stream] = f.number
		}
		return err
	})
}

// Follow makes the stream's later work wait for m.
func (s *Stream) Follow(m Mark) error {
	_, err := s.Submit(nil, (&History{write: m}).Reading())
	return err
}

// Wait waits for all the stream's work so far, with any that another library has queued.
func (s *Stream) Wait(ctx context.Context) error { return s.SubmitAndWait(ctx, nil) }

func (s *Stream) fenceAll() error {
	end, err := s.Submit(nil)
	return cmp.Or(err, end.Fence())
}

// vacate waits for the stream's work, after which nothing needs its handle. It destroys one of ours.
func (s *Stream) vacate() (err error) {
	s.submitting.Lock()
	defer s.submitting.Unlock()
	if s.isVacant {
		return nil
	}
	if err = s.set.driver.Sync(s.handle); err != nil {
		_ = s.latest().Wait(context.Background()) // another way, should the work still be running
	}
	s.fencing.Lock()
	s.done.Store(s.queued.Load())
	s.fencing.Unlock()
	if !s.isBorrowed {
		err = cmp.Or(err, s.set.driver.DestroyStream(s.handle))
	}
	s.isVacant = true
	return err
}

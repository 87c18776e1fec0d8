// Package queue orders a device's work. Each piece of memory has a [History] of the work
// that last wrote and read it, and work on another stream is made to wait for that.
//
// Submitting costs no call to the driver but the work's own. An event is recorded only when
// something has to wait, and so it may stand for later work of that stream too.
package queue

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Set is all the streams of one device. Any goroutine may use it and them.
type Set struct {
	driver driver.Device

	// own take the work that names no stream. The driver launches on several streams at
	// once, but on one it is slower from many threads than from one. So all such work
	// goes to the first, until goroutines meet there.
	own   [8]*Stream
	crowd atomic.Int32 // how many more picks spread over them
	aside *Stream
	probe probe

	// book guards every History, and turn. It is never held during a call to the driver.
	book sync.Mutex
	turn int

	mu            sync.Mutex
	all           []*Stream
	spare, vacant []*Stream // those given back that have a handle, and that have none

	watchers sync.WaitGroup
	// patience lets one waiter at a time poll for longer. It then keeps a processor from other goroutines.
	patience atomic.Bool
}

// crowdPicks is how long work is spread for, after goroutines last met on a stream.
const crowdPicks = 4096

// Open makes a device's own streams. The caller closes the Set, even after an error.
func Open(device driver.Device) (set *Set, err error) {
	set = &Set{driver: device}
	set.patience.Store(device.Info().Backend != "cpu" && runtime.GOMAXPROCS(0) >= 4) // a GPU's watcher would spin too
	for i := range set.own {
		if set.own[i], err = set.NewStream(); err != nil {
			return set, err
		}
		set.own[i].isOwn = true
	}
	if set.aside, err = set.NewStream(); err != nil {
		return set, err
	}
	return set, set.openProbe()
}

// Main returns the stream for work that names none, unless the Set is crowded.
func (set *Set) Main() *Stream { return set.own[0] }

// Aside returns a stream that no kernel runs on, for short jobs.
func (set *Set) Aside() *Stream { return set.aside }

// IsCrowded reports whether work that names no stream should go where Spread says.
func (set *Set) IsCrowded() bool { return set.crowd.Load() > 0 }

// Spread picks a stream for work that names none: one that is still writing its memory,
// where it needs no event, or else the next in turn.
func (set *Set) Spread(uses []Use) *Stream {
	set.crowd.Add(-1)
	set.book.Lock()
	defer set.book.Unlock()
	for _, u := range slices.Backward(uses) { // outputs come last
		if m := u.write; !m.IsDone() && m.stream.isOwn && m.stream != set.Main() {
			return m.stream
		}
	}
	set.turn++
	return set.own[1+set.turn%(len(set.own)-1)]
}

// maxBusySpares is how many streams may have been given back with work left, before one is shared.
const maxBusySpares = 64

// NewStream returns a stream that has no work left, unless the device is far behind.
func (set *Set) NewStream() (*Stream, error) {
	if s, err := set.takeSpare(); s != nil || err != nil {
		return s, err
	}
	handle, err := set.driver.NewStream() // which at times waits for running kernels
	if err != nil {
		return nil, err
	}
	return set.occupy(handle, false), nil
}

// takeSpare returns nil if a new stream would be better.
func (set *Set) takeSpare() (*Stream, error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for i, s := range set.spare[:min(len(set.spare), maxBusySpares)] {
		if err := s.poll(); err != nil {
			return nil, err
		}
		if s.latest().IsDone() {
			set.spare = slices.Delete(set.spare, i, i+1)
			return s, nil
		}
	}
	if len(set.spare) < maxBusySpares {
		return nil, nil
	}
	oldest := set.spare[0]
	set.spare = slices.Delete(set.spare, 0, 1)
	return oldest, nil
}

// Borrow returns a Stream for another library's. Giving it back waits for its work.
func (set *Set) Borrow(handle driver.Stream) (*Stream, error) {
	if err := set.driver.CheckStream(handle); err != nil {
		return nil, err
	}
	return set.occupy(handle, true), nil
}

// occupy gives a handle a Stream. Those are never dropped, since histories go on naming them.
func (set *Set) occupy(handle driver.Stream, isBorrowed bool) *Stream {
	set.mu.Lock()
	defer set.mu.Unlock()
	if len(set.vacant) == 0 {
		s := &Stream{set: set, isVacant: true, awaited: map[*Stream]uint64{}, small: newRing(smallStage), large: newRing(largeStage)}
		set.all, set.vacant = append(set.all, s), append(set.vacant, s)
	}
	s := set.vacant[len(set.vacant)-1]
	set.vacant = set.vacant[:len(set.vacant)-1]
	s.submitting.Lock()
	defer s.submitting.Unlock()
	s.handle, s.isBorrowed, s.isVacant = handle, isBorrowed, false
	return s
}

// GiveBack keeps a stream for reuse. Work may still be submitted to it.
func (set *Set) GiveBack(s *Stream) error {
	if s.isBorrowed {
		return set.vacate(s)
	}
	err := s.fenceAll()
	set.mu.Lock()
	defer set.mu.Unlock()
	set.spare = append(set.spare, s)
	return err
}

func (set *Set) vacate(s *Stream) error {
	err := s.vacate()
	set.mu.Lock()
	defer set.mu.Unlock()
	set.vacant = append(set.vacant, s)
	return err
}

func (set *Set) streams() []*Stream {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.Clone(set.all)
}

// Wait waits for all that has been submitted so far.
func (set *Set) Wait(ctx context.Context) error {
	var marks []Mark
	for _, s := range set.streams() {
		marks = append(marks, s.latest())
		if err := s.latest().Fence(); err != nil { // now, so that later work is not waited for
			return err
		}
	}
	return WaitAll(ctx, marks)
}

// Poll finds out how much of each stream's work has finished.
func (set *Set) Poll() (err error) {
	for _, s := range set.streams() {
		err = cmp.Or(err, s.poll())
	}
	return err
}

// Trim destroys the spare streams, and unpins the staging memory that is not in use.
func (set *Set) Trim() (err error) {
	set.mu.Lock()
	spare := set.spare
	set.spare = nil
	set.mu.Unlock()
	for _, s := range spare {
		err = cmp.Or(err, set.vacate(s))
	}
	for _, s := range set.streams() {
		err = cmp.Or(err, s.small.trim(set), s.large.trim(set))
	}
	return err
}

// Close waits for every stream's work, whatever fails, and releases them all. Nothing may be submitted afterwards.
func (set *Set) Close() (err error) {
	err = set.closeProbe()
	for _, s := range set.all {
		err = cmp.Or(err, s.vacate())
	}
	set.watchers.Wait()
	for _, s := range set.all {
		for _, f := range s.fences {
			s.events = append(s.events, f.event)
		}
		for _, event := range s.events {
			err = cmp.Or(err, set.driver.DestroyEvent(event))
		}
	}
	return cmp.Or(err, set.Trim())
}

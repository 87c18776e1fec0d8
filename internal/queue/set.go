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

	// defaults take the work that names no stream. The driver launches on several streams at
	// once, but on one it is slower from many threads than from one. So all such work
	// goes to the first, until goroutines contend for it.
	defaults   [8]*Stream
	spreadLeft atomic.Int32 // how many more submissions are spread over them
	aux        *Stream
	probe      probe

	// historyMu guards every History, and roundRobin. It is never held during a call to the driver.
	historyMu  sync.Mutex
	roundRobin int

	mu       sync.Mutex
	all      []*Stream
	free     []*Stream // released, and with a handle
	detached []*Stream // released, and with none

	watchers sync.WaitGroup
	// canSpinLong lets one waiter at a time poll for longer. It then keeps a processor from other goroutines.
	canSpinLong atomic.Bool
}

// spreadCount is how many submissions are spread, after goroutines last contended for a stream.
const spreadCount = 4096

// Open makes a device's default streams. The caller closes the Set, even after an error.
func Open(device driver.Device) (set *Set, err error) {
	set = &Set{driver: device}
	isGPU := device.Info().Backend != "cpu" // where the watcher would spin too
	set.canSpinLong.Store(isGPU && runtime.GOMAXPROCS(0) >= 4)
	for i := range set.defaults {
		if set.defaults[i], err = set.NewStream(); err != nil {
			return set, err
		}
		set.defaults[i].isDefault = true
	}
	if set.aux, err = set.NewStream(); err != nil {
		return set, err
	}
	return set, set.openProbe()
}

// Main returns the stream for work that names none, unless the Set is contended.
func (set *Set) Main() *Stream { return set.defaults[0] }

// Aux returns a stream that no kernel runs on, for short jobs.
func (set *Set) Aux() *Stream { return set.aux }

// IsContended reports whether work that names no stream should go where Spread says.
func (set *Set) IsContended() bool { return set.spreadLeft.Load() > 0 }

// Spread picks a stream for work that names none: one that is still writing its memory,
// where it needs no event, or else the next, round robin.
func (set *Set) Spread(uses []Use) *Stream {
	set.spreadLeft.Add(-1)
	set.historyMu.Lock()
	defer set.historyMu.Unlock()
	for _, u := range slices.Backward(uses) { // outputs come last
		writer := u.write.stream
		if !u.write.IsDone() && writer.isDefault && writer != set.Main() {
			return writer
		}
	}
	set.roundRobin++
	return set.defaults[1+set.roundRobin%(len(set.defaults)-1)]
}

// maxBusyFree is how many streams may have been released with work left, before one is shared.
const maxBusyFree = 64

// NewStream returns a stream that has no work left, unless the device is far behind.
func (set *Set) NewStream() (*Stream, error) {
	if s, err := set.takeFree(); s != nil || err != nil {
		return s, err
	}
	handle, err := set.driver.NewStream() // which at times waits for running kernels
	if err != nil {
		return nil, err
	}
	return set.attach(handle, false), nil
}

// takeFree returns nil if a new stream would be better.
func (set *Set) takeFree() (*Stream, error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for i, s := range set.free[:min(len(set.free), maxBusyFree)] {
		if err := s.poll(); err != nil {
			return nil, err
		}
		if s.latest().IsDone() {
			set.free = slices.Delete(set.free, i, i+1)
			return s, nil
		}
	}
	if len(set.free) < maxBusyFree {
		return nil, nil
	}
	oldest := set.free[0]
	set.free = slices.Delete(set.free, 0, 1)
	return oldest, nil
}

// Borrow returns a Stream for another library's. Releasing it waits for its work.
func (set *Set) Borrow(handle driver.Stream) (*Stream, error) {
	if err := set.driver.CheckStream(handle); err != nil {
		return nil, err
	}
	return set.attach(handle, true), nil
}

// attach gives a handle a Stream. Those are never dropped, since histories go on naming them.
func (set *Set) attach(handle driver.Stream, isBorrowed bool) *Stream {
	set.mu.Lock()
	defer set.mu.Unlock()
	if len(set.detached) == 0 {
		s := newStream(set)
		set.all = append(set.all, s)
		set.detached = append(set.detached, s)
	}
	s := set.detached[len(set.detached)-1]
	set.detached = set.detached[:len(set.detached)-1]
	s.submitMu.Lock()
	defer s.submitMu.Unlock()
	s.handle = handle
	s.isBorrowed = isBorrowed
	s.isDetached = false
	return s
}

// Release keeps a stream for reuse. Work may still be submitted to it.
func (set *Set) Release(s *Stream) error {
	if s.isBorrowed {
		return set.detach(s)
	}
	err := s.fenceAll()
	set.mu.Lock()
	defer set.mu.Unlock()
	set.free = append(set.free, s)
	return err
}

func (set *Set) detach(s *Stream) error {
	err := s.detach()
	set.mu.Lock()
	defer set.mu.Unlock()
	set.detached = append(set.detached, s)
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

// Trim destroys the free streams, and unpins the staging memory that is not in use.
func (set *Set) Trim() (err error) {
	set.mu.Lock()
	free := set.free
	set.free = nil
	set.mu.Unlock()
	for _, s := range free {
		err = cmp.Or(err, set.detach(s))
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
		err = cmp.Or(err, s.detach())
	}
	set.watchers.Wait()
	for _, s := range set.all {
		for _, f := range s.fences {
			s.freeEvents = append(s.freeEvents, f.event)
		}
		for _, event := range s.freeEvents {
			err = cmp.Or(err, set.driver.DestroyEvent(event))
		}
	}
	return cmp.Or(err, set.Trim())
}

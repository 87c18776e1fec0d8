// Package faults brings a kernel's fault from the device to whoever reads what it spoilt.
//
// A call that can fault gets a ticket, with a status slot of its own in device memory. The
// elements that it writes hold the ticket, and pass it on to whatever is computed from them.
// Nothing is read back until some of those are waited for. They keep a fault until they are
// written again or cleared, but its slot is free as soon as it has been read.
package faults

import (
	"context"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/status"
)

const (
	// SlotBytes is the size of one status.
	SlotBytes = int(unsafe.Sizeof(status.Status{}))
	// MaxChecks is the most slots that one submission may reserve.
	MaxChecks = 256
	// slots is how many calls can be unsettled before one has to read them back.
	slots = 4096
	// maxUnsettled is the same for all tickets, with those that have no slot.
	maxUnsettled = 2 * slots
)

// Log is the tickets of one device. Any goroutine may use it.
type Log struct {
	driver  driver.Device
	streams *queue.Set
	reading chan struct{} // held to read or clear slots

	// These are guarded by reading. The memory is not the pool's, so no limit can keep a fault from being reported.
	memory  uint64
	history queue.History
	dirty   []int // the slots that are free but for being cleared

	mu           sync.Mutex // also guards every ticket, Holder and Outlet
	free         []int
	unsettled    []*ticket // each after its earlier ones
	shouldSettle bool      // before the next call
	departures   []*departure
	pruneAt      int // a length of departures
}

// Program is code that can fault. Its values must be comparable.
type Program interface {
	// Fault returns what a status means, or nil.
	Fault(status.Status) error
}

// Check is a slot, with the program that reports in it.
type Check struct {
	Program Program
	Addr    uint64
	slot    int
}

// NewLog returns an empty log.
func NewLog(device driver.Device, streams *queue.Set) *Log {
	return &Log{driver: device, streams: streams, reading: make(chan struct{}, 1)}
}

// Reserve gives each check a slot of zeros. The caller must pass them to [Log.Note].
func (l *Log) Reserve(checks []Check) error {
	for tries := 0; !l.tryReserve(checks); tries++ {
		if err := l.makeRoom(tries > 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) tryReserve(checks []Check) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.free) < len(checks) || len(l.unsettled) >= maxUnsettled || l.shouldSettle {
		l.shouldSettle = false
		return false
	}
	for i := range checks {
		slot := l.free[len(l.free)-1]
		checks[i].slot, checks[i].Addr, l.free = slot, l.address(slot), l.free[:len(l.free)-1]
	}
	return true
}

func (l *Log) address(slot int) uint64 { return l.memory + uint64(slot*SlotBytes) }

// makeRoom frees the slots of finished work. It waits for no stream in particular, since any may be slow.
func (l *Log) makeRoom(mustWait bool) error {
	ctx := context.Background()
	if mustWait {
		time.Sleep(200 * time.Microsecond)
	}
	if err := l.streams.Poll(); err != nil {
		return err
	}
	l.reading <- struct{}{}
	defer func() { <-l.reading }()
	if l.memory == 0 {
		memory, err := l.driver.Alloc(slots * SlotBytes)
		if err != nil {
			return err
		}
		l.memory = memory
		for slot := range slots {
			l.dirty = append(l.dirty, slot)
		}
	}
	if err := l.settle(ctx); err != nil {
		return err
	}
	return l.clear(ctx)
}

// clear zeroes the dirty slots, a run at a time.
func (l *Log) clear(ctx context.Context) error {
	if len(l.dirty) == 0 {
		return nil
	}
	slices.Sort(l.dirty)
	var ops []driver.Op
	for i, slot := range l.dirty {
		if i == 0 || slot != l.dirty[i-1]+1 {
			ops = append(ops, driver.Op{Kind: driver.Zero, Dst: l.address(slot)})
		}
		ops[len(ops)-1].Size += SlotBytes
	}
	if err := l.streams.Aside().SubmitAndWait(ctx, ops, l.history.Writing()); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free, l.dirty = append(l.free, l.dirty...), l.dirty[:0]
	return nil
}

// settle reads the slots of all the work that is known to have finished. The caller holds reading.
func (l *Log) settle(ctx context.Context) error {
	ready := l.ready(nil)
	if err := l.streams.Aside().Download(ctx, ready.bytes(), l.address(ready.first), &l.history); err != nil {
		return err
	}
	l.record(ready)
	return nil
}

// batch is some tickets to settle, and the statuses in a run of slots that has all of theirs.
type batch struct {
	tickets  []*ticket
	first    int
	statuses []status.Status
}

func (b batch) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(b.statuses))), len(b.statuses)*SlotBytes)
}

// record settles a batch whose statuses have been read. The caller holds reading.
func (l *Log) record(b batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range b.tickets {
		if t.isSettled() {
			continue // by another goroutine, so its slot may have been another call's when it was read
		}
		t.fault = t.inherited()
		switch {
		case t.Program == nil:
		case b.statuses[t.slot-b.first] == status.Status{}:
			l.free = append(l.free, t.slot)
		default:
			l.dirty = append(l.dirty, t.slot)
			if err := t.Program.Fault(b.statuses[t.slot-b.first]); err != nil {
				t.fault = &fault{err: err}
			}
		}
		*t = ticket{fault: t.fault}
	}
	l.unsettled = slices.DeleteFunc(l.unsettled, (*ticket).isSettled)
}

// ready returns the unsettled tickets whose work has finished, or is queued on a stream, which may be nil.
func (l *Log) ready(on *queue.Stream) batch {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Work may finish meanwhile. Going backwards, the earlier tickets of one that is ready are then ready too.
	var tickets []*ticket
	first, end := slots, 0
	for _, t := range slices.Backward(l.unsettled) {
		if slices.ContainsFunc(t.marks, func(m queue.Mark) bool { return m.Delays(on) }) {
			continue
		}
		if tickets = append(tickets, t); t.Program != nil {
			first, end = min(first, t.slot), max(end, t.slot+1)
		}
	}
	slices.Reverse(tickets)
	return batch{tickets, first, make([]status.Status, max(end-first, 0))}
}

// Close frees the slots, once all work has finished.
func (l *Log) Close() error {
	if l.memory == 0 {
		return nil
	}
	return l.driver.Free(l.memory)
}

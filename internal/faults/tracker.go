// Package faults brings a kernel's fault from the device to whoever reads the data that it affects.
//
// This is taint tracking. A call that can fault gets a status slot of its own in device memory, and
// taints the elements that it writes. They pass the taint on to whatever is computed from them.
// Nothing is read back until some of those are waited for. The taint is then resolved, as clean or as
// a fault, and its slot is free. Elements keep a fault until they are written again or cleared.
//
// A sink is memory that others can read without a wait. A taint that reaches one has escaped,
// and the wait for its stream reports it too.
package faults

import (
	"context"
	"sync"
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
	// numSlots is how many calls can be unresolved before one has to read them back.
	numSlots = 4096
	// maxUnresolved is the same for all taints, including those that have no slot.
	maxUnresolved = 2 * numSlots
	// minPruneLen is the length below which a list is not worth pruning.
	minPruneLen = 2048
)

// Tracker has the taints of one device. Any goroutine may use it.
type Tracker struct {
	driver   driver.Device
	streams  *queue.Set
	slotLock chan struct{} // held to read or clear slots; a channel, so that a wait for it can be cancelled

	// These are guarded by slotLock. The memory is not the pool's, so no limit can keep a fault from being reported.
	memory  uint64
	history queue.History
	dirty   []int // the slots that are free once they have been cleared

	mu            sync.Mutex // also guards every taint, table and sink
	free          []int
	unresolved    []*taint // each after its sources
	shouldResolve bool     // before the next call
	escapes       []*escape
	pruneAt       int // a length of escapes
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

// NewTracker returns one that has no taints, and no device memory until a slot is reserved.
func NewTracker(device driver.Device, streams *queue.Set) *Tracker {
	return &Tracker{driver: device, streams: streams, slotLock: make(chan struct{}, 1)}
}

func (tr *Tracker) withSlotLock(ctx context.Context, f func() error) error {
	select {
	case tr.slotLock <- struct{}{}:
		defer func() { <-tr.slotLock }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close frees the slots, once all work has finished.
func (tr *Tracker) Close() error {
	if tr.memory == 0 {
		return nil
	}
	return tr.driver.Free(tr.memory)
}

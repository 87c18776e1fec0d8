package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpuelem/gpuelem/internal/native"
)

const (
	stackBytes = 256 << 10
	// slotBytes is shim::SLOT_BYTES. The lower half is a guard, since a large frame could step over one page.
	slotBytes = 2 * stackBytes
	// A stack and its guard are two mappings, and Linux allows a process 65,530 by default.
	maxStacks = 16384
)

// stacks serves all devices, because the limit on mappings is the process's.
var stacks = newStackPool(maxStacks)

// stackSet is a stack for each fiber of a block, in slots aligned to their size.
type stackSet struct {
	mapping, slots []byte
}

func mapStacks(count int) (stackSet, error) {
	mapping, err := native.Reserve((count + 1) * slotBytes)
	if err != nil {
		return stackSet{}, err
	}
	toAligned := -uintptr(unsafe.Pointer(&mapping[0])) % slotBytes
	set := stackSet{mapping, mapping[toAligned:][:count*slotBytes]}
	for slot := range slices.Chunk(set.slots, slotBytes) {
		if err := native.Allow(slot[slotBytes-stackBytes:]); err != nil {
			return stackSet{}, errors.Join(err, native.Unmap(mapping))
		}
	}
	return set, nil
}

func (s stackSet) count() int { return len(s.slots) / slotBytes }

func (s stackSet) address() uint64 { return uint64(uintptr(unsafe.Pointer(&s.slots[0]))) }

// stackPool keeps stacks between launches, as mapping them costs far more than a small launch.
type stackPool struct {
	mu       sync.Mutex
	returned sync.Cond
	idle     []stackSet // the warmest last
	room     int        // how many more stacks may be mapped
}

func newStackPool(limit int) *stackPool {
	p := &stackPool{room: limit}
	p.returned.L = &p.mu
	return p
}

// get returns at least count stacks. At the limit it waits, which cannot deadlock:
// a block waits only for those that have started, and they have their stacks.
func (p *stackPool) get(count int) (stackSet, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		for i, set := range slices.Backward(p.idle) {
			if set.count() >= count {
				p.idle = slices.Delete(p.idle, i, i+1)
				return set, nil
			}
		}
		switch {
		case count <= p.room:
			set, err := mapStacks(count)
			if err != nil {
				return stackSet{}, fmt.Errorf("mapping stacks for %d threads: %w", count, err)
			}
			p.room -= count
			return set, nil
		case len(p.idle) > 0:
			if err := p.unmapIdleLocked(); err != nil {
				return stackSet{}, err
			}
		default:
			p.returned.Wait()
		}
	}
}

func (p *stackPool) put(set stackSet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, set)
	p.returned.Broadcast()
}

// unmapIdle releases the stacks that no block is running on.
func (p *stackPool) unmapIdle() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unmapIdleLocked()
}

func (p *stackPool) unmapIdleLocked() (err error) {
	for _, set := range p.idle {
		err = cmp.Or(err, native.Unmap(set.mapping))
		p.room += set.count()
	}
	p.idle = nil
	return err
}

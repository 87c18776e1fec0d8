package faults

import (
	"context"
	"slices"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Reserve gives each check a slot of zeros. The caller must pass them to [Tracker.Record].
func (tr *Tracker) Reserve(checks []Check) error {
	for tries := 0; !tr.tryReserve(checks); tries++ {
		if tries > 0 {
			time.Sleep(200 * time.Microsecond)
		}
		if err := tr.reclaimSlots(); err != nil {
			return err
		}
	}
	return nil
}

func (tr *Tracker) tryReserve(checks []Check) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if len(tr.free) < len(checks) || len(tr.unresolved) >= maxUnresolved || tr.shouldResolve {
		tr.shouldResolve = false
		return false
	}
	for i := range checks {
		slot := tr.free[len(tr.free)-1]
		tr.free = tr.free[:len(tr.free)-1]
		checks[i].slot = slot
		checks[i].Addr = tr.address(slot)
	}
	return true
}

func (tr *Tracker) address(slot int) uint64 { return tr.memory + uint64(slot*SlotBytes) }

// reclaimSlots frees the slots of finished work. It waits for no stream in particular, since any may be slow.
func (tr *Tracker) reclaimSlots() error {
	if err := tr.streams.Poll(); err != nil {
		return err
	}
	ctx := context.Background()
	return tr.withSlotLock(ctx, func() error {
		if err := tr.allocateSlots(); err != nil {
			return err
		}
		if err := tr.resolveFinished(ctx); err != nil {
			return err
		}
		return tr.clearDirty(ctx)
	})
}

// allocateSlots does nothing once it has succeeded.
func (tr *Tracker) allocateSlots() error {
	if tr.memory != 0 {
		return nil
	}
	memory, err := tr.driver.Alloc(numSlots * SlotBytes)
	if err != nil {
		return err
	}
	tr.memory = memory
	for slot := range numSlots {
		tr.dirty = append(tr.dirty, slot)
	}
	return nil
}

// clearDirty zeroes the dirty slots, with one operation for each contiguous range of them.
func (tr *Tracker) clearDirty(ctx context.Context) error {
	if len(tr.dirty) == 0 {
		return nil
	}
	slices.Sort(tr.dirty)
	var ops []driver.Op
	for i, slot := range tr.dirty {
		if i == 0 || slot != tr.dirty[i-1]+1 {
			ops = append(ops, driver.Op{Kind: driver.Zero, Dst: tr.address(slot)})
		}
		ops[len(ops)-1].Size += SlotBytes
	}
	if err := tr.streams.Aux().SubmitAndWait(ctx, ops, tr.history.Writing()); err != nil {
		return err
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.free = append(tr.free, tr.dirty...)
	tr.dirty = tr.dirty[:0]
	return nil
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/pool"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// task is some operations, with all the memory that they use. Its maker holds that until it is submitted.
type task struct {
	ops     []driver.Op
	touches []touch
	blocks  []*pool.Block // tables and scratch memory

	// checks has each program that can fault. A call's launches take their status as the last
	// parameter. A graph's have theirs at statuses, from where they are copied.
	checks   []faults.Check
	statuses uint64

	uses     []queue.Use
	accesses []faults.Access
}

// touch is how a task uses an array. One that it writes and does not read has every element set.
type touch struct {
	*Array
	reads, writes bool
}

// copyTask copies the bytes of one dense array to another.
func copyTask(dst, src *Array) *task {
	t := &task{touches: []touch{{src, true, false}, {dst, false, true}}}
	t.addCopy(dst, src)
	return t
}

func (t *task) addCopy(dst, src *Array) {
	if size := src.Size() * src.dtype.Size(); size > 0 {
		t.ops = append(t.ops, driver.Op{Kind: driver.Copy, Dst: dst.address(), Src: src.address(), Size: size})
	}
}

// submit queues a task on a lane, or records it.
func (at *site) submit(lane *queue.Stream, t *task) error {
	if at.recording != nil {
		return at.recording.add(t)
	}
	mayFault := len(t.checks) > 0
	t.uses = t.uses[:0]
	for _, u := range t.touches {
		b := u.buffer
		if b.recording.Load() != nil {
			return errBeingRecorded
		}
		t.uses, mayFault = append(t.uses, queue.Use{History: b.history, Writes: u.writes}), mayFault || !b.faults.IsEmpty()
	}
	for _, block := range t.blocks {
		t.uses = append(t.uses, block.History.Writing())
	}
	if mayFault {
		return t.submitNoted(lane, at.device.faults)
	}
	_, err := lane.Submit(t.ops, t.uses...)
	return err
}

// submitNoted is for a task that can fault, or whose arrays may have been spoilt.
func (t *task) submitNoted(lane *queue.Stream, log *faults.Log) error {
	if err := log.Reserve(t.checks); err != nil {
		return err
	}
	ops := t.ops
	for i, check := range t.checks {
		if t.statuses == 0 {
			reportAt(check.Addr, ops)
		} else {
			ops = append(ops, driver.Op{Kind: driver.Copy, Dst: check.Addr, Src: t.statuses + uint64(i*faults.SlotBytes), Size: faults.SlotBytes})
		}
	}
	work, err := lane.Submit(ops, t.uses...)
	for _, u := range t.touches {
		t.accesses = append(t.accesses, faults.Access{Holder: &u.buffer.faults, Region: u.layout, Reads: u.reads, Writes: u.writes && err == nil})
	}
	log.Note(work, t.checks, t.accesses)
	t.accesses = emptied(t.accesses)
	return err
}

func reportAt(status uint64, ops []driver.Op) {
	for _, op := range ops {
		if op.Kind == driver.Launch {
			op.Params[len(op.Params)-1] = status
		}
	}
}

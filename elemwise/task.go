package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/pool"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// task is some operations, with all the memory that they use. Its maker holds that until it is submitted.
type task struct {
	ops      []driver.Op
	accesses []access
	blocks   []*pool.Block // temporaries, tables and scratch memory

	// A call's launches are the steps of its plan, and share their parameters with it.
	program *program
	plan    *codegen.Plan

	// checks has each program that can fault. A call's launches are told where its
	// status is. A graph's have theirs at statuses, from where they are copied.
	checks   []faults.Check
	statuses uint64
	steps    []faults.Step // a graph's calls

	work          queue.Mark // once it is submitted
	tracker       *faults.Tracker
	origin        *faults.Origin
	uses          []queue.Use
	faultAccesses []faults.Access // kept for its memory
}

// access is how a task uses an array. One that it writes and does not read has every element set.
type access struct {
	*Array
	reads, writes bool
}

// overwriteTask is some operations that set every element of dst, and use no other array.
func overwriteTask(dst *Array, ops ...driver.Op) *task {
	return &task{ops: ops, accesses: []access{{Array: dst, writes: true}}}
}

// copyTask copies the bytes of one dense array to another.
func copyTask(dst, src *Array) *task {
	t := &task{accesses: []access{{Array: src, reads: true}, {Array: dst, writes: true}}}
	t.addCopy(dst, src)
	return t
}

// reset empties a call's task, and keeps its slices for the next.
func (t *task) reset() {
	t.resetWork()
	t.blocks = emptied(t.blocks)
}

// resetWork is reset for a task that still needs its blocks.
func (t *task) resetWork() {
	t.ops, t.checks = t.ops[:0], t.checks[:0]
	t.accesses = emptied(t.accesses)
}

func (t *task) addCopy(dst, src *Array) {
	if size := src.Size() * src.dtype.Size(); size > 0 {
		t.ops = append(t.ops, driver.Op{Kind: driver.Copy, Dst: dst.address(), Src: src.address(), Size: size})
	}
}

// submit queues a task on a stream, or records it.
func (ec *execContext) submit(stream *queue.Stream, t *task) error {
	if ec.recording != nil {
		return ec.recording.add(t)
	}
	if err := ec.checkNotUnrecorded(); err != nil {
		return err
	}
	t.tracker, t.uses = ec.device.faults, t.uses[:0]
	for _, a := range t.accesses {
		if a.buffer.recording.Load() != nil {
			return errBeingRecorded
		}
		t.uses = append(t.uses, queue.Use{History: a.buffer.history, Writes: a.writes})
	}
	for _, block := range t.blocks {
		t.uses = append(t.uses, block.History.Writing())
	}
	ops := t.ops
	if t.mayFault() {
		if err := ec.device.pool.RetryIfFull(func() error { return t.tracker.Reserve(t.checks) }); err != nil {
			return err
		}
		ops = t.reportingOps()
	}
	t.origin = ec.origin()
	work, err := stream.SubmitObserved(t, ops, t.uses)
	t.work = work
	if work == (queue.Mark{}) {
		t.tracker.Record(work, nil, t.checks, nil) // which gives the slots back
	}
	return err
}

// mayFault reports whether the task can fault, or its arrays are tainted.
func (t *task) mayFault() bool {
	for _, a := range t.accesses {
		if !a.buffer.faults.IsEmpty() {
			return true
		}
	}
	return len(t.checks) > 0
}

// reportingOps returns operations that leave each check's status in its slot.
func (t *task) reportingOps() []driver.Op {
	ops := t.ops
	for i, check := range t.checks {
		if t.statuses != 0 {
			status := t.statuses + uint64(i*faults.SlotBytes)
			ops = append(ops, driver.Op{Kind: driver.Copy, Dst: check.Addr, Src: status, Size: faults.SlotBytes})
		} else {
			t.plan.Relocate(codegen.StatusMemory, check.Addr)
		}
	}
	return ops
}

// OnSubmit passes on the faults of the work that was submitted before.
func (t *task) OnSubmit(work queue.Mark) {
	switch {
	case !t.mayFault():
	case t.steps != nil:
		t.tracker.Record(work, t.origin, t.checks, t.steps)
	default:
		step := t.asStep(t.faultAccesses)
		t.tracker.Record(work, t.origin, t.checks, []faults.Step{step})
		t.faultAccesses = emptied(step.Accesses)
	}
}

// asStep describes a task that is not a graph's, and so has at most one check.
func (t *task) asStep(accesses []faults.Access) faults.Step {
	for _, a := range t.accesses {
		accesses = append(accesses, faults.Access{
			Taints:   &a.buffer.faults,
			Elements: a.elements(),
			Reads:    a.reads,
			Writes:   a.writes,
		})
	}
	if len(t.checks) == 0 {
		return faults.Step{Accesses: accesses, Check: faults.NoCheck}
	}
	return faults.Step{Accesses: accesses}
}

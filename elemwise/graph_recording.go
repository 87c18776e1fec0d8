package elemwise

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
)

// recording joins tasks into one, and holds their memory.
type recording struct {
	device                *Device
	isUsed, hasUnrecorded atomic.Bool

	mu sync.Mutex
	task
	retained             map[*buffer]int   // the place of each among the accesses
	programs             map[*program]bool // whose code must stay loaded
	lastWritten          []*buffer         // at most one
	hasEnded, isReleased bool
}

var (
	errBeingRecorded = errs.Newf(ErrArgs, "the array is written by a graph that is still being recorded: "+
		"pass On(r) to record this call too, or wait until NewGraph returns")
	errNotReplayed = errs.Newf(ErrArgs, "the array was made by a graph that has not been replayed, "+
		"or computed from such an array: call Replay first")
	errRecorded = errs.Newf(ErrClosed, "the recording has ended: "+
		"its place serves only until NewGraph's function returns")
)

func newRecording(d *Device) *recording {
	return &recording{device: d, retained: map[*buffer]int{}, programs: map[*program]bool{}}
}

// use notes that some work names the recording, even if it has no elements and so adds nothing.
func (r *recording) use() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hasEnded {
		return errRecorded
	}
	r.isUsed.Store(true)
	return nil
}

// add appends a task, and takes its blocks over.
func (r *recording) add(t *task) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hasEnded {
		return errRecorded
	}
	for _, a := range t.accesses {
		if other := a.buffer.recording.Load(); other != nil && other != r {
			return errBeingRecorded
		}
	}
	step := t.asStep(nil)
	if step.Check != faults.NoCheck {
		var err error
		if step.Check, err = r.share(t.checks[0]); err != nil {
			return err
		}
		t.plan.Relocate(codegen.StatusMemory, r.statuses+uint64(step.Check*faults.SlotBytes))
	}
	r.programs[t.program] = true
	r.steps = append(r.steps, step)
	for _, op := range t.ops {
		op.Params = slices.Clone(op.Params)
		r.ops = append(r.ops, op)
	}
	for _, a := range t.accesses {
		r.retain(a)
	}
	r.blocks = append(r.blocks, t.blocks...)
	t.blocks = emptied(t.blocks)
	return nil
}

// share returns a program's place among the graph's checks. All its calls report in one status.
func (r *recording) share(check faults.Check) (int, error) {
	if r.statuses == 0 {
		block, err := r.device.pool.Get(faults.MaxChecks*faults.SlotBytes, r.device.streams.Main())
		if err != nil {
			return 0, err
		}
		r.blocks = append(r.blocks, block)
		r.statuses = block.Addr
		r.ops = append(r.ops, driver.Op{Kind: driver.Zero, Dst: block.Addr, Size: faults.MaxChecks * faults.SlotBytes})
	}
	i := slices.IndexFunc(r.checks, func(c faults.Check) bool { return c.Program == check.Program })
	if i < 0 {
		i = len(r.checks)
		if i == faults.MaxChecks {
			return 0, errs.Newf(ErrArgs, "a graph may have at most %d different kernels that can fault", faults.MaxChecks)
		}
		r.checks = append(r.checks, check)
	}
	return i, nil
}

// retain makes an access's buffer one of the graph's, which has one access for each.
func (r *recording) retain(a access) {
	b := a.buffer
	if _, isRetained := r.retained[b]; !isRetained {
		b.users.share()
		r.retained[b] = len(r.accesses)
		r.accesses = append(r.accesses, access{Array: &Array{buffer: b}})
	}
	if a.writes {
		b.recording.Store(r)
		r.accesses[r.retained[b]].writes = true
		r.lastWritten = append(r.lastWritten[:0], b)
	}
}

// end lets other work use the arrays again.
func (r *recording) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hasEnded = true
	for b := range r.retained {
		b.recording.CompareAndSwap(r, nil)
	}
}

// closedSinks returns those of the wrapped or pinned memory that the graph writes, and that is open only for it.
func (r *recording) closedSinks() (sinks []*faults.Sink) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.accesses {
		if b := a.buffer; a.writes && b.external != nil && b.users.isClosed() {
			sinks = append(sinks, b.extent.Load().sink)
		}
	}
	return sinks
}

func (r *recording) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for b := range r.retained {
		b.releaseAndWait()
	}
	for _, block := range r.blocks {
		r.device.pool.Put(block)
	}
	r.task = task{}
	r.retained = nil
	r.programs = nil
	r.lastWritten = nil
	r.isReleased = true
}

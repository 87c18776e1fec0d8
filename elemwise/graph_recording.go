package elemwise

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
)

// recording joins tasks into one, and holds their memory.
type recording struct {
	device *Device
	isUsed atomic.Bool

	mu sync.Mutex
	task
	held                 map[*buffer][]touch // the latest touches of each
	lastWritten          []*buffer           // at most one
	hasEnded, isReleased bool
}

var (
	errBeingRecorded = errorf(ErrArgs, "the array is written by a graph that is still being recorded: pass On(r) to record this call too, or wait until Record returns")
	errRecorded      = errorf(ErrClosed, "the recording has ended: its place serves only until Record's function returns")
)

func newRecording(d *Device) *recording { return &recording{device: d, held: map[*buffer][]touch{}} }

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
	for _, u := range t.touches {
		if other := u.buffer.recording.Load(); other != nil && other != r {
			return errBeingRecorded
		}
	}
	for _, check := range t.checks {
		status, err := r.statusOf(check)
		if err != nil {
			return err
		}
		reportAt(status, t.ops)
	}
	for _, op := range t.ops {
		op.Params = slices.Clone(op.Params)
		r.ops = append(r.ops, op)
	}
	for _, writes := range [...]bool{false, true} { // a task reads its inputs before it writes over them
		for _, u := range t.touches {
			if u.writes == writes {
				r.hold(u)
			}
		}
	}
	r.blocks, t.blocks = append(r.blocks, t.blocks...), emptied(t.blocks)
	return nil
}

// statusOf returns where a program reports in this graph. Its calls share one status.
func (r *recording) statusOf(check faults.Check) (uint64, error) {
	if r.statuses == 0 {
		block, err := r.device.pool.Get(faults.MaxChecks*faults.SlotBytes, r.device.streams.Main())
		if err != nil {
			return 0, err
		}
		r.blocks, r.statuses = append(r.blocks, block), block.Addr
		r.ops = append(r.ops, driver.Op{Kind: driver.Zero, Dst: block.Addr, Size: faults.MaxChecks * faults.SlotBytes})
	}
	i := slices.IndexFunc(r.checks, func(c faults.Check) bool { return c.Program == check.Program })
	if i < 0 {
		if i = len(r.checks); i == faults.MaxChecks {
			return 0, errorf(ErrArgs, "a graph may have at most %d different kernels that can fault", faults.MaxChecks)
		}
		r.checks = append(r.checks, check)
	}
	return r.statuses + uint64(i*faults.SlotBytes), nil
}

// hold adds a touch to the graph's, unless a recent one stands for it.
func (r *recording) hold(u touch) {
	const recent = 8
	b := u.buffer
	earlier, isHeld := r.held[b]
	if !isHeld {
		b.users.share()
	}
	if u.writes {
		b.recording.Store(r)
		r.lastWritten = append(r.lastWritten[:0], b)
	}
	for _, e := range earlier {
		// What the graph has read or written already brings in no other fault.
		if e.isSameViewAs(u.Array) {
			u.reads, u.writes = false, u.writes && !e.writes
		}
	}
	if u.reads || u.writes {
		u.Array = &Array{dtype: u.dtype, layout: u.layout, buffer: b}
		r.touches, r.held[b] = append(r.touches, u), append(earlier[max(0, len(earlier)-recent):], u)
	}
}

// end lets other work use the arrays again.
func (r *recording) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hasEnded = true
	for b := range r.held {
		b.recording.CompareAndSwap(r, nil)
	}
}

func (r *recording) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for b := range r.held {
		b.release()
	}
	for _, block := range r.blocks {
		r.device.pool.Put(block)
	}
	r.task, r.held, r.lastWritten, r.isReleased = task{}, nil, nil, true
}

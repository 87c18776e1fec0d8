package cpu

import (
	"cmp"
	"fmt"
	"runtime"
	"structs"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// blocksPerShare is enough work to be worth waking another thread for, unless the
// blocks run on fibers: one of those can cover millions of elements.
const blocksPerShare = 64

const warpSize, maxThreads = 32, 1024

// entry is shim::Entry. A [driver.Function] is the address of one.
type entry struct {
	_        structs.HostLayout
	run      uintptr
	onFibers bool
}

// blockRange is shim::Blocks.
type blockRange struct {
	_                                          structs.HostLayout
	params                                     *uint64
	first, count, total, threads, seed, stacks uint64
}

// frame is what C reads during a call. It is pooled because it must be on the heap.
type frame struct {
	blocks blockRange
	args   [1]uintptr
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// launches seeds the order of threads in a strict device.
var launches atomic.Uint64

func entryOf(f driver.Function) *entry { return *(**entry)(unsafe.Pointer(&f)) }

// checkLaunch finds what a GPU's driver would refuse when a launch is queued.
func checkLaunch(op *driver.Op) error {
	if op.Kind != driver.Launch || !entryOf(op.Function).onFibers {
		return nil
	}
	if op.Threads <= 0 || op.Threads > maxThreads || op.Threads%warpSize != 0 {
		return fmt.Errorf("a kernel that synchronises needs blocks of 1 to %d whole warps, not %d threads",
			maxThreads/warpSize, op.Threads)
	}
	return nil
}

func launch(op *driver.Op, strict bool) error {
	kernel, minShare := entryOf(op.Function), blocksPerShare
	if kernel.onFibers {
		minShare = 1
	}
	blocks := uint64(op.Blocks)
	all := blockRange{params: &op.Params[0], count: blocks, total: blocks, threads: uint64(op.Threads)}
	if strict {
		all.seed = launches.Add(1)
	}
	if op.Blocks <= minShare {
		return all.run(kernel)
	}
	return all.runInParallel(kernel, minShare)
}

func (r blockRange) run(kernel *entry) error {
	if kernel.onFibers {
		set, err := stacks.get(int(r.threads))
		if err != nil {
			return err
		}
		defer stacks.put(set)
		r.stacks = set.address()
	}
	frame := frames.Get().(*frame)
	frame.blocks, frame.args[0] = r, uintptr(unsafe.Pointer(&frame.blocks))
	purego.SyscallN(kernel.run, frame.args[:]...)
	frames.Put(frame)
	return nil
}

func (r blockRange) runInParallel(kernel *entry, minShare int) error {
	return inParallel(int(r.count), minShare, func(first, count int) error {
		share := r
		share.first, share.count = uint64(first), uint64(count)
		return share.run(kernel)
	})
}

// inParallel covers 0 to n-1 on all cores. Each takes a share of at least the given
// size whenever it is free, as some blocks take much longer than others.
func inParallel(n, minShare int, work func(first, count int) error) error {
	workers := min(runtime.GOMAXPROCS(0), (n+minShare-1)/minShare)
	share := max(minShare, n/(8*max(workers, 1)))
	var next atomic.Int64
	take := func() error {
		for {
			first := int(next.Add(int64(share))) - share
			if first >= n {
				return nil
			}
			if err := work(first, min(share, n-first)); err != nil {
				return err
			}
		}
	}
	var others errgroup.Group
	for range workers - 1 {
		others.Go(take)
	}
	return cmp.Or(take(), others.Wait())
}

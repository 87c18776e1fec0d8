package cpu

import (
	"runtime"
	"structs"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// blocksPerShare is enough work to be worth waking another thread for.
const blocksPerShare = 64

// blockRange is shim::Blocks.
type blockRange struct {
	_                           structs.HostLayout
	params                      *uint64
	first, count, threads, seed uint64
}

// frame is what C reads during a call. It is pooled because it must be on the heap.
type frame struct {
	blocks blockRange
	args   [1]uintptr
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// launches seeds the order of threads in a strict device.
var launches atomic.Uint64

func (d *device) Launch(f driver.Function, blocks, threads int, params []uint64) error {
	all := blockRange{params: &params[0], count: uint64(blocks), threads: uint64(threads)}
	if d.strict {
		all.seed = launches.Add(1)
	}
	if blocks <= blocksPerShare {
		all.run(f)
	} else {
		all.runInParallel(f)
	}
	return nil
}

func (r blockRange) run(f driver.Function) {
	frame := frames.Get().(*frame)
	frame.blocks, frame.args[0] = r, uintptr(unsafe.Pointer(&frame.blocks))
	purego.SyscallN(uintptr(f), frame.args[:]...)
	frames.Put(frame)
}

func (r blockRange) runInParallel(f driver.Function) {
	inParallel(int(r.count), blocksPerShare, func(first, count int) {
		share := r
		share.first, share.count = uint64(first), uint64(count)
		share.run(f)
	})
}

// inParallel covers 0 to n-1 on all cores. Each takes a share of at least the given
// size whenever it is free, as some blocks take much longer than others.
func inParallel(n, leastShare int, work func(first, count int)) {
	workers := min(runtime.GOMAXPROCS(0), (n+leastShare-1)/leastShare)
	share := max(leastShare, n/(8*max(workers, 1)))
	var next atomic.Int64
	take := func() {
		for {
			first := int(next.Add(int64(share))) - share
			if first >= n {
				return
			}
			work(first, min(share, n-first))
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(take)
	}
	take()
	others.Wait()
}

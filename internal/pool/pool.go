// Package pool is a caching allocator. The driver takes far longer to allocate
// than to launch a kernel, and waits for the device to free.
//
// A block can be handed out again as soon as it is put back, because a device has
// one stream: the next user's work is queued after the last user's.
package pool

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Memory is the part of a driver.Device that a Pool uses.
type Memory interface {
	Alloc(size int) (uint64, error)
	Free(addr uint64) error
}

// Block is an allocation. Its user keeps the pointer for as long as it needs the
// memory: a block that is dropped goes back to its pool once it is collected.
type Block struct {
	Addr uint64
	size int

	// Adding and stopping a cleanup takes longer than all the rest of a small call,
	// so a block keeps one from each user to the next.
	cleanup runtime.Cleanup
}

// Pool hands out blocks of one device's memory, to any goroutine.
type Pool struct {
	memory Memory
	exact  bool

	mu                  sync.Mutex
	owned               map[uint64]bool  // every block, in use or not; nil once closed
	idle                map[int][]*Block // by size
	inUse, cached, peak int              // bytes
}

// alwaysKept is how many idle bytes are not worth giving back.
const alwaysKept = 256 << 20

// New returns an empty pool.
func New(memory Memory) *Pool {
	return &Pool{memory: memory, exact: driver.Strict.Load(), owned: map[uint64]bool{}, idle: map[int][]*Block{}}
}

// class rounds a size up by at most an eighth, so that similar sizes share blocks.
func (p *Pool) class(size int) int {
	if p.exact {
		return (size + 15) &^ 15 // kernels may load the whole of an aligned vector that has one of their elements
	}
	step := max(512, 1<<bits.Len(uint(size))>>4)
	return (size + step - 1) / step * step
}

// Get returns a block of at least size > 0 bytes.
func (p *Pool) Get(size int) (block *Block, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.idle[p.class(size)]; len(idle) > 0 {
		last := len(idle) - 1
		block, idle[last] = idle[last], nil // or the list's spare room would keep it from being collected
		p.idle[block.size] = idle[:last]
		p.cached -= block.size
	} else {
		allocated, err := p.allocate(size)
		if err != nil {
			return nil, err
		}
		block, p.owned[allocated.Addr] = p.watch(allocated), true
	}
	p.inUse += block.size
	p.peak = max(p.peak, p.inUse)
	return block, nil
}

// watch returns a copy of block whose memory comes back if that copy is collected.
func (p *Pool) watch(block Block) *Block {
	watched := new(block)
	watched.cleanup = runtime.AddCleanup(watched, p.reclaim, block)
	return watched
}

func (p *Pool) reclaim(dropped Block) { p.Put(p.watch(dropped)) }

func (p *Pool) allocate(size int) (Block, error) {
	// More idle memory than was ever in use at once is mostly of sizes gone by.
	if p.cached > max(p.peak, alwaysKept) {
		if err := p.trim(); err != nil {
			return Block{}, err
		}
	}
	addr, err := p.memory.Alloc(p.class(size))
	if !errors.Is(err, driver.ErrOutOfMemory) {
		return Block{Addr: addr, size: p.class(size)}, err
	}
	if err := p.trim(); err != nil {
		return Block{}, err
	}
	if addr, err = p.memory.Alloc(size); errors.Is(err, driver.ErrOutOfMemory) {
		err = fmt.Errorf("%w: %s more were asked for, with %s in use: close the arrays that are no longer needed, or work in smaller pieces",
			driver.ErrOutOfMemory, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(p.inUse)))
	}
	return Block{Addr: addr, size: size}, err
}

// Put takes a block back. After Close it does nothing.
func (p *Pool) Put(block *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owned == nil {
		block.cleanup.Stop()
		runtime.KeepAlive(block) // or the cleanup could be queued before Stop
		return
	}
	p.idle[block.size] = append(p.idle[block.size], block)
	p.inUse -= block.size
	p.cached += block.size
}

// InUse returns the bytes in blocks that have not been put back.
func (p *Pool) InUse() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.inUse
}

// Peak returns the most bytes that have been in use at once.
func (p *Pool) Peak() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}

// trim frees the idle blocks.
func (p *Pool) trim() (err error) {
	for _, idle := range p.idle {
		for _, block := range idle {
			block.cleanup.Stop()
			delete(p.owned, block.Addr)
			err = cmp.Or(err, p.memory.Free(block.Addr))
		}
	}
	clear(p.idle)
	p.cached = 0
	return err
}

// Close frees every block, in use or not. Get must not be called afterwards.
func (p *Pool) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for addr := range p.owned {
		err = cmp.Or(err, p.memory.Free(addr))
	}
	p.owned, p.idle = nil, nil
	return err
}

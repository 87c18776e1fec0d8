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
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Memory is the part of a driver.Device that a Pool uses.
type Memory interface {
	Alloc(size int) (uint64, error)
	Free(addr uint64) error
}

// Block is an allocation.
type Block struct {
	Addr uint64
	size int
}

// Pool hands out blocks of one device's memory, to any goroutine.
type Pool struct {
	memory Memory
	exact  bool

	mu                  sync.Mutex
	owned               map[uint64]bool  // every block, in use or not; nil once closed
	idle                map[int][]uint64 // by size
	inUse, cached, peak int              // bytes
}

// alwaysKept is how many idle bytes are not worth giving back.
const alwaysKept = 256 << 20

// New returns an empty pool.
func New(memory Memory) *Pool {
	return &Pool{memory: memory, exact: driver.Strict.Load(), owned: map[uint64]bool{}, idle: map[int][]uint64{}}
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
func (p *Pool) Get(size int) (Block, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	block := Block{size: p.class(size)}
	if idle := p.idle[block.size]; len(idle) > 0 {
		block.Addr, p.idle[block.size] = idle[len(idle)-1], idle[:len(idle)-1]
		p.cached -= block.size
	} else {
		var err error
		if block, err = p.allocate(size); err != nil {
			return Block{}, err
		}
		p.owned[block.Addr] = true
	}
	p.inUse += block.size
	p.peak = max(p.peak, p.inUse)
	return block, nil
}

func (p *Pool) allocate(size int) (Block, error) {
	// More idle memory than was ever in use at once is mostly of sizes gone by.
	if p.cached > max(p.peak, alwaysKept) {
		if err := p.trim(); err != nil {
			return Block{}, err
		}
	}
	addr, err := p.memory.Alloc(p.class(size))
	if !errors.Is(err, driver.ErrOutOfMemory) {
		return Block{addr, p.class(size)}, err
	}
	if err := p.trim(); err != nil {
		return Block{}, err
	}
	if addr, err = p.memory.Alloc(size); errors.Is(err, driver.ErrOutOfMemory) {
		err = fmt.Errorf("%w: %s more were asked for, with %s in use: close the arrays that are no longer needed, or work in smaller pieces",
			driver.ErrOutOfMemory, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(p.inUse)))
	}
	return Block{addr, size}, err
}

// Put takes a block back. After Close it does nothing.
func (p *Pool) Put(block Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owned != nil {
		p.idle[block.size] = append(p.idle[block.size], block.Addr)
		p.inUse -= block.size
		p.cached += block.size
	}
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
		for _, addr := range idle {
			delete(p.owned, addr)
			err = cmp.Or(err, p.memory.Free(addr))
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

// Package pool is a caching allocator. The driver takes far longer to allocate
// than to launch a kernel, and waits for the device to free.
//
// A block keeps its history from one user to the next, so it is safe to hand out as soon
// as it is put back: the next user's work is ordered after the last one's, on any stream.
package pool

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Memory is the part of a driver.Device that a Pool uses.
type Memory interface {
	Alloc(size int) (uint64, error)
	Free(addr uint64) error
}

// Block is an allocation. Its user keeps the pointer for as long as it needs the
// memory: a block that is dropped goes back to its pool once it is collected.
type Block struct {
	allocation

	// Adding and stopping a cleanup takes longer than all the rest of a small call,
	// so a block keeps one from each user to the next.
	cleanup runtime.Cleanup
	record  *record
}

type allocation struct {
	Addr    uint64
	History *queue.History
	size    int
}

// Size returns the block's bytes.
func (b *Block) Size() int { return b.size }

// freeList is the idle blocks of one size, the latest last.
// It is changed in place, which spares each call two writes to a map.
type freeList struct{ idle []*Block }

// Stats counts a pool's bytes.
type Stats struct {
	InUse, Cached int
	Peak          int // of InUse
	Leaked        int // in all the blocks that the collector has brought back, and from AddLeaked
}

// Pool hands out blocks of one device's memory, to any goroutine.
type Pool struct {
	memory  Memory
	streams *queue.Set
	limit   int // on InUse + Cached; 0 for none
	exact   bool

	// These may be set before the pool is used.
	Pacer Pacer       // of the bytes in use
	Sweep func() bool // after a collection, frees other things that were dropped, and reports whether there were any

	collectMu   sync.Mutex
	collections atomic.Uint64 // that have begun
	reclaimed   atomic.Uint64 // how many dropped blocks have come back

	// driverMu is held while the driver allocates or frees. Cached blocks are still handed out meanwhile.
	driverMu sync.Mutex

	mu        sync.Mutex
	owned     map[uint64]*record // every block, in use or not; nil once closed
	freeLists map[int]*freeList  // by size
	stats     Stats
}

const (
	// cacheAllowance is how many idle bytes are not worth giving back.
	cacheAllowance = 256 << 20
	// maxSearch is how many of the latest idle blocks of a size are tried for a stream.
	maxSearch = 128
	// maxCollections ends a request that can never be met, while others go on dropping blocks.
	maxCollections = 16
)

// New returns an empty pool, for the work of some streams.
func New(memory Memory, streams *queue.Set, limit int) *Pool {
	return &Pool{
		memory:    memory,
		streams:   streams,
		limit:     limit,
		exact:     driver.Strict.Load(),
		owned:     map[uint64]*record{},
		freeLists: map[int]*freeList{},
	}
}

// sizeClass rounds a size up by at most an eighth, so that similar sizes share blocks.
func (p *Pool) sizeClass(size int) int {
	if p.exact {
		return (size + 15) &^ 15 // kernels may load the whole of an aligned vector that has one of their elements
	}
	step := max(512, 1<<bits.Len(uint(size))>>4)
	return (size + step - 1) &^ (step - 1)
}

// Get returns a block of at least size > 0 bytes. Unless memory is short, it is one that
// will not make s wait for another stream.
func (p *Pool) Get(size int, s *queue.Stream) (*Block, error) {
	if block := p.reuse(p.sizeClass(size), s); block != nil {
		return block, nil
	}
	if p.Pacer.IsDue(p.Stats().InUse) {
		p.Collect()
	}
	isLast := p.limit > 0 && size > p.limit
	// Other goroutines may take and drop all that a collection brings back, so it can take several.
	for tries := 0; ; tries++ {
		before := p.reclaimed.Load()
		block, err := p.getSlow(size, s)
		if isLast || !errors.Is(err, driver.ErrOutOfMemory) {
			return block, err
		}
		p.Collect()
		isLast = p.reclaimed.Load() == before || tries == maxCollections
	}
}

// getSlow is Get for when no idle block was at hand. It makes room from those, but not from any that were dropped.
func (p *Pool) getSlow(size int, s *queue.Stream) (*Block, error) {
	class := p.sizeClass(size)
	if block := p.reuse(class, s); block != nil {
		return block, nil
	}
	if p.limit > 0 && size > p.limit-p.Stats().InUse { // emptying the cache would only hold others up
		return nil, p.errNoRoom(size)
	}
	p.driverMu.Lock()
	defer p.driverMu.Unlock()
	// More idle memory than was ever in use at once is mostly of sizes gone by.
	if stats := p.Stats(); stats.Cached <= max(stats.Peak, cacheAllowance) {
		if block, err := p.allocate(class); !errors.Is(err, driver.ErrOutOfMemory) {
			return block, err
		}
	}
	if block := p.reuse(class, nil); block != nil {
		return block, nil
	}
	// Blocks may be put back while others are freed, and then stand in the way too.
	for {
		if err := p.trim(); err != nil {
			return nil, err
		}
		if p.Stats().Cached == 0 || p.hasRoom(size) {
			break
		}
	}
	block, err := p.allocate(class)
	if errors.Is(err, driver.ErrOutOfMemory) && size < class {
		block, err = p.allocate(size)
	}
	if errors.Is(err, driver.ErrOutOfMemory) {
		err = p.errNoRoom(size)
	}
	return block, err
}

// reuse returns an idle block that is ready for s, or for a nil s the oldest. It returns nil if there is none.
func (p *Pool) reuse(size int, s *queue.Stream) *Block {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := p.freeLists[size]
	if list == nil || len(list.idle) == 0 {
		return nil
	}
	last := len(list.idle) - 1
	for i := last; s != nil && i >= max(0, last-maxSearch); i-- {
		if block := list.idle[i]; block.History.IsReadyFor(s) {
			list.idle[i] = list.idle[last]
			list.idle[last] = nil // or the spare capacity would keep it from being collected
			list.idle = list.idle[:last]
			return p.markInUse(block)
		}
	}
	block := list.idle[0]
	if s != nil && !block.History.IsReadyFor(s) {
		return nil
	}
	list.idle[0] = nil
	list.idle = list.idle[1:]
	return p.markInUse(block)
}

func (p *Pool) markInUse(block *Block) *Block {
	p.stats.Cached -= block.size
	p.stats.InUse += block.size
	p.stats.Peak = max(p.stats.Peak, p.stats.InUse)
	return block
}

func (p *Pool) hasRoom(size int) bool {
	stats := p.Stats()
	return p.limit == 0 || size <= p.limit-stats.InUse-stats.Cached
}

func (p *Pool) allocate(size int) (*Block, error) {
	if !p.hasRoom(size) {
		return nil, driver.ErrOutOfMemory
	}
	addr, err := p.memory.Alloc(size)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.Cached += size
	return p.markInUse(p.newBlock(allocation{addr, new(queue.History), size})), nil
}

func (p *Pool) errNoRoom(size int) error {
	text := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	limit := ""
	if p.limit > 0 {
		limit = " and a limit of " + text(p.limit)
	}
	return fmt.Errorf("%w: %s more were asked for, with %s in use%s: "+
		"close the arrays that are no longer needed, or work in smaller pieces",
		driver.ErrOutOfMemory, text(size), text(p.Stats().InUse), limit)
}

// Put takes a block back. After Close it does nothing.
func (p *Pool) Put(block *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owned == nil {
		block.cleanup.Stop()
		return
	}
	p.addFree(block)
}

func (p *Pool) addFree(block *Block) {
	block.record.ignoreLeak = false
	list := p.freeLists[block.size]
	if list == nil {
		list = new(freeList)
		p.freeLists[block.size] = list
	}
	list.idle = append(list.idle, block)
	p.stats.InUse -= block.size
	p.stats.Cached += block.size
}

// Stats returns the counts so far.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

// Trim frees the idle blocks, after the work that uses them.
func (p *Pool) Trim() error {
	p.driverMu.Lock()
	defer p.driverMu.Unlock()
	return p.trim()
}

// RetryIfFull runs f, which takes device memory from the driver. If there is
// none, it trims and tries again, and then once more after a collection.
func (p *Pool) RetryIfFull(f func() error) error {
	err := f()
	for tries := 0; tries < 2 && errors.Is(err, driver.ErrOutOfMemory); tries++ {
		if tries > 0 {
			p.Collect()
		}
		err = p.Trim()
		if err == nil {
			err = f()
		}
	}
	return err
}

func (p *Pool) trim() (err error) {
	p.mu.Lock()
	idle := p.takeIdle()
	for _, block := range idle {
		delete(p.owned, block.Addr)
	}
	p.Pacer.Lower(p.stats.InUse)
	p.mu.Unlock()
	for _, block := range idle {
		err = cmp.Or(err, p.streams.Drain(block.History), p.memory.Free(block.Addr))
	}
	return err
}

// takeIdle empties the free lists, for a caller who holds mu and will free their blocks.
func (p *Pool) takeIdle() (idle []*Block) {
	for _, list := range p.freeLists {
		idle = append(idle, list.idle...)
	}
	for _, block := range idle {
		block.cleanup.Stop()
	}
	clear(p.freeLists)
	p.stats.Cached = 0
	return idle
}

// Close frees every block, in use or not. All work has finished, and Get is not called afterwards.
func (p *Pool) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.takeIdle()
	for addr := range p.owned {
		err = cmp.Or(err, p.memory.Free(addr))
	}
	p.owned = nil
	p.stats.InUse = 0
	return err
}

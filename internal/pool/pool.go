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
	watch   *watch
}

type allocation struct {
	Addr    uint64
	History *queue.History
	size    int
}

// Size returns the block's bytes.
func (b *Block) Size() int { return b.size }

// shelf is the idle blocks of one size, the latest last. It is changed in place, which spares each call two writes to a map.
type shelf struct{ idle []*Block }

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

	collecting  sync.Mutex
	collections atomic.Uint64 // that have begun
	reclaimed   atomic.Uint64 // how many dropped blocks have come back

	// resizing is held while the driver allocates or frees. Cached blocks are still handed out meanwhile.
	resizing sync.Mutex

	mu      sync.Mutex
	owned   map[uint64]*watch // every block, in use or not; nil once closed
	shelves map[int]*shelf    // by size
	stats   Stats
}

const (
	// alwaysKept is how many idle bytes are not worth giving back.
	alwaysKept = 256 << 20
	// searched is how many of the latest idle blocks of a size are tried for a stream.
	searched = 128
	// maxCollections ends a request that can never be met, while others go on dropping blocks.
	maxCollections = 16
)

// New returns an empty pool, for the work of some streams.
func New(memory Memory, streams *queue.Set, limit int) *Pool {
	return &Pool{memory: memory, streams: streams, limit: limit, exact: driver.Strict.Load(), owned: map[uint64]*watch{}, shelves: map[int]*shelf{}}
}

// class rounds a size up by at most an eighth, so that similar sizes share blocks.
func (p *Pool) class(size int) int {
	if p.exact {
		return (size + 15) &^ 15 // kernels may load the whole of an aligned vector that has one of their elements
	}
	step := max(512, 1<<bits.Len(uint(size))>>4)
	return (size + step - 1) &^ (step - 1)
}

// Get returns a block of at least size > 0 bytes. Unless memory is short, it is one that
// will not make s wait for another stream.
func (p *Pool) Get(size int, s *queue.Stream) (*Block, error) {
	if block := p.reuse(p.class(size), s); block != nil {
		return block, nil
	}
	if p.Pacer.IsDue(p.Stats().InUse) {
		p.Collect()
	}
	// Other goroutines may take and drop all that a collection brings back, so it can take several.
	for tries, isLast := 0, p.limit > 0 && size > p.limit; ; tries++ {
		before := p.reclaimed.Load()
		block, err := p.obtain(size, s)
		if isLast || !errors.Is(err, driver.ErrOutOfMemory) {
			return block, err
		}
		p.Collect()
		isLast = p.reclaimed.Load() == before || tries == maxCollections
	}
}

// obtain is Get for when no idle block was at hand. It makes room from those, but not from any that were dropped.
func (p *Pool) obtain(size int, s *queue.Stream) (*Block, error) {
	class := p.class(size)
	if block := p.reuse(class, s); block != nil {
		return block, nil
	}
	if p.limit > 0 && size > p.limit-p.Stats().InUse { // emptying the cache would only hold others up
		return nil, p.errNoRoom(size)
	}
	p.resizing.Lock()
	defer p.resizing.Unlock()
	// More idle memory than was ever in use at once is mostly of sizes gone by.
	if stats := p.Stats(); stats.Cached <= max(stats.Peak, alwaysKept) {
		if block, err := p.allocate(class); !errors.Is(err, driver.ErrOutOfMemory) {
			return block, err
		}
	}
	if block := p.reuse(class, nil); block != nil {
		return block, nil
	}
	// Blocks may be put back while others are freed, and then stand in the way too.
	for again := true; again; again = p.Stats().Cached > 0 && !p.hasRoom(size) {
		if err := p.trim(); err != nil {
			return nil, err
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

// reuse returns an idle block that is clear for s, or for a nil s the oldest. It returns nil if there is none.
func (p *Pool) reuse(size int, s *queue.Stream) *Block {
	p.mu.Lock()
	defer p.mu.Unlock()
	sh := p.shelves[size]
	if sh == nil || len(sh.idle) == 0 {
		return nil
	}
	last := len(sh.idle) - 1
	for i := last; s != nil && i >= max(0, last-searched); i-- {
		if block := sh.idle[i]; block.History.IsClearFor(s) {
			sh.idle[i] = sh.idle[last]
			sh.idle[last], sh.idle = nil, sh.idle[:last] // or the spare room would keep it from being collected
			return p.lend(block)
		}
	}
	block := sh.idle[0]
	if s != nil && !block.History.IsClearFor(s) {
		return nil
	}
	sh.idle[0], sh.idle = nil, sh.idle[1:]
	return p.lend(block)
}

func (p *Pool) lend(block *Block) *Block {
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
	return p.lend(p.watch(allocation{addr, new(queue.History), size})), nil
}

func (p *Pool) errNoRoom(size int) error {
	text := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	limit := ""
	if p.limit > 0 {
		limit = " and a limit of " + text(p.limit)
	}
	return fmt.Errorf("%w: %s more were asked for, with %s in use%s: close the arrays that are no longer needed, or work in smaller pieces",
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
	p.shelve(block)
}

func (p *Pool) shelve(block *Block) {
	block.watch.isExcused = false
	sh := p.shelves[block.size]
	if sh == nil {
		sh = new(shelf)
		p.shelves[block.size] = sh
	}
	sh.idle = append(sh.idle, block)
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
	p.resizing.Lock()
	defer p.resizing.Unlock()
	return p.trim()
}

// WithRoom runs f, which takes device memory from the driver. If there is
// none, it trims and tries again, and then once more after a collection.
func (p *Pool) WithRoom(f func() error) error {
	err := f()
	for tries := 0; tries < 2 && errors.Is(err, driver.ErrOutOfMemory); tries++ {
		if tries > 0 {
			p.Collect()
		}
		if err = p.Trim(); err == nil {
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

// takeIdle empties the shelves, for a caller who holds mu and will free their blocks.
func (p *Pool) takeIdle() (idle []*Block) {
	for _, sh := range p.shelves {
		idle = append(idle, sh.idle...)
	}
	for _, block := range idle {
		block.cleanup.Stop()
	}
	clear(p.shelves)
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
	p.owned, p.stats.InUse = nil, 0
	return err
}

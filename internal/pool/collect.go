package pool

import (
	"runtime"
	"sync/atomic"
	"weak"
)

// Pacer says when to run Go's collector for the sake of memory that it cannot see. As for
// Go's own heap, that is when the bytes in use have doubled. Any goroutine may use it.
type Pacer struct {
	Headroom int          // the growth that is never worth a collection, if more than leastHeadroom
	live     atomic.Int64 // the bytes that were in use after the last
}

const leastHeadroom = 256 << 20

// IsDue reports whether to collect, with so many bytes in use.
func (p *Pacer) IsDue(inUse int) bool {
	return inUse > 2*int(p.live.Load())+max(p.Headroom, leastHeadroom)
}

// Collected notes the bytes that a collection has left in use.
func (p *Pacer) Collected(inUse int) { p.live.Store(int64(inUse)) }

// Lower notes that memory has been given back, so that growing again counts.
func (p *Pacer) Lower(inUse int) { p.live.Store(min(p.live.Load(), int64(inUse))) }

// watch is what the pool keeps of a block, without keeping it from being collected. It is guarded by the pool's mu.
type watch struct {
	allocation
	block     weak.Pointer[Block]
	isExcused bool // its user cannot put it back, so it is no leak
}

// watch returns a block whose memory comes back if it is collected. The caller holds mu.
func (p *Pool) watch(a allocation) *Block {
	block := &Block{allocation: a}
	block.watch = &watch{allocation: a, block: weak.Make(block)}
	block.cleanup = runtime.AddCleanup(block, p.cleanUp, block.watch)
	p.owned[a.Addr] = block.watch
	return block
}

func (p *Pool) cleanUp(w *watch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owned[w.Addr] == w { // or collect has come first
		p.reclaim(w)
	}
}

func (p *Pool) reclaim(dropped *watch) {
	if p.reclaimed.Add(1); !dropped.isExcused {
		p.stats.Leaked += dropped.size
	}
	p.shelve(p.watch(dropped.allocation))
}

// Collect runs the collector, and has taken back all that was dropped by the time that it returns.
func (p *Pool) Collect() {
	earlier := p.collections.Load()
	p.collecting.Lock()
	defer p.collecting.Unlock()
	if !p.collections.CompareAndSwap(earlier, earlier+1) {
		return // another goroutine's has run from start to end meanwhile
	}
	if p.collect(); p.Sweep != nil && p.Sweep() {
		p.collect() // for the blocks that those held
	}
}

// collect does not wait for the cleanups, which run when the runtime sees fit.
func (p *Pool) collect() {
	runtime.GC()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.owned {
		if w.block.Value() == nil {
			p.reclaim(w)
		}
	}
	p.Pacer.Collected(p.stats.InUse)
}

// Excuse keeps a block from counting as leaked, should its present user drop it.
func (p *Pool) Excuse(block *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	block.watch.isExcused = true
}

// AddLeaked counts some bytes that will never come back.
func (p *Pool) AddLeaked(size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.Leaked += size
}

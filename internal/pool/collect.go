package pool

import (
	"runtime"
	"sync/atomic"
	"weak"
)

// Pacer says when to run Go's collector for the sake of memory that it cannot see. As for
// Go's own heap, that is when the bytes in use have doubled. Any goroutine may use it.
type Pacer struct {
	Headroom int          // the growth that is never worth a collection, if more than minHeadroom
	live     atomic.Int64 // the bytes that were in use after the last
}

const minHeadroom = 256 << 20

// IsDue reports whether to collect, with so many bytes in use.
func (p *Pacer) IsDue(inUse int) bool {
	return inUse > 2*int(p.live.Load())+max(p.Headroom, minHeadroom)
}

// Collected notes the bytes that a collection has left in use.
func (p *Pacer) Collected(inUse int) { p.live.Store(int64(inUse)) }

// Lower notes that memory has been given back, so that growing again counts.
func (p *Pacer) Lower(inUse int) { p.live.Store(min(p.live.Load(), int64(inUse))) }

// record is what the pool keeps of a block, without keeping it from being collected. It is guarded by the pool's mu.
type record struct {
	allocation
	block      weak.Pointer[Block]
	ignoreLeak bool // its user cannot put it back, so it is no leak
}

// newBlock returns a block whose memory comes back if it is collected. The caller holds mu.
func (p *Pool) newBlock(a allocation) *Block {
	block := &Block{allocation: a}
	block.record = &record{allocation: a, block: weak.Make(block)}
	block.cleanup = runtime.AddCleanup(block, p.cleanUp, block.record)
	p.owned[a.Addr] = block.record
	return block
}

func (p *Pool) cleanUp(r *record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owned[r.Addr] == r { // or collect has come first
		p.reclaim(r)
	}
}

func (p *Pool) reclaim(dropped *record) {
	p.reclaimed.Add(1)
	if !dropped.ignoreLeak {
		p.stats.Leaked += dropped.size
	}
	p.addFree(p.newBlock(dropped.allocation))
}

// Collect runs the collector, and has taken back all that was dropped by the time that it returns.
func (p *Pool) Collect() {
	earlier := p.collections.Load()
	p.collectMu.Lock()
	defer p.collectMu.Unlock()
	if !p.collections.CompareAndSwap(earlier, earlier+1) {
		return // another goroutine's has run from start to end meanwhile
	}
	p.collect()
	if p.Sweep != nil && p.Sweep() {
		p.collect() // for the blocks that those held
	}
}

// collect does not wait for the cleanups, which run when the runtime sees fit.
func (p *Pool) collect() {
	runtime.GC()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.owned {
		if r.block.Value() == nil {
			p.reclaim(r)
		}
	}
	p.Pacer.Collected(p.stats.InUse)
}

// IgnoreLeak keeps a block from counting as leaked, should its present user drop it.
func (p *Pool) IgnoreLeak(block *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	block.record.ignoreLeak = true
}

// AddLeaked counts some bytes that will never come back.
func (p *Pool) AddLeaked(size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.Leaked += size
}

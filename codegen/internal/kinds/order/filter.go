package order

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

const (
	minFilterLength = 32                         // of a row, up to which sorting it is quicker
	maxFilterLength = 1<<31 - 2*maxNetworkLength // which offsets of 32 bits can count, with a tile to spare

	filterBlocks = enoughBlocks / 2 // all of which run at once, so that chunks are long
	// groupTiles is how many a group should have, since it pays for a selection and a sort however few they are.
	groupTiles = 16
	lastTiles  = 4 // which one group goes through in less time than a further round takes

	minGroup     = 4  // threads, whose slots always have room for one thread's keys after a selection
	columnGroups = 16 // in a block, which then loads whole sectors
)

// filterItems returns how many words a thread has room for. Those of the widest keys take three registers.
func (p *program) filterItems() int { return 16 / max(p.keySize/4, 1) }

func (p *program) wordBytes() int { return max(p.keySize, 4) + 4 }

// fromEnd returns how many of a row's first ranks include a job's, or else of its last, if those are fewer.
func (j job) fromEnd() (k int, isFromEnd bool) {
	first, last := j.first+j.results, j.n-j.first
	return min(first, last), last < first
}

// keptLength returns how many words a chunk may leave. Some slack lets the selection of a few stop sooner.
func keptLength(k int) int {
	if k <= 32 {
		return intmath.CeilPow2(k + k/2 + 1)
	}
	return intmath.CeilPow2(k)
}

func (p *planner) suitsFilter(j job) bool {
	k, _ := j.fromEnd()
	kept := keptLength(k)
	hasRoom := 2*kept <= p.program.filterItems()*gpu.BlockSize
	return hasRoom && !p.program.picksRank() && j.n > max(minFilterLength, 2*kept) && j.n <= maxFilterLength
}

// planFilter adds rounds until one has whole rows for its chunks.
func (p *planner) planFilter(j job) {
	now := &p.now
	*now = values{job: j, length: j.n}
	now.k, now.fromEnd = j.fromEnd()
	kept := keptLength(now.k)
	now.log2Kept = log2(kept)

	for ; now.chunks != 1; now.round++ {
		group := p.filterGroup(kept)
		tile, groups := group*p.program.filterItems(), gpu.BlockSize/group
		now.log2Group = log2(group)
		now.chunk = p.filterChunk(tile, groups, kept)
		now.chunks = intmath.CeilDiv(now.length, now.chunk)

		now.from = now.to
		if now.chunks > 1 {
			now.to = p.plan.TakeBuffer(p.Count * now.chunks * kept * p.program.wordBytes())
		}
		p.launch(variant{Kernel: filter}, intmath.CeilDiv(p.Count*now.chunks, groups))
		now.length = now.chunks * kept
	}
}

// filterGroup returns how many threads share a chunk. They have room for twice what they keep.
func (p *planner) filterGroup(kept int) int {
	items := p.program.filterItems()
	oneTile := intmath.CeilPow2(intmath.CeilDiv(p.now.length, items))
	fillsDevice := intmath.CeilPow2(intmath.CeilDiv(enoughBlocks*gpu.BlockSize, p.Count))
	estimates := 2 * intmath.CeilPow2(p.now.k) // a threshold from its threads' best
	group := max(oneTile/groupTiles, fillsDevice, estimates, gpu.SectorBytes/p.program.keySize)
	group = min(group, oneTile, gpu.BlockSize)
	if p.readsColumns && p.now.round == 0 {
		group = min(group, gpu.BlockSize/min(intmath.CeilPow2(p.Count), columnGroups))
	}
	return max(group, intmath.CeilDiv(2*kept, items), minGroup)
}

// filterChunk returns the length of one. A further round must take far less time than it saves.
func (p *planner) filterChunk(tile, groups, kept int) int {
	length := p.now.length
	chunk := chunkLength(length, intmath.CeilDiv(p.Count, groups), filterBlocks, tile)
	chunk = max(chunk, intmath.RoundUp(8*kept, tile))
	if length <= max(2*chunk, lastTiles*tile) && length <= maxNarrow {
		return length
	}
	return chunk
}

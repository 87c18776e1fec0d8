package topk

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

const (
	candidateBytes = 32 << 10 // of a block's shared memory

	// A round has about this many threads before any takes more than smallBucket elements.
	enoughThreads = 1 << 17
	smallBucket   = 16
	largeBucket   = 64 // up to which one round is quicker than two, however few the rows
	columnGroup   = 16 // threads, which leaves a block as many columns, and so whole sectors

	// Sorting more buckets than this takes a block longer than it takes to merge what the first round left.
	// A row of 2^27 is the exception, where merging costs up to 5%.
	maxLaterBuckets = 1024

	// Fewer buckets are quicker to rank, and leave more to read again.
	fewBuckets  = 64 // up to which the kernel ranks by counting, and needs no sort
	rereadBatch = 4  // loads that a thread starts together when it reads the best buckets again
)

// slotsPerThread returns how many candidates a block holds for each of its threads, for elements of some size.
func slotsPerThread(size int) int { return candidateBytes / gpu.BlockSize / (2 * max(size, 4)) }

// maxSelected returns the largest k for which a block has room for buckets enough that most are not among the best.
func maxSelected(size int) int { return slotsPerThread(size) * gpu.BlockSize / 4 }

// vectorLength returns how many elements of some size one load can take.
func vectorLength(size int) int { return gpu.VectorBytes / size }

// problem is to pick k elements from each of some rows.
type problem struct {
	rows, k int
	size    int // of an element, in bytes
}

// round is one launch. It cuts each row into chunks, and writes the best k of each in order.
type round struct {
	n, chunk  int  // elements in a row, and in a chunk
	merges    bool // each half of a chunk is in order already
	isColumns bool // neighbouring rows are nearer in memory than a row's own elements
	group     int  // threads that share a chunk

	// A chunk's elements are dealt out to the buckets, vec neighbours at a time. With no buckets they are all sorted.
	buckets, bucketSize, vec int

	from, to buffers
}

// kept returns how many elements of each row a round leaves.
func (p problem) kept(r *round) int { return r.n/r.chunk*min(p.k, r.chunk) + min(p.k, r.n%r.chunk) }

func (p problem) threads(r *round) int {
	if r.merges {
		return p.rows * r.n
	}
	return p.rows * intmath.CeilDiv(r.n, r.chunk) * r.group
}

// access says how a round can load its rows.
type access struct {
	isColumns    bool
	isContiguous bool
	isAligned    bool // every row starts on a vector
}

// nextRound takes what another left in scratch memory.
func (p problem) nextRound(last *round) round {
	n := p.kept(last)
	if 3*p.k > maxLaterBuckets {
		return round{n: n, chunk: 2 * min(p.k, last.chunk), merges: true}
	}
	isAligned := p.rows == 1 || n*p.size%gpu.VectorBytes == 0
	return p.unorderedRound(n, access{isContiguous: true, isAligned: isAligned})
}

// unorderedRound takes rows of n elements that are in any order.
func (p problem) unorderedRound(n int, from access) round {
	if p.k > maxSelected(p.size) || n <= max(4*p.k, slotsPerThread(p.size)) {
		return p.sortingRound(n, from)
	}
	return p.selectingRound(n, from)
}

func (p problem) sortingRound(n int, from access) round {
	slots := slotsPerThread(p.size)
	holdsRow := intmath.CeilPow2(intmath.CeilDiv(n, slots))
	fillsDevice := intmath.FloorPow2(min(n/2, enoughThreads/p.rows))
	group := min(gpu.BlockSize, max(holdsRow, fillsDevice))
	return round{n: n, chunk: min(n, group*slots), isColumns: from.isColumns, group: group, vec: 1}
}

func (p problem) selectingRound(n int, from access) round {
	threads := max(intmath.FloorPow2(min(n/smallBucket, enoughThreads/p.rows)), intmath.FloorPow2(n/largeBucket))
	if from.isColumns {
		threads = min(threads, max(columnGroup, gpu.BlockSize/intmath.CeilPow2(p.rows)))
	}
	r := round{n: n, isColumns: from.isColumns, vec: 1}
	r.buckets = max(min(gpu.BlockSize, threads), intmath.CeilPow2(3*p.k))
	r.group = min(gpu.BlockSize, r.buckets)
	maxBucket := slotsPerThread(p.size) * r.group / p.k // since all of the k best buckets may have to be kept

	slack := 0 // for vectors that start before a chunk
	if vec := vectorLength(p.size); from.isContiguous && n >= r.buckets*vec && maxBucket >= 2*vec {
		r.vec = vec
		if !from.isAligned {
			slack = vec
		}
	}
	if n+slack > r.buckets*min(maxBucket, largeBucket) {
		maxBucket = min(maxBucket, max(smallBucket, n*p.rows/enoughThreads))
	}
	chunks := intmath.CeilDiv(n, r.buckets*(maxBucket/r.vec*r.vec)-slack)
	r.chunk = intmath.RoundUp(intmath.CeilDiv(n, chunks), r.vec)
	r.bucketSize = intmath.RoundUp(intmath.CeilDiv(r.chunk+slack, r.buckets), r.vec)
	for r.buckets > fewBuckets && r.buckets >= 6*p.k && 2*r.bucketSize*p.k <= rereadBatch*r.group {
		r.buckets /= 2
		r.bucketSize *= 2
	}
	return r
}

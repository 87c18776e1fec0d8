package order

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

const (
	selectBits     = 11 // that one pass settles
	selectionBytes = 88 // of the device's Selection
	maxTargets     = 4  // ranks that a block selects at once
	// maxRepeats is how many selections from one row take less time than sorting it. Each takes a read for
	// 11 bits, and a sort about as long as four reads for 8.
	maxRepeats = 3

	minTransposedRows = 4
	maxOneChunk       = 16 << 10 // keys, which one block goes over again quicker than further launches would
)

// targetsFor returns how many a variant has.
func (p *planner) targetsFor(ranks int) uint8 {
	if ranks == 1 && !p.isGeneric {
		return 1
	}
	return maxTargets
}

func totalsBytes(v variant) int { return int(v.Targets)<<selectBits*v.indexBytes() + gpu.VectorBytes }

// classBits returns how many a partition's digit has.
func classBits(targets uint8) int { return bits.Len8(2 * targets) }

// planSelect finds the keys of some ranks, and leaves p.now with where they are.
func (p *planner) planSelect(j job, ranks int) {
	v := variant{Kernel: selection, layout: p.layout, Targets: p.targetsFor(ranks)}
	units := p.Count * intmath.CeilDiv(ranks, int(v.Targets))
	now := &p.now
	*now = values{job: j, targets: ranks, chunk: j.n}
	if j.n > maxOneChunk && (units < enoughBlocks/2 || j.n > maxNarrow) {
		now.chunk = chunkLength(j.n, units, enoughBlocks, countItems*gpu.BlockSize)
	}
	now.chunks = intmath.CeilDiv(j.n, now.chunk)

	launches := 1
	if now.chunks > 1 {
		launches = intmath.CeilDiv(8*p.program.keySize, selectBits)
		now.counters = p.takeZeros(units * totalsBytes(v))
	}
	if now.chunks > 1 || p.program.Ordering != ir.Quantiles {
		now.selections = p.takeZeros(units * int(v.Targets) * selectionBytes)
	}
	if p.program.Ordering == ir.Quantiles && p.readsColumns && p.Count >= minTransposedRows && !p.isGeneric {
		p.transposeKeys()
	}
	for now.pass = range launches {
		p.launch(v, units*now.chunks)
	}
}

// transposeKeys gives p.now a copy of the keys in rows. Each pass down the columns would take longer than that.
func (p *planner) transposeKeys() {
	now, results := &p.now, p.now.results
	rows := min(intmath.CeilPow2(p.Count), gpu.WarpSize)
	length := maxNetworkLength / rows

	now.kept, now.toKept, now.results = p.plan.TakeBuffer(p.bufferBytes(now.n)), true, now.n
	now.log2Length = log2(length)
	p.launch(variant{Kernel: transpose}, intmath.CeilDiv(p.Count, rows)*intmath.CeilDiv(now.n, length))
	now.fromKept, now.toKept, now.results = true, false, results
}

// prepareToPartition selects the keys to partition round, and takes the zeros for that pass.
func (p *planner) prepareToPartition(j job, ranks int) {
	p.planSelect(j, ranks)
	p.now.counters = p.takeZeros(gpu.VectorBytes)
	p.now.statuses = p.takeZeros(p.tiles(j.n) * p.layout.indexBytes() << classBits(p.targetsFor(ranks)))
}

func (p *planner) launchPartition() {
	p.launch(variant{Kernel: partition, Targets: p.targetsFor(p.now.targets)}, p.tiles(p.now.n))
}

func (p *planner) planPartition(j job, ranks int) {
	if j.n <= maxNetworkLength || ranks == 0 || ranks > maxTargets || p.program.keySize == 1 {
		p.sort(p.newSorter(j))
		return
	}
	p.prepareToPartition(j, ranks)
	p.launchPartition()
}

// planWindow partitions round the first and the last of some ranks, keeps what is between, and sorts that.
func (p *planner) planWindow(j job) {
	ends := 2
	if j.results == 1 || j.first == 0 || j.first+j.results == j.n {
		ends = 1
	}
	p.prepareToPartition(j, ends)
	if j.results <= ends {
		p.launchPartition()
		return
	}

	s := p.newSorter(job{n: j.results, results: j.results, fromKept: true})
	s.kept = p.plan.TakeBuffer(p.bufferBytes(j.results))
	p.now.toKept, p.now.kept = true, s.kept
	p.launchPartition()
	p.sort(s)
}

func (p *planner) planQuantiles(j job) {
	repeats := 1
	if !p.isGeneric {
		repeats = p.rowsSharing(p.program.keyArgs)
	}
	switch {
	case max(j.n, j.results) <= maxNetworkLength:
		p.planNetwork(j)
	case repeats*intmath.CeilDiv(j.results, maxTargets) <= maxRepeats:
		p.planSelect(j, j.results)
	default:
		p.planPicks(j, repeats)
	}
}

// planPicks sorts once for so many rows, and then gives each of their picks a thread.
func (p *planner) planPicks(j job, repeats int) {
	j.fromKept, j.kept, j.repeats = true, p.sortForPicks(j.n, repeats), repeats
	p.now = values{job: j}
	p.launch(variant{Kernel: picks}, gpu.BlocksFor(p.Count*j.results))
}

// sortForPicks sorts one in every so many rows into scratch memory, and returns where that is.
func (p *planner) sortForPicks(n, repeats int) (kept int) {
	if n == 0 {
		return p.plan.TakeBuffer(gpu.VectorBytes)
	}
	p.Count /= repeats
	defer func() { p.Count *= repeats }()

	s := p.newSorter(job{n: n, results: n, repeats: repeats, toKept: true})
	s.kept = p.plan.TakeBuffer(p.bufferBytes(n))
	p.sort(s)
	return s.kept
}

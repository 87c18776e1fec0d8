package order

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

const (
	radix          = 256
	radixSortBytes = 48 // of the device's RadixSort

	// A tile has as many keys as shared memory holds, since each digit's are then stored in longer runs.
	tileBytes     = 36 << 10
	maxSweepItems = 32

	countItems = 16 // that a thread loads together when it only counts them
)

// sweepItems returns how many keys each thread of a pass takes.
func (p *program) sweepItems(l *layout) int {
	limit := maxSweepItems
	if p.hasPositions {
		limit = 18 // since each takes two registers
	}
	return min(limit, tileBytes/gpu.BlockSize/p.itemBytes(l))
}

// tiles returns how many a pass has, over rows of some length.
func (p *planner) tiles(n int) int {
	return p.Count * intmath.CeilDiv(n, p.program.sweepItems(&p.layout)*gpu.BlockSize)
}

func (p *planner) newRadixSorter(j job) sorter {
	histogramBytes := radix * p.layout.indexBytes()
	return sorter{
		job:      j,
		counters: p.takeZeros(radixSortBytes + p.Count*p.program.keySize*histogramBytes),
		statuses: p.takeZeros(p.tiles(j.n) * histogramBytes),
	}
}

// planRadix has a launch for each digit, of which the device leaves out any that all keys share.
func (p *planner) planRadix(s sorter) {
	p.now = values{job: s.job, counters: s.counters, statuses: s.statuses}
	p.now.chunk = chunkLength(s.n, p.Count, enoughBlocks, countItems*gpu.BlockSize)
	p.launch(variant{Kernel: histogram}, p.Count*intmath.CeilDiv(s.n, p.now.chunk))

	digits, bytes := p.program.keySize, p.bufferBytes(s.n)
	if digits > 1 {
		p.now.odd = p.plan.TakeBuffer(bytes)
	}
	if digits > 2 {
		p.now.even = p.spareBuffer(s.job, bytes)
	}
	for p.now.pass = range digits {
		p.launch(variant{Kernel: pass}, p.tiles(s.n))
	}
}

// spareBuffer returns memory that the last pass does not read. So it can be that which the last pass writes.
func (p *planner) spareBuffer(j job, bytes int) buffer {
	if j.toKept {
		return buffer{address: j.kept}
	}
	for arg := range p.Args {
		elements, size := p.Count*j.results, p.Args[arg].Size
		step, extent := p.along(arg)
		isDense := p.Loop.Span(arg)+intmath.Abs(step)*(extent-1) < elements
		if !p.Args[arg].Out || !isDense || elements*size < bytes {
			continue
		}

		lowest := min(step, 0) * (extent - 1)
		for axis, length := range p.Loop.Shape {
			lowest += min(p.Loop.Stride(axis, arg), 0) * (length - 1)
		}
		return buffer{isOutput: true, arg: arg, address: int(p.Addresses[arg]) + lowest*size}
	}
	return buffer{address: p.plan.TakeBuffer(bytes)}
}

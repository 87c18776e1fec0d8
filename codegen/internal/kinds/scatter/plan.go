package scatter

import (
	"math"
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// The stages of scatter.cu.tmpl. All but the first and the last make one pass of its radix sort.
const (
	makeKeys = iota
	countDigits
	sumSegments
	scanSegments
	moveKeys
	applyRuns
)

const (
	digitBits = 4 // how much of a key one pass orders
	// A thread sorts at least this many keys, so that its counts are a small part of its work.
	minChunk = 64
	// With more threads, the ends of all their runs would not stay in the L2 cache.
	maxSorters = 1 << 16
)

// A place is what one index for each indexed axis picks in the target, and a position is that of such
// indices among the others. A key has a place in its high bits, and a position in its low ones.
type planner struct {
	kind.Iterator
	program *program
	shapes  shapes.Base

	indexRank         int // how many of the call's axes are the indices', which come first
	positions, places int
	placeSize         int // in elements
	positionBits      int
	sort              radixSort

	function kind.Function
	table    *kind.Table
	config   int // the stage and the pass of the step that is being added
}

// radixSort says how threads share the sort. Each sorter counts the digits in a chunk of the keys.
// Then other threads scan a segment of those counts each.
type radixSort struct {
	chunk, sorters    int
	counts            int
	segment, segments int
}

func newRadixSort(keys int) (s radixSort) {
	s.chunk = max(minChunk, intmath.CeilDiv(keys, maxSorters))
	s.sorters = intmath.CeilDiv(keys, s.chunk)
	s.counts = s.sorters << digitBits
	// A thread first adds up the sums of the segments before its own, which is cheaper than scanning.
	s.segment = int(math.Sqrt(float64(s.counts))) / 4
	s.segments = intmath.CeilDiv(s.counts, s.segment)
	return s
}

func (p *planner) params() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	ps.Pointer("u64* scratch", kind.ScratchMemory)
	ps.Int("u32 config", func() int { return p.config })
	p.AddStatus(ps)
	return ps
}

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	shape := p.shapes.Shape
	if err := p.Start(shape, p.shapes.Call.Operands); err != nil {
		return err
	}
	target, indexed := p.targetShape(), len(p.indices())
	p.indexRank = len(shape) - (len(target) - indexed)
	p.positions = layout.Size(shape[:p.indexRank])
	p.places = layout.Size(target[:indexed])
	p.placeSize = layout.Size(target[indexed:])
	if p.positions == 0 {
		return nil
	}
	placeBits := bits.Len(uint(p.places)) // a bad index picks the place after the last
	p.positionBits = bits.Len(uint(p.positions - 1))
	if placeBits+p.positionBits > 63 || gpu.BlocksFor(p.positions*max(p.placeSize, 1)) > gpu.MaxBlocks {
		return kind.TooMany("indices")
	}
	p.sort = newRadixSort(p.positions)
	plan.Scratch = 8 * (2*p.positions + p.sort.counts + p.sort.segments)
	plan.WriteTable(p.table)

	pass := 0
	p.launch(plan, makeKeys, pass, p.positions)
	for ; pass*digitBits < placeBits && p.positions > 1; pass++ {
		p.launch(plan, countDigits, pass, p.sort.sorters)
		p.launch(plan, sumSegments, pass, p.sort.segments)
		p.launch(plan, scanSegments, pass, p.sort.segments)
		p.launch(plan, moveKeys, pass, p.sort.sorters)
	}
	p.launch(plan, applyRuns, pass, p.positions*p.placeSize)
	return nil
}

func (p *planner) targetShape() []int { return p.Operands[p.Lead].Layout.Shape }

func (p *planner) launch(plan *kind.Plan, stage, pass, threads int) {
	if threads > 0 {
		p.config = stage | pass<<8
		plan.Launch(&p.function, gpu.BlocksFor(threads), gpu.BlockSize)
	}
}

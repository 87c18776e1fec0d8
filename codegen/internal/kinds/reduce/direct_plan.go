package reduce

import (
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// directPlanner plans the variants whose threads load straight into registers, the generic one among them.
type directPlanner struct {
	*problem
	grid
	variant directVariant

	slots  int // the most elements that a core's vectors cover
	anchor int // the array that those are aligned in, if a core may start inside one

	spread int // the steps between a thread's windows
	folded int // how many cores are folded into each place of the outputs that are across them

	generic   kind.Function
	table     func() *kind.Table // which that reads, and which most planners never need
	segments  int                // see planGeneric
	functions kind.Functions[directVariant]
}

func newDirectPlanner(of *problem) *directPlanner {
	p := &directPlanner{problem: of}
	p.generic = kind.Function{Variant: kind.Generic{}, Params: p.genericParams()}
	p.table = sync.OnceValue(p.newTable)
	return p
}

// planTuned adds the launches of the variant that choose has picked.
func (p *directPlanner) planTuned(plan *kind.Plan) error {
	plan.Alignment = gpu.VectorBytes
	return p.addLaunches(plan, p.functions.Of(p.variant, p.params))
}

// blocksPerChunk returns how many blocks it takes to give each core one group.
func (p *directPlanner) blocksPerChunk(g group) int {
	v := &p.variant
	return intmath.CeilDiv(p.Count/int(v.Cores), v.blockSize()/g.threads()*g.usedColumns)
}

func (p *directPlanner) addLaunches(plan *kind.Plan, f *kind.Function) error {
	blocks := p.blocksPerChunk(p.group) * p.chunks
	switch {
	case blocks > gpu.MaxBlocks:
		return kind.TooMany("cores")
	case p.chunks == 1:
	case p.variant.isSmemResident():
		p.takeSmemResidentScratch(plan)
	default:
		p.addStages(plan, f, blocks)
		return nil
	}
	p.launch(plan, f, 0, p.group, blocks, p.variant.blockSize())
	return nil
}

// addStages adds the launches for cores that are split into chunks. Stage 2p makes pass p,
// and stage 2p+1 combines its chunks' totals.
func (p *directPlanner) addStages(plan *kind.Plan, f *kind.Function, blocks int) {
	v := &p.variant
	combining := p.combiningGroup(p.Count, v.maxGroupThreads(), v.Columns)
	if !v.Columns {
		combining.size = max(combining.size, gpu.WarpSize)
	}
	if p.schedule.HasScans {
		plan.ZeroScratch = true
		plan.TakeScratch(counterBytes * 2 * len(p.schedule.Passes)) // each stage numbers its blocks
	}
	for number, pass := range p.schedule.Passes {
		p.launch(plan, f, 2*number, p.group, blocks, v.blockSize())
		if pass.Reduce != nil {
			plan.TakeScratch(p.chunks * p.Count * pass.Reduce.Bytes)
		}
		if pass.Reduce != nil || p.schedule.Finish != nil {
			p.launch(plan, f, 2*number+1, combining, p.blocksPerChunk(combining), v.blockSize())
		}
		for _, scan := range pass.Scans {
			plan.TakeScratch(lookBackNodes(p.chunks) * p.Count * statusBytes(scan.Bytes))
		}
	}
}

// loadedBytes returns how many come from memory for each element, leaving out the arrays that the cores share.
func (p *problem) loadedBytes() int {
	bytes := p.leadSize()
	for i, arg := range p.Args {
		if i != p.lead && arg.In && p.isArray(i) && p.Loop.Stride(0, i) != 0 {
			bytes += arg.Size
		}
	}
	return bytes
}

// ahead returns how far ahead a block prefetches: in cores if they stay on the chip, and otherwise in elements.
func (p *directPlanner) ahead() int {
	elements := prefetchBytes / p.loadedBytes()
	switch {
	case p.variant.Windows:
		return elements / p.Loop.Stride(0, p.lead) &^ (maxWindowCores - 1)
	case p.variant.isSmemResident():
		return max(1, 2*elements/p.n) // since more of the memory waits on the chip
	case p.chunks > 1:
		return elements / p.Count &^ (gpu.VectorBytes - 1)
	case !p.variant.RegResident:
		return p.group.size * p.variant.fragmentLength() // its own next iteration
	}
	return elements / p.n
}

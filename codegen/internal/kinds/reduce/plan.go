package reduce

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// planner has two loops: the iterator's runs over the cores, and along over the elements of one.
// Both have one more operand than the kernel: the position, which is an offset with no memory behind it.
type planner struct {
	kind.Iterator
	*reduction
	shapes.CoreRule
	tiles *tile.Planner

	along    layout.Loop
	n        int // elements in a core
	slots    int // and the most that its vectors cover
	anchor   int // the array that those are aligned in, if a core may start inside one
	lead     int // the array that has the most bytes
	strides  []int
	layouts  []*layout.Layout
	position [2]layout.Layout // the position's, over the cores and along one

	variant       variant
	team          team
	turns, chunks int    // tiles that a team takes, and teams that share a core
	config        uint64 // of the step that is being added: see team.word

	// For the tiled variant.
	tiled tiledVariant
	whole layout.Loop // both loops as one
	sweep sweep

	generic        kind.Function
	functions      kind.Functions[variant]
	tiledFunctions kind.Functions[tiledVariant]
}

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	found := p.Found()
	if err := p.Start(found.Shape, p.Split()); err != nil {
		return err
	}
	p.n = layout.Size(found.Core)
	if p.n == 0 && p.Body.IfEmpty != nil {
		return p.emptyError()
	}
	if p.Count == 0 {
		return nil
	}
	indexed, runs := 0, 1
	if p.indices > 0 {
		indexed = p.CoreRule.(*builtin).indexed
		runs = found.Shape[indexed]
	}
	p.coalesce(found.Shape, found.Core, indexed)

	if found.Call.Generic || !p.canTune() {
		v := p.genericSettings()
		p.arrange(&v, intmath.CeilDiv(p.n, runs))
		plan.Table = p.appendTable(plan.Table, &v, runs)
		return p.addSteps(plan, &p.generic, &v)
	}
	p.chooseCore()
	if p.Count*p.n >= tile.MinElements && p.coresNeedTiles() && p.tileCores() {
		p.planBoxes(plan)
		return nil
	}
	plan.Alignment = gpu.VectorBytes
	return p.addSteps(plan, p.functions.Of(p.variant, p.params), &p.variant)
}

func (p *planner) canTune() bool {
	across, along := len(p.Loop.Shape), len(p.along.Shape)
	return p.indices == 0 && p.n > 0 && max(across, along) <= kind.MaxRank && (across+along)*len(p.Operands) <= kind.MaxStrides
}

// emptyError says which operand's core is empty, for a body that needs an element.
func (p *planner) emptyError() error {
	err, found := p.Locate(*p.Body.IfEmpty, kind.ErrShape), p.Found()
	for i, o := range found.Call.Operands {
		for axis, size := range o.Layout.Shape {
			if size == 0 && found.CoreAxes[i].Has(axis) {
				return fmt.Errorf("%s is empty along axis %d: %w", found.Call.Describe(i), axis, err)
			}
		}
	}
	return err
}

// coalesce makes the two loops, each in the order of the largest operand's memory.
func (p *planner) coalesce(kept, core []int, indexed int) {
	largest, most, mostOfArrays := 0, -1, -1
	for i, o := range p.Operands {
		size := p.Args[i].Size * o.Distinct()
		if o.Scalar {
			size = 0
		}
		if size > most {
			largest, most = i, size
		}
		if size > mostOfArrays && p.Args[i].Array {
			p.lead, mostOfArrays = i, size
		}
	}
	if p.n == 0 {
		core = nil
	}

	// Where the order of the elements matters, the position leads, which keeps it.
	position, lead, ordered := len(p.Operands), p.lead, p.passes.HasScans || p.passes.Order != ir.AnyOrder || p.indices > 0
	p.strides = slices.Grow(p.strides[:0], len(kept)+len(core))[:len(kept)+len(core)]
	clear(p.strides)
	p.position = [2]layout.Layout{{Shape: kept, Strides: p.strides[:len(kept)]}, {Shape: core, Strides: p.strides[len(kept):]}}
	if p.indices > 0 {
		p.strides[indexed], largest = 1, p.Lead // since the arrays do not move along that axis
	}
	for axis, step := len(core)-1, 1; axis >= 0 && (ordered || p.passes.Position); axis-- {
		p.strides[len(kept)+axis], step = step, step*core[axis]
	}
	if ordered {
		lead = position
	}

	p.Coalesce(kept, largest, &p.position[0])
	p.layouts = p.layouts[:0]
	for i := range p.Operands {
		p.layouts = append(p.layouts, &p.Operands[i].Along)
	}
	p.layouts = append(p.layouts, &p.position[1])
	p.along.Coalesce(core, p.layouts, lead)
	for i := range p.Operands {
		p.Addresses[i] += uint64(p.along.Offsets[i] * p.Args[i].Size)
	}
}

// groups returns how many blocks it takes to give each core one team.
func (p *planner) groups(v *variant, t team) int {
	return intmath.CeilDiv(p.Count/int(v.Cores), v.Threads()/(t.inner*t.size)*t.width)
}

// joiners returns the team that joins the totals of a core's chunks, in at most so many threads.
func (p *planner) joiners(maxMembers int, columns bool) team {
	joiners := team{size: min(intmath.CeilPow2(intmath.CeilDiv(p.chunks, 8)), maxMembers), inner: 1}
	for joiners.size > 1 && p.Count*joiners.size > gpu.BlockSize*enoughScanBlocks*2 { // more would only add to the fixed cost
		joiners.size /= 2
	}
	if columns {
		joiners.inner = min(gpu.WarpSize, maxMembers/joiners.size)
	}
	joiners.width = joiners.inner
	return joiners
}

// linksFor is the device helper links_for.
func linksFor(chunks int) int { return chunks + chunks/(leastChainTeam-1) }

// addSteps is for any variant but the tiled one.
func (p *planner) addSteps(plan *kind.Plan, function *kind.Function, v *variant) error {
	blocks := p.groups(v, p.team) * p.chunks
	if blocks > gpu.MaxBlocks {
		return kind.TooMany("cores")
	}
	if p.chunks > 1 && v.Stashed == 0 {
		p.addStages(plan, function, v, blocks)
		return nil
	}
	if p.chunks > 1 {
		p.addLinks(plan)
	}
	p.config = p.team.word(0)
	plan.Launch(function, blocks, v.Threads())
	return nil
}

// addStages adds the launches for cores that are split into chunks. Stage 2p makes pass p,
// and stage 2p+1 joins its chunks' totals.
func (p *planner) addStages(plan *kind.Plan, function *kind.Function, v *variant, blocks int) {
	joiners := p.joiners(v.MostMembers(), v.Columns)
	if !v.Columns {
		joiners.size = max(joiners.size, gpu.WarpSize)
	}
	if p.passes.HasScans {
		plan.ZeroScratch = true
		plan.TakeScratch(4 * 2 * len(p.passes.Passes))
	}
	for number, pass := range p.passes.Passes {
		p.config = p.team.word(2 * number)
		plan.Launch(function, blocks, v.Threads())
		if pass.Reduce != nil {
			plan.TakeScratch(p.chunks * p.Count * pass.Reduce.Bytes)
		}
		if pass.Reduce != nil || p.passes.Finish != nil {
			p.config = joiners.word(2*number + 1)
			plan.Launch(function, p.groups(v, joiners), v.Threads())
		}
		for _, scan := range pass.Scans {
			plan.TakeScratch(linksFor(p.chunks) * p.Count * 2 * scan.Bytes)
		}
	}
}

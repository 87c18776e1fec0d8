package reduce

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// params lists those of a tuned variant. The axes along a core are numbered after those across the cores.
func (p *directPlanner) params(v directVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	if v.Across {
		p.addAcrossParams(ps, &v)
	} else {
		p.addGridParams(ps, &v)
	}

	across, rank := int(v.Rank), int(v.Rank+v.CoreRank)
	if len(p.schedule.Passes) == 0 {
		rank = across
	}
	locate := func(axis int) (*layout.Loop, int) {
		if axis < across {
			return &p.Loop, axis
		}
		return &p.along, axis - across
	}
	stridesOf := func(operand int) func(axis int) int {
		return func(axis int) int {
			loop, axis := locate(axis)
			return loop.Stride(axis, operand)
		}
	}
	ps.NewLine()
	for axis := range rank - 1 {
		if axis != across-1 { // the slowest of each loop needs no divisor
			loop, own := locate(axis)
			ps.Divisor(axis, v.Wide, func() int { return loop.Shape[own] })
		}
	}
	for i, arg := range p.Args {
		isScalar, stride := v.Access[i] == Scalar, stridesOf(i)
		p.AddArg(ps, i, kind.ArgParams{Scalar: isScalar, Strides: across, Stride: stride})
		switch {
		case !arg.Array || isScalar && !arg.IsCoordinate:
		case v.hasUnitStride(i):
			addStrides(ps, arg.Stem, across+1, rank, stride)
		default:
			addStrides(ps, arg.Stem, across, rank, stride)
		}
	}
	if p.schedule.Position && !v.Ascending {
		p.addPositionParams(ps, across, rank, stridesOf(p.position()))
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

// addGridParams adds those that say which of the work is a thread's.
func (p *directPlanner) addGridParams(ps *kind.Params, v *directVariant) {
	ps.Int("index_t count", func() int { return p.Count })
	passesOnTotals := v.isSmemResident() || v.Split && len(p.schedule.Steps) > 0
	if passesOnTotals {
		addScratch(ps)
	}
	if v.needsConfig() {
		p.addConfig(ps)
	}
	if !v.Fixed {
		ps.Int("index_t n", func() int { return p.n })
	}
	isOneIteration := v.RegResident || v.Split && p.schedule.HasScans
	if !isOneIteration && len(p.schedule.Passes) > 0 {
		p.addIters(ps)
	}
	if passesOnTotals {
		p.addChunks(ps)
	}
	if v.Split {
		ps.Int("index_t blocks_per_chunk", func() int { return p.blocksPerChunk(p.group) })
	}
	if v.isSmemResident() && v.Rank == 1 || v.Prefetches && p.loadsArrays(v) || v.Prefetched != 0 {
		ps.Int("index_t ahead", p.ahead)
	}
	if v.Windows && v.Cores > 1 {
		ps.Int("offset_t spread", func() int { return p.spread })
	}
}

// loadsArrays reports whether any pass reads an array that is no scalar.
func (p *directPlanner) loadsArrays(v *directVariant) bool {
	for i, arg := range p.Body.Args {
		if arg.Array && v.Access[i] != Scalar && p.schedule.Readers(arg.Var) > 0 {
			return true
		}
	}
	return false
}

// addStrides adds an operand's for the axes from first up to end.
func addStrides(ps *kind.Params, stem string, first, end int, stride func(axis int) int) {
	for axis := first; axis < end; axis++ {
		ps.Int(fmt.Sprint("offset_t ", stem, "_stride", axis), func() int { return stride(axis) })
	}
}

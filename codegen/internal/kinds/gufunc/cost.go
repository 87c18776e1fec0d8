package gufunc

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file estimates how long a strategy takes, well enough to tell a good one from a bad one. The
// unit is an instruction of every thread on a GPU that is full. Like the rest of the planner,
// it does not depend on the device.

const (
	fullGPU        = 1 << 18 // threads
	l1BytesPerWarp = 2 << 10

	accessCost  = 8 // besides lineCost for each cache line that a warp's access touches
	lineCost    = 4
	threadCost  = 30
	nestCost    = 10 // for each loop of a parallel nest
	reduceCost  = 30 // over a warp, and as much again for each further level
	barrierCost = 10 // for each warp
	launchCost  = 300
)

// costModel estimates the cost of one strategy for the planner's call.
type costModel struct {
	*planner
	strategy *strategy
	generic  bool
}

// placement says how threads run some code.
type placement struct {
	threads int        // that run it together
	byLane  *ir.Symbol // if set, the counter that neighbouring threads have neighbouring values of
	windows []loops.Window
}

// cost also decides the strategy's ByWarps and ByBlocks.
func (p *planner) cost(s *strategy, generic bool) float64 {
	s.ByWarps, s.ByBlocks = 0, 0
	model := costModel{p, s, generic}
	threads := s.groupThreads() * s.blocksPerCore
	cost := threadCost + model.iteration(p.loops.Work, placement{threads: threads})
	for i, access := range s.Access[:len(p.Args)] {
		if access.inTile() {
			cost += float64(layout.Size(p.Operands[i].Along.Shape) * (accessCost + lineCost))
		}
	}
	waves := max(1, float64(p.Count)*float64(threads)/fullGPU)
	cost *= waves
	for _, stage := range p.loops.Stages.List {
		if s.Split && (stage.Within == nil || s.ByBlocks&stage.Within.Bit != 0) {
			cost += launchCost
		}
	}
	return cost
}

// iteration returns the cost of one, or of the whole body.
func (m *costModel) iteration(work *loops.Work, at placement) float64 {
	cost := float64(work.Ops)
	for i := range work.Accesses {
		a := &work.Accesses[i]
		cost += float64(a.Count) * m.access(a, at)
		if at.threads > 1 && a.Stores && m.loops.ReadByAll[a.Array] {
			cost += float64(a.Count * barrierCost * min(at.threads, gpu.BlockSize) / gpu.WarpSize)
		}
	}
	for _, inner := range work.Inner {
		if inner.Nest != nil && at.threads > 1 {
			cost += m.parallelNest(inner, at.threads)
			continue
		}
		inside := at
		if work == m.loops.Work {
			inside.windows = m.loops.Windows[inner.Loop]
		}
		cost += m.trips(inner) * m.iteration(inner, inside)
	}
	return cost
}

func (p *planner) trips(work *loops.Work) float64 { return work.Trips(p.dims) }

// parallelNest gives each iteration to a thread, a warp or several blocks, whichever costs least.
func (m *costModel) parallelNest(work *loops.Work, threads int) float64 {
	s, nest := m.strategy, work.Nest
	trips := m.trips(work)
	overhead := float64(nestCost * len(nest.Loops))
	if nest.Loops[0].Fold != nil {
		overhead += reduceCost * math.Ceil(math.Log(float64(threads))/math.Log(gpu.WarpSize+1))
	}

	innermost := nest.Loops[len(nest.Loops)-1]
	cost := math.Ceil(trips/float64(threads)) * m.iteration(work, placement{threads: 1, byLane: innermost.Counter})
	if nest.Bit != 0 && !m.generic {
		tripsPerWarp := math.Ceil(trips * gpu.WarpSize / float64(threads))
		byWarps := tripsPerWarp * m.iteration(work, placement{threads: gpu.WarpSize})
		if byWarps < cost {
			s.ByWarps |= nest.Bit
			cost = byWarps
		}
	}
	_, hasStages := m.loops.Stages.First[nest.Loops[0]]
	if hasStages && s.Split && 1 <= trips && trips <= float64(s.blocksPerCore) {
		byBlocks := m.iteration(work, placement{threads: s.blocksPerCore / int(trips) * gpu.BlockSize})
		if byBlocks < cost {
			s.ByWarps &^= nest.Bit
			s.ByBlocks |= nest.Bit
			cost = byBlocks
		}
	}
	return overhead + cost
}

func (m *costModel) access(a *loops.Access, at placement) float64 {
	arg := a.Array.Arg
	hasWindow := slices.ContainsFunc(at.windows, func(w loops.Window) bool { return w.Arg == arg })
	switch {
	case m.strategy.Access[arg].inTile():
		return lineCost
	case m.strategy.isWindowed(arg) && hasWindow:
		return 2 * (accessCost + lineCost)
	}
	lines := m.cacheLines(a, at)
	coreBytes := layout.Size(m.Operands[arg].Along.Shape) * m.Args[arg].Size
	if lines > 1 && m.strategy.Scope != kind.BlockScope && coreBytes > l1BytesPerWarp {
		lines *= 2 // the rest of each line is evicted before it is used
	}
	if lines > 1 && a.Stores {
		lines *= 2 // no cache gathers the parts of a sector before they leave the multiprocessor
	}
	return float64(accessCost + lineCost*lines)
}

// cacheLines returns how many a warp touches in one access.
func (m *costModel) cacheLines(a *loops.Access, at placement) int {
	arg := a.Array.Arg
	stride, lanes := 0, gpu.WarpSize
	switch {
	case m.strategy.Scope == kind.ThreadScope:
		stride = m.Loop.Stride(0, arg)
		lanes = min(lanes, m.Count)
	case at.byLane != nil:
		for axis, index := range a.Index {
			stride += int(index.Times(at.byLane)) * m.Operands[arg].Along.Strides[axis]
		}
		lanes = int(min(gpu.WarpSize, at.byLane.Trips().Value(m.dims)))
	}
	bytes := intmath.Abs(stride) * m.Args[arg].Size * lanes
	return max(1, min(lanes, bytes/gpu.LineBytes))
}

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

// This file guesses how long a way to run a gufunc takes, to tell a good one from a bad one. The
// unit is an instruction of every thread on a GPU that is full. Like the rest of the planner,
// it does not depend on the device.

const (
	fullGPU = 1 << 18 // threads

	cachedCore = 2 << 10 // the bytes that the first cache can hold for each warp

	accessCost  = 8 // besides lineCost for each cache line that a warp's access touches
	lineCost    = 4
	threadCost  = 30
	siteCost    = 10
	joinCost    = 30 // of a warp's totals, and as much again for each further level
	barrierCost = 10 // for each warp
	launchCost  = 300
)

// weighing is the state of guessing one way's time.
type weighing struct {
	*planner
	way     *way
	generic bool
}

// time also decides the way's ByWarps and ByBlocks.
func (p *planner) time(w *way, generic bool) float64 {
	threads := w.crew() * w.chunks
	w.ByWarps, w.ByBlocks = 0, 0
	cost := threadCost + (&weighing{p, w, generic}).turn(p.loops.Work, threads, nil, nil)
	for i, access := range w.Access[:len(p.Args)] {
		if access == Staged || access == Copied {
			cost += float64(layout.Size(p.Operands[i].Along.Shape) * (accessCost + lineCost))
		}
	}
	cost *= max(1, float64(p.Count)*float64(threads)/fullGPU)
	for _, stage := range p.loops.Stages.List {
		if w.Split && (stage.Within == nil || w.ByBlocks&stage.Within.Bit != 0) {
			cost += launchCost
		}
	}
	return cost
}

// turn returns the cost of one, in a crew of some size. Neighbouring threads have neighbouring values of lanes, if that is set.
func (g *weighing) turn(work *loops.Work, crew int, lanes *ir.Symbol, windows []loops.Window) float64 {
	cost := float64(work.Ops)
	for i := range work.Accesses {
		cost += float64(work.Accesses[i].Count) * g.access(&work.Accesses[i], lanes, windows)
		if crew > 1 && work.Accesses[i].Stores && g.loops.ReadByAll[work.Accesses[i].Array] {
			cost += float64(work.Accesses[i].Count * barrierCost * min(crew, gpu.BlockSize) / gpu.WarpSize)
		}
	}
	for _, inner := range work.Inner {
		if inner.Nest != nil && crew > 1 {
			cost += g.site(inner, crew)
			continue
		}
		walked := windows
		if work == g.loops.Work {
			walked = g.loops.Windows[inner.Loop]
		}
		cost += g.trips(inner) * g.turn(inner, crew, lanes, walked)
	}
	return cost
}

func (g *weighing) trips(work *loops.Work) float64 {
	switch {
	case work.Loop == nil:
		return ir.TypicalCount
	case work.Nest == nil:
		return g.tripsOf(work.Loop)
	}
	return g.turnsOf(work.Nest)
}

func (p *planner) tripsOf(loop *ir.Range) float64 {
	return float64(max(0, loop.Counter.Trips().Value(p.dims)))
}

func (p *planner) turnsOf(site *loops.ParallelNest) float64 {
	trips := 1.0
	for _, loop := range site.Loops {
		trips *= p.tripsOf(loop)
	}
	return trips
}

func (g *weighing) site(work *loops.Work, crew int) float64 {
	site, trips, fixed := work.Nest, g.trips(work), float64(siteCost*len(work.Nest.Loops))
	if site.Loops[0].Fold != nil {
		fixed += joinCost * math.Ceil(math.Log(float64(crew))/math.Log(gpu.WarpSize+1))
	}
	cost := math.Ceil(trips/float64(crew)) * g.turn(work, 1, site.Loops[len(site.Loops)-1].Counter, nil)
	if site.Bit != 0 && !g.generic {
		if byWarps := math.Ceil(trips*gpu.WarpSize/float64(crew)) * g.turn(work, gpu.WarpSize, nil, nil); byWarps < cost {
			g.way.ByWarps, cost = g.way.ByWarps|site.Bit, byWarps
		}
	}
	if _, canCut := g.loops.Stages.First[site.Loops[0]]; canCut && g.way.Split && 1 <= trips && trips <= float64(g.way.chunks) {
		if byBlocks := g.turn(work, g.way.chunks/int(trips)*gpu.BlockSize, nil, nil); byBlocks < cost {
			g.way.ByWarps, g.way.ByBlocks, cost = g.way.ByWarps&^site.Bit, g.way.ByBlocks|site.Bit, byBlocks
		}
	}
	return fixed + cost
}

func (g *weighing) access(t *loops.Access, lanes *ir.Symbol, windows []loops.Window) float64 {
	arg, step, spread := t.Array.Arg, 0, gpu.WarpSize
	switch access := g.way.Access[arg]; {
	case access == Staged || access == Copied:
		return lineCost
	case access == Windowed && slices.ContainsFunc(windows, func(w loops.Window) bool { return w.Arg == arg }):
		return 2 * (accessCost + lineCost)
	case g.way.Scope == kind.ThreadScope:
		step, spread = g.Loop.Stride(0, arg), min(spread, g.Count)
	case lanes != nil:
		for axis, index := range t.Index {
			step += int(index.Times(lanes)) * g.Operands[arg].Along.Strides[axis]
		}
		spread = int(min(gpu.WarpSize, lanes.Trips().Value(g.dims)))
	}
	lines := max(1, min(spread, intmath.Abs(step)*g.Args[arg].Size*spread/gpu.LineBytes))
	if lines > 1 && g.way.Scope != kind.BlockScope && layout.Size(g.Operands[arg].Along.Shape)*g.Args[arg].Size > cachedCore {
		lines *= 2 // the rest of each line is evicted before it is used
	}
	if t.Stores && lines > 1 {
		lines *= 2 // no cache gathers the parts of a sector before they leave the multiprocessor
	}
	return float64(accessCost + lineCost*lines)
}

package gufunc

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file lists the ways to run a gufunc, and cost.go weighs them.

const (
	tinySize    = 8  // a dimension up to this is a constant, if that may unroll a loop
	stagedSize  = 64 // and up to this, if that lets its array be staged
	stagedWarps = 4
	windowWarps = 2
	coresEach   = 4
	tileBytes   = 48 << 10 // the shared memory that a block gets without asking
	mostChunks  = 1024     // blocks over all cores, past which none is split further
)

// way is a variant, and how many blocks share a core.
type way struct {
	variant
	chunks int
}

// crew returns how many threads of a block share a core.
func (w *way) crew() int { return w.Scope.MaxThreads(gpu.BlockSize) }

func (p *planner) chooseCrew(generic bool) way {
	direct := p.direct()
	best, least := direct, p.time(&direct, generic)
	try := func(w way) {
		if time := p.time(&w, generic); time < least {
			best, least = w, time
		}
	}
	if !generic {
		try(p.staged(direct))
		try(p.windowed(direct))
	}
	// One load for each thread leaves the memory idle, as in a look-up in a table.
	if work := p.loops.Work; !generic && best == direct && direct.Rank == 1 && work.Inner == nil && work.Ops <= kind.MaxInlinedOps/coresEach/4 {
		best.Unroll = coresEach
	}
	if len(p.loops.Nests) == 0 {
		return best
	}
	shared := direct
	for _, shared.Scope = range [...]kind.Scope{kind.WarpScope, kind.BlockScope} {
		try(shared)
	}
	for shared.Split = true; !generic && p.loops.Stages.Of != nil && p.Count*shared.chunks < mostChunks; {
		shared.chunks *= 2
		try(shared)
	}
	return best
}

// direct is a thread for each core, which reaches the arrays where they are.
func (p *planner) direct() way {
	w := way{variant{Rank: uint8(len(p.Loop.Shape)), Warps: gpu.BlockSize / gpu.WarpSize}, 1}
	for dim, size := range p.dims {
		if size <= tinySize && p.loops.Counted>>dim&1 != 0 {
			w.Sizes[dim] = uint8(size)
		}
	}
	for i, o := range p.Operands {
		span := p.Loop.Span(i)
		for axis, size := range o.Along.Shape {
			span += max(size-1, 0) * intmath.Abs(o.Along.Strides[axis])
		}
		w.Wide = w.Wide || span >= 1<<31
		switch last := len(o.Along.Shape) - 1; {
		case o.Scalar:
		case last >= 0 && o.Along.Strides[last] == 1:
			w.Access[i] = Unit
		default:
			w.Access[i] = Strided
		}
	}
	return w
}

// isEven reports whether each of an operand's cores is as far from the next.
func (p *planner) isEven(i int) bool {
	for axis := 1; axis < len(p.Loop.Shape); axis++ {
		if p.Loop.Stride(axis, i) != p.Loop.Stride(axis-1, i)*p.Loop.Shape[axis-1] {
			return false
		}
	}
	return true
}

// isPacked reports whether a core's elements fill a run of memory from its first, in any order.
func isPacked(core *layout.Layout) bool {
	for step, size := 1, layout.Size(core.Shape); step < size; {
		before := step
		for axis, n := range core.Shape {
			if core.Strides[axis] == before && step == before {
				step *= n
			}
		}
		if step == before {
			return false
		}
	}
	return true
}

// staged moves the small cores that lie one after another through shared memory.
func (p *planner) staged(w way) way {
	bytes := 0 // for each thread
	for i, array := range p.loops.Arrays {
		core, size := &p.Operands[i].Along, p.Args[i].Size
		n := layout.Size(core.Shape)
		if array == nil || n < 2 || n*size > tileBytes || p.Loop.Stride(0, i) != n || !p.isEven(i) {
			continue
		}
		sizes, fits := w.Sizes, true
		for axis, dim := range array.Shape {
			if !dim.IsConst() {
				sizes[dim.Terms[0].ID], fits = uint8(core.Shape[axis]), fits && core.Shape[axis] <= stagedSize
			}
		}
		if room := loops.Pitch(n, size) * size; fits && isPacked(core) && (bytes+room)*2*gpu.WarpSize < tileBytes {
			w.Sizes, w.Access[i], bytes = sizes, Copied, bytes+room
			if core.IsC() && p.Addresses[i]%gpu.VectorBytes == 0 {
				w.Access[i] = Staged
			}
		}
	}
	if bytes > 0 {
		w.Warps = uint8(min(stagedWarps, intmath.FloorPow2(tileBytes/bytes/gpu.WarpSize)))
	}
	return w
}

// windowed gives windows to the contiguous rows that a loop walks along.
func (p *planner) windowed(direct way) way {
	w := direct
	for _, windows := range p.loops.Windows {
		for i := range windows {
			if arg := windows[i].Arg; w.Access[arg] == Unit && p.isEven(arg) && p.Loop.Stride(0, arg) != 0 {
				w.Access[arg] = Windowed
			}
		}
	}
	bytes := w.windowBytes(p.loops)
	if bytes == 0 || bytes > tileBytes {
		return direct
	}
	w.Warps = uint8(min(windowWarps, tileBytes/bytes))
	return w
}

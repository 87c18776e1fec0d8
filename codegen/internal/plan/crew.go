package plan

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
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
	Variant
	chunks int
}

// crew returns how many threads of a block share a core.
func (w *way) crew() int { return [...]int{Alone: 1, InWarp: warpSize, InBlock: Threads}[w.Sharing] }

func (l *Launch) chooseCrew(k *Kernel, generic bool) way {
	direct := l.direct(k)
	best, least := direct, l.time(k, &direct, generic)
	try := func(w way) {
		if time := l.time(k, &w, generic); time < least {
			best, least = w, time
		}
	}
	if !generic {
		try(l.staged(k, direct))
		try(l.windowed(k, direct))
	}
	// One load for each thread leaves the memory idle, as in a look-up in a table.
	if work := k.Loops.Work; !generic && best == direct && direct.Rank == 1 && work.Inner == nil && work.Ops <= maxInlinedOps/coresEach/4 {
		best.Unroll = coresEach
	}
	if len(k.Loops.Sites) == 0 {
		return best
	}
	shared := direct
	for _, shared.Sharing = range [...]Sharing{InWarp, InBlock} {
		try(shared)
	}
	for shared.Split = true; !generic && k.Loops.Stages.Of != nil && l.count*shared.chunks < mostChunks; {
		shared.chunks *= 2
		try(shared)
	}
	return best
}

// direct is a thread for each core, which reaches the arrays where they are.
func (l *Launch) direct(k *Kernel) way {
	w := way{Variant{Rank: uint8(len(l.loop.Shape)), Warps: Threads / warpSize}, 1}
	for dim, size := range l.dims {
		if size <= tinySize && k.Loops.Counted>>dim&1 != 0 {
			w.Sizes[dim] = uint8(size)
		}
	}
	for i, o := range l.operands {
		span := l.loop.Span(i)
		for axis, size := range o.Along.Shape {
			span += max(size-1, 0) * abs(o.Along.Strides[axis])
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

func abs(n int) int { return max(n, -n) }

// isEven reports whether each of an operand's cores is as far from the next.
func (l *Launch) isEven(i int) bool {
	for axis := 1; axis < len(l.loop.Shape); axis++ {
		if l.loop.Stride(axis, i) != l.loop.Stride(axis-1, i)*l.loop.Shape[axis-1] {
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
func (l *Launch) staged(k *Kernel, w way) way {
	bytes := 0 // for each thread
	for i, array := range k.Loops.Arrays {
		core, size := l.operands[i].Along, k.Args[i].Size
		n := layout.Size(core.Shape)
		if array == nil || n < 2 || n*size > tileBytes || l.loop.Stride(0, i) != n || !l.isEven(i) {
			continue
		}
		sizes, fits := w.Sizes, true
		for axis, dim := range array.Shape {
			if !dim.IsConst() {
				sizes[dim.Terms[0].ID], fits = uint8(core.Shape[axis]), fits && core.Shape[axis] <= stagedSize
			}
		}
		if room := loops.Pitch(n, size) * size; fits && isPacked(core) && (bytes+room)*2*warpSize < tileBytes {
			w.Sizes, w.Access[i], bytes = sizes, Copied, bytes+room
			if core.IsC() && l.addresses[i]%vectorBytes == 0 {
				w.Access[i] = Staged
			}
		}
	}
	if bytes > 0 {
		w.Warps = uint8(min(stagedWarps, powerOfTwoIn(tileBytes/bytes/warpSize)))
	}
	return w
}

// windowed gives windows to the contiguous rows that a loop walks along.
func (l *Launch) windowed(k *Kernel, direct way) way {
	w := direct
	for _, windows := range k.Loops.Windows {
		for i := range windows {
			if arg := windows[i].Arg; w.Access[arg] == Unit && l.isEven(arg) && l.loop.Stride(0, arg) != 0 {
				w.Access[arg] = Windowed
			}
		}
	}
	bytes := w.WindowBytes(k)
	if bytes == 0 || bytes > tileBytes {
		return direct
	}
	w.Warps = uint8(min(windowWarps, tileBytes/bytes))
	return w
}

// WindowBytes returns the shared memory that each warp needs for its windows.
func (v *Variant) WindowBytes(k *Kernel) (bytes int) {
	for loop := range k.Loops.Windows {
		bytes = max(bytes, v.EachWindow(k, loop, func(loops.Tile) {}))
	}
	return bytes
}

// EachWindow is loops.Tiles for the windows that a variant gives a loop.
func (v *Variant) EachWindow(k *Kernel, loop *ir.Range, visit func(loops.Tile)) (bytes int) {
	return loops.Tiles(loop, k.Loops.Windows[loop], func(arg int) bool { return v.Access[arg] == Windowed }, visit)
}

package gufunc

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file lists the strategies that suit a call, and cost.go estimates what each costs.

const (
	maxUnrolledSize = 8  // a dimension up to this is a constant, if that may unroll a loop
	maxStagedSize   = 64 // and up to this, if that lets its array be staged
	maxStagedWarps  = 4
	maxWindowWarps  = 2
	coresPerThread  = 4 // if it has several
	maxSharedBytes  = gpu.MaxSharedKB << 10
	enoughBlocks    = 1024 // over all cores, so that none is split further

	maxSteadyLoss = 2
	minLargeCost  = 32 * launchCost
)

// strategy is a variant, and how many blocks share a core.
type strategy struct {
	variant
	blocksPerCore int
}

// chooseStrategy keeps to one strategy for all values of the scalars, so that a new value compiles
// nothing. It makes an exception for a large call that would be several times slower for that.
func (p *planner) chooseStrategy(generic bool) strategy {
	best := p.cheapest(generic)
	if !slices.ContainsFunc(p.loops.Dims, isParameter) {
		return best
	}
	actual := p.dims
	p.typicalDims = append(p.typicalDims[:0], actual...)
	for dim, symbol := range p.loops.Dims {
		if isParameter(symbol) {
			p.typicalDims[dim] = ir.TypicalCount
		}
	}
	p.dims = p.typicalDims
	steady := p.cheapest(generic)
	p.dims = actual
	costOf := func(s strategy) float64 { return p.cost(&s, generic) }
	if generic || costOf(steady) > max(maxSteadyLoss*costOf(best), minLargeCost) {
		return best
	}
	return steady
}

func isParameter(s *ir.Symbol) bool { return s.Kind == ir.Parameter }

func (p *planner) cheapest(generic bool) strategy {
	direct := p.direct()
	minCost := p.cost(&direct, generic)
	best := direct
	try := func(s strategy) {
		if cost := p.cost(&s, generic); cost < minCost {
			best, minCost = s, cost
		}
	}
	if !generic {
		try(p.staged(direct))
		try(p.windowed(direct))
		if best == direct && direct.Rank == 1 && p.isLight() {
			best.Unroll = coresPerThread
		}
	}
	if len(p.loops.Nests) == 0 {
		return best
	}

	grouped := direct
	grouped.Scope = kind.WarpScope
	try(grouped)
	grouped.Scope = kind.BlockScope
	try(grouped)
	if generic || p.loops.Stages.Of == nil {
		return best
	}
	grouped.Split = true
	for p.Count*grouped.blocksPerCore < enoughBlocks {
		grouped.blocksPerCore *= 2
		try(grouped)
	}
	return best
}

// isLight reports whether a thread does so little for one core that it
// would leave the memory idle, as in a look-up in a table.
func (p *planner) isLight() bool {
	work := p.loops.Work
	return work.Inner == nil && work.Ops <= kind.MaxInlinedOps/coresPerThread/4
}

// direct is a thread for each core, which reaches the arrays where they are.
func (p *planner) direct() strategy {
	s := strategy{variant{Rank: uint8(len(p.Loop.Shape)), Warps: gpu.BlockSize / gpu.WarpSize}, 1}
	for dim, size := range p.dims {
		if size <= maxUnrolledSize && p.loops.Counted>>dim&1 != 0 && p.compilable.Has(dim) {
			s.Sizes[dim] = uint8(size)
		}
	}
	for i, o := range p.Operands {
		span := p.Loop.Span(i)
		for axis, size := range o.Along.Shape {
			span += max(size-1, 0) * intmath.Abs(o.Along.Strides[axis])
		}
		s.Wide = s.Wide || span >= 1<<31
		switch last := len(o.Along.Shape) - 1; {
		case o.Scalar:
		case last >= 0 && o.Along.Strides[last] == 1:
			s.Access[i] = Unit
		default:
			s.Access[i] = Strided
		}
	}
	return s
}

// isEvenlySpaced reports whether each of an operand's cores is as far from the next.
func (p *planner) isEvenlySpaced(i int) bool {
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
func (p *planner) staged(s strategy) strategy {
	bytes := 0 // for each thread
	for i, array := range p.loops.Arrays {
		if array == nil || !p.canStage(i) {
			continue
		}
		core, size := &p.Operands[i].Along, p.Args[i].Size
		room := loops.Pitch(layout.Size(core.Shape), size) * size
		if (bytes+room)*2*gpu.WarpSize >= maxSharedBytes {
			continue
		}
		bytes += room
		for dim, size := range p.dims {
			if dimsOf(array).Has(dim) {
				s.Sizes[dim] = uint8(size)
			}
		}
		s.Access[i] = Copied
		if core.IsC() && p.Addresses[i]%gpu.VectorBytes == 0 {
			s.Access[i] = Staged
		}
	}
	if bytes > 0 {
		s.Warps = uint8(min(maxStagedWarps, intmath.FloorPow2(maxSharedBytes/bytes/gpu.WarpSize)))
	}
	return s
}

// canStage reports whether an array's cores are small, and fill a run of memory.
func (p *planner) canStage(i int) bool {
	core := &p.Operands[i].Along
	for axis, dim := range p.loops.Arrays[i].Shape {
		if !dim.IsConst() && core.Shape[axis] > maxStagedSize {
			return false
		}
	}
	for dim, size := range p.dims {
		canBeConstant := p.compilable.Has(dim) && 0 < size && size <= maxStagedSize
		if dimsOf(p.loops.Arrays[i]).Has(dim) && !canBeConstant {
			return false
		}
	}
	n := layout.Size(core.Shape)
	fits := n >= 2 && n*p.Args[i].Size <= maxSharedBytes
	return fits && p.Loop.Stride(0, i) == n && p.isEvenlySpaced(i) && isPacked(core)
}

// dimsOf returns those that an array's shape is computed from.
func dimsOf(array *ir.Array) (set ir.DimSet) {
	for _, size := range array.Shape {
		set |= size.Dims()
	}
	return set
}

// compilableDims returns those that a variant may have as constants. It has none that comes from a scalar, since
// a new value of that must compile nothing, and none that the body has another size in the place of.
func compilableDims(body *check.Program) (set ir.DimSet) {
	for dim, symbol := range body.Gufunc.Dims {
		isInferred := slices.ContainsFunc(body.Inferred, func(found check.Inferred) bool { return found.Dim == dim })
		if symbol.Kind == ir.Dimension && dim < syntax.MaxDims && !isInferred {
			set = set.With(dim)
		}
	}
	return set
}

// windowed gives windows to the contiguous rows that a loop walks along.
func (p *planner) windowed(direct strategy) strategy {
	s := direct
	for _, windows := range p.loops.Windows {
		for i := range windows {
			arg := windows[i].Arg
			if s.Access[arg] == Unit && p.isEvenlySpaced(arg) && p.Loop.Stride(0, arg) != 0 {
				s.Access[arg] = Windowed
			}
		}
	}
	bytes := s.windowBytes(p.loops)
	if bytes == 0 || bytes > maxSharedBytes {
		return direct
	}
	s.Warps = uint8(min(maxWindowWarps, maxSharedBytes/bytes))
	return s
}

package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file chooses the variant of a kernel that has a core dimension.

const (
	maxFixed = 4 // the longest core whose length is a constant

	sharedBytes = 40 << 10 // of the 48 KB that a block gets without asking
	threadBytes = 64       // that a thread loads of one array before it uses any
	stateBytes  = 128      // that a thread holds of a scan, or of cores that stay in registers

	// How far ahead blocks prefetch. Half as far hides less of the wait, and twice as far is evicted before it is used.
	prefetchBytes = 5 << 20
)

// genericSettings returns the settings that the generic variant of a kernel with a core dimension has.
func (p *reduction) genericSettings() variant {
	v := variant{Wide: true, Lanes: 1, Cores: 1, Columns: true, Unroll: uint8(min(8, p.mostItems()))}
	v.Scope = p.widestScope(&v)
	v.Split = v.Scope != kind.ThreadScope
	return v
}

// mostItems returns how many elements a thread may work on at once, as the body is copied for each.
func (p *reduction) mostItems() int {
	return min(64, intmath.FloorPow2(2*kind.MaxInlinedOps/max(p.weight, len(p.args))))
}

// stateSizes returns the bytes of the largest step's state, and of them all.
func (p *reduction) stateSizes() (largest, all int) {
	for _, step := range p.passes.Steps {
		largest, all = max(largest, step.Bytes), all+step.Bytes
	}
	return largest, all
}

func (p *reduction) arrays() (n int) {
	for _, arg := range p.args {
		if arg.Array {
			n++
		}
	}
	return n
}

// ahead returns the parameter Ahead.
func (p *planner) ahead() int {
	bytes := p.Args[p.lead].Size
	for i, arg := range p.Args {
		if i != p.lead && arg.In && arg.Array && p.Loop.Stride(0, i) != 0 && p.variant.Access[i] != Scalar {
			bytes += arg.Size
		}
	}
	elements := prefetchBytes / bytes
	switch {
	case p.variant.Stashed != 0:
		return max(1, 2*elements/p.n) // since more of the memory waits on the chip
	case p.chunks > 1:
		return elements / p.Count &^ (gpu.VectorBytes - 1)
	}
	return elements / p.n
}

func (p *reduction) widestScope(v *variant) kind.Scope {
	_, bytes := p.stateSizes()
	slots := v.Threads() * int(v.Cores)
	if !v.Columns {
		slots /= gpu.WarpSize
	}
	switch {
	case p.passes.Order == ir.FromLeft || len(p.passes.Passes) == 0:
		return kind.ThreadScope
	case bytes*slots > sharedBytes:
		return kind.WarpScope
	}
	return kind.BlockScope
}

// isColumns reports whether an array's cores lie closer together than the elements of one, or
// than its runs of them if those are too short to load by themselves.
func (p *planner) isColumns(i int) bool {
	across, along := intmath.Abs(p.Loop.Stride(0, i)), intmath.Abs(p.along.Stride(0, i))
	if len(p.along.Shape) > 1 && p.along.Shape[0]*p.Args[i].Size < 2*gpu.SectorBytes {
		along = max(along, intmath.Abs(p.along.Stride(1, i)))
	}
	return p.Count > 1 && p.n > 1 && across != 0 && (along == 0 || across < along)
}

// chooseCore picks a tuned variant, and arranges its threads.
func (p *planner) chooseCore() {
	v := &p.variant
	*v = variant{Rank: uint8(len(p.Loop.Shape)), CoreRank: uint8(len(p.along.Shape)), Lanes: 1, Cores: 1, Unroll: 1, Columns: p.isColumns(p.lead)}
	v.Fixed = !v.Columns && v.CoreRank == 1 && p.n <= min(maxFixed, p.mostItems())
	v.Wide = max(p.Count, p.n) >= 1<<31
	p.slots = p.n
	v.Ascending = p.passes.Position && p.passes.Order != ir.FromLeft && p.along.IsFlat(len(p.Args))
	widest := 1
	for i, arg := range p.Args {
		v.Wide = v.Wide || p.Loop.Span(i)+p.along.Span(i) >= 1<<31
		if !p.Operands[i].Scalar && (arg.Array || v.Fixed) {
			widest = max(widest, arg.Size)
		}
	}

	v.Reciprocals = p.n >= 32 && widest <= 4
	if p.hasOnlyWideWeights(widest) {
		widest /= 2
	}

	state, _ := p.stateSizes()
	items, vector := p.mostItems(), gpu.VectorBytes/widest
	if p.passes.HasScans || len(p.passes.Passes) > 1 {
		items = min(items, stateBytes/max(widest, 4))
	}
	if p.passes.HasScans {
		items = min(items, intmath.FloorPow2(stateBytes/state))
	}
	switch vector = min(vector, items); {
	case v.Fixed:
		v.Lanes, v.Resident = uint8(p.n), true
		if v.Cores = uint8(min(vector, intmath.FloorPow2(items/p.n))); p.Loop.Shape[0]%int(v.Cores) != 0 {
			v.Cores = 1
		}
		p.team, p.turns, p.chunks = team{1, 1, 1}, 1, 1
	case v.Columns:
		v.Cores = uint8(min(vector, intmath.FloorPow2(threadBytes/max(state, 1))))
		if p.Loop.Shape[0]%int(v.Cores) != 0 || !p.isWhole(p.lead) {
			v.Cores = 1
		}
	default:
		p.chooseLanes(vector)
	}
	if !v.Fixed {
		vector = int(v.Lanes * v.Cores)
		v.Unroll = uint8(max(1, min(16, threadBytes/widest/vector, items/vector)))
		if p.passes.HasScans {
			v.Unroll = uint8(items / vector)
		}
		p.share(items / vector)
		v.ByVectors = v.Resident && v.Scope >= kind.WarpScope && !v.Columns && len(p.passes.Passes) > 1 && p.hasWeights()
	}

	for i := range p.Args {
		switch {
		case p.Operands[i].Scalar:
		case p.isWhole(i):
			v.Access[i] = Flat
		case (v.Lanes >= 8 || v.Lanes >= 4 && !p.isShared(i)) && !v.Fixed && v.CoreRank == 1 && p.Args[i].Array && !p.Args[i].Out && p.along.Stride(0, i) == 1:
			v.Access[i] = Shifted
		case v.Cores > 1 && p.Loop.Stride(0, i) == 0:
			v.Access[i] = Repeat
		default:
			v.Access[i] = Strided
		}
	}
}

// isShared reports whether neighbouring cores read the same elements of an array, which then come from the cache.
func (p *planner) isShared(i int) bool { return p.Count > 1 && p.Loop.Stride(0, i) == 0 }

// hasOnlyWideWeights reports whether one pass over aligned rows has the widest elements only in arrays that the rows
// share. Those come from the cache, so they can take two loads for each vector, and the rows get whole ones.
func (p *planner) hasOnlyWideWeights(widest int) bool {
	const leastBytes = 1024 // with fewer, a warp has several rows, and the weights' loads scatter
	v, lanes := &p.variant, 2*gpu.VectorBytes/widest
	if v.Columns || v.CoreRank != 1 || len(p.passes.Passes) != 1 || p.passes.HasScans || widest == 1 || p.n*widest < leastBytes || p.n%lanes != 0 {
		return false
	}
	v.Lanes = uint8(lanes)
	defer func() { v.Lanes = 1 }()
	for i, arg := range p.Args {
		if arg.Array && !p.Operands[i].Scalar && (arg.Size == widest && !p.isShared(i) || !p.isWhole(i)) {
			return false
		}
	}
	return true
}

// hasWeights reports whether some arrays are loaded by just one pass, and all of those are shared.
func (p *planner) hasWeights() (has bool) {
	for i, arg := range p.Args {
		if arg.In && arg.Array && !p.rereads[i] && !p.Operands[i].Scalar {
			if has = p.isShared(i); !has {
				break
			}
		}
	}
	return has
}

// chooseLanes gives rows their vectors. Those of a misaligned row start before it, so as to be aligned in the anchor.
func (p *planner) chooseLanes(vector int) {
	v := &p.variant
	anchor := slices.IndexFunc(p.Args, func(a kind.TypedArg) bool { return a.Out && a.Array })
	if anchor < 0 || p.along.Stride(0, anchor) != 1 {
		anchor = p.lead
	}
	v.Lanes = uint8(vector)
	switch isAligned := p.isWhole(anchor); {
	case isAligned && p.along.Shape[0]%vector == 0:
	case vector > 1 && v.CoreRank == 1 && p.along.Stride(0, anchor) == 1 && p.n >= 2*vector:
		if v.Tail, p.anchor = true, anchor; !isAligned {
			p.slots += vector - 1
		}
	default:
		v.Lanes = 1
	}
}

// isWhole reports whether an operand's part of each of a thread's vectors is one aligned run of memory.
func (p *planner) isWhole(i int) bool {
	lanes, cores, size := int(p.variant.Lanes), int(p.variant.Cores), p.Args[i].Size
	if !p.Args[i].Array {
		lanes = 1
	}
	if lanes*cores == 1 || lanes > 1 && p.along.Stride(0, i) != 1 || cores > 1 && p.Loop.Stride(0, i) != lanes {
		return false
	}
	if p.variant.Tail {
		phases := int(p.Addresses[i])/size - int(p.Addresses[p.anchor])/p.Args[p.anchor].Size
		for axis, n := range p.Loop.Shape {
			phases |= min(n-1, 1) * (p.Loop.Stride(axis, i) - p.Loop.Stride(axis, p.anchor))
		}
		return phases&(lanes-1) == 0
	}
	offsets := int(p.Addresses[i])
	note := func(loop *layout.Loop, within int) {
		for axis, n := range loop.Shape {
			if n > 1 && (axis > 0 || within == 1) {
				offsets |= loop.Stride(axis, i) * size
			}
		}
	}
	note(&p.Loop, cores)
	note(&p.along, lanes)
	bytes := lanes * cores * size
	return offsets&(min(bytes&-bytes, gpu.VectorBytes)-1) == 0
}

// share arranges a tuned variant's threads, and trims the variant to what they need. A
// thread may take up to mostUnroll vectors, if that keeps a core in registers.
func (p *planner) share(mostUnroll int) {
	v := &p.variant
	v.Scope = p.widestScope(v)
	p.arrange(v, p.slots)
	if !v.Columns && p.turns > 1 && 2*int(v.Unroll) <= min(mostUnroll, 16) && len(p.passes.Passes) == 1 && p.arrays() == 1 {
		v.Unroll *= 2 // one array alone leaves too few loads in flight
		p.arrange(v, p.slots)
	}
	vectors := intmath.CeilDiv(p.slots, int(v.Lanes))
	if len(p.passes.Passes) > 1 && p.turns*p.chunks > 1 {
		p.hold(vectors, mostUnroll)
	}
	if v.Stashed != 0 {
		return
	}
	if p.turns*p.chunks == 1 {
		// A power of two, or three quarters of one, wastes little and keeps the variants few.
		need := intmath.CeilDiv(vectors, p.team.size)
		if v.Unroll, v.Resident = uint8(intmath.CeilPow2(need)), true; 4*need <= 3*int(v.Unroll) {
			v.Unroll -= v.Unroll / 4
		}
	}
	v.Prefetches = p.chunks > 1 && p.passes.HasScans || v.Resident && !v.Columns && v.Rank == 1 && len(p.passes.Passes) > 1
	switch v.Split = p.chunks > 1; {
	case v.Split:
	case p.team.size == 1:
		v.Scope = kind.ThreadScope
	case p.team.inner*p.team.size < gpu.WarpSize:
		v.Scope = kind.SubWarpScope
	case p.team.inner*p.team.size == gpu.WarpSize:
		v.Scope = kind.WarpScope
	}
}

package plan

import (
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file chooses the variant of a kernel that has a core dimension.

const (
	warpSize = 32
	maxFixed = 4 // the longest core whose length is a constant

	sharedBytes = 40 << 10 // of the 48 KB that a block gets without asking
	threadBytes = 64       // that a thread loads of one array before it uses any
	stateBytes  = 128      // that a thread holds of a scan, or of cores that stay in registers

	// How far ahead blocks prefetch. Half as far hides less of the wait, and twice as far is evicted before it is used.
	prefetchBytes = 5 << 20
)

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(max(atLeast, 1)-1)) }

func powerOfTwoIn(atMost int) int { return 1 << (bits.Len(uint(max(atMost, 1))) - 1) }

// GenericCore returns the settings that the generic variant of a kernel with a core dimension has.
func (k *Kernel) GenericCore() Variant {
	v := Variant{Wide: true, Lanes: 1, Cores: 1, Columns: true, Unroll: uint8(min(8, k.mostItems()))}
	v.Sharing = k.widestSharing(&v)
	v.Split = v.Sharing != Alone
	return v
}

// mostItems returns how many elements a thread may work on at once, as the body is copied for each.
func (k *Kernel) mostItems() int {
	return min(64, powerOfTwoIn(2*maxInlinedOps/max(k.Weight, len(k.Args))))
}

// stateSizes returns the bytes of the largest step's state, and of them all.
func (k *Kernel) stateSizes() (largest, all int) {
	for _, step := range k.Passes.Steps {
		largest, all = max(largest, step.Bytes), all+step.Bytes
	}
	return largest, all
}

func (k *Kernel) arrays() (n int) {
	for _, arg := range k.Args {
		if arg.Array {
			n++
		}
	}
	return n
}

// ahead returns the parameter Ahead.
func (l *Launch) ahead(k *Kernel) int {
	bytes := k.Args[l.lead].Size
	for i, arg := range k.Args {
		if i != l.lead && arg.In && arg.Array && l.loop.Stride(0, i) != 0 && l.Variant.Access[i] != Scalar {
			bytes += arg.Size
		}
	}
	elements := prefetchBytes / bytes
	switch {
	case l.Variant.Stashed != 0:
		return max(1, 2*elements/l.n) // since more of the memory waits on the chip
	case l.chunks > 1:
		return elements / l.count &^ (vectorBytes - 1)
	}
	return elements / l.n
}

func (k *Kernel) widestSharing(v *Variant) Sharing {
	_, bytes := k.stateSizes()
	slots := v.Threads() * int(v.Cores)
	if !v.Columns {
		slots /= warpSize
	}
	switch {
	case k.Passes.Order == ir.FromLeft || len(k.Passes.Passes) == 0:
		return Alone
	case bytes*slots > sharedBytes:
		return InWarp
	}
	return InBlock
}

// MostMembers returns how many threads a team and those beside it may have.
func (v *Variant) MostMembers() int {
	return [...]int{Alone: 1, InLanes: warpSize / 2, InWarp: warpSize, InBlock: v.Threads()}[v.Sharing]
}

// isColumns reports whether an array's cores lie closer together than the elements of one, or
// than its runs of them if those are too short to load by themselves.
func (l *Launch) isColumns(k *Kernel, i int) bool {
	across, along := abs(l.loop.Stride(0, i)), abs(l.along.Stride(0, i))
	if len(l.along.Shape) > 1 && l.along.Shape[0]*k.Args[i].Size < 2*sectorBytes {
		along = max(along, abs(l.along.Stride(1, i)))
	}
	return l.count > 1 && l.n > 1 && across != 0 && (along == 0 || across < along)
}

// chooseCore picks a tuned variant, and arranges its threads.
func (l *Launch) chooseCore(k *Kernel, operands []Operand) {
	v := &l.Variant
	*v = Variant{Rank: uint8(len(l.loop.Shape)), CoreRank: uint8(len(l.along.Shape)), Lanes: 1, Cores: 1, Unroll: 1, Columns: l.isColumns(k, l.lead)}
	v.Fixed = !v.Columns && v.CoreRank == 1 && l.n <= min(maxFixed, k.mostItems())
	v.Wide = max(l.count, l.n) >= 1<<31
	l.slots = l.n
	v.Ascending = k.Passes.Position && k.Passes.Order != ir.FromLeft && l.along.IsFlat(len(k.Args))
	widest := 1
	for i, arg := range k.Args {
		v.Wide = v.Wide || l.loop.Span(i)+l.along.Span(i) >= 1<<31
		if !operands[i].Scalar && (arg.Array || v.Fixed) {
			widest = max(widest, arg.Size)
		}
	}

	v.Reciprocals = l.n >= 32 && widest <= 4
	if l.hasOnlyWideWeights(k, operands, widest) {
		widest /= 2
	}

	state, _ := k.stateSizes()
	items, vector := k.mostItems(), vectorBytes/widest
	if k.Passes.HasScans || len(k.Passes.Passes) > 1 {
		items = min(items, stateBytes/max(widest, 4))
	}
	if k.Passes.HasScans {
		items = min(items, powerOfTwoIn(stateBytes/state))
	}
	switch vector = min(vector, items); {
	case v.Fixed:
		v.Lanes, v.Resident = uint8(l.n), true
		if v.Cores = uint8(min(vector, powerOfTwoIn(items/l.n))); l.loop.Shape[0]%int(v.Cores) != 0 {
			v.Cores = 1
		}
		l.team, l.turns, l.chunks = team{1, 1, 1}, 1, 1
	case v.Columns:
		v.Cores = uint8(min(vector, powerOfTwoIn(threadBytes/max(state, 1))))
		if l.loop.Shape[0]%int(v.Cores) != 0 || !l.isWhole(k, l.lead) {
			v.Cores = 1
		}
	default:
		l.chooseLanes(k, vector)
	}
	if !v.Fixed {
		vector = int(v.Lanes * v.Cores)
		v.Unroll = uint8(max(1, min(16, threadBytes/widest/vector, items/vector)))
		if k.Passes.HasScans {
			v.Unroll = uint8(items / vector)
		}
		l.share(k, items/vector)
		v.ByVectors = v.Resident && v.Sharing >= InWarp && !v.Columns && len(k.Passes.Passes) > 1 && l.hasWeights(k, operands)
	}

	for i := range k.Args {
		switch {
		case operands[i].Scalar:
		case l.isWhole(k, i):
			v.Access[i] = Flat
		case (v.Lanes >= 8 || v.Lanes >= 4 && !l.isShared(i)) && !v.Fixed && v.CoreRank == 1 && k.Args[i].Array && !k.Args[i].Out && l.along.Stride(0, i) == 1:
			v.Access[i] = Shifted
		case v.Cores > 1 && l.loop.Stride(0, i) == 0:
			v.Access[i] = Repeat
		default:
			v.Access[i] = Strided
		}
	}
}

// isShared reports whether neighbouring cores read the same elements of an array, which then come from the cache.
func (l *Launch) isShared(i int) bool { return l.count > 1 && l.loop.Stride(0, i) == 0 }

// hasOnlyWideWeights reports whether one pass over aligned rows has the widest elements only in arrays that the rows
// share. Those come from the cache, so they can take two loads for each vector, and the rows get whole ones.
func (l *Launch) hasOnlyWideWeights(k *Kernel, operands []Operand, widest int) bool {
	const leastBytes = 1024 // with fewer, a warp has several rows, and the weights' loads scatter
	v, lanes := &l.Variant, 2*vectorBytes/widest
	if v.Columns || v.CoreRank != 1 || len(k.Passes.Passes) != 1 || k.Passes.HasScans || widest == 1 || l.n*widest < leastBytes || l.n%lanes != 0 {
		return false
	}
	v.Lanes = uint8(lanes)
	defer func() { v.Lanes = 1 }()
	for i, arg := range k.Args {
		if arg.Array && !operands[i].Scalar && (arg.Size == widest && !l.isShared(i) || !l.isWhole(k, i)) {
			return false
		}
	}
	return true
}

// hasWeights reports whether some arrays are loaded by just one pass, and all of those are shared.
func (l *Launch) hasWeights(k *Kernel, operands []Operand) (has bool) {
	for i, arg := range k.Args {
		if arg.In && arg.Array && !arg.Rereads && !operands[i].Scalar {
			if has = l.isShared(i); !has {
				break
			}
		}
	}
	return has
}

// chooseLanes gives rows their vectors. Those of a misaligned row start before it, so as to be aligned in the anchor.
func (l *Launch) chooseLanes(k *Kernel, vector int) {
	v := &l.Variant
	anchor := slices.IndexFunc(k.Args, func(a Arg) bool { return a.Out && a.Array })
	if anchor < 0 || l.along.Stride(0, anchor) != 1 {
		anchor = l.lead
	}
	v.Lanes = uint8(vector)
	switch isAligned := l.isWhole(k, anchor); {
	case isAligned && l.along.Shape[0]%vector == 0:
	case vector > 1 && v.CoreRank == 1 && l.along.Stride(0, anchor) == 1 && l.n >= 2*vector:
		if v.Tail, l.anchor = true, anchor; !isAligned {
			l.slots += vector - 1
		}
	default:
		v.Lanes = 1
	}
}

// isWhole reports whether an operand's part of each of a thread's vectors is one aligned run of memory.
func (l *Launch) isWhole(k *Kernel, i int) bool {
	lanes, cores, size := int(l.Variant.Lanes), int(l.Variant.Cores), k.Args[i].Size
	if !k.Args[i].Array {
		lanes = 1
	}
	if lanes*cores == 1 || lanes > 1 && l.along.Stride(0, i) != 1 || cores > 1 && l.loop.Stride(0, i) != lanes {
		return false
	}
	if l.Variant.Tail {
		phases := int(l.addresses[i])/size - int(l.addresses[l.anchor])/k.Args[l.anchor].Size
		for axis, n := range l.loop.Shape {
			phases |= min(n-1, 1) * (l.loop.Stride(axis, i) - l.loop.Stride(axis, l.anchor))
		}
		return phases&(lanes-1) == 0
	}
	offsets := int(l.addresses[i])
	note := func(loop *layout.Loop, within int) {
		for axis, n := range loop.Shape {
			if n > 1 && (axis > 0 || within == 1) {
				offsets |= loop.Stride(axis, i) * size
			}
		}
	}
	note(&l.loop, cores)
	note(&l.along, lanes)
	bytes := lanes * cores * size
	return offsets&(min(bytes&-bytes, vectorBytes)-1) == 0
}

// share arranges a tuned variant's threads, and trims the variant to what they need. A
// thread may take up to mostUnroll vectors, if that keeps a core in registers.
func (l *Launch) share(k *Kernel, mostUnroll int) {
	v := &l.Variant
	v.Sharing = k.widestSharing(v)
	l.arrange(k, v, l.slots)
	if !v.Columns && l.turns > 1 && 2*int(v.Unroll) <= min(mostUnroll, 16) && len(k.Passes.Passes) == 1 && k.arrays() == 1 {
		v.Unroll *= 2 // one array alone leaves too few loads in flight
		l.arrange(k, v, l.slots)
	}
	vectors := ceilDivide(l.slots, int(v.Lanes))
	if len(k.Passes.Passes) > 1 && l.turns*l.chunks > 1 {
		l.hold(k, vectors, mostUnroll)
	}
	if v.Stashed != 0 {
		return
	}
	if l.turns*l.chunks == 1 {
		// A power of two, or three quarters of one, wastes little and keeps the variants few.
		need := ceilDivide(vectors, l.team.size)
		if v.Unroll, v.Resident = uint8(powerOfTwo(need)), true; 4*need <= 3*int(v.Unroll) {
			v.Unroll -= v.Unroll / 4
		}
	}
	v.Prefetches = l.chunks > 1 && k.Passes.HasScans || v.Resident && !v.Columns && v.Rank == 1 && len(k.Passes.Passes) > 1
	switch v.Split = l.chunks > 1; {
	case v.Split:
	case l.team.size == 1:
		v.Sharing = Alone
	case l.team.inner*l.team.size < warpSize:
		v.Sharing = InLanes
	case l.team.inner*l.team.size == warpSize:
		v.Sharing = InWarp
	}
}

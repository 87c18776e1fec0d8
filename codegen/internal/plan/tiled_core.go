package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file chooses the tiled variant of a kernel that has a core dimension, and its box.

// Relays reports whether boxes that share a core pass their totals on within one launch. If not, a second one joins them.
func (k *Kernel) Relays() bool {
	s := k.Passes
	return s.HasScans || s.Order != ir.AnyOrder || len(s.Passes) > 0 && s.Passes[0].Emit != nil
}

// widths returns the sizes of the widest elements that are loaded along a core and that are stored, or 0 if none is.
func (k *Kernel) widths() (loaded, stored int) {
	loaded = 1
	for _, arg := range k.Args {
		if arg.Array && arg.In {
			loaded = max(loaded, arg.Size)
		}
		if arg.Array && arg.Out {
			stored = max(stored, arg.Size)
		}
	}
	return loaded, stored
}

// coresNeedTiles reports whether the variant that has been chosen would fall well short of the memory's speed.
func (l *Launch) coresNeedTiles(k *Kernel) bool {
	v := &l.Variant
	size, stored := k.widths()
	for i, arg := range k.Args {
		if arg.Array && l.loop.Stride(0, i) != 0 && l.along.Stride(0, i) != 0 && l.isColumns(k, i) != v.Columns {
			return true // it is transposed against the lead
		}
	}
	switch vector := int(v.Lanes * v.Cores); {
	case v.Fixed: // each store would have gaps, or a thread too little to load
		return vector*stored > vectorBytes || v.Cores == 1 && vector*size < vectorBytes
	case v.Columns && stored == 0: // the loads are narrow, or many lanes have no core
		return vector*size < vectorBytes || 4*l.team.width < 3*l.team.inner
	case v.Columns: // blocks would share sectors, or have few bytes in each of their rows
		return vector == 1 && size < vectorBytes || vector*size*l.team.inner < sectorBytes && size <= 2 || v.Split && (size <= 2 || max(size, stored) == 4)
	case vector == 1: // there are no vectors, or threads' rows share sectors
		return size < vectorBytes || l.n < 16 && l.n%4 != 0
	case len(k.Passes.Passes) > 1: // most warps have the ragged end of a row
		return v.Tail && (l.n*size < 512 || size <= 2 && l.n < 2048)
	}
	// Likewise, or a wide output leaves the loads narrow.
	return v.Tail && l.n*max(size, stored) < oneCopyKB<<10 || stored >= 4*size && l.n >= 512
}

// canTile reports whether the tiled skeleton has all that the kernel needs, and returns the first array that it stores.
func (l *Launch) canTile(k *Kernel) (output int, ok bool) {
	s := k.Passes
	if len(s.Passes) == 0 || s.Order == ir.FromLeft || (s.HasScans || s.Order == ir.InOrder) && len(l.along.Shape) > 1 || l.n < 2 ||
		slices.ContainsFunc(k.Args, func(a Arg) bool { return a.In && a.Out && !a.Array }) {
		return 0, false
	}
	return slices.IndexFunc(k.Args, func(a Arg) bool { return a.Out && a.Array }), true
}

// tileCores makes the variant a tiled one, or reports false and leaves it alone.
func (l *Launch) tileCores(k *Kernel, operands []Operand) bool {
	output, ok := l.canTile(k)
	if !ok {
		return false
	}
	guide := l.lead
	if output >= 0 {
		guide = output
	}
	coreAxes := l.whole.Interleave(&l.loop, &l.along, guide)
	if len(l.whole.Shape) > maxRank || !l.startBoxes(k, operands, &l.whole, output) {
		return false
	}
	direct, size := &l.Variant, k.Args[l.lead].Size
	v := Variant{
		Rank: uint8(len(l.whole.Shape)), CoreRank: direct.CoreRank, CoreAxes: uint8(coreAxes), SharedKB: oneCopyKB, Bulk: true,
		Wide: direct.Wide, Ascending: direct.Ascending, Reciprocals: direct.Reciprocals,
		Lanes: 1, Cores: 1, Unroll: uint8(min(max(8, vectorBytes/size), 2*vectorBytes/size, max(1, k.mostItems()/4))),
	}
	if !l.classifyInBox(k, &v, operands) || !l.chooseBox(k, &v) || l.countBoxes(^0) > maxBlocks {
		return false
	}
	l.arrangeInBox(k, &v)
	l.Variant = v
	return true
}

// classifyInBox gives the arrays their copies. It reports false if the outputs have no runs in common.
func (l *Launch) classifyInBox(k *Kernel, v *Variant, operands []Operand) bool {
	large := 0
	for i, arg := range k.Args {
		if operands[i].Scalar {
			continue
		}
		v.Access[i], v.Wide = Strided, v.Wide || l.whole.Span(i) >= wideSpan
		switch {
		case !arg.Array:
		case arg.Out && (l.whole.Stride(0, i) != 1 || !l.whole.InStep(i, l.output)):
			return false
		case !arg.In && l.storeInPlace(k, v, i):
		default:
			large++
		}
	}
	if large > 1 {
		v.SharedKB = twoCopiesKB
	}
	return true
}

// chooseBox weighs boxes that have whole cores against those that have parts of them.
func (l *Launch) chooseBox(k *Kernel, v *Variant) bool {
	_, state := k.stateSizes()
	slots := Threads / warpSize // see the device helper across_warps
	if !v.inCore(0) {
		slots = Threads
	}
	room := mostSharedKB - 1 - ceilDivide(state*slots, 1<<10)
	if int(v.SharedKB) > room {
		return false
	}
	ones, resident, residentCost := l.apart, *v, math.Inf(1)
	resident.Resident = true
	for axis, n := range l.whole.Shape {
		if v.inCore(axis) {
			l.apart[axis] = n
		}
	}
	_, fits := l.weigh(k, &resident)
	if !fits && len(k.Passes.Passes) > 1 {
		resident.SharedKB = uint8(room)
		_, fits = l.weigh(k, &resident)
	}
	if fits {
		residentCost = l.growBox(k, &resident)
	}

	whole := l.apart
	if l.apart, v.Split = ones, true; k.Relays() {
		v.SharedKB = uint8(min(room, twoCopiesKB)) // since its registers leave room for few blocks
	}
	if v.CoreRank > 1 { // growth alone would not find that a long line repays a short run
		axis := longestAlong(v, l.whole.Shape)
		l.apart[axis] = min(l.whole.Shape[axis], sectorBytes/k.Args[l.lead].Size)
	}
	if _, splits := l.weigh(k, v); splits && len(k.Passes.Passes) == 1 && l.growBox(k, v)*1.05 < residentCost { // parts must also be joined
		if !fits || l.countBoxes(int(v.CoreAxes)) > 1 {
			return true
		}
	}
	*v, l.apart = resident, whole
	l.weigh(k, v)
	return fits
}

// weighCores returns what a box costs besides its copies, and whether there are threads for its cores.
func (l *Launch) weighCores(k *Kernel, v *Variant) (cost int, fits bool) {
	cores, longest := volume(l.extent, ^int(v.CoreAxes)), l.extent[longestAlong(v, l.extent[:])]
	_, state := k.stateSizes()
	switch cost = sweepCost * int(v.CoreRank) * volume(l.extent, ^0) / longest; {
	case v.Resident:
		return cost, true
	case k.Relays(): // each box has links for its cores, and a team needs two members
		return cost + cores*state*8, cores <= Threads/2
	}
	return cost + cores*state/4, cores <= Threads
}

// longestAlong returns the axis along a core that has the greatest of some lengths.
func longestAlong(v *Variant, lengths []int) int {
	best := bits.TrailingZeros8(v.CoreAxes)
	for axis, length := range lengths {
		if v.inCore(axis) && length > lengths[best] {
			best = axis
		}
	}
	return best
}

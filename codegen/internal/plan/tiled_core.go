package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file chooses the tiled variant of a kernel that has a core dimension, and arranges its threads.

var (
	// A chunked reduction has up to about this many blocks.
	mostChunked = knob("chunks", 4096)
)

const mostSharedKB = 48

// sweep is the device helper Sweep.
type sweep struct{ axis, lines, pieces, length int }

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
	switch loaded := int(v.Lanes*v.Cores) * size; {
	case forceTiles != 0:
		return forceTiles > 0
	case v.Fixed:
		return int(v.Lanes*v.Cores)*stored > vectorBytes // so that each store would have gaps
	case v.Columns:
		if stored == 0 {
			return loaded < vectorBytes || l.team.width*4 < l.team.inner*3
		}
		return size < vectorBytes && v.Cores == 1 || size <= 2 && v.Split || size == stored && size == 4 && v.Split
	case v.Lanes == 1:
		return size < vectorBytes || l.n < 16 && l.n%4 != 0
	case len(k.Passes.Passes) > 1:
		return v.Tail && (l.n*size < 512 || size <= 2 && l.n < 2048)
	}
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
	if !ok || l.count*l.n < leastTiled {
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
	v := Variant{
		Rank: uint8(len(l.whole.Shape)), CoreRank: l.Variant.CoreRank, CoreAxes: uint8(coreAxes), Wide: l.Variant.Wide, Ascending: l.Variant.Ascending, Reciprocals: l.Variant.Reciprocals,
		Lanes: 1, Cores: 1, Unroll: uint8(min(max(8, knob("batch", 16)/k.Args[l.lead].Size), max(1, k.mostItems()/4), 32/k.Args[l.lead].Size)), SharedKB: uint8(oneCopyKB),
	}
	if !l.classifyInBox(k, &v, operands) || !l.chooseBox(k, &v) {
		return false
	}
	l.arrangeInBox(k, &v)
	l.Variant = v
	return true
}

// classifyInBox says which arrays are copied. It reports false if the outputs have no runs in common.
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
	if large > 1 || k.Args[l.lead].Size <= knob("corekb", 0) {
		v.SharedKB = uint8(copiesKB)
	}
	return true
}

// chooseBox weighs boxes that have whole cores against those that have parts of them.
func (l *Launch) chooseBox(k *Kernel, v *Variant) bool {
	_, state := k.stateSizes()
	room := mostSharedKB - 1 - ceilDivide(state*Threads/warpSize, 1<<10)
	if v.CoreAxes&1 == 0 {
		room = mostSharedKB - 1 - ceilDivide(state*Threads, 1<<10)
	}
	if int(v.SharedKB) > room {
		return false
	}
	ones, resident, residentCost := l.apart, *v, math.Inf(1)
	resident.Resident = true
	for axis, n := range l.whole.Shape {
		if v.CoreAxes>>axis&1 != 0 {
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
		v.SharedKB = uint8(max(int(v.SharedKB), min(room, knob("relaykb", 44)))) // since its registers leave room for few blocks
	}
	if v.CoreRank > 1 { // growth alone would not find that a long line repays a short run
		axis := longestAlong(v, l.whole.Shape)
		l.apart[axis] = min(l.whole.Shape[axis], knob("sweep", 32)/k.Args[l.lead].Size)
	}
	if _, splits := l.weigh(k, v); splits && len(k.Passes.Passes) == 1 && l.growBox(k, v)*float64(knob("split", 105))/100 < residentCost {
		return true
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
	case k.Relays():
		return cost + cores*state*knob("link", 8), cores <= Threads/2
	}
	return cost + cores*state/4, cores <= Threads
}

// longestAlong returns the axis along a core that has the greatest of some lengths.
func longestAlong(v *Variant, lengths []int) int {
	best := bits.TrailingZeros8(v.CoreAxes)
	for axis, length := range lengths {
		if v.CoreAxes>>axis&1 != 0 && length > lengths[best] {
			best = axis
		}
	}
	return best
}

// arrangeInBox gives each of a box's cores as many members as the block has, and cuts their lines to suit.
func (l *Launch) arrangeInBox(k *Kernel, v *Variant) {
	cores, elements, t := volume(l.extent, ^int(v.CoreAxes)), volume(l.extent, int(v.CoreAxes)), team{inner: 1}
	if v.CoreAxes&1 == 0 {
		// With an odd number of groups, lanes are all busy and narrow elements mostly in different banks.
		if t.inner = cores & -cores; t.inner > warpSize || cores > Threads/2 || cores >= warpSize && k.Args[l.lead].Size > 2 {
			t.inner = warpSize
		}
	}
	t.size, t.width = powerOfTwoIn(Threads/(ceilDivide(cores, t.inner)*t.inner)), t.inner
	if v.Resident {
		t.size = min(t.size, powerOfTwoIn(elements/knob("each", 8)))
	}
	if v.Split || t.size > 1 {
		v.Sharing, v.Columns = InBlock, v.CoreAxes&1 == 0
	}

	s := sweep{axis: longestAlong(v, l.extent[:])}
	length := l.extent[s.axis]
	lines, least := elements/length, math.MaxInt
	for each := 1; each <= 4; each++ {
		pieces := min(t.size, max(1, each*t.size/lines))
		if work := ceilDivide(lines*pieces, t.size) * (ceilDivide(length, pieces) + 4*sweepCost*int(v.CoreRank)); work < least {
			s.pieces, least = pieces, work
		}
	}
	if v.CoreRank == 1 {
		s.pieces = t.size
	}
	s.lines, s.length = lines*s.pieces, ceilDivide(length, s.pieces)|1 // odd, so that members start in different banks
	l.team, l.sweep = t, s
}

// planBoxes fills in the launch of a tiled variant.
func (l *Launch) planBoxes(k *Kernel, operands []Operand) {
	l.dropHaloInPlace(k, operands)
	v := &l.Variant
	along := int(v.CoreAxes)
	cores, groups, spans := volume(l.extent, ^along), l.countBoxes(^along), l.countBoxes(along)
	switch {
	case v.Resident:
		l.turns, l.chunks, l.Blocks = ceilDivide(cores*l.team.size, Threads), 1, groups
	case k.Relays():
		l.turns = max(1, min(l.scanTurns(k), groups*spans/knob("scanblocks", 2048)))
		l.chunks = ceilDivide(spans, l.turns)
		l.turns, l.Blocks, l.Clear = ceilDivide(spans, l.chunks), groups*l.chunks, true
		l.takeScratch(4)
		for _, step := range k.Passes.Steps {
			l.takeScratch(groups * cores * (l.chunks + l.chunks/(leastChainTeam-1)) * 2 * step.Bytes)
		}
	default:
		state, bytes := k.Passes.Steps[0].Bytes, volume(l.extent, along)*k.Args[l.lead].Size
		l.chunks = max(1, spans/max(ceilDivide(knob("ratio", 64)*state, bytes), ceilDivide(groups*spans, mostChunked)))
		l.turns = ceilDivide(spans, l.chunks)
		l.chunks = ceilDivide(spans, l.turns)
		if l.Blocks = groups * l.chunks; l.chunks > 1 {
			joiners := l.joiners(v)
			l.takeScratch(l.Blocks * cores * state)
			l.Stages = append(l.Stages, Stage{l.Blocks, l.team.word(0)}, Stage{groups * ceilDivide(cores*joiners.size, Threads), joiners.word(1)})
		}
	}
	l.fillTileParams(k, operands, along)
}

// scanTurns returns how many boxes a block should take. With several it waits less often, but loads them twice.
func (l *Launch) scanTurns(k *Kernel) int {
	if pass := k.Passes.Passes[0]; len(pass.Scans) != 1 || pass.Reduce != nil || !l.Variant.Columns || l.team.size > 8 {
		return 1
	}
	loaded, stored := k.widths()
	return max(knob("sturns", 1), knob("wturns", 2)*(stored/loaded/2))
}

// tiledCoreParam returns a parameter that an elementwise kernel has no use for.
func (l *Launch) tiledCoreParam(k *Kernel, kind ParamKind) uint64 {
	along := int(l.Variant.CoreAxes)
	switch kind {
	case Count:
		return uint64(volume(l.extent, ^along))
	case Word:
		return l.team.word(0)
	case Length:
		return uint64(l.n)
	case Turns:
		return uint64(l.turns)
	case Chunks:
		return uint64(l.chunks)
	case Groups:
		return uint64(l.countBoxes(^along))
	case Ahead:
		return uint64(knob("tahead", prefetchBytes) / volume(l.extent, ^0) / k.Args[l.lead].Size)
	case Spans:
		return uint64(l.countBoxes(along))
	case SweepAxis:
		return uint64(l.sweep.axis)
	case Lines:
		return uint64(l.sweep.lines)
	case Pieces:
		return divisor(l.sweep.pieces)
	case PieceLength:
		return uint64(l.sweep.length)
	case First:
		return uint64(l.along.Offsets[len(k.Args)])
	}
	return 0
}

// dropHaloInPlace takes the halo away if an output is also read, since a box would scan what its neighbour had stored there.
func (l *Launch) dropHaloInPlace(k *Kernel, operands []Operand) {
	if l.isPinned = l.extent != l.apart; !l.isPinned {
		return
	}
	for i, out := range k.Args {
		for j, in := range k.Args {
			if out.Out && in.In && !operands[j].Scalar && operands[i].Base == operands[j].Base {
				l.apart = l.extent
			}
		}
	}
	l.layOut(k, &l.Variant)
}

package plan

import "math"

// This file arranges the threads and blocks of a tiled variant that has a core dimension.

// A member with fewer elements than this would spend longer joining their total.
const leastShare = 8

// sweep is the device helper Sweep.
type sweep struct{ axis, lines, pieces, length int }

// arrangeInBox gives each of a box's cores as many members as the block has, and cuts their lines to suit.
func (l *Launch) arrangeInBox(k *Kernel, v *Variant) {
	cores, elements, t := volume(l.extent, ^int(v.CoreAxes)), volume(l.extent, int(v.CoreAxes)), team{inner: 1}
	if !v.inCore(0) {
		// With an odd number of groups, lanes are all busy and narrow elements mostly in different banks.
		if t.inner = cores & -cores; t.inner > warpSize || cores > Threads/2 || cores >= warpSize && k.Args[l.lead].Size > 2 {
			t.inner = warpSize
		}
	}
	t.size, t.width = powerOfTwoIn(Threads/roundUp(cores, t.inner)), t.inner
	if v.Resident {
		t.size = min(t.size, powerOfTwoIn(elements/leastShare))
	}
	if v.Split || t.size > 1 {
		v.Sharing, v.Columns = InBlock, !v.inCore(0)
	} else if v.Fixed = v.CoreRank == 1 && elements <= leastShare; v.Fixed {
		v.Lanes = uint8(elements) // or counting them would cost as much as they do
	}

	// Lines are cut into as many pieces as gives each member the least to do, with up to four of them.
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
		l.turns = max(1, min(l.scanTurns(k), groups*spans/enoughBlocks))
		l.chunks = ceilDivide(spans, l.turns)
		l.turns, l.Blocks, l.Clear = ceilDivide(spans, l.chunks), groups*l.chunks, true
		l.takeScratch(4)
		for _, step := range k.Passes.Steps {
			l.takeScratch(groups * cores * linksFor(l.chunks) * 2 * step.Bytes)
		}
	default:
		state, bytes := k.Passes.Steps[0].Bytes, volume(l.extent, along)*k.Args[l.lead].Size
		l.chunks = max(1, spans/max(ceilDivide(chunkRatio/2*state, bytes), ceilDivide(groups*spans, 2*enoughBlocks)))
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

// scanTurns returns how many boxes a block should take. With several it waits less often but loads them twice,
// which pays where small teams make the waits long, and the input is the narrower.
func (l *Launch) scanTurns(k *Kernel) int {
	if pass := k.Passes.Passes[0]; len(pass.Scans) != 1 || pass.Reduce != nil || !l.Variant.Columns || l.team.size > 8 {
		return 1
	}
	loaded, stored := k.widths()
	return max(1, 2*(stored/loaded/2))
}

// dropHaloInPlace takes the halo away if an output is also read, since a box would scan what its neighbour had stored there.
// The copies keep their places, which suit both.
func (l *Launch) dropHaloInPlace(k *Kernel, operands []Operand) {
	l.isPinned = l.extent != l.apart
	for i, out := range k.Args {
		for j, in := range k.Args {
			if out.Out && in.In && !operands[j].Scalar && operands[i].Base == operands[j].Base {
				l.apart = l.extent
			}
		}
	}
}

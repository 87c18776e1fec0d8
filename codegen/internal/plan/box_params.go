package plan

import (
	"math"
	"slices"
)

// This file writes a tiled variant's plan as launch parameters.

const (
	maxTileParams = 400
	// What this many blocks move is still in the L2 cache when the next one needs its edge.
	nearBoxes = 256
	// Each thread that stores the ends of a run must first find it, so more would cost more than they save.
	mostEnds = 8
)

// numberBoxes returns each axis's Turn, with those whose bits are set last. Boxes that share sectors or
// a halo should run close together, so numbers go first along the axes that boxes cut, and the shorter of those.
func (l *Launch) numberBoxes(k *Kernel, last int) (turns [maxRank]uint64) {
	rank := func(axis int) int {
		wait := max(l.boxesAlong(axis), nearBoxes)
		if l.extent[axis] == 1 && !l.carriesOn(k, axis) {
			wait = maxBlocks
		}
		return wait + (last>>axis&1)<<40
	}
	all := perAxis{0, 1, 2, 3, 4, 5}
	axes, count := all[:len(l.boxed.Shape)], uint64(1)
	slices.SortStableFunc(axes, func(a, b int) int { return rank(a) - rank(b) })
	for _, axis := range axes {
		count *= uint64(l.boxesAlong(axis))
		turns[axis] = math.MaxUint64/count + 1
	}
	return turns
}

// carriesOn reports whether a step along an axis leads to the rest of some array's run.
func (l *Launch) carriesOn(k *Kernel, axis int) bool {
	for i := range l.copies {
		if c, step := &l.copies[i], abs(l.boxed.Stride(axis, i))*k.Args[i].Size; c.owner == i && step > 0 && step < c.run+sectorBytes {
			return true
		}
	}
	return false
}

// fillTileParams numbers the boxes with the axes whose bits are set last.
func (l *Launch) fillTileParams(k *Kernel, operands []Operand, last int) {
	turns, inRun := l.numberBoxes(k, last), 1<<l.runRank-1
	l.Variant.EachTileParam(k, func(kind ParamKind, arg, axis int) {
		var word uint64
		switch kind {
		case Runs:
			word = uint64(volume(l.extent, ^inRun))
		case RaggedRuns:
			word = uint64(l.raggedRuns(k))
		case RunRank:
			word = uint64(l.runRank)
		case Vectors:
			word = divisor(volume(l.extent, inRun) / l.storedLanes(k, arg))
		case Ends:
			word = divisor(l.ends(k, arg))
		case Turn:
			word = turns[axis]
		case Spacing:
			word = uint64(l.boxesAlong(axis) | l.apart[axis]<<32)
		case Last:
			word = uint64(l.boxed.Shape[axis] - l.extent[axis])
		case Extent:
			word = divisor(l.extent[axis])
		case Lot, ChunksInRun, Swizzle, Corner, Lowest, Range, RunsAlong, Pitch:
			word = l.copyParam(k, kind, arg, axis)
		case Data, Stride, Value, Real, Imag, Status:
			word = l.param(l.boxed, operands, kind, arg, axis)
		default:
			word = l.tiledCoreParam(k, kind)
		}
		l.Params = append(l.Params, word)
	})
}

func (l *Launch) storedLanes(k *Kernel, output int) int {
	if k.Passes != nil {
		return vectorBytes / k.Args[output].Size
	}
	return int(l.Variant.Lanes)
}

// ends returns how many threads share the elements of one of an output's runs that fill no vector.
func (l *Launch) ends(k *Kernel, output int) int {
	lanes, run := l.storedLanes(k, output), volume(l.extent, 1<<l.runRank-1)
	phases := int(l.addresses[output])/k.Args[output].Size | run
	for axis := l.runRank - 1; axis < len(l.boxed.Shape); axis++ {
		if step := l.boxed.Stride(axis, output); axis < l.runRank {
			phases |= step*l.boxed.Shape[axis] | step*l.apart[axis]
		} else {
			phases |= step
		}
	}
	if phases&(lanes-1) == 0 {
		return 0
	}
	return min(lanes, run, mostEnds)
}

// divisor lays out the device helper Divisor.
func divisor(size int) uint64 { return uint64(size) | uint64(ceilDivide(1<<31, max(size, 1)))<<32 }

// raggedRuns returns a box's runs if they have gaps between them that share their sectors, and otherwise 0.
func (l *Launch) raggedRuns(k *Kernel) int {
	if l.partial < partialCost || l.loop.IsFlat(k.Lead) {
		return 0
	}
	return volume(l.extent, ^(1<<l.runRank - 1))
}

// copyParam returns a field of an input's Order.
func (l *Launch) copyParam(k *Kernel, kind ParamKind, arg, axis int) uint64 {
	own, size := &l.copies[arg], k.Args[arg].Size
	c := &l.copies[own.owner]
	first, corner := c.back+own.between*size, -c.back/size-own.between
	for d := range l.boxed.Shape {
		first += (own.shift[d] - c.low[d]) * c.pitch[d]
		corner -= (own.shift[d] - c.low[d]) * l.boxed.Stride(d, arg)
	}
	switch kind {
	case Lot:
		chunks := 0
		if c == own {
			chunks = c.runs * c.chunks
		}
		return uint64(c.home | first<<16 | chunks<<32 | c.run<<48)
	case ChunksInRun:
		return divisor(c.chunks)
	case Swizzle:
		if !l.Variant.Swizzles(arg) {
			return 0
		}
		return uint64(l.swizzle(c, size))
	case Corner:
		return uint64(corner)
	case Lowest, Range:
		lowest, highest := l.reach(arg)
		if lowest -= vectorBytes/size - 1; kind == Range {
			return uint64(highest - lowest)
		}
		return uint64(lowest)
	case RunsAlong:
		return divisor(c.runsAlong[axis])
	}
	return uint64(c.pitch[axis])
}

// reach returns the offsets of the lowest and highest elements that a copy's readers have. A halo's corners may lie outside the array.
func (l *Launch) reach(owner int) (lowest, highest int) {
	for i := range l.copies {
		if l.copies[i].owner == owner {
			lowest, highest = min(lowest, l.boxed.Offsets[i]-l.boxed.Offsets[owner]), max(highest, l.boxed.Offsets[i]-l.boxed.Offsets[owner])
		}
	}
	for axis, n := range l.boxed.Shape {
		lowest, highest = lowest+min(0, (n-1)*l.boxed.Stride(axis, owner)), highest+max(0, (n-1)*l.boxed.Stride(axis, owner))
	}
	return lowest, highest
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
		return uint64(prefetchBytes / volume(l.extent, ^0) / k.Args[l.lead].Size)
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

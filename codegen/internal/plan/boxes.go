package plan

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file sizes the box of the loop that each block of a tiled variant takes.

// Boxes are weighed in the bytes that could be moved in the same time.
var (
	boxCost     = knob("boxcost", 1024)
	runCost     = knob("over", 64)
	partialCost = knob("partial", 256) // a run that shares a sector with another block's
	sweepCost   = knob("line", 4)

	mostBoxBytes = knob("box", 32) << 10 // of the widest operand
	// Boxes shrink, down to a vector for each thread, until there are this many.
	enoughBoxes = knob("boxes", 1024)
	// What this many blocks move is still in the L2 cache when the next one needs its edge.
	nearBoxes = knob("near", 256)
	// A smaller call takes no longer than its launch, however its elements are reached.
	leastTiled = knob("least", 1<<18)

	worthwhile = float64(knob("worth", 100)) / 100
	forceTiles = knob("force", 0)
	haloBelow  = knob("halo", 4096)
)

const maxTileParams = 400

type perAxis = [maxRank]int

// boxes is the state of planning a tiled variant.
type boxes struct {
	boxed  *layout.Loop // over every element
	output int          // the operand whose runs are stored, or -1 if no array is

	apart, extent perAxis // how far apart boxes start, and how long they are
	runRank       int     // see the device helper Box
	copies        []boxCopy
	isPinned      bool // whether the plan counts on how the arrays lie among one another
}

// startBoxes begins with boxes of one element, and reports whether there is room for the parameters.
func (l *Launch) startBoxes(k *Kernel, operands []Operand, loop *layout.Loop, output int) bool {
	l.boxed, l.output, l.apart, l.isPinned = loop, output, perAxis{1, 1, 1, 1, 1, 1}, false
	l.startCopies(k, operands)
	return len(operands)*(9+3*len(loop.Shape)) <= maxTileParams
}

// units returns the widest element that goes through a box, and for each axis the length that makes short runs whole sectors.
func (l *Launch) units(k *Kernel, v *Variant) (widest int, units perAxis) {
	widest, units = 1, perAxis{1, 1, 1, 1, 1, 1}
	for i, arg := range k.Args {
		if v.Access[i] != Scalar && (arg.Array || k.Passes == nil) {
			widest = max(widest, arg.Size)
		}
		for axis := range l.boxed.Shape {
			if step := abs(l.boxed.Stride(axis, i)) * arg.Size; 0 < step && step < 2*sectorBytes && v.Access[i] != Scalar {
				units[axis] = max(units[axis], l.runAlignment(i, arg.Size)/(step&-step))
			}
		}
	}
	return widest, units
}

// runAlignment returns how far an array's longer strides are aligned, from a sector to a cache line.
func (l *Launch) runAlignment(i, size int) int {
	phases := lineBytes
	for axis := range l.boxed.Shape {
		if step := abs(l.boxed.Stride(axis, i)) * size; step >= 2*sectorBytes {
			phases |= step
		}
	}
	return max(phases&-phases, sectorBytes)
}

// growBox lengthens the box along whichever axis gains the most for it, in ever smaller
// steps, for as long as it fits. It returns the cost of the call.
func (l *Launch) growBox(k *Kernel, v *Variant) float64 {
	widest, units := l.units(k, v)
	bytes := mostBoxBytes
	if k.Passes == nil && !l.isPinned { // a smaller one starts to store sooner, and has no halo to repay
		bytes /= knob("half", 2)
	}
	most := min(bytes, max(layout.Size(l.boxed.Shape)*widest/enoughBoxes, Threads*vectorBytes)) / widest
	cost, _ := l.weigh(k, v)
	for _, step := range [...]struct{ quarters, volume int }{{16, most / 16}, {8, most}, {6, most}, {5, most}} {
		for {
			from, best, bestCost, bestGain := l.apart, l.apart, cost, 0.0
			for axis, n := range l.boxed.Shape {
				if l.apart = from; from[axis] == n {
					continue
				}
				l.apart[axis] = longer(from[axis], n, step.quarters, units[axis])
				if volume(l.apart, ^0) > step.volume {
					continue
				}
				if c, fits := l.weigh(k, v); fits && c < cost*worthwhile {
					if gain := math.Log(cost/c) / math.Log(float64(l.apart[axis])/float64(from[axis])); gain > bestGain {
						best, bestCost, bestGain = l.apart, c, gain
					}
				}
			}
			if l.apart, cost = best, bestCost; best == from {
				break
			}
		}
	}
	cost = l.reshapeBox(k, v, cost, most, units)
	l.weigh(k, v)
	return cost
}

// reshapeBox trades length along one axis for length along another, which growth alone cannot. It is tried only where runs are still short.
func (l *Launch) reshapeBox(k *Kernel, v *Variant, cost float64, most int, units perAxis) float64 {
	shape := l.boxed.Shape
	for best := (perAxis{}); best != l.apart && len(shape) > 2 && knob("reshape", 1) > 0; {
		best = l.apart
		for pair := range len(shape) * len(shape) * 2 {
			from, grows, shrinks, times := l.apart, pair/2%len(shape), pair/2/len(shape), 2<<(pair%2)
			if grows == shrinks || from[grows] == shape[grows] || from[shrinks] < times || shrinks+1 < int(v.RunRank) || v.Resident && v.CoreAxes>>shrinks&1 != 0 {
				continue
			}
			l.apart[grows], l.apart[shrinks] = longer(from[grows], shape[grows], 4*times, units[grows]), from[shrinks]/times
			if c, fits := l.weigh(k, v); fits && c < cost*0.97 && volume(l.apart, ^0) <= most {
				cost = c
			} else {
				l.apart = from
			}
		}
	}
	return cost
}

// longer returns some quarters of a length, evened out over an axis and made up to whole units.
func longer(length, n, quarters, unit int) int {
	boxes := min(ceilDivide(4*n, quarters*length), ceilDivide(n, length)-1)
	unit = min(unit, powerOfTwoIn(length))
	return min(n, ceilDivide(ceilDivide(n, boxes), unit)*unit)
}

// volume multiplies the lengths along the axes whose bits are set.
func volume(lengths perAxis, axes int) int {
	n := 1
	for axis, length := range lengths {
		if axes>>axis&1 != 0 {
			n *= length
		}
	}
	return n
}

// weigh lays out the boxes that l.apart gives, and returns the cost of the call with them.
func (l *Launch) weigh(k *Kernel, v *Variant) (cost float64, fits bool) {
	partial := l.addHalo(k, v)
	each, fits := l.layOut(k, v)
	if each += boxCost; l.output >= 0 {
		each += l.copies[l.copies[l.output].owner].runs * partial
	}
	if k.Passes != nil {
		more, fitsTeams := l.weighCores(k, v)
		each, fits = each+more, fits && fitsTeams
	}
	// Where the last boxes overlap, they load from the cache and store nothing.
	all, needed := 1.0, 1.0
	for axis, n := range l.boxed.Shape {
		all, needed = all*float64(l.boxesAlong(axis)), needed*float64(n-l.extent[axis]+l.apart[axis])/float64(l.apart[axis])
	}
	return float64(each) * (all + needed) / 2, fits && volume(l.extent, ^0) <= 1<<15
}

// addHalo finds the outputs' runs. Where those would end within sectors, it makes the boxes longer than
// they are apart: see the device helper Box. It returns what parts of sectors still cost each run.
func (l *Launch) addHalo(k *Kernel, v *Variant) int {
	if l.extent, l.runRank = l.apart, 0; l.output < 0 {
		return 0
	}
	shape, size, widest, axis, inner := l.boxed.Shape, vectorBytes, 1, 0, 1
	for _, arg := range k.Args {
		if arg.Out && (arg.Array || k.Passes == nil) {
			size, widest = min(size, arg.Size), max(widest, arg.Size)
		}
	}
	for axis+1 < len(shape) && axis+1 != int(v.RunRank) && l.apart[axis] == shape[axis] && l.boxed.Stride(axis+1, l.output) == inner*shape[axis] &&
		!l.needsPadding(v, axis+1, l.output, widest) {
		axis, inner = axis+1, inner*shape[axis]
	}
	l.runRank = axis + 1

	phases, sector := l.boxed.Offsets[l.output]|inner*l.apart[axis], sectorBytes/size
	for later := axis + 1; later < len(shape); later++ {
		phases |= l.boxed.Stride(later, l.output)
	}
	extent, bytes := l.apart[axis]+ceilDivide(sector-1, inner), inner*l.apart[axis]*size
	switch {
	case phases&(sector-1) == 0:
		return 0
	case extent >= shape[axis] || bytes < 2*sectorBytes || bytes >= haloBelow || v.CoreAxes>>axis&1 != 0:
		return partialCost
	}
	l.extent[axis] = extent
	return partialCost / l.boxesAlong(axis)
}

func (l *Launch) boxesAlong(axis int) int {
	return 1 + ceilDivide(l.boxed.Shape[axis]-l.extent[axis], l.apart[axis])
}

// countBoxes returns how many there are along the axes whose bits are set.
func (l *Launch) countBoxes(axes int) int {
	n := 1
	for axis := range l.boxed.Shape {
		if axes>>axis&1 != 0 {
			n *= l.boxesAlong(axis)
		}
	}
	return n
}

// numberBoxes returns each axis's Turn, with those whose bits are set last. Boxes that share sectors or
// a halo should run close together, so numbers go first along the axes that boxes cut, and the shorter of those.
func (l *Launch) numberBoxes(last int) (turns [maxRank]uint64) {
	rank := func(axis int) int {
		wait := max(l.boxesAlong(axis), nearBoxes)
		if l.extent[axis] == 1 {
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

// fillTileParams numbers the boxes with the axes whose bits are set last.
func (l *Launch) fillTileParams(k *Kernel, operands []Operand, last int) {
	turns, inRun := l.numberBoxes(last), 1<<l.runRank-1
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
	return min(lanes, run)
}

// divisor lays out the device helper Divisor.
func divisor(size int) uint64 { return uint64(size) | uint64(ceilDivide(1<<31, max(size, 1)))<<32 }

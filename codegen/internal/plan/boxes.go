package plan

import (
	"math"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file sizes the box of the loop that each block of a tiled variant takes.

// Boxes are weighed in the bytes that could be moved in the same time.
const (
	boxCost     = 1024
	runCost     = 64
	partialCost = 256 // a run that shares a sector with another block's
	sweepCost   = 4   // starting a line, for each axis along a core
)

const (
	// A smaller call takes no longer than its launch, however its elements are reached.
	leastTiled = 1 << 18
	// Boxes shrink, down to a vector for each thread, until there are this many.
	enoughBoxes  = 1024
	mostBoxBytes = 32 << 10 // of the widest operand
	mostVolume   = 1 << 15  // for which the device helper Divisor is exact
	// A run this long loses too little at its ends to be worth a halo.
	haloBelow = 4096
)

type perAxis = [maxRank]int

// boxes is the state of planning a tiled variant.
type boxes struct {
	boxed  *layout.Loop // over every element
	output int          // the operand whose runs are stored, or -1 if no array is

	apart, extent perAxis // how far apart boxes start, and how long they are
	runRank       int     // see the device helper Box
	copies        []boxCopy
	partial       int  // what parts of sectors cost each of the outputs' runs
	sharesHalos   bool // whether views of one array share a copy
	isPinned      bool // whether the plan counts on whether an output is also an input

	grown     [8]grownBox
	nextGrown int
}

// startBoxes begins with boxes of one element, and reports whether there is room for the parameters.
func (l *Launch) startBoxes(k *Kernel, operands []Operand, loop *layout.Loop, output int) bool {
	l.boxed, l.output, l.apart, l.sharesHalos, l.isPinned = loop, output, perAxis{1, 1, 1, 1, 1, 1}, false, false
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

// searchBoxes lengthens the box along whichever axis gains the most for it, in ever smaller
// steps, for as long as it fits. It returns the cost of the call.
func (l *Launch) searchBoxes(k *Kernel, v *Variant) float64 {
	widest, units := l.units(k, v)
	bytes := l.boxBytes(k, v, widest)
	if !v.Split || !k.Relays() { // whose links would outweigh a small box
		bytes = min(bytes, max(layout.Size(l.boxed.Shape)*widest/enoughBoxes, Threads*vectorBytes))
	}
	most := bytes / widest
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
				if c, fits := l.weigh(k, v); fits && c < cost {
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

// boxBytes returns the most that a box should have of its widest operand.
func (l *Launch) boxBytes(k *Kernel, v *Variant, widest int) int {
	switch {
	case k.Passes != nil && l.repeats(l.lead): // its copy is a small part of the box
		return 4 * mostBoxBytes
	case k.Passes != nil || l.sharesHalos:
		return mostBoxBytes
	case widest <= 2 && (l.onlyStores(k) || v.Rank+v.RunRank > maxRank): // finding its place would take much of a block's time
		return mostBoxBytes
	}
	return mostBoxBytes / 2 // a smaller one starts to store sooner
}

// onlyStores reports whether every input is broadcast.
func (l *Launch) onlyStores(k *Kernel) bool {
	for i, arg := range k.Args {
		if arg.In && l.copies[i].owner >= 0 && !l.repeats(i) {
			return false
		}
	}
	return true
}

// reshapeBox trades length along one axis for length along another, which growth alone cannot.
func (l *Launch) reshapeBox(k *Kernel, v *Variant, cost float64, most int, units perAxis) float64 {
	shape := l.boxed.Shape
	for best := (perAxis{}); best != l.apart; {
		best = l.apart
		for pair := range len(shape) * len(shape) * 2 {
			from, grows, shrinks, times := l.apart, pair/2%len(shape), pair/2/len(shape), 2<<(pair%2)
			staysWhole := shrinks+1 < int(v.RunRank) || v.Resident && v.inCore(shrinks)
			if grows == shrinks || from[grows] == shape[grows] || from[shrinks] < times || staysWhole {
				continue
			}
			l.apart[grows] = longer(from[grows], shape[grows], 4*times, units[grows])
			// The other axis keeps what the volume has room for, in whole units.
			room := from[shrinks] * from[grows] / l.apart[grows]
			l.apart[shrinks] = max(from[shrinks]/times, room&-min(units[shrinks], powerOfTwoIn(room)))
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
	l.partial = l.addHalo(k, v)
	each, fits := l.layOut(k, v)
	if each += boxCost; l.output >= 0 {
		each += l.copies[l.copies[l.output].owner].runs * l.partial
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
	return float64(each) * (all + needed) / 2, fits && volume(l.extent, ^0) <= mostVolume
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

	phases, sector := inner*l.apart[axis], sectorBytes/size
	for later := axis + 1; later < len(shape); later++ {
		phases |= l.boxed.Stride(later, l.output)
	}
	extent, bytes := l.apart[axis]+ceilDivide(sector-1, inner), inner*l.apart[axis]*size
	switch {
	case phases&(sector-1) == 0 && l.boxed.Offsets[l.output]*k.Args[l.output].Size%sectorBytes == 0:
		return 0
	case extent >= shape[axis] || bytes < 2*sectorBytes || bytes >= haloBelow || v.inCore(axis):
		return partialCost
	case 2*extent > 3*l.apart[axis] || (extent-l.apart[axis])*inner*size > partialCost: // the halo would cost more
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

package plan

import "slices"

// This file plans the tiled variant: the box of the loop that each block takes.

var (
	// A run this long is moved nearly as fast as a longer one.
	longRun = knob("run", 256)
	// Starting a run costs about as much as this many more bytes of it.
	runCost = knob("over", 64)

	mostBoxBytes = knob("box", 32) << 10 // of the widest operand
	// Boxes shrink, down to a vector for each thread, until there are this many.
	enoughBoxes = knob("boxes", 1024)
	// What this many blocks move is still in the L2 cache when the next one needs its edge.
	nearBoxes = knob("near", 256)

	forceTiles = knob("force", 0)
)

const maxTileParams = 400

type perAxis = [maxRank]int

// tiles is the state of planning a tiled variant.
type tiles struct {
	extent       perAxis
	copies       []boxCopy // for each operand
	sharesCopies bool
}

// needsTiles reports whether threads that follow the outputs would meet some input's memory in short, scattered pieces.
func (l *Launch) needsTiles(k *Kernel, operands []Operand) bool {
	for i, arg := range k.Args {
		if forceTiles > 0 && l.Variant.Access[i] > Flat {
			return true
		}
		for axis, bytes := 0, arg.Size; axis < len(l.loop.Shape) && bytes < longRun && !operands[i].Scalar; axis++ {
			step := abs(l.loop.Stride(axis, i))
			for later := axis + 1; later < len(l.loop.Shape); later++ {
				if other := abs(l.loop.Stride(later, i)); 0 < other && other < step {
					return true
				}
			}
			if step != 0 {
				bytes *= l.loop.Shape[axis]
			}
		}
	}
	return false
}

// tile makes the variant a tiled one, or reports false and leaves it alone.
func (l *Launch) tile(k *Kernel, operands []Operand, lanes, widest int) bool {
	shape := l.loop.Shape
	v := Variant{Rank: uint8(len(shape)), Wide: l.Variant.Wide, Lanes: uint8(lanes), Unroll: 1, RunRank: 1, SharedKB: uint8(knob("kb1", 24))}
	v.XA, v.XB = uint8(copyAlign), uint8(knob("regs", 0))
	l.extent = perAxis{1, 1, 1, 1, 1, 1}
	for run := shape[0]; v.RunRank < v.Rank && run*widest < longRun && run%lanes != 0 && l.loop.Stride(int(v.RunRank), k.Lead) == run; v.RunRank++ {
		l.extent[v.RunRank-1] = shape[v.RunRank-1]
		run *= shape[v.RunRank]
	}

	params, large := 4*len(shape), 0
	for i, arg := range k.Args {
		if params += 7 + 3*len(shape); operands[i].Scalar {
			continue
		}
		v.Wide = v.Wide || l.loop.Span(i) >= 1e9 // a copy may reach twice as far
		if v.Access[i] = l.accessInBox(k, &v, i); arg.Out && v.Access[i] != Rows {
			return false
		}
		if arg.In && !l.repeats(i) {
			large++
		}
	}
	if large > 1 {
		v.SharedKB = uint8(knob("kb2", 36))
	}
	l.startCopies(k, operands)
	if _, fits := l.layOut(k, &v); !fits || params > maxTileParams {
		return false
	}
	l.shareCopies(k, &v, operands)
	l.growBox(k, &v, widest)
	l.Variant = v
	return true
}

// accessInBox classifies an array by how it goes along the outputs' runs.
func (l *Launch) accessInBox(k *Kernel, v *Variant, i int) Access {
	inRuns, repeats, run := true, true, 1
	phases := int(l.addresses[i])/k.Args[i].Size - int(l.addresses[k.Lead])/k.Args[k.Lead].Size
	for axis, n := range l.loop.Shape {
		if step := l.loop.Stride(axis, i); axis < int(v.RunRank) {
			inRuns, repeats, run = inRuns && step == run, repeats && step == 0, run*n
		} else {
			phases |= step - l.loop.Stride(axis, k.Lead)
		}
	}
	switch {
	case repeats:
		return Repeat
	case !inRuns:
		return Strided
	case phases&(int(v.Lanes)-1) != 0:
		return Shifted
	}
	return Rows
}

// growBox doubles the box along whichever axis makes the call cheapest, for as long as it fits.
func (l *Launch) growBox(k *Kernel, v *Variant, widest int) {
	narrowest := widest
	for i, arg := range k.Args {
		if v.Access[i] != Scalar {
			narrowest = min(narrowest, arg.Size)
		}
	}
	most := min(mostBoxBytes/widest, max(l.count/enoughBoxes, Threads*vectorBytes/widest))
	for {
		from, best, least := l.extent, l.extent, 0.0
		for axis, n := range l.loop.Shape {
			if from[axis] == n {
				continue
			}
			l.extent = from
			l.extent[axis] = nextExtent(from[axis], n, sectorBytes/narrowest)
			volume, boxes := 1, 1
			for d, size := range l.loop.Shape {
				volume, boxes = volume*l.extent[d], boxes*ceilDivide(size, l.extent[d])
			}
			if volume > most {
				continue
			}
			if cost, fits := l.layOut(k, v); fits && (least == 0 || float64(cost)*float64(boxes) < least) {
				best, least = l.extent, float64(cost)*float64(boxes)
			}
		}
		if l.extent = best; least == 0 {
			l.layOut(k, v)
			return
		}
	}
}

// nextExtent returns about twice an extent: the least whole number of sectors that needs no more boxes along the axis.
func nextExtent(extent, n, sector int) int {
	for most := 2 * powerOfTwoIn(extent); ; most *= 2 {
		unit := min(sector, most)
		if next := min(n, ceilDivide(ceilDivide(n, ceilDivide(n, most)), unit)*unit); next > extent {
			return next
		}
	}
}

func (l *Launch) boxesAlong(axis int) int { return ceilDivide(l.loop.Shape[axis], l.extent[axis]) }

// orderBoxes returns each axis's Turn. Boxes that share sectors or a halo should run close
// together, so blocks go first along the axes that boxes cut, and along the shorter of those.
func (l *Launch) orderBoxes() (turns [maxRank]uint64) {
	urgency := func(axis int) int {
		if l.extent[axis] == 1 {
			return maxBlocks
		}
		return max(l.boxesAlong(axis), nearBoxes)
	}
	all := perAxis{0, 1, 2, 3, 4, 5}
	axes := all[:len(l.loop.Shape)]
	slices.SortStableFunc(axes, func(a, b int) int { return urgency(a) - urgency(b) })
	l.Blocks = 1
	for _, axis := range axes {
		l.Blocks *= l.boxesAlong(axis)
		turns[axis] = ^uint64(0)/uint64(l.Blocks) + 1
	}
	return turns
}

func (l *Launch) fillTileParams(k *Kernel, operands []Operand) {
	v, turns, run, runs := &l.Variant, l.orderBoxes(), 1, 1
	for axis := range l.loop.Shape {
		if axis < int(v.RunRank) {
			run *= l.extent[axis]
		} else {
			runs *= l.extent[axis]
		}
	}
	lanes, ends := int(v.Lanes), 0
	phases := int(l.addresses[k.Lead])/k.Args[k.Lead].Size | run
	for axis := int(v.RunRank) - 1; axis < len(l.loop.Shape); axis++ {
		if step := l.loop.Stride(axis, k.Lead); axis < int(v.RunRank) {
			phases |= step * l.loop.Shape[axis]
		} else {
			phases |= step
		}
	}
	if phases&(lanes-1) != 0 {
		ends = min(lanes, run)
	}

	v.EachTileParam(k, func(kind ParamKind, arg, axis int) {
		var word uint64
		switch kind {
		case Runs:
			word = uint64(runs)
		case Vectors:
			word = divisor(run / lanes)
		case Ends:
			word = divisor(ends)
		case Turn:
			word = turns[axis]
		case Boxes:
			word = uint64(l.boxesAlong(axis))
		case Last:
			word = uint64(l.loop.Shape[axis] - l.extent[axis])
		case Extent:
			word = divisor(l.extent[axis])
		case Lot, ChunksInRun, Swizzle, Corner, Lowest, Range, RunsAlong, Pitch:
			word = l.copyParam(k, kind, arg, axis)
		default:
			word = l.param(&l.loop, operands, kind, arg, axis)
		}
		l.Params = append(l.Params, word)
	})
}

// divisor lays out the device helper Divisor.
func divisor(size int) uint64 { return uint64(size) | uint64(ceilDivide(1<<31, max(size, 1)))<<32 }

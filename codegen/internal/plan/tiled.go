package plan

// This file chooses the tiled variant of an elementwise kernel.

var (
	// A run this long is moved nearly as fast as a longer one.
	longRun = knob("run", 256)
)

const (
	// An array that repeats after more than this has left the cache by then.
	cachedBytes = 8 << 20
	// A copy may reach twice as far as its view.
	wideSpan = 1e9
)

// needsTiles reports whether threads that follow the outputs would meet some input's memory in short, scattered pieces.
func (l *Launch) needsTiles(k *Kernel, operands []Operand) bool {
	shifted := 0
	for i, arg := range k.Args {
		if forceTiles > 0 && l.Variant.Access[i] > Flat {
			return true
		}
		// A load for each lane costs too much where elements are narrow, or there are many such views.
		if access := l.Variant.Access[i]; access == Strided || access == StridedTwoRows || access == ShiftedTwoRows || access == EachLane {
			step := l.loop.Stride(0, i)
			if !l.repeats(i) && step == 1 && arg.Size <= 4 {
				shifted += 4 / arg.Size
			}
			if shifted > knob("shifted", 2) || abs(step) > 1 && arg.Size <= 2 || access == EachLane && arg.Size <= 2 && (arg.Size == 1 || len(l.loop.Shape) > 2) {
				return true
			}
		}
		for axis, bytes := 0, arg.Size; axis < len(l.loop.Shape) && !operands[i].Scalar; axis++ {
			step := abs(l.loop.Stride(axis, i))
			for later := axis + 1; later < len(l.loop.Shape) && bytes < longRun; later++ {
				if other := abs(l.loop.Stride(later, i)); 0 < other && other < step {
					return true
				}
			}
			if step != 0 {
				bytes *= l.loop.Shape[axis]
			} else if bytes > cachedBytes {
				return true
			}
		}
	}
	return false
}

// tile makes the variant a tiled one, or reports false and leaves it alone.
func (l *Launch) tile(k *Kernel, operands []Operand, lanes, widest int) bool {
	if l.count < leastTiled || !l.startBoxes(k, operands, &l.loop, k.Lead) {
		return false
	}
	shape := l.loop.Shape
	v := Variant{Rank: uint8(len(shape)), Wide: l.Variant.Wide, Lanes: uint8(lanes), Unroll: 1, RunRank: 1, SharedKB: uint8(oneCopyKB)}
	for run := shape[0]; v.RunRank < v.Rank && run*widest < longRun && run%lanes != 0 && l.loop.Stride(int(v.RunRank), k.Lead) == run; v.RunRank++ {
		l.apart[v.RunRank-1] = shape[v.RunRank-1]
		run *= shape[v.RunRank]
	}
	large := 0
	for i, arg := range k.Args {
		if operands[i].Scalar {
			continue
		}
		v.Wide = v.Wide || l.loop.Span(i) >= wideSpan
		if v.Access[i] = l.accessInBox(k, &v, i); arg.Out && v.Access[i] != Rows {
			return false
		}
		if arg.In && !l.repeats(i) {
			large++
		}
	}
	if large > 1 || widest <= knob("narrowkb", 1) {
		v.SharedKB = uint8(copiesKB)
	}
	if large > 2 {
		v.SharedKB = 44
	}
	if _, fits := l.weigh(k, &v); !fits {
		return false
	}
	l.shareHalos(k, &v, operands)
	l.growBox(k, &v)
	l.Variant, l.Blocks = v, l.countBoxes(^0)
	return true
}

// raggedRuns returns how many of a box's runs end in a sector that the block stores only part of, if they are short enough for that to matter.
func (l *Launch) raggedRuns(k *Kernel) int {
	runs, c := volume(l.extent, ^(1<<l.runRank-1)), &l.copies[l.copies[k.Lead].owner]
	if l.addHalo(k, &l.Variant) < partialCost || l.loop.IsFlat(k.Lead) && (c.runs < runs || c.run >= knob("ragged", 1024)) {
		return 0
	}
	return runs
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
	case !inRuns && l.repeats(i):
		return EachLane
	case !inRuns:
		return Strided
	case phases&(int(v.Lanes)-1) != 0:
		return Shifted
	}
	return Rows
}

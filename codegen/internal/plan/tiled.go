package plan

// This file chooses the tiled variant of an elementwise kernel.

const (
	// A run of this many bytes is moved nearly as fast as a longer one.
	longRun = 256
	// An array that repeats after more than this has left the cache by then.
	cachedBytes = 8 << 20
	// Offsets have 64 bits from this span on, since a copy may reach twice as far as its view.
	wideSpan = 1e9
)

// needsTiles reports whether the accesses that have been chosen would fall well short of the memory's speed.
func (l *Launch) needsTiles(k *Kernel, operands []Operand) bool {
	byLane, views := 0, 0 // the first counts loads for every four bytes of a vector
	for i, arg := range k.Args {
		if operands[i].Scalar {
			continue
		}
		if l.isScattered(i, arg.Size) {
			return true
		}
		// The planes of a stencil may be too large to stay in the cache until their last use.
		if abs(l.loop.Stride(len(l.loop.Shape)-1, i))*arg.Size > cachedBytes/2 && !l.loop.IsFlat(i) {
			views++
		}
		switch access, step := l.Variant.Access[i], l.loop.Stride(0, i); {
		case access != Strided && access != StridedTwoRows && access != EachLane || arg.Size > 4:
		case arg.Size <= 2 && (abs(step) > 1 || access == EachLane && len(l.loop.Shape) > 2):
			return true
		case step == 1:
			byLane += 4 / arg.Size
		}
	}
	// In shared memory, a misaligned vector takes two loads, if the rows are long enough to have whole ones.
	return byLane > 4 || byLane == 4 && l.loop.Shape[0] >= longRun || views > 4
}

// isScattered reports whether threads that follow the outputs would meet an array's memory in
// short pieces, or meet it again after it has left the cache.
func (l *Launch) isScattered(i, bytes int) bool {
	for axis, n := range l.loop.Shape {
		step := abs(l.loop.Stride(axis, i))
		for later := axis + 1; later < len(l.loop.Shape) && bytes < longRun; later++ {
			if other := abs(l.loop.Stride(later, i)); 0 < other && other < step {
				return true
			}
		}
		if step != 0 {
			bytes *= n
		} else if bytes > cachedBytes {
			return true
		}
	}
	return false
}

// tile makes the variant a tiled one, or reports false and leaves it alone.
func (l *Launch) tile(k *Kernel, operands []Operand, lanes, widest int) bool {
	if !l.startBoxes(k, operands, &l.loop, k.Lead) {
		return false
	}
	// Runs take in further axes while they are short, and end inside a vector.
	shape := l.loop.Shape
	v := Variant{Rank: uint8(len(shape)), Wide: l.Variant.Wide, Lanes: uint8(lanes), Unroll: 1, RunRank: 1}
	if !l.keepsRows(k, lanes) {
		for run := shape[0]; v.RunRank < v.Rank && run*widest < longRun && run%lanes != 0 && l.loop.Stride(int(v.RunRank), k.Lead) == run; v.RunRank++ {
			l.apart[v.RunRank-1] = shape[v.RunRank-1]
			run *= shape[v.RunRank]
		}
	}
	// If gaps keep them short, so are the vectors, or most of a run would be its ends.
	hasGaps := !l.loop.IsFlat(k.Lead)
	for v.RunRank == 1 && hasGaps && v.Lanes > 4 && shape[0] < 5*int(v.Lanes) {
		v.Lanes /= 2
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
		// Bulk copies measured about a tenth slower where the output has gaps.
		v.Bulk = v.Bulk || arg.In && !v.Swizzles(i) && !hasGaps
	}
	if widest == 1 {
		large = max(large, 2) // since the copies of short runs have much padding
	}
	v.SharedKB = [...]uint8{oneCopyKB, oneCopyKB, twoCopiesKB, moreCopiesKB}[min(large, 3)]
	if _, fits := l.weigh(k, &v); !fits {
		return false
	}
	l.shareHalos(k, &v, operands)
	l.growBox(k, &v)
	l.Variant, l.Blocks = v, l.countBoxes(^0)
	return true
}

// keepsRows reports whether longer runs would cost many narrow inputs their whole vectors, as in a stencil.
func (l *Launch) keepsRows(k *Kernel, lanes int) bool {
	views := 0
	for i := range k.Args {
		if l.copies[i].owner >= 0 && l.loop.Stride(0, i) == 1 && !l.loop.IsFlat(i) {
			views++
		}
	}
	return views > 2 && lanes > 4 && l.loop.Shape[0] >= 4*lanes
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

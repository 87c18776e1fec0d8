package plan

import "math/bits"

const (
	vectorBytes = 16 // the widest access that a thread can make

	// A thread takes more vectors until it loads or stores this many bytes. Fewer
	// leave the memory idle, and more cost about 3%.
	enoughLoaded = 16
	enoughStored = 32
	maxUnroll    = 4

	// Past these a variant costs more to compile than it saves: the body is copied
	// for each element that a thread handles, and the indexing for each view.
	maxInlinedOps = 512
	maxRank       = 6
	maxStrides    = 128
)

// choose picks a tuned variant for the coalesced loop, if one suits it.
func (l *Launch) choose(k *Kernel, operands []Operand) {
	rank := len(l.loop.Shape)
	if rank > maxRank || rank > 1 && rank*len(operands) > maxStrides {
		return
	}
	v := &l.Variant
	*v = Variant{Rank: uint8(rank), Wide: l.count >= 1<<31}

	// The widest operand that moves along the rows fills a whole access.
	widest := 1
	for i := range operands {
		if !operands[i].Scalar && l.loop.Stride(0, i) != 0 {
			widest = max(widest, k.Args[i].Size)
		}
	}
	lanes := vectorBytes >> bits.TrailingZeros(uint(widest))
	if k.Weight*lanes > maxInlinedOps {
		lanes = 1
	}
	storesVectors := l.classify(k, operands, lanes)
	if l.count >= leastTiled && (!storesVectors || l.needsTiles(k, operands)) && l.tile(k, operands, lanes, widest) {
		return
	}
	if !storesVectors {
		lanes = 1
		l.classify(k, operands, lanes)
	}

	loaded, stored := 0, 0
	for i, arg := range k.Args {
		v.Wide = v.Wide || v.Access[i].IsView() && l.loop.Span(i) >= 1<<31
		if arg.In && !operands[i].Scalar && !l.repeats(i) {
			loaded += arg.Size * lanes
		}
		if arg.Out {
			stored += arg.Size * lanes
		}
	}
	unroll := 1
	for unroll < maxUnroll && unroll*loaded < enoughLoaded && unroll*stored < enoughStored && 2*unroll*lanes*k.Weight <= maxInlinedOps {
		unroll *= 2
	}
	v.Lanes, v.Unroll = uint8(lanes), uint8(unroll)
	v.Tail = lanes > 1 && (rank == 1 || l.loop.Shape[0]&(lanes-1) != 0)
}

// classify sets each operand's access for vectors of the given length. It reports
// false if an output could not be stored a vector at a time.
func (l *Launch) classify(k *Kernel, operands []Operand, lanes int) bool {
	for i, arg := range k.Args {
		access := Scalar
		if !operands[i].Scalar {
			access = l.access(i, arg.Size, lanes)
		}
		if arg.Out && access != Flat && access != Rows {
			return false
		}
		l.Variant.Access[i] = access
	}
	return true
}

// access classifies one array. Lanes and size are powers of two.
func (l *Launch) access(i, size, lanes int) Access {
	misaligned := func(bytes int) bool { return bytes&(min(size*lanes, vectorBytes)-1) != 0 }
	row, step := l.loop.Shape[0], l.loop.Stride(0, i)
	crossesRows := len(l.loop.Shape) > 1 && row&(lanes-1) != 0
	switch flat := l.loop.IsFlat(i); {
	case flat && misaligned(int(l.addresses[i])):
		return Shifted
	case flat:
		return Flat
	case lanes == 1:
		return Rows
	case crossesRows && row < lanes:
		return EachLane
	case crossesRows && step == 0:
		return RepeatTwoRows
	case crossesRows:
		return StridedTwoRows
	case step == 0:
		return Repeat
	case step != 1 || misaligned(int(l.addresses[i])):
		return Strided
	}
	for axis := 1; axis < len(l.loop.Shape); axis++ {
		if misaligned(l.loop.Stride(axis, i) * size) {
			return Strided
		}
	}
	return Rows
}

// repeats reports whether an operand is broadcast, and so comes mostly from cache.
func (l *Launch) repeats(i int) bool {
	for axis := range l.loop.Shape {
		if l.loop.Stride(axis, i) == 0 {
			return true
		}
	}
	return false
}

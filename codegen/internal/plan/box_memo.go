package plan

// Growing a box takes longer than a launch, so the last few are remembered. A loop that changes
// a scalar, swaps its arrays or goes round a few shapes then grows none.

// grownBox is the result of growing from a start, which is a digest of all else that the search reads.
type grownBox struct {
	kernel  *Kernel
	variant Variant
	start   uint64

	apart perAxis
	cost  float64
}

// growBox makes the box as large as pays, and returns the cost of the call.
func (l *Launch) growBox(k *Kernel, v *Variant) float64 {
	start := l.digest()
	for i := range l.grown {
		if g := &l.grown[i]; g.start == start && g.kernel == k && g.variant == *v {
			l.apart = g.apart
			l.weigh(k, v)
			return g.cost
		}
	}
	cost := l.searchBoxes(k, v)
	l.grown[l.nextGrown], l.nextGrown = grownBox{k, *v, start, l.apart, cost}, (l.nextGrown+1)%len(l.grown)
	return cost
}

func (l *Launch) digest() (sum uint64) {
	add := func(n int) {
		sum = (sum ^ uint64(n)) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	for axis, n := range l.boxed.Shape {
		add(n)
		add(l.apart[axis])
	}
	for i := range l.copies {
		c := &l.copies[i]
		add(c.owner)
		add(c.most*2*maxHalo + c.least)
		add(int(l.addresses[i] % vectorBytes))
		add(l.boxed.Offsets[i] % sectorBytes)
		for axis := range l.boxed.Shape {
			add(l.boxed.Stride(axis, i))
			add(c.high[axis]*2*maxHalo + c.low[axis])
		}
	}
	return sum
}

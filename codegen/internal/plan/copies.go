package plan

import (
	"math/bits"
	"slices"
)

// This file lays out the copies that a block of a tiled variant makes of its inputs.

const (
	// A block's shared memory, which leaves room for eight, six or five on a multiprocessor of an H100.
	oneCopyKB, twoCopiesKB, moreCopiesKB = 24, 36, 44
	mostSharedKB                         = 48 // that a block gets without asking

	bankBytes = 128 // across all of shared memory's banks
	maxHalo   = 16
)

// boxCopy is one array's part of a box, as runs: spans of its memory with no gap of a sector.
type boxCopy struct {
	owner                int     // the input whose copy it reads, or -1 for a scalar
	shift                perAxis // of its elements from the owner's
	low, high            perAxis // the extremes of its readers' shifts
	between, least, most int     // likewise, for views that lie between the owner's elements, such as a pixel's colours
	order                perAxis // of its axes, from the one with the shortest stride
	alsoStored           bool    // whether an output is made in it

	// These are in bytes.
	home, run, back int // back is from a run's first element to its lowest
	pitch           perAxis

	runsAlong    perAxis
	runs, chunks int // the chunks of one run
}

// startCopies gives each array a copy of its own.
func (l *Launch) startCopies(k *Kernel, operands []Operand) {
	l.copies = l.copies[:0]
	for i := range k.Args {
		l.copies = append(l.copies, boxCopy{owner: i, order: perAxis{0, 1, 2, 3, 4, 5}})
		if c := &l.copies[i]; operands[i].Scalar {
			c.owner = -1
		} else {
			slices.SortStableFunc(c.order[:len(l.boxed.Shape)], func(a, b int) int { return abs(l.boxed.Stride(a, i)) - abs(l.boxed.Stride(b, i)) })
		}
	}
}

// shareHalos lets the shifted views of one array read one copy, which has a halo. It changes
// only parameters, since the placeholders that kernels are warmed on have no addresses.
func (l *Launch) shareHalos(k *Kernel, v *Variant, operands []Operand) {
	for i, arg := range k.Args {
		for j := 0; j < i && l.copies[i].owner == i && arg.In; j++ {
			if c := &l.copies[j]; c.owner == j && k.Args[j].In && k.Args[j].Size == arg.Size && operands[j].Base == operands[i].Base {
				was := *c
				if !l.widenHalo(i, j) {
					*c = was
					continue
				}
				l.copies[i].owner = j
				if _, fits := l.layOut(k, v); !fits {
					*c, l.copies[i].owner = was, i
				}
			}
		}
		if c := &l.copies[i]; c.owner == i {
			c.shift, c.between = perAxis{}, 0
		} else if c.owner >= 0 {
			l.sharesHalos = true
		}
	}
}

// storeInPlace lets an output be made in the copy of an input that is laid out like it, and reports whether there is one.
func (l *Launch) storeInPlace(k *Kernel, v *Variant, output int) bool {
	for i, arg := range k.Args[:output] {
		if c := &l.copies[i]; v.Copies(k, i) && !arg.Out && !c.alsoStored && arg.Size == k.Args[output].Size &&
			l.boxed.InStep(i, output) && (l.addresses[i]-l.addresses[output])%vectorBytes == 0 {
			c.alsoStored, l.copies[output].owner = true, i
			return true
		}
	}
	return false
}

// widenHalo makes an owner's halo cover view i, and reports whether that is the owner moved by a few elements.
func (l *Launch) widenHalo(i, owner int) bool {
	c, rest := &l.copies[owner], l.boxed.Offsets[i]-l.boxed.Offsets[owner]
	for _, axis := range slices.Backward(c.order[:len(l.boxed.Shape)]) {
		step, shift := l.boxed.Stride(axis, owner), 0
		if step != 0 {
			shift = rest / step
			shift += 2 * (rest - shift*step) / step // to the nearest
		}
		rest, l.copies[i].shift[axis] = rest-shift*step, shift
		c.low[axis], c.high[axis] = min(c.low[axis], shift), max(c.high[axis], shift)
		if step != l.boxed.Stride(axis, i) || c.high[axis]-c.low[axis] > min(maxHalo, l.boxed.Shape[axis]-1) {
			return false
		}
	}
	l.copies[i].between, c.least, c.most = rest, min(c.least, rest), max(c.most, rest)
	return c.most-c.least < maxHalo
}

// layOut places the copies for the present box, and returns what moving one box costs.
func (l *Launch) layOut(k *Kernel, v *Variant) (cost int, fits bool) {
	used := 0
	for i, arg := range k.Args {
		if c := &l.copies[i]; c.owner == i {
			bytes := l.measure(c, v, arg.Size)
			each := c.run + runCost
			if v.Swizzles(i) {
				each += 2 * runCost // the boxes that carry its runs on come much later
			} else if c.alsoStored {
				each *= 2
			}
			if cost += c.runs * each; v.Copies(k, i) {
				// A copy starts as far into a chunk as its array does, and a shifted vector reads the chunk after its own.
				c.home, used = used, used+(bytes+3*vectorBytes+bankBytes-1)&^(bankBytes-1)
			}
		}
	}
	return cost, used <= int(v.SharedKB)<<10
}

// measure cuts an array's box into runs, and returns the shared memory that they take.
func (l *Launch) measure(c *boxCopy, v *Variant, size int) (bytes int) {
	// Where a run may start within a chunk, it needs room for the rest of that chunk too.
	phases := int(l.addresses[c.owner])
	c.run, c.back, c.runs = (1+c.most-c.least)*size, -c.least*size, 1
	for _, axis := range c.order[:len(l.boxed.Shape)] {
		n, step := l.extent[axis]+c.high[axis]-c.low[axis], l.boxed.Stride(axis, c.owner)*size
		c.pitch[axis], c.runsAlong[axis] = 0, 1
		if l.extent[axis] < l.boxed.Shape[axis] {
			phases |= step*l.apart[axis] | step*(l.boxed.Shape[axis]-l.extent[axis])
		}
		if v.CoreAxes != 0 && l.extent[axis] != l.apart[axis] {
			phases |= step * l.extent[axis] // see dropHaloInPlace
		}
		switch phases |= step * c.low[axis]; {
		case step == 0 || n == 1:
		case c.runs == 1 && abs(step) < c.run+sectorBytes && !l.needsPadding(v, axis, c.owner, size):
			c.pitch[axis], c.run, c.back = step, c.run+(n-1)*abs(step), c.back+(n-1)*max(-step, 0)
		default:
			c.runsAlong[axis], c.runs, phases = n, c.runs*n, phases|step
		}
	}
	if bytes = c.run; (phases|c.back)&(vectorBytes-1) != 0 {
		bytes += vectorBytes - size
	}
	c.chunks = ceilDivide(bytes, vectorBytes)
	for _, axis := range c.order[:len(l.boxed.Shape)] {
		if n := c.runsAlong[axis]; n > 1 {
			c.pitch[axis] = bytes + (l.boxed.Stride(axis, c.owner)*size-bytes)&(vectorBytes-1)
			if c.pitch[axis]%sectorBytes == 0 && v.CoreAxes != 0 {
				c.pitch[axis] += vectorBytes // since those have no swizzle
			}
			bytes += (n - 1) * c.pitch[axis]
		}
	}
	return bytes
}

// needsPadding reports whether neighbouring cores, or the rows that a team shares out, would start in the same few banks
// if their copies followed one another.
func (l *Launch) needsPadding(v *Variant, axis, i, size int) bool {
	if axis == 0 {
		return false
	}
	stepsToCore, stepsToRow := v.inCore(axis-1) && !v.inCore(axis), !v.inCore(axis-1) && v.inCore(axis) && v.inCore(0)
	return (stepsToCore || stepsToRow) && l.boxed.Stride(axis, i)*size%(2*sectorBytes) == 0
}

// swizzle returns the shift for the device helper Copy that best spreads the first loads of a warp over the banks.
func (l *Launch) swizzle(c *boxCopy, size int) (best int) {
	// Wider elements take several banks, so fewer threads are served at once.
	width := max(size, 4)
	var addresses [warpSize]int
	threads, lanes, run := bankBytes/width, uint32(l.Variant.Lanes), uint32(volume(l.extent, 1<<l.runRank-1))
	for t, vectors := 0, max(1, run/lanes); t < threads; t++ {
		addresses[t] = c.back
		for axis, rest := 0, uint32(t)/vectors*run+uint32(t)%vectors*lanes; rest > 0 && axis < maxRank; axis++ {
			addresses[t], rest = addresses[t]+int(rest%uint32(l.extent[axis]))*c.pitch[axis], rest/uint32(l.extent[axis])
		}
	}
	least := threads + 1
	for _, shift := range [...]int{31, 3, 4, 5, 6, 7, 8, 9} { // the first moves nothing
		var words, waits [warpSize]int32
		longest := 0
		for _, address := range addresses[:threads] {
			word := (address ^ address>>shift&0x70) >> bits.TrailingZeros(uint(width))
			if bank := word & (threads - 1); words[bank] != int32(word+1) {
				words[bank] = int32(word + 1)
				waits[bank]++
				longest = max(longest, int(waits[bank]))
			}
		}
		if longest < least {
			best, least = shift, longest
		}
		if least == 1 {
			break
		}
	}
	return best
}

package tile

import (
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// This file lays out the copies that a block of a tiled variant makes of its inputs.

const (
	bankBytes = 128 // across all of shared memory's banks
	maxHalo   = 16
)

// boxCopy is one array's part of a box, as runs: spans of its memory with no gap of a sector.
type boxCopy struct {
	owner                int     // the input whose copy it reads, or -1 for a scalar
	shift                PerAxis // of its elements from the owner's
	low, high            PerAxis // the extremes of its readers' shifts
	between, least, most int     // likewise, for views that lie between the owner's elements, such as a pixel's colours
	order                PerAxis // of its axes, from the one with the shortest stride
	alsoStored           bool    // whether an output is made in it

	// These are in bytes.
	home, run, back int // back is from a run's first element to its lowest
	pitch           PerAxis

	runsAlong    PerAxis
	runs, chunks int // the chunks of one run
}

// startCopies gives each array a copy of its own.
func (p *Planner) startCopies() {
	p.copies = p.copies[:0]
	for i := range p.Args {
		p.copies = append(p.copies, boxCopy{owner: i, order: PerAxis{0, 1, 2, 3, 4, 5}})
		if c := &p.copies[i]; p.Operands[i].Scalar {
			c.owner = -1
		} else {
			slices.SortStableFunc(c.order[:len(p.Domain.Shape)], func(a, b int) int { return intmath.Abs(p.Domain.Stride(a, i)) - intmath.Abs(p.Domain.Stride(b, i)) })
		}
	}
}

// ShareHalos lets the shifted views of one array read one copy, which has a halo. It changes
// only parameters, since the placeholders that kernels are warmed on have no addresses.
func (p *Planner) ShareHalos(v *Variant) {
	for i, arg := range p.Args {
		for j := 0; j < i && p.copies[i].owner == i && arg.In; j++ {
			if c := &p.copies[j]; c.owner == j && p.Args[j].In && p.Args[j].Size == arg.Size && p.Operands[j].Base == p.Operands[i].Base {
				was := *c
				if !p.widenHalo(i, j) {
					*c = was
					continue
				}
				p.copies[i].owner = j
				if _, fits := p.layOut(v); !fits {
					*c, p.copies[i].owner = was, i
				}
			}
		}
		if c := &p.copies[i]; c.owner == i {
			c.shift, c.between = PerAxis{}, 0
		} else if c.owner >= 0 {
			p.SharesHalos = true
		}
	}
}

// StoreInPlace lets an output be made in the copy of an input that is laid out like it, and reports whether there is one.
func (p *Planner) StoreInPlace(v *Variant, output int) bool {
	for i, arg := range p.Args[:output] {
		if c := &p.copies[i]; v.Copies(i) && !arg.Out && !c.alsoStored && arg.Size == p.Args[output].Size &&
			p.Domain.InStep(i, output) && (p.Addresses[i]-p.Addresses[output])%gpu.VectorBytes == 0 {
			c.alsoStored, p.copies[output].owner = true, i
			return true
		}
	}
	return false
}

// widenHalo makes an owner's halo cover view i, and reports whether that is the owner moved by a few elements.
func (p *Planner) widenHalo(i, owner int) bool {
	c, rest := &p.copies[owner], p.Domain.Offsets[i]-p.Domain.Offsets[owner]
	for _, axis := range slices.Backward(c.order[:len(p.Domain.Shape)]) {
		step, shift := p.Domain.Stride(axis, owner), 0
		if step != 0 {
			shift = rest / step
			shift += 2 * (rest - shift*step) / step // to the nearest
		}
		rest, p.copies[i].shift[axis] = rest-shift*step, shift
		c.low[axis], c.high[axis] = min(c.low[axis], shift), max(c.high[axis], shift)
		if step != p.Domain.Stride(axis, i) || c.high[axis]-c.low[axis] > min(maxHalo, p.Domain.Shape[axis]-1) {
			return false
		}
	}
	p.copies[i].between, c.least, c.most = rest, min(c.least, rest), max(c.most, rest)
	return c.most-c.least < maxHalo
}

// layOut places the copies for the present box, and returns what moving one box costs.
func (p *Planner) layOut(v *Variant) (cost int, fits bool) {
	used := 0
	for i, arg := range p.Args {
		if c := &p.copies[i]; c.owner == i {
			bytes := p.measure(c, v, arg.Size)
			each := c.run + runCost
			if v.Swizzles(i) {
				each += 2 * runCost // the boxes that carry its runs on come much later
			} else if c.alsoStored {
				each *= 2
			}
			if cost += c.runs * each; v.Copies(i) {
				// A copy starts as far into a chunk as its array does, and a shifted vector reads the chunk after its own.
				c.home, used = used, used+(bytes+3*gpu.VectorBytes+bankBytes-1)&^(bankBytes-1)
			}
		}
	}
	return cost, used <= int(v.SharedKB)<<10
}

// measure cuts an array's box into runs, and returns the shared memory that they take.
func (p *Planner) measure(c *boxCopy, v *Variant, size int) (bytes int) {
	// Where a run may start within a chunk, it needs room for the rest of that chunk too.
	phases := int(p.Addresses[c.owner])
	c.run, c.back, c.runs = (1+c.most-c.least)*size, -c.least*size, 1
	for _, axis := range c.order[:len(p.Domain.Shape)] {
		n, step := p.Extent[axis]+c.high[axis]-c.low[axis], p.Domain.Stride(axis, c.owner)*size
		c.pitch[axis], c.runsAlong[axis] = 0, 1
		if p.Extent[axis] < p.Domain.Shape[axis] {
			phases |= step*p.Spacing[axis] | step*(p.Domain.Shape[axis]-p.Extent[axis])
		}
		if v.CoreAxes != 0 && p.Extent[axis] != p.Spacing[axis] {
			phases |= step * p.Extent[axis] // see dropHaloInPlace
		}
		switch phases |= step * c.low[axis]; {
		case step == 0 || n == 1:
		case c.runs == 1 && intmath.Abs(step) < c.run+gpu.SectorBytes && !p.needsPadding(v, axis, c.owner, size):
			c.pitch[axis], c.run, c.back = step, c.run+(n-1)*intmath.Abs(step), c.back+(n-1)*max(-step, 0)
		default:
			c.runsAlong[axis], c.runs, phases = n, c.runs*n, phases|step
		}
	}
	if bytes = c.run; (phases|c.back)&(gpu.VectorBytes-1) != 0 {
		bytes += gpu.VectorBytes - size
	}
	c.chunks = intmath.CeilDiv(bytes, gpu.VectorBytes)
	for _, axis := range c.order[:len(p.Domain.Shape)] {
		if n := c.runsAlong[axis]; n > 1 {
			c.pitch[axis] = bytes + (p.Domain.Stride(axis, c.owner)*size-bytes)&(gpu.VectorBytes-1)
			if c.pitch[axis]%gpu.SectorBytes == 0 && v.CoreAxes != 0 {
				c.pitch[axis] += gpu.VectorBytes // since those have no swizzle
			}
			bytes += (n - 1) * c.pitch[axis]
		}
	}
	return bytes
}

// needsPadding reports whether neighbouring cores, or the rows that a team shares out, would start in the same few banks
// if their copies followed one another.
func (p *Planner) needsPadding(v *Variant, axis, i, size int) bool {
	if axis == 0 {
		return false
	}
	stepsToCore, stepsToRow := v.InCore(axis-1) && !v.InCore(axis), !v.InCore(axis-1) && v.InCore(axis) && v.InCore(0)
	return (stepsToCore || stepsToRow) && p.Domain.Stride(axis, i)*size%(2*gpu.SectorBytes) == 0
}

// swizzle returns the shift for the device helper Copy that best spreads the first loads of a warp over the banks.
func (p *Planner) swizzle(c *boxCopy, size int, lanes uint32) (best int) {
	// Wider elements take several banks, so fewer threads are served at once.
	width := max(size, 4)
	var addresses [gpu.WarpSize]int
	threads, run := bankBytes/width, uint32(p.runLength())
	for t, vectors := 0, max(1, run/lanes); t < threads; t++ {
		addresses[t] = c.back
		for axis, rest := 0, uint32(t)/vectors*run+uint32(t)%vectors*lanes; rest > 0 && axis < kind.MaxRank; axis++ {
			addresses[t], rest = addresses[t]+int(rest%uint32(p.Extent[axis]))*c.pitch[axis], rest/uint32(p.Extent[axis])
		}
	}
	least := threads + 1
	for _, shift := range [...]int{31, 3, 4, 5, 6, 7, 8, 9} { // the first moves nothing
		var words, waits [gpu.WarpSize]int32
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

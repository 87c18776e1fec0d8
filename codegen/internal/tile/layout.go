package tile

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

// This file lays out the copies of the arrays in shared memory.
//
// Here and elsewhere in the package, some offsets are all aligned to a power of two if their bitwise
// or is. A variable named offsetBits gathers that.

const (
	granuleBytes = gpu.VectorBytes
	bankBytes    = 128 // across all of shared memory's banks
	noOwner      = -1
)

// arrayCopy is one array's part of a tile, as runs that have no gap as long as a sector.
type arrayCopy struct {
	owner      int     // the argument whose copy it uses, which is mostly itself; noOwner for a scalar
	axisOrder  PerAxis // from the one with the shortest stride
	alsoStored bool    // an output is made in it
	shift      viewShift
	halo       halo

	// These are in bytes.
	smemOffset int
	runBytes   int
	runBack    int     // from a run's first element to its lowest
	pitch      PerAxis // the strides in shared memory

	runsAlong      PerAxis
	runs           int
	granulesPerRun int
}

// resetCopies gives each array a copy of its own.
func (p *Planner) resetCopies() {
	p.copies = p.copies[:0]
	for i := range p.Args {
		p.copies = append(p.copies, arrayCopy{owner: i, axisOrder: axesInOrder})
		c := &p.copies[i]
		if p.Operands[i].Scalar {
			c.owner = noOwner
			continue
		}
		slices.SortStableFunc(c.axisOrder[:p.rank()], func(a, b int) int {
			return intmath.Abs(p.Domain.Stride(a, i)) - intmath.Abs(p.Domain.Stride(b, i))
		})
	}
}

// copyOf returns the copy that has an array's elements.
func (p *Planner) copyOf(arg int) *arrayCopy { return &p.copies[p.copies[arg].owner] }

// layOut places the copies for the present tile, and reports whether they fit in shared memory.
func (p *Planner) layOut(v *Variant) bool {
	// A copy starts as far into a granule as its array does, and a shifted vector reads the granule after its own.
	const slack = 3 * granuleBytes
	used := 0
	for i := range p.copies {
		c := &p.copies[i]
		if c.owner != i {
			continue
		}
		isAligned := p.findRuns(v, c)
		bytes := p.padRuns(v, c, isAligned)
		if v.Copies(i) {
			c.smemOffset = used
			used += intmath.RoundUp(bytes+slack, bankBytes)
		}
	}
	return used <= int(v.SharedKB)<<10
}

// findRuns cuts an array's part of the tile into runs. It reports whether, in every tile, each starts a granule.
func (p *Planner) findRuns(v *Variant, c *arrayCopy) (isAligned bool) {
	size := p.Args[c.owner].Size
	c.runs = 1
	c.runBytes = (1 + c.halo.maxRest - c.halo.minRest) * size
	c.runBack = -c.halo.minRest * size
	offsetBits := int(p.Addresses[c.owner])
	for _, axis := range c.axisOrder[:p.rank()] {
		n := p.Extent[axis] + c.halo.width(axis)
		stride := p.Domain.Stride(axis, c.owner) * size
		offsetBits |= p.originBits(v, axis, stride) | stride*c.halo.low[axis]

		c.pitch[axis], c.runsAlong[axis] = 0, 1
		if stride == 0 || n == 1 {
			continue
		}
		extendsRun := c.runs == 1 && intmath.Abs(stride) < c.runBytes+gpu.SectorBytes
		if extendsRun && !needsPadding(v, axis, stride) {
			c.pitch[axis] = stride
			c.runBytes += (n - 1) * intmath.Abs(stride)
			c.runBack += (n - 1) * max(-stride, 0)
		} else {
			c.runsAlong[axis] = n
			c.runs *= n
			offsetBits |= stride
		}
	}
	return (offsetBits|c.runBack)%granuleBytes == 0
}

// originBits returns the bitwise or of the offsets at which tiles may start along an axis.
func (p *Planner) originBits(v *Variant, axis, stride int) (offsetBits int) {
	last := p.lastOrigin(axis)
	if last > 0 {
		offsetBits = stride*p.Spacing[axis] | stride*last
	}
	// A scan in place may yet take the overlap away, and keep this layout.
	if !v.isElementwise() && p.Extent[axis] != p.Spacing[axis] {
		offsetBits |= stride * p.Extent[axis]
	}
	return offsetBits
}

// padRuns sets the pitches between runs, so that each is aligned as it is in the array.
// It returns the shared memory that they take.
func (p *Planner) padRuns(v *Variant, c *arrayCopy, isAligned bool) (bytes int) {
	bytes = c.runBytes
	if !isAligned { // a run needs room for the rest of its first granule
		bytes += granuleBytes - p.Args[c.owner].Size
	}
	c.granulesPerRun = intmath.CeilDiv(bytes, granuleBytes)
	for _, axis := range c.axisOrder[:p.rank()] {
		n := c.runsAlong[axis]
		if n <= 1 {
			continue
		}
		pitch := bytes + (p.byteStride(axis, c.owner)-bytes)&(granuleBytes-1)
		if pitch%gpu.SectorBytes == 0 && !v.isElementwise() {
			pitch += granuleBytes // to avoid bank conflicts, since only elementwise kernels swizzle
		}
		c.pitch[axis] = pitch
		bytes += (n - 1) * pitch
	}
	return bytes
}

// needsPadding reports whether neighbouring cores, or the rows that a group of threads shares out,
// would start in the same few banks if they were some bytes apart.
func needsPadding(v *Variant, axis, stride int) bool {
	if axis == 0 || stride%(2*gpu.SectorBytes) != 0 {
		return false
	}
	stepsToCore := v.InCore(axis-1) && !v.InCore(axis)
	stepsToRow := !v.InCore(axis-1) && v.InCore(axis) && v.InCore(0)
	return stepsToCore || stepsToRow
}

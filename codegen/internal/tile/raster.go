package tile

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

// What this many blocks move is still in the L2 cache when the next one needs its edge.
const cachedTiles = 256

// Rasterize numbers the tiles, with the axes whose bits are set slowest. It comes before any launch.
//
// Tiles that share sectors or a halo should run close together. So numbers go first along the axes
// where tiles do, and along the shorter of those.
func (p *Planner) Rasterize(slowest int) {
	var keys PerAxis
	for axis := range p.rank() {
		keys[axis] = max(p.tilesAlong(axis), cachedTiles)
		if p.Extent[axis] == 1 && !p.continuesRun(axis) {
			keys[axis] = gpu.MaxBlocks
		}
		if slowest>>axis&1 != 0 {
			keys[axis] += 1 << 40
		}
	}
	order := axesInOrder
	axes := order[:p.rank()]
	slices.SortStableFunc(axes, func(a, b int) int { return keys[a] - keys[b] })

	// The device finds a tile's place along an axis from the fraction in its number / period.
	period := uint64(1)
	for _, axis := range axes {
		period *= uint64(p.tilesAlong(axis))
		p.raster[axis] = math.MaxUint64/period + 1
	}
}

// continuesRun reports whether a step along an axis leads to the rest of some array's run.
func (p *Planner) continuesRun(axis int) bool {
	for i := range p.copies {
		c := &p.copies[i]
		stride := intmath.Abs(p.byteStride(axis, i))
		if c.owner == i && 0 < stride && stride < c.runBytes+gpu.SectorBytes {
			return true
		}
	}
	return false
}

package reduce

import (
	"math"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file arranges the threads of a tiled variant.

const (
	// A thread with fewer elements than this would spend longer combining their total with the others'.
	minThreadElements = 8
	// The cost of starting a line, for each axis along a core, in the bytes that could be moved meanwhile.
	lineCost = 4
)

// sweep is the device's Sweep. A core's part of a tile is cut into lines along one axis, and each of those into pieces.
type sweep struct {
	axis        int
	allPieces   int
	linePieces  int
	pieceLength int
}

// arrange gives each of a tile's cores as many threads as the block has, and cuts their lines to suit.
func (p *tiledPlanner) arrange() {
	v := &p.variant
	cores, elements := p.coresInTile(), p.coreLengthInTile()
	columns := p.columns(cores)
	size := intmath.FloorPow2(gpu.BlockSize / intmath.RoundUp(cores, columns))
	if v.WholeCores {
		size = min(size, intmath.FloorPow2(elements/minThreadElements))
	}
	p.group = group{columns: columns, usedColumns: columns, size: size}

	switch {
	case !v.WholeCores || size > 1:
		v.Scope, v.Columns = kind.BlockScope, !v.InCore(0)
	case v.CoreRank == 1 && elements <= minThreadElements:
		v.Fixed, v.Vec = true, uint8(elements) // or counting them would cost as much as they do
	}
	p.sweep = p.cutLines(elements)
}

// columns returns how many of a tile's cores neighbouring threads take.
func (p *tiledPlanner) columns(cores int) int {
	if p.variant.InCore(0) {
		return 1
	}
	// This leaves an odd number of such sets, so lanes are all busy and narrow elements mostly in different banks.
	columns := cores & -cores
	if columns > gpu.WarpSize || cores > gpu.BlockSize/2 || cores >= gpu.WarpSize && p.leadSize() > 2 {
		return gpu.WarpSize
	}
	return columns
}

// cutLines makes as many pieces of some elements as gives each thread the least to do.
func (p *tiledPlanner) cutLines(elements int) sweep {
	const maxPiecesEach = 4
	threads, coreRank := p.group.size, int(p.variant.CoreRank)
	axis := longestCoreAxis(&p.variant.Variant, p.tiles.Extent[:])
	length := p.tiles.Extent[axis]
	lines := elements / length

	best, minWork := threads, math.MaxInt
	for each := 1; each <= maxPiecesEach && coreRank != 1; each++ {
		pieces := min(threads, max(1, each*threads/lines))
		pieceWork := intmath.CeilDiv(length, pieces) + 4*lineCost*coreRank
		if work := intmath.CeilDiv(lines*pieces, threads) * pieceWork; work < minWork {
			best, minWork = pieces, work
		}
	}
	pieceLength := intmath.CeilDiv(length, best) | 1 // odd, so that threads start in different banks
	return sweep{axis: axis, allPieces: lines * best, linePieces: best, pieceLength: pieceLength}
}

// coreAxes has a bit for each axis of the domain that is along a core.
func (p *tiledPlanner) coreAxes() int { return int(p.variant.CoreAxes) }

func (p *tiledPlanner) coresInTile() int      { return tile.Volume(p.tiles.Extent, ^p.coreAxes()) }
func (p *tiledPlanner) coreLengthInTile() int { return tile.Volume(p.tiles.Extent, p.coreAxes()) }

// tilesAcross counts the tiles that it takes to have part of each core, and tilesAlong those that one is cut into.
func (p *tiledPlanner) tilesAcross() int { return p.tiles.CountTiles(^p.coreAxes()) }
func (p *tiledPlanner) tilesAlong() int  { return p.tiles.CountTiles(p.coreAxes()) }

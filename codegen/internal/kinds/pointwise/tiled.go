package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// A run of this many bytes is moved nearly as fast as a longer one.
const longRun = 256

// tiledVariant is one in which blocks copy their inputs to shared memory.
type tiledVariant struct {
	tile.Variant
	Wide   bool                  // indices and offsets have 64 bits
	Access kind.Accesses[Access] // see tiledAccess
}

func (v tiledVariant) String() string { return "tiled " + v.Access.String() }

// needsTiles reports whether the vector variant's accesses would fall well short of the memory's speed.
func (p *planner) needsTiles() bool {
	rank := len(p.Loop.Shape)
	narrowLoads := 0 // for every four bytes of a vector
	largeViews := 0  // the planes of a stencil may be too large to stay in the cache until their last use
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		if p.isScattered(i) {
			return true
		}
		size := p.Args[i].Size
		planeBytes := intmath.Abs(p.Loop.Stride(rank-1, i)) * size
		if planeBytes > gpu.CachedBytes/2 && !p.Loop.IsFlat(i) {
			largeViews++
		}

		access, stride := p.vector.Access[i], p.Loop.Stride(0, i)
		if !access.gathers() || size > 4 {
			continue
		}
		if size <= 2 && (intmath.Abs(stride) > 1 || access == EachElem && rank > 2) {
			return true
		}
		if stride == 1 {
			narrowLoads += 4 / size
		}
	}
	// In shared memory, a misaligned vector takes two loads, if the rows are long enough to have whole ones.
	return narrowLoads > 4 || narrowLoads == 4 && p.Loop.Shape[0] >= longRun || largeViews > 4
}

// isScattered reports whether threads that follow the outputs would meet an array's memory in
// short pieces, or meet it again after it has left the cache.
func (p *planner) isScattered(i int) bool {
	bytes := p.Args[i].Size // that the faster axes cover
	for axis, n := range p.Loop.Shape {
		stride := intmath.Abs(p.Loop.Stride(axis, i))
		for later := axis + 1; later < len(p.Loop.Shape) && bytes < longRun; later++ {
			laterStride := intmath.Abs(p.Loop.Stride(later, i))
			if 0 < laterStride && laterStride < stride {
				return true
			}
		}
		if stride != 0 {
			bytes *= n
		} else if bytes > gpu.CachedBytes {
			return true
		}
	}
	return false
}

// chooseTiled chooses the tiled variant and its tile, or reports false.
func (p *planner) chooseTiled(vec, widest int) bool {
	if !p.tiles.Begin(&p.Loop, p.Lead) {
		return false
	}
	shape := p.Loop.Shape
	runRank := p.runRank(vec, widest)
	copy(p.tiles.Spacing[:], shape[:runRank-1])

	// If gaps keep the runs short, so are the vectors, or most of a run would be its ends.
	hasGaps := !p.Loop.IsFlat(p.Lead)
	for runRank == 1 && hasGaps && vec > 4 && shape[0] < 5*vec {
		vec /= 2
	}

	v := &p.tiled
	*v = tiledVariant{Variant: tile.Variant{Rank: uint8(len(shape)), Vec: uint8(vec), RunRank: uint8(runRank)}}
	if !p.classifyTiled(v) {
		return false
	}
	// Bulk copies cannot swizzle, and are about a tenth slower where the output has gaps.
	v.Bulk = v.Copied&^v.Swizzled != 0 && !hasGaps
	v.SharedKB = p.sharedKB(v, widest)
	if _, fits := p.tiles.Evaluate(&v.Variant); !fits {
		return false
	}
	p.tiles.ShareHalos(&v.Variant)
	p.tiles.Grow(&v.Variant)
	return true
}

// runRank returns how many axes the outputs' runs lie along. They take in further
// axes while they are short, and end inside a vector.
func (p *planner) runRank(vec, widest int) int {
	if p.keepsRows(vec) {
		return 1
	}
	shape := p.Loop.Shape
	length := shape[0]
	for axis := 1; axis < len(shape); axis++ {
		isLongEnough := length*widest >= longRun || length%vec == 0
		if isLongEnough || p.Loop.Stride(axis, p.Lead) != length {
			return axis
		}
		length *= shape[axis]
	}
	return len(shape)
}

// keepsRows reports whether longer runs would cost many narrow inputs their whole vectors, as in a stencil.
func (p *planner) keepsRows(vec int) bool {
	views := 0
	for i := range p.Args {
		if !p.Operands[i].Scalar && p.Loop.Stride(0, i) == 1 && !p.Loop.IsFlat(i) {
			views++
		}
	}
	return views > 2 && vec > 4 && p.Loop.Shape[0] >= 4*vec
}

// classifyTiled sets what the variant does with each array. It reports false if the outputs' runs do not line up.
func (p *planner) classifyTiled(v *tiledVariant) bool {
	v.Wide = p.Count >= wideFrom || p.hasWideCoordinates()
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		access := p.tiledAccess(v, i)
		if p.Args[i].Out && access != Rows {
			return false
		}
		v.Access[i] = access
		v.Arrays |= 1 << i
		if p.Args[i].In {
			v.Copied |= 1 << i
		}
		if access == Strided {
			v.Swizzled |= 1 << i
		}
		v.Wide = v.Wide || p.Loop.Span(i) >= tile.WideSpan
	}
	return true
}

// tiledAccess classifies an array by how it goes along the outputs' runs.
func (p *planner) tiledAccess(v *tiledVariant, i int) Access {
	isContiguous, isConstant := true, true
	length := 1
	for axis := range int(v.RunRank) {
		stride := p.Loop.Stride(axis, i)
		isContiguous = isContiguous && stride == length
		isConstant = isConstant && stride == 0
		length *= p.Loop.Shape[axis]
	}
	switch {
	case isConstant:
		return Repeat
	case !isContiguous && p.Repeats(i):
		return EachElem // as Strided, but with no swizzle
	case !isContiguous:
		return Strided
	case !p.isAlignedLikeLead(v, i):
		return Shifted
	}
	return Rows
}

// isAlignedLikeLead reports whether each of an array's runs starts as far into a vector as the first output's does.
func (p *planner) isAlignedLikeLead(v *tiledVariant, i int) bool {
	first := func(arg int) int { return int(p.Addresses[arg]) / p.Args[arg].Size }
	offsetBits := first(i) - first(p.Lead)
	for axis := int(v.RunRank); axis < len(p.Loop.Shape); axis++ {
		offsetBits |= p.Loop.Stride(axis, i) - p.Loop.Stride(axis, p.Lead)
	}
	return offsetBits&(int(v.Vec)-1) == 0
}

// sharedKB returns a block's shared memory, by how many inputs fill the tile.
func (p *planner) sharedKB(v *tiledVariant, widest int) uint8 {
	copies := 0
	for i := range p.Args {
		if v.Copies(i) && !p.Repeats(i) {
			copies++
		}
	}
	switch {
	case copies > 2:
		return tile.MoreCopiesKB
	case copies == 2 || widest == 1: // the copies of short runs have much padding
		return tile.TwoCopiesKB
	}
	return tile.OneCopyKB
}

// TileBytes is part of [tile.Policy].
func (p *planner) TileBytes(v tile.Variant, widest int) int {
	// A smaller tile starts to store sooner. But a halo, or finding where the tile is, may take much of a block's time.
	bytes := tile.MaxBytes / 2
	indexingIsCostly := widest <= 2 && (p.tiles.OnlyStores() || v.Rank+v.RunRank > kind.MaxRank)
	if p.tiles.SharesHalos || indexingIsCostly {
		bytes = tile.MaxBytes
	}
	return min(bytes, p.tiles.FillingBytes(widest))
}

// TileCost is part of [tile.Policy].
func (p *planner) TileCost(tile.Variant) (cost int, fits bool) { return 0, true }

// planTiled gives a block to each of the tiles that chooseTiled has chosen.
func (p *planner) planTiled(plan *kind.Plan) (function *kind.Function, blocks int) {
	p.tiles.Rasterize(0)
	plan.Alignment = p.tiles.Alignment()
	return p.tiledFunctions.Of(p.tiled, p.tiledParams), p.tiles.CountTiles(tile.AllAxes)
}

func (p *planner) tiledParams(v tiledVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("u32 ragged_runs", p.tiles.RaggedRuns)
	p.tiles.AddParams(ps, v.Variant, func(arg int) bool { return arg == p.Lead })
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

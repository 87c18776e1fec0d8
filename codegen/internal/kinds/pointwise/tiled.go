package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file chooses the tiled variant of an elementwise kernel.

const (
	// A run of this many bytes is moved nearly as fast as a longer one.
	longRun = 256
)

// needsTiles reports whether the accesses that have been chosen would fall well short of the memory's speed.
func (p *planner) needsTiles() bool {
	byLane, views := 0, 0 // the first counts loads for every four bytes of a vector
	for i, arg := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		if p.isScattered(i, arg.Size) {
			return true
		}
		// The planes of a stencil may be too large to stay in the cache until their last use.
		if intmath.Abs(p.Loop.Stride(len(p.Loop.Shape)-1, i))*arg.Size > gpu.CachedBytes/2 && !p.Loop.IsFlat(i) {
			views++
		}
		switch access, step := p.vector.Access[i], p.Loop.Stride(0, i); {
		case access != Strided && access != StridedTwoRows && access != EachLane || arg.Size > 4:
		case arg.Size <= 2 && (intmath.Abs(step) > 1 || access == EachLane && len(p.Loop.Shape) > 2):
			return true
		case step == 1:
			byLane += 4 / arg.Size
		}
	}
	// In shared memory, a misaligned vector takes two loads, if the rows are long enough to have whole ones.
	return byLane > 4 || byLane == 4 && p.Loop.Shape[0] >= longRun || views > 4
}

// isScattered reports whether threads that follow the outputs would meet an array's memory in
// short pieces, or meet it again after it has left the cache.
func (p *planner) isScattered(i, bytes int) bool {
	for axis, n := range p.Loop.Shape {
		step := intmath.Abs(p.Loop.Stride(axis, i))
		for later := axis + 1; later < len(p.Loop.Shape) && bytes < longRun; later++ {
			if other := intmath.Abs(p.Loop.Stride(later, i)); 0 < other && other < step {
				return true
			}
		}
		if step != 0 {
			bytes *= n
		} else if bytes > gpu.CachedBytes {
			return true
		}
	}
	return false
}

// tile chooses the tiled variant and its box, or reports false.
func (p *planner) tile(lanes, widest int) bool {
	if !p.tiles.Begin(&p.Loop, p.Lead) {
		return false
	}
	// Runs take in further axes while they are short, and end inside a vector.
	shape := p.Loop.Shape
	v := &p.tiled
	*v = tiledVariant{Variant: tile.Variant{Rank: uint8(len(shape)), Vec: uint8(lanes), RunRank: 1}, Wide: p.vector.Wide}
	if !p.keepsRows(lanes) {
		for run := shape[0]; v.RunRank < v.Rank && run*widest < longRun && run%lanes != 0 && p.Loop.Stride(int(v.RunRank), p.Lead) == run; v.RunRank++ {
			p.tiles.Spacing[v.RunRank-1] = shape[v.RunRank-1]
			run *= shape[v.RunRank]
		}
	}
	// If gaps keep them short, so are the vectors, or most of a run would be its ends.
	hasGaps := !p.Loop.IsFlat(p.Lead)
	for v.RunRank == 1 && hasGaps && v.Vec > 4 && shape[0] < 5*int(v.Vec) {
		v.Vec /= 2
	}

	large := 0
	for i, arg := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		v.Wide = v.Wide || p.Loop.Span(i) >= tile.WideSpan
		access := p.accessInBox(v, i)
		if arg.Out && access != Rows {
			return false
		}
		v.setAccess(i, access, arg.In)
		if arg.In && !p.Repeats(i) {
			large++
		}
		// Bulk copies measured about a tenth slower where the output has gaps.
		v.Bulk = v.Bulk || arg.In && !v.Swizzles(i) && !hasGaps
	}
	if widest == 1 {
		large = max(large, 2) // since the copies of short runs have much padding
	}
	v.SharedKB = [...]uint8{tile.OneCopyKB, tile.OneCopyKB, tile.TwoCopiesKB, tile.MoreCopiesKB}[min(large, 3)]
	if _, fits := p.tiles.Evaluate(&v.Variant); !fits {
		return false
	}
	p.tiles.ShareHalos(&v.Variant)
	p.tiles.Grow(&v.Variant)
	return true
}

// TileBytes is part of [tile.Policy].
func (p *planner) TileBytes(v tile.Variant, widest int) int {
	bytes := tile.MaxBytes / 2                                                                // a smaller box starts to store sooner
	placeIsCostly := widest <= 2 && (p.tiles.OnlyStores() || v.Rank+v.RunRank > kind.MaxRank) // finding it would take much of a block's time
	if p.tiles.SharesHalos || placeIsCostly {
		bytes = tile.MaxBytes
	}
	return min(bytes, p.tiles.FillingBytes(widest))
}

// TileCost is part of [tile.Policy].
func (p *planner) TileCost(tile.Variant) (cost int, fits bool) { return 0, true }

func (p *planner) tiledParams(v tiledVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("u32 ragged_runs", p.tiles.RaggedRuns)
	p.tiles.AddParams(ps, v.Variant, func(arg int) bool { return arg == p.Lead })
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

// keepsRows reports whether longer runs would cost many narrow inputs their whole vectors, as in a stencil.
func (p *planner) keepsRows(lanes int) bool {
	views := 0
	for i := range p.Args {
		if !p.Operands[i].Scalar && p.Loop.Stride(0, i) == 1 && !p.Loop.IsFlat(i) {
			views++
		}
	}
	return views > 2 && lanes > 4 && p.Loop.Shape[0] >= 4*lanes
}

// accessInBox classifies an array by how it goes along the outputs' runs.
func (p *planner) accessInBox(v *tiledVariant, i int) Access {
	inRuns, repeats, run := true, true, 1
	phases := int(p.Addresses[i])/p.Args[i].Size - int(p.Addresses[p.Lead])/p.Args[p.Lead].Size
	for axis, n := range p.Loop.Shape {
		if step := p.Loop.Stride(axis, i); axis < int(v.RunRank) {
			inRuns, repeats, run = inRuns && step == run, repeats && step == 0, run*n
		} else {
			phases |= step - p.Loop.Stride(axis, p.Lead)
		}
	}
	switch {
	case repeats:
		return Repeat
	case !inRuns && p.Repeats(i):
		return EachLane
	case !inRuns:
		return Strided
	case phases&(int(v.Vec)-1) != 0:
		return Shifted
	}
	return Rows
}

package reduce

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// This file keeps long cores on the chip, so that a body with several passes reads them once.

const (
	maxLog2BlockScale = 2
	smemRowBytes      = tile.MoreCopiesKB << 10

	// A GPU with no room for a row's blocks gives each row to just one. So only many
	// rows may have more blocks each than a T4 runs at once.
	safeSmemChunks, maxSmemChunks = 40, 128
)

// keepOnChip makes room for a core of some vectors, if it can: in up to maxVectors of each thread's
// registers, in those of a larger block, or in the shared memory of one block or several.
func (p *directPlanner) keepOnChip(vectors, maxVectors int) {
	v, g := p.variant, p.group
	g.size = v.maxGroupThreads() / g.columns
	scale := bits.Len(uint(intmath.CeilDiv(vectors, maxVectors*g.size) - 1))

	// A large block has registers for full fragments of just one float32 array and its result.
	prefersRegisters := true
	isOneArray := p.prog.arrays <= 2 && p.prog.rereadArrays <= 1
	if size := p.leadSize(); scale > 0 && (size != 4 || !isOneArray) {
		prefersRegisters = size >= 4 && scale < maxLog2BlockScale
		if prefersRegisters {
			scale++
		}
	}
	v.Log2BlockScale = uint8(min(scale, maxLog2BlockScale))
	g.size <<= scale
	canScale := v.Scope == kind.BlockScope && p.prog.widestScope(&v) == kind.BlockScope
	fitsRegisters := scale == 0 || scale <= maxLog2BlockScale && canScale

	if (!fitsRegisters || !prefersRegisters) && p.keepInSmem(vectors) {
		return
	}
	if fitsRegisters {
		p.variant = v
		p.grid = grid{group: g, iters: 1, chunks: 1}
	}
}

// keepInSmem makes the variant one that keeps its rows in shared memory, or reports false and leaves it alone.
func (p *directPlanner) keepInSmem(vectors int) bool {
	v := p.variant
	isBlockPerRow := !v.Columns && v.CoreRank <= 1 && v.Scope == kind.BlockScope
	smemBytes := smemRowBytes + p.prog.allStateBytes*gpu.BlockSize/gpu.WarpSize + gpu.VectorBytes
	if !isBlockPerRow || p.prog.needsOrder() || smemBytes >= gpu.MaxSharedKB<<10 {
		return false
	}
	v.Unroll = 1 // more would take registers that other blocks need
	for i, arg := range p.Args {
		hasFullVectors := arg.Size*int(v.Vec) == gpu.VectorBytes
		if p.prog.rereads[i] && hasFullVectors && p.along.Stride(0, i) == 1 && (p.isFlat(i) || v.Vec == 1) {
			v.SmemArrays |= 1 << i
		}
	}
	if !v.isSmemResident() || v.maxSmemIters() == 0 {
		return false
	}
	iters := intmath.CeilDiv(vectors, gpu.BlockSize)
	chunks := intmath.CeilDiv(iters, v.maxSmemIters())
	if chunks > maxSmemChunks || chunks > safeSmemChunks && p.Count < safeSmemChunks {
		return false
	}
	p.variant = v
	p.grid = grid{group: rowGroup(gpu.BlockSize), iters: intmath.CeilDiv(iters, chunks), chunks: chunks}
	return true
}

// gainsNothingByFusing reports whether a body's passes would be quicker as stages, each with a variant to suit it.
// That is so if every pass reads the cores from memory again, or if each element must be found by divisions.
func (p *directPlanner) gainsNothingByFusing() bool {
	v := &p.variant
	if !p.prog.isMultiPass() || p.schedule.HasScans || v.Windows {
		return false
	}
	isCached := p.Count*p.n*p.leadSize() <= gpu.CachedBytes
	if isCached && !v.Split {
		return false // one launch costs less than several
	}
	isOnChip := v.RegResident || v.isSmemResident()
	return !isOnChip || v.CoreRank > 1 && v.vectorSize()*p.leadSize() < gpu.VectorBytes/2
}

// smemBlocksPerSM returns how many such blocks fit on a multiprocessor of an H100, and so must share its registers.
func (p *program) smemBlocksPerSM(v *directVariant) int {
	for i, arg := range p.Args {
		if arg.Array && v.Access[i] == Strided && !v.keepsInSmem(i) {
			return 4 // an address for each element takes more registers
		}
	}
	return 5
}

// takeSmemResidentScratch makes room for the blocks that share a core to count their arrivals, and pass on totals.
func (p *directPlanner) takeSmemResidentScratch(plan *kind.Plan) {
	plan.ZeroScratch = true
	plan.TakeScratch(counterBytes)
	plan.TakeScratch(counterBytes * p.Count)
	for _, step := range p.schedule.Steps {
		plan.TakeScratch(p.chunks * p.Count * statusBytes(step.Bytes))
	}
}

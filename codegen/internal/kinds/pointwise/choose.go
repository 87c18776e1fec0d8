package pointwise

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

const (
	// A thread takes more vectors until it loads or stores this many bytes. Fewer
	// leave the memory idle, and more cost about 3%.
	enoughLoaded = 16
	enoughStored = 32
	maxUnroll    = 4
)

// choose picks the vector variant for the coalesced loop, or else the tiled one, and reports which.
func (p *planner) choose() (isTiled bool) {
	rank := len(p.Loop.Shape)
	v := &p.vector
	*v = vectorVariant{Rank: uint8(rank), Wide: p.Count >= 1<<31}

	// The widest operand that moves along the rows fills a whole access.
	widest := 1
	for i := range p.Operands {
		if !p.Operands[i].Scalar && p.Loop.Stride(0, i) != 0 {
			widest = max(widest, p.Args[i].Size)
		}
	}
	lanes := gpu.VectorBytes >> bits.TrailingZeros(uint(widest))
	if p.Body.Weight*lanes > kind.MaxInlinedOps {
		lanes = 1
	}
	storesVectors := p.classify(lanes)
	if p.Count >= tile.MinElements && (!storesVectors || p.needsTiles()) && p.tile(lanes, widest) {
		return true
	}
	if !storesVectors {
		lanes = 1
		p.classify(lanes)
	}

	loaded, stored := 0, 0
	for i, arg := range p.Args {
		v.Wide = v.Wide || v.Access[i].IsView() && p.Loop.Span(i) >= 1<<31
		if arg.In && !p.Operands[i].Scalar && !p.Repeats(i) {
			loaded += arg.Size * lanes
		}
		if arg.Out {
			stored += arg.Size * lanes
		}
	}
	unroll := 1
	for unroll < maxUnroll && unroll*loaded < enoughLoaded && unroll*stored < enoughStored && 2*unroll*lanes*p.Body.Weight <= kind.MaxInlinedOps {
		unroll *= 2
	}
	v.Vec, v.Unroll = uint8(lanes), uint8(unroll)
	v.Tail = lanes > 1 && (rank == 1 || p.Loop.Shape[0]&(lanes-1) != 0)
	return false
}

// classify sets each operand's access for vectors of the given length. It reports
// false if an output could not be stored a vector at a time.
func (p *planner) classify(lanes int) bool {
	for i, arg := range p.Args {
		access := Scalar
		if !p.Operands[i].Scalar {
			access = p.access(i, arg.Size, lanes)
		}
		if arg.Out && access != Flat && access != Rows {
			return false
		}
		p.vector.Access[i] = access
	}
	return true
}

// access classifies one array. Vec and size are powers of two.
func (p *planner) access(i, size, lanes int) Access {
	misaligned := func(bytes int) bool { return bytes&(min(size*lanes, gpu.VectorBytes)-1) != 0 }
	row, step := p.Loop.Shape[0], p.Loop.Stride(0, i)
	crossesRows := len(p.Loop.Shape) > 1 && row&(lanes-1) != 0
	switch flat := p.Loop.IsFlat(i); {
	case flat && misaligned(int(p.Addresses[i])):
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
	case step != 1 || misaligned(int(p.Addresses[i])):
		return Strided
	}
	for axis := 1; axis < len(p.Loop.Shape); axis++ {
		if misaligned(p.Loop.Stride(axis, i) * size) {
			return Strided
		}
	}
	return Rows
}

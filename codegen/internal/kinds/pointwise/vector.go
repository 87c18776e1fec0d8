package pointwise

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

const (
	// A thread takes more vectors until it loads or stores this many bytes. Fewer
	// leave the memory idle, and more cost about 3%.
	enoughLoaded = 16
	enoughStored = 32
	maxUnroll    = 4

	wideFrom = 1 << 31 // the first index or offset that needs 64 bits
)

// vectorVariant is one in which threads take vectors along the outputs' fastest axis.
type vectorVariant struct {
	Wide   bool  // indices and offsets have 64 bits
	Tail   bool  // the elements may not fill whole vectors
	Rank   uint8 // of the loop, once axes are merged
	Vec    uint8 // elements in a vector
	Unroll uint8 // vectors for each thread
	Access kind.Accesses[Access]
}

func (v vectorVariant) String() string { return v.Access.String() }

// widestAlongRows returns the size of the widest element of the arrays that move along the rows.
func (p *planner) widestAlongRows() int {
	widest := 1
	for i := range p.Operands {
		if !p.Operands[i].Scalar && p.Loop.Stride(0, i) != 0 {
			widest = max(widest, p.Args[i].Size)
		}
	}
	return widest
}

// vectorLength returns how many of the widest elements fill an access, or 1 if the body is too long to repeat.
func (p *planner) vectorLength(widest int) int {
	vec := gpu.VectorBytes >> bits.TrailingZeros(uint(widest))
	if p.Body.Weight*vec > kind.MaxInlinedOps {
		return 1
	}
	return vec
}

// classify sets each operand's access for vectors of the given length. It reports
// false if an output could not be stored a vector at a time.
func (p *planner) classify(vec int) bool {
	for i := range p.Args {
		if !p.classifyArg(i, vec) {
			return false
		}
	}
	return true
}

func (p *planner) classifyArg(i, vec int) bool {
	access := Scalar
	if !p.Operands[i].Scalar {
		access = p.vectorAccess(i, vec)
	}
	p.vector.Access[i] = access
	return !p.Args[i].Out || access == Flat || access == Rows
}

// vectorAccess classifies one array. Its elements' size and vec are powers of two.
func (p *planner) vectorAccess(i, vec int) Access {
	alignment := min(p.Args[i].Size*vec, gpu.VectorBytes)
	row, stride := p.Loop.Shape[0], p.Loop.Stride(0, i)
	isFlat := p.Loop.IsFlat(i)
	crossesRows := len(p.Loop.Shape) > 1 && row&(vec-1) != 0
	switch {
	case isFlat && int(p.Addresses[i])&(alignment-1) != 0:
		return Shifted
	case isFlat:
		return Flat
	case vec == 1:
		return Rows
	case crossesRows && row < vec:
		return EachElem
	case crossesRows && stride == 0:
		return RepeatTwoRows
	case crossesRows:
		return StridedTwoRows
	case stride == 0:
		return Repeat
	case stride != 1 || !p.rowsAreAligned(i, alignment):
		return Strided
	}
	return Rows
}

// rowsAreAligned reports whether each of an array's starts at a multiple of some bytes, which are a power of two.
func (p *planner) rowsAreAligned(i, bytes int) bool {
	return (int(p.Addresses[i])|p.rowOffsetBits(i))&(bytes-1) == 0
}

// rowOffsetBits returns the bitwise or of the bytes between an array's rows.
func (p *planner) rowOffsetBits(i int) (offsetBits int) {
	for axis := 1; axis < len(p.Loop.Shape); axis++ {
		offsetBits |= p.Loop.Stride(axis, i) * p.Args[i].Size
	}
	return offsetBits
}

func (p *planner) planVector(plan *kind.Plan, vec int) (function *kind.Function, blocks int) {
	blocks = p.completeVector(plan, vec)
	return p.vectorFunctions.Of(p.vector, p.vectorParams), blocks
}

// completeVector completes the variant whose accesses classify has set.
func (p *planner) completeVector(plan *kind.Plan, vec int) (blocks int) {
	v := &p.vector
	v.Rank = uint8(len(p.Loop.Shape))
	v.Vec = uint8(vec)
	v.Unroll = uint8(p.unroll(vec))
	v.Tail = vec > 1 && (v.Rank == 1 || p.Loop.Shape[0]&(vec-1) != 0)
	v.Wide = p.Count >= wideFrom || p.hasWideCoordinates()
	for i := range p.Args {
		v.Wide = v.Wide || v.Access[i].IsView() && p.Loop.Span(i) >= wideFrom
	}

	plan.Alignment = gpu.VectorBytes
	threads := (p.Count-1)>>bits.TrailingZeros8(v.Vec*v.Unroll) + 1
	return gpu.BlocksFor(threads)
}

// hasWideCoordinates reports whether the value of some coordinate may need 64 bits.
func (p *planner) hasWideCoordinates() bool {
	for i := range p.Args {
		if p.Args[i].IsCoordinate && intmath.Abs(int(p.Addresses[i]))+p.Loop.Span(i) >= wideFrom {
			return true
		}
	}
	return false
}

// unroll returns how many vectors each thread should take.
func (p *planner) unroll(vec int) int {
	loaded, stored := 0, 0
	for i := range p.Args {
		arg := &p.Args[i]
		if arg.In && !p.Operands[i].Scalar && !p.Repeats(i) {
			loaded += arg.Size * vec
		}
		if arg.Out {
			stored += arg.Size * vec
		}
	}
	for n := 1; n < maxUnroll; n *= 2 {
		movesEnough := n*loaded >= enoughLoaded || n*stored >= enoughStored
		if movesEnough || 2*n*vec*p.Body.Weight > kind.MaxInlinedOps {
			return n
		}
	}
	return maxUnroll
}

func (p *planner) vectorParams(v vectorVariant) *kind.Params {
	return p.interleavedParams(interleavedVariant{vectorVariant: v})
}

func (p *planner) interleavedParams(v interleavedVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("index_t n", func() int { return p.Count })
	for axis := range int(v.Rank) - 1 {
		ps.Divisor(axis, v.Wide, func() int { return p.Loop.Shape[axis] })
	}
	for i, arg := range p.Args {
		if m := v.Members[i]; m.Step > 0 && int(m.First) != i {
			continue
		}
		how := kind.ArgParams{Scalar: v.Access[i] == Scalar}
		if v.Access[i].IsView() || arg.IsCoordinate {
			how.Strides = int(v.Rank)
			how.Stride = func(axis int) int { return p.Loop.Stride(axis, i) }
		}
		p.AddArg(ps, i, how)
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

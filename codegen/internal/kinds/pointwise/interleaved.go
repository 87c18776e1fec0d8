package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

const (
	maxStep = 16 // elements from one of a member's to the next
	// The members of a run start within this many bytes. Their vectors are as long as keeps those to half of it.
	maxRunSpan = 128
)

// interleavedVariant is a vector variant in which some views of one array lie among one another along the rows, as a
// pixel's colours or a filter's taps do. They are the members of a run, which a thread moves in aligned pieces.
type interleavedVariant struct {
	vectorVariant
	Members [syntax.MaxArgs]member
}

// member is zero for an argument that is none. All but Piece count elements.
type member struct {
	First  uint8 // the argument that starts lowest, and which alone has parameters
	Place  uint8 // of its first element in the run
	Step   uint8
	Length uint8 // of the run
	Piece  uint8 // bytes in each access
}

// run is a set of members.
type run struct {
	first, step int
	span        int    // how many elements after the first the last one starts
	members     uint64 // a bit for each
}

func (r run) has(arg int) bool { return r.members>>arg&1 != 0 }

// chooseInterleaved chooses the accesses and the length of the vectors, which is 0 if the variant does not suit.
func (p *planner) chooseInterleaved() (vec int) {
	if p.memories == nil {
		return 0
	}
	all := p.findRuns()
	stores, suitsLoads := false, len(p.runs) > 0 && p.fetches == 0
	for i := range p.Args {
		if p.Operands[i].Scalar {
			continue
		}
		stores = stores || p.Args[i].Out && all.has(i)
		suitsLoads = suitsLoads && !p.isScattered(i) && (all.has(i) || p.Loop.Stride(0, i) <= 1)
	}
	if !stores && !suitsLoads {
		return 0
	}
	longest := p.interleavedVectorLength()
	vec = longest
	for vec > 0 && !p.classifyInterleaved(vec) {
		vec /= 2
	}
	if !stores && vec == 1 && longest > 1 && p.runs[0].step == 1 {
		return 0 // strips do better with single elements
	}
	return vec
}

// findRuns lists them, and returns one that has all their members.
func (p *planner) findRuns() (all run) {
	p.runs = p.runs[:0]
	for i := range p.Args {
		if r := p.runFrom(i); r.members&all.members == 0 && p.isWorthARun(r) {
			p.runs = append(p.runs, r)
			all.members |= r.members
		}
	}
	return all
}

// runFrom gathers the views that start soon after one. It is empty if another starts just before.
func (p *planner) runFrom(first int) run {
	r := run{first: first, step: p.Loop.Stride(0, first)}
	if r.step < 1 || r.step > maxStep {
		return run{}
	}
	reach := min(maxRunSpan/p.Args[first].Size, 2*maxStep)
	if p.Args[first].Out {
		reach = min(reach, r.step)
	}
	for i := range p.Args {
		if !p.areOneArray(first, i) {
			continue
		}
		switch distance := p.distance(first, i); {
		case distance < 0 && distance > -reach:
			return run{}
		case distance >= 0 && distance < reach:
			r.span = max(r.span, distance)
			r.members |= 1 << i
		}
	}
	return r
}

// isWorthARun reports whether some outputs leave no gaps, or some inputs are not better served by strips.
func (p *planner) isWorthARun(r run) bool {
	var places uint64
	hasOtherRows := false
	for i := range p.Args {
		if r.has(i) {
			places |= 1 << p.distance(r.first, i)
		} else if p.areOneArray(r.first, i) {
			hasOtherRows = true
		}
	}
	switch {
	case r.span == 0:
		return false
	case p.Args[r.first].Out:
		return places == 1<<r.step-1
	}
	return r.span < r.step || !hasOtherRows
}

// interleavedVectorLength returns the shortest with which the widest operand moves in whole 16 bytes.
func (p *planner) interleavedVectorLength() int {
	widest := p.widestAlongRows()
	for _, r := range p.runs {
		widest = max(widest, pieceBytes(r.step*p.Args[r.first].Size))
	}
	return p.vectorLength(widest)
}

// pieceBytes returns the widest access that is aligned wherever some bytes are.
func pieceBytes(bytes int) int { return min(bytes&-bytes, gpu.VectorBytes) }

// classifyInterleaved is classify, for a loop that has runs.
func (p *planner) classifyInterleaved(vec int) bool {
	members := &p.interleaved.Members
	clear(members[:])
	for _, r := range p.runs {
		if !p.layOutRun(r, vec) {
			return false
		}
	}
	for i := range p.Args {
		if members[i].Step > 0 {
			p.vector.Access[i] = Interleaved
		} else if !p.classifyArg(i, vec) {
			return false
		}
	}
	return true
}

// layOutRun places a run's members, and reports whether it can be moved with vectors of some length.
func (p *planner) layOutRun(r run, vec int) bool {
	size := p.Args[r.first].Size
	piece := pieceBytes(vec * r.step * size)
	phase := int(p.Addresses[r.first]) & (piece - 1) / size

	crossesRows := len(p.Loop.Shape) > 1 && p.Loop.Shape[0]%vec != 0
	isTooLong := vec > 1 && vec*r.step*size > maxRunSpan/2
	if crossesRows || isTooLong || p.rowOffsetBits(r.first)&(piece-1) != 0 || phase != 0 && p.Args[r.first].Out {
		return false
	}
	length := intmath.RoundUp(phase+r.span+(vec-1)*r.step+1, piece/size)
	for i := range p.Args {
		if r.has(i) {
			place := phase + p.distance(r.first, i)
			p.interleaved.Members[i] = member{uint8(r.first), uint8(place), uint8(r.step), uint8(length), uint8(piece)}
		}
	}
	return true
}

func (p *planner) planInterleaved(plan *kind.Plan, vec int) (function *kind.Function, blocks int) {
	blocks = p.completeVector(plan, vec)
	p.interleaved.vectorVariant = p.vector
	return p.interleavedFunctions.Of(p.interleaved, p.interleavedParams), blocks
}

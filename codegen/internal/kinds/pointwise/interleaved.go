package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

const (
	maxChannels = 16
	// A thread moves at most this much of an array at a time, or twice as much if that is one element of each channel.
	maxRunBytes = 64
)

// interleavedVariant is a vector variant in which some arguments are channels: views that together
// fill the rows of one array, as a pixel's colours do. A thread moves the vectors of all of them as one run.
type interleavedVariant struct {
	vectorVariant
	Channels channels
}

type channels [syntax.MaxArgs]channel

// channel is zero for an argument that is none.
type channel struct {
	First         uint8 // the argument whose elements come first, and which alone has parameters
	Number, Count uint8
}

// isLater reports whether the argument is a channel, but not the first of its array.
func (c channel) isLater() bool { return c.Number > 0 }

// chooseInterleaved chooses the accesses and the length of the vectors, which is 0 if the variant does not suit.
func (p *planner) chooseInterleaved() (vec int) {
	if p.memories == nil {
		return 0
	}
	p.channels = channels{}
	loads, stores, isScattered := false, false, false
	for i := range p.Args {
		if p.findChannels(i) {
			loads = loads || p.Args[i].In
			stores = stores || p.Args[i].Out
		}
		isScattered = isScattered || !p.Operands[i].Scalar && p.isScattered(i)
	}
	if !stores && (!loads || isScattered || p.fetches > 0 || p.hasOtherSteps()) {
		return 0
	}
	vec = p.interleavedVectorLength()
	for vec > 0 && !p.classifyInterleaved(vec) {
		vec /= 2
	}
	return vec
}

// findChannels reports whether an argument is the first of a full set of them, and notes those.
func (p *planner) findChannels(first int) bool {
	count := p.Loop.Stride(0, first)
	if count < 2 || count > maxChannels || count*p.Args[first].Size > 2*maxRunBytes {
		return false
	}
	var found [maxChannels]int
	for number := range count {
		found[number] = p.findView(first, number)
		if found[number] < 0 {
			return false
		}
	}
	for number, arg := range found[:count] {
		p.channels[arg] = channel{uint8(found[0]), uint8(number), uint8(count)}
	}
	return true
}

// findView returns the view that starts some elements after another and is no channel yet, or else -1.
func (p *planner) findView(from, distance int) int {
	for i := range p.Args {
		if p.channels[i].Count == 0 && p.areOneArray(from, i) && p.distance(from, i) == distance {
			return i
		}
	}
	return -1
}

// hasOtherSteps reports whether some array with gaps along its rows is no channel, as where windows overlap.
func (p *planner) hasOtherSteps() bool {
	for i := range p.Args {
		if !p.Operands[i].Scalar && p.channels[i].Count == 0 && p.Loop.Stride(0, i) > 1 {
			return true
		}
	}
	return false
}

// interleavedVectorLength returns the shortest with which the widest operand moves in whole 16 bytes.
func (p *planner) interleavedVectorLength() int {
	widest := p.widestAlongRows()
	for i := range p.Args {
		if count := int(p.channels[i].Count); count > 0 {
			widest = max(widest, runAlignment(count*p.Args[i].Size))
		}
	}
	return p.vectorLength(widest)
}

// runAlignment returns that of the device's Run.
func runAlignment(bytes int) int { return min(bytes&-bytes, gpu.VectorBytes) }

// classifyInterleaved is classify, for a loop that has channels.
func (p *planner) classifyInterleaved(vec int) bool {
	crossesRows := len(p.Loop.Shape) > 1 && p.Loop.Shape[0]%vec != 0
	for i := range p.Args {
		c := p.channels[i]
		if c.Count == 0 {
			if !p.classifyArg(i, vec) {
				return false
			}
			continue
		}
		runBytes := vec * int(c.Count) * p.Args[i].Size
		if crossesRows || vec > 1 && runBytes > maxRunBytes || !p.rowsAreAligned(int(c.First), runAlignment(runBytes)) {
			return false
		}
		p.vector.Access[i] = Interleaved
	}
	return true
}

func (p *planner) planInterleaved(plan *kind.Plan, vec int) (function *kind.Function, blocks int) {
	blocks = p.completeVector(plan, vec)
	return p.interleavedFunctions.Of(interleavedVariant{p.vector, p.channels}, p.interleavedParams), blocks
}

package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// problem is a call as every strategy sees it. It has two loops: the iterator's runs across the cores,
// and along runs over the elements of one. Both have one more operand than the kernel: the position,
// which is an offset with no memory behind it. A stage's guide, if it has one, comes after that.
type problem struct {
	kind.Iterator
	prog     *program
	schedule *passes.Schedule

	along    layout.Loop
	n        int // elements in a core
	lead     int // the guide, or else the array that has the most bytes
	guide    kind.Operand
	memories []kind.Memory // of a stage's operands

	// These are kept only so that planning allocates nothing.
	positionAcross, positionAlong layout.Layout
	positionStrides               []int
	layouts                       []*layout.Layout
}

// position returns the position's number among the operands of the loops.
func (p *problem) position() int { return len(p.Args) }

// isGuided reports whether the lead is the guide, so that most of the traffic is the body's fetches.
func (p *problem) isGuided() bool { return p.guide.DType != 0 }

// isArray reports whether an operand is loaded or stored for each element of each core.
func (p *problem) isArray(i int) bool {
	return i < len(p.Args) && p.Args[i].Array && !p.Operands[i].Scalar && !p.prog.isAcross(i)
}

// size returns that of an element of an argument or of the guide, in bytes.
func (p *problem) size(i int) int {
	if i > p.position() {
		return p.guide.DType.Size()
	}
	return p.Args[i].Size
}

func (p *problem) leadSize() int { return p.size(p.lead) }

// coalesce makes the two loops, each in the order of the largest operand's memory.
func (p *problem) coalesce(kept, core []int, segmentAxis int) {
	largest := p.largest(false)
	p.lead = p.largest(true)
	if p.isGuided() {
		largest, p.lead = p.position()+1, p.position()+1
	}
	if p.n == 0 {
		core = nil
	}

	ordered := p.prog.needsOrder() || p.prog.isReduceAt()
	p.layOutPosition(kept, core, ordered || p.schedule.Position)
	if p.prog.isReduceAt() {
		p.positionAcross.Strides[segmentAxis] = 1
		largest = p.Lead // since the arrays do not move along that axis
	}
	if p.prog.foldsAcross() {
		largest = p.prog.firstAcross() // which puts first the axes that are folded
	}
	p.layouts = append(p.layouts[:0], &p.positionAcross)
	if p.isGuided() {
		p.layouts = append(p.layouts, &p.guide.Layout)
	}
	p.Coalesce(kept, largest, p.layouts...)

	p.layouts = p.layouts[:0]
	for i := range p.Operands {
		p.layouts = append(p.layouts, &p.Operands[i].Along)
	}
	p.layouts = append(p.layouts, &p.positionAlong)
	if p.isGuided() {
		p.layouts = append(p.layouts, &p.guide.Along)
	}
	sortBy := p.lead
	if ordered {
		sortBy = p.position() // which keeps the elements in their order
	}
	p.along.Coalesce(core, p.layouts, sortBy)
	for i := range p.Operands {
		p.Addresses[i] += uint64(p.along.Offsets[i] * p.Args[i].Size)
	}
}

// largest returns the first of the operands that have the most bytes. A scalar has none.
func (p *problem) largest(onlyArrays bool) (operand int) {
	maxBytes := -1
	for i := range p.Operands {
		bytes := 0
		if o := &p.Operands[i]; !o.Scalar && !p.prog.isAcross(i) {
			bytes = p.Args[i].Size * o.Distinct()
		}
		if bytes > maxBytes && (p.Args[i].Array || !onlyArrays) {
			operand, maxBytes = i, bytes
		}
	}
	return operand
}

// layOutPosition has the position count a core's elements in C order. If it need not, it
// stays at 0, and so keeps no axes from merging.
func (p *problem) layOutPosition(kept, core []int, counts bool) {
	rank := len(kept) + len(core)
	p.positionStrides = slices.Grow(p.positionStrides[:0], rank)[:rank]
	clear(p.positionStrides)
	p.positionAcross = layout.Layout{Shape: kept, Strides: p.positionStrides[:len(kept)]}
	p.positionAlong = layout.Layout{Shape: core, Strides: p.positionStrides[len(kept):]}
	if !counts {
		return
	}
	stride := 1
	for axis, size := range slices.Backward(core) {
		p.positionAlong.Strides[axis] = stride
		stride *= size
	}
}

// isColumns reports whether an array's cores lie closer together than the elements of one, or
// than its runs of them if those are too short to load by themselves.
func (p *problem) isColumns(i int) bool {
	across, along := intmath.Abs(p.Loop.Stride(0, i)), intmath.Abs(p.along.Stride(0, i))
	if len(p.along.Shape) > 1 && p.along.Shape[0]*p.size(i) < 2*gpu.SectorBytes {
		along = max(along, intmath.Abs(p.along.Stride(1, i)))
	}
	return p.Count > 1 && p.n > 1 && across != 0 && (along == 0 || across < along)
}

// isBroadcast reports whether neighbouring cores read the same elements of an array, which then come from the cache.
func (p *problem) isBroadcast(i int) bool { return p.Count > 1 && p.Loop.Stride(0, i) == 0 }

// updates reports whether some output and some input are in one place, by a test of that.
func (p *problem) updates(isShared func(out, in int) bool) bool {
	for i, out := range p.Args {
		for j, in := range p.Args {
			if out.Out && in.In && !p.Operands[j].Scalar && isShared(i, j) {
				return true
			}
		}
	}
	return false
}

// haveOneBase must not choose a variant, since it holds for all of a dry run's placeholders.
func (p *problem) haveOneBase(i, j int) bool { return p.Operands[i].Base == p.Operands[j].Base }

// haveOneMemory holds for one argument, and for a stage's views of one array. It leaves
// out a call's own operands, which overlap only where rows are stored in place.
func (p *problem) haveOneMemory(i, j int) bool {
	return i == j || p.memories != nil && p.memories[i] == p.memories[j]
}

// addPositionParams is for a body that reads the position. No argument's stem ends in
// an underscore, so none can clash with these.
func (p *problem) addPositionParams(ps *kind.Params, firstAxis, rank int, stride func(axis int) int) {
	ps.NewLine()
	ps.Int("offset_t position__first", func() int { return p.along.Offsets[p.position()] })
	addStrides(ps, "position_", firstAxis, rank, stride)
}

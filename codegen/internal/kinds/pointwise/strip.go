package pointwise

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/interior"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// A launch has room for the parameters of this many arguments and strides together.
const (
	maxStripArgs   = 160
	maxStripParams = 400
)

// stripVariant is one in which each thread takes a few vectors that lie along one axis of the loop. What does not
// move along that axis is worked out or loaded once, and a stencil's neighbouring rows are at hand.
type stripVariant struct {
	Wide     bool  // indices and offsets have 64 bits
	Rank     uint8 // of the loop
	Axis     uint8
	Length   uint8 // vectors in a strip
	Spacing  uint8 // between those: 1, or a warp if the faster axes are too short to fill half of one
	Vec      uint8 // elements in a vector
	Outcomes interior.Outcomes
	Operands [maxStripArgs]stripOperand
}

// stripOperand is how that reaches an argument. All that it knows here is a constant to the compiler.
type stripOperand struct {
	Access    Access // Scalar, Rows, Repeat or Strided, which is also a coordinate's
	Strides   [kind.MaxRank]strideClass
	StridesOf uint8 // the first argument that has the same strides
	shift
}

type strideClass uint8

const (
	zeroStride strideClass = iota
	unitStride
	anyStride // a launch parameter
)

func (v stripVariant) String() string {
	var names []string
	for _, operand := range v.Operands {
		names = append(names, strings.ToLower(operand.Access.String()))
	}
	for len(names) > 0 && v.Operands[len(names)-1].Access == Scalar {
		names = names[:len(names)-1]
	}
	return "strips " + strings.Join(names, ",")
}

// chooseStrips chooses the variant and its bands, or reports false.
func (p *planner) chooseStrips() bool {
	if len(p.Args) > maxStripArgs {
		return false
	}
	v := &p.strip
	*v = stripVariant{Rank: uint8(len(p.Loop.Shape))}
	if p.classifyStrides() > maxStripParams {
		return false
	}
	vec := p.stripVectorLength()
	for !p.classifyStrips(vec) {
		vec /= 2
	}
	v.Vec = uint8(vec)
	p.shapeStrips()
	v.Outcomes = p.guessOutcomes()

	v.Wide = p.Count >= tile.WideSpan || p.hasWideCoordinates()
	for i := range p.Args {
		v.Wide = v.Wide || p.Loop.Span(i) >= tile.WideSpan
	}
	return true
}

// classifyStrides finds those that are constants, or are another argument's. It returns how many parameters are left.
func (p *planner) classifyStrides() (params int) {
	for i := range p.Args {
		params += intmath.CeilDiv(p.Args[i].Size, 8)
		if !p.hasStrides(i) {
			continue
		}
		first := 0
		for !p.hasStrides(first) || !p.Loop.InStep(first, i) {
			first++
		}
		operand := &p.strip.Operands[i]
		operand.StridesOf = uint8(first)
		for axis := range p.Loop.Shape {
			operand.Strides[axis] = strideClass(min(uint(p.Loop.Stride(axis, i)), uint(anyStride)))
			if first == i && operand.Strides[axis] == anyStride {
				params++
			}
		}
	}
	return params
}

func (p *planner) hasStrides(arg int) bool {
	return !p.Operands[arg].Scalar || p.Args[arg].IsCoordinate
}

// classifyStrips sets each operand's access for vectors of the given length. It reports
// false if those would cross rows, or an output could not be stored a vector at a time.
func (p *planner) classifyStrips(vec int) bool {
	if p.Loop.Shape[0]%vec != 0 {
		return false
	}
	for i := range p.Args {
		if !p.hasStrides(i) {
			continue
		}
		access := Strided
		switch stride := p.Loop.Stride(0, i); {
		case p.Args[i].IsCoordinate:
		case vec == 1 || stride == 1 && p.rowsAreAligned(i, min(vec*p.Args[i].Size, gpu.VectorBytes)):
			access = Rows
		case stride == 0:
			access = Repeat
		}
		if p.Args[i].Out && access != Rows {
			return false
		}
		p.strip.Operands[i].Access = access
	}
	return true
}

// planStrips gives a thread to each of the strips that chooseStrips has chosen.
func (p *planner) planStrips(plan *kind.Plan) (function *kind.Function, blocks int) {
	plan.Alignment = gpu.VectorBytes
	return p.stripFunctions.Of(p.strip, p.stripParams), gpu.BlocksFor(p.stripThreads())
}

func (p *planner) stripThreads() int {
	threads := 1
	for axis := range p.Loop.Shape {
		threads *= p.threadsAlong(axis)
	}
	return threads
}

func (p *planner) threadsAlong(axis int) int {
	if axis != int(p.strip.Axis) {
		return p.vectorsAlong(axis)
	}
	return intmath.CeilDiv(p.vectorsAlong(axis), p.bandLength()) * int(p.strip.Spacing)
}

func (p *planner) vectorsAlong(axis int) int {
	if axis == 0 {
		return p.Loop.Shape[0] / int(p.strip.Vec)
	}
	return p.Loop.Shape[axis]
}

func (p *planner) bandLength() int { return int(p.strip.Spacing) * int(p.strip.Length) }

func (p *planner) stripParams(v stripVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("index_t threads", p.stripThreads)
	ps.Int("offset_t last_band", func() int { return p.vectorsAlong(int(v.Axis)) - p.bandLength() })
	for axis := range int(v.Rank) - 1 {
		ps.Divisor(axis, v.Wide, func() int { return p.threadsAlong(axis) })
	}
	for i, arg := range p.Args {
		operand := &v.Operands[i]
		if operand.Access == Scalar || int(operand.Origin) == i {
			p.AddArg(ps, i, kind.ArgParams{Scalar: operand.Access == Scalar})
		}
		for axis, class := range operand.Strides {
			if class == anyStride && int(operand.StridesOf) == i {
				ps.Int(fmt.Sprint("offset_t ", arg.Stem, "_stride", axis), func() int { return p.Loop.Stride(axis, i) })
			}
		}
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

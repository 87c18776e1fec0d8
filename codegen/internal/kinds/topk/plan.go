package topk

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// The arguments.
const (
	inputArg = iota
	valuesArg
	indicesArg
)

const indexBytes = 8

// buffer is where some rows are: in an operand, or one after another in scratch memory. The zero buffer is nowhere.
type buffer struct {
	address uint64 // in scratch memory, an offset
	stride  int    // along a row

	isOperand bool
	arg       int

	inScratch bool
	rowLength int
}

// buffers has some elements, and their indices in the input.
type buffers struct{ values, indices buffer }

// planner's loop runs over the rows.
type planner struct {
	kind.Iterator
	problem
	shapes shapes.Dims
	rounds []round

	function kind.Function
	table    *kind.Table
	current  int // the round whose step is being added
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

func (p *planner) params() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Round* rounds", kind.TableMemory)
	ps.Pointer("char* scratch", kind.ScratchMemory)
	ps.Int("u32 number", func() int { return p.current })
	return ps
}

// Plan picks k of the n elements of each row.
func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	n, k := p.shapes.Core[0], p.shapes.Core[1]
	if k > n {
		return fmt.Errorf("%w: k is %d, but the axis has only %d elements", kind.ErrShape, k, n)
	}
	if err := p.Start(p.shapes.Shape, p.shapes.Split()); err != nil || p.Count == 0 || k == 0 {
		return err
	}
	p.Coalesce(p.shapes.Shape, inputArg)
	p.problem = problem{rows: p.Count, k: k, size: p.Args[inputArg].Size}
	p.chooseRounds(n)
	p.assignBuffers(plan)
	for i := range p.rounds {
		blocks := gpu.BlocksFor(p.threads(&p.rounds[i]))
		if blocks > gpu.MaxBlocks {
			return kind.TooMany("rows")
		}
		p.current = i
		plan.Launch(&p.function, blocks, gpu.BlockSize)
	}
	plan.WriteTable(p.table)
	return nil
}

// chooseRounds adds rounds until one has whole rows for its chunks.
func (p *planner) chooseRounds(n int) {
	r := p.unorderedRound(n, p.inputAccess())
	p.rounds = append(p.rounds[:0], r)
	for r.chunk < r.n {
		r = p.nextRound(&r)
		p.rounds = append(p.rounds, r)
	}
}

func (p *planner) inputAccess() access {
	input := p.operandBuffer(inputArg)
	rowStarts := int(input.address) // has each bit that any row's address may have
	for axis, n := range p.Loop.Shape {
		if n > 1 {
			rowStarts |= p.Loop.Stride(axis, inputArg) * p.size
		}
	}
	betweenRows := intmath.Abs(p.Loop.Stride(0, inputArg))
	return access{
		isColumns:    p.rows > 1 && betweenRows != 0 && betweenRows < intmath.Abs(input.stride),
		isContiguous: input.stride == 1,
		isAligned:    rowStarts%gpu.VectorBytes == 0,
	}
}

// assignBuffers has each round read what the one before it wrote. Between the input and
// the outputs, they alternate between two parts of the scratch memory.
func (p *planner) assignBuffers(plan *kind.Plan) {
	var parts [2]int
	from := buffers{values: p.operandBuffer(inputArg)}
	last := len(p.rounds) - 1
	for i := range last {
		r := &p.rounds[i]
		n := p.kept(r)
		valueBytes := intmath.RoundUp(p.rows*n*p.size, gpu.VectorBytes)
		if i < len(parts) { // later rounds keep no more
			parts[i] = plan.TakeScratch(valueBytes + p.rows*n*indexBytes)
		}
		r.from = from
		r.to = buffers{scratchBuffer(parts[i%2], n), scratchBuffer(parts[i%2]+valueBytes, n)}
		from = r.to
	}
	p.rounds[last].from = from
	p.rounds[last].to = buffers{p.operandBuffer(valuesArg), p.operandBuffer(indicesArg)}
}

func (p *planner) operandBuffer(arg int) buffer {
	return buffer{address: p.Addresses[arg], stride: p.Operands[arg].Along.Strides[0], isOperand: true, arg: arg}
}

func scratchBuffer(offset, rowLength int) buffer {
	return buffer{address: uint64(offset), stride: 1, inScratch: true, rowLength: rowLength}
}

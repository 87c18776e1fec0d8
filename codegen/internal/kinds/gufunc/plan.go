package gufunc

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// planner's loop runs over the cores.
type planner struct {
	kind.Iterator
	shapes shapes.Dims
	loops  *loops.Body

	dims          []int64
	blocksPerCore int
	groupThreads  int
	config        uint64 // of the step that is being added: see splitCores

	generic   kind.Function
	table     *kind.Table // which that reads
	functions kind.Functions[variant]
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

// partialBytes is the room for the state that each block of a split core leaves in a stage.
const partialBytes = 32

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	if err := p.Start(p.shapes.Shape, p.shapes.Split()); err != nil {
		return err
	}
	if err := p.checkDims(); err != nil || p.Count == 0 {
		return err
	}
	p.Coalesce(p.shapes.Shape, p.Largest())
	generic := p.shapes.Call.Generic || !p.canTune()
	s := p.chooseStrategy(generic)
	p.blocksPerCore = s.blocksPerCore
	p.groupThreads = s.groupThreads()
	p.config = 0

	function := &p.generic
	if generic {
		plan.Table = p.table.Append(plan.Table)
	} else {
		function = p.functions.Of(s.variant, p.params)
		plan.Alignment = gpu.VectorBytes
	}
	threads := s.Threads()
	coresPerBlock := threads / s.groupThreads() * max(1, int(s.Unroll))
	blocks := intmath.CeilDiv(p.Count, coresPerBlock) * p.blocksPerCore
	switch {
	case blocks > gpu.MaxBlocks:
		return kind.TooMany("cores")
	case p.blocksPerCore > 1:
		p.splitCores(plan, function, &s.variant)
	default:
		plan.Launch(function, blocks, threads)
	}
	return nil
}

// checkDims takes the sizes of the core dimensions, and holds them to what the body needs.
func (p *planner) checkDims() error {
	p.dims = p.dims[:0]
	for i, size := range p.shapes.Core {
		if size > ir.MaxSize {
			return fmt.Errorf("%w: core dimension %s is %d, and must be from 0 to 2**46",
				kind.ErrShape, p.Kernel.Dims[i], size)
		}
		p.dims = append(p.dims, int64(size))
	}
	if problem := p.Body.Unmet(p.dims); problem != nil && p.Count > 0 {
		return p.Locate(*problem, kind.ErrShape)
	}
	return nil
}

func (p *planner) canTune() bool {
	rank, strides := len(p.Loop.Shape), 0
	for i := range p.Operands {
		strides += rank + len(p.Operands[i].Along.Shape)
	}
	return rank <= kind.MaxRank && strides <= kind.MaxStrides
}

// splitCores adds a step for each stage. Its config has the stage's
// number, and above that how many blocks a core has in it.
func (p *planner) splitCores(plan *kind.Plan, function *kind.Function, v *variant) {
	stages := &p.loops.Stages
	for number, stage := range stages.List {
		blocks := p.blocksPerCore
		switch nest := stage.Within; {
		case nest != nil && v.ByBlocks&nest.Bit == 0:
			if number != stages.Of[nest.Loops[0]] {
				continue // the nest is one piece of work, in its last stage
			}
		case stage.Shared:
		case nest != nil:
			blocks = int(p.nestTrips(nest))
		default:
			blocks = 1
		}
		p.config = uint64(number | blocks<<8)
		plan.Launch(function, p.Count*blocks, v.Threads())
	}
	plan.Scratch = p.Count * (len(stages.List) - 1) * p.blocksPerCore * partialBytes
}

func (p *planner) params(v variant) *kind.Params {
	ps, rank := &kind.Params{}, int(v.Rank)
	ps.NewLine()
	ps.Int("index_t count", func() int { return p.Count })
	ps.Pointer("char* memory", kind.ScratchMemory)
	ps.Word("u32 word", func() uint64 { return p.config })
	ps.Int("index_t chunks", func() int { return p.blocksPerCore })
	for dim := range p.loops.Dims {
		if v.Sizes[dim] == 0 {
			ps.Int(fmt.Sprint("i64 dim", dim), func() int { return int(p.dims[dim]) })
		}
	}
	ps.NewLine()
	for axis := range rank - 1 {
		ps.Divisor(axis, true, func() int { return p.Loop.Shape[axis] })
	}
	for i, array := range p.loops.Arrays {
		how := kind.ArgParams{Scalar: v.Access[i] == Scalar, Restrict: !p.Args[i].Out, Strides: rank}
		how.Stride = func(axis int) int {
			if axis < rank {
				return p.Loop.Stride(axis, i)
			}
			return p.Operands[i].Along.Strides[axis-rank]
		}
		if v.Access[i] == Staged {
			how.Strides = 0
		} else if array != nil {
			how.Strides += len(array.Shape)
		}
		p.AddArg(ps, i, how)
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

func (p *planner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	p.AddStatus(ps)
	return ps
}

// tableRanks returns how many dimensions the table has room for, and how many
// strides for each operand. Both are even, which keeps it free of padding.
func tableRanks(body *loops.Body) (dims, strides int) {
	for _, array := range body.Arrays {
		if array != nil {
			strides = max(strides, len(array.Shape))
		}
	}
	return len(body.Dims)/2*2 + 2, (strides + 1) / 2 * 2
}

func (p *planner) newTable() *kind.Table {
	dims, strides := tableRanks(p.loops)
	t := kind.NewTable("Table")
	t.Int("u64 count", func() int { return p.Count })
	t.Int("u64 crew", func() int { return p.groupThreads })
	t.Ints("i64 dims", dims, func(dim int) int { return atOrZero(p.dims, dim) })
	t.Array("TableArg", "args", len(p.Args), func(arg *kind.Record, i int) {
		p.AddOperand(arg, "operand", i)
		arg.OffsetCalc("across", func(o *kind.OffsetCalc) { o.AddLoop(&p.Loop, i) })
		arg.Ints("i64 strides", strides, func(axis int) int { return atOrZero(p.Operands[i].Along.Strides, axis) })
	})
	t.Comment("the OffsetCalcAxis records follow")
	return t
}

func atOrZero[T int | int64](list []T, i int) int {
	if i >= len(list) {
		return 0
	}
	return int(list[i])
}

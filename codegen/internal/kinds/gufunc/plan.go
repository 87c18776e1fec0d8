package gufunc

import (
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
	shapes     shapes.Dims
	loops      *loops.Body
	compilable ir.DimSet

	dims          []int64
	typicalDims   []int64 // those, with a typical value for each that comes from a scalar
	blocksPerCore int
	groupThreads  int
	config        uint64 // of the step that is being added: see splitCores

	generic   kind.Function
	table     func() *kind.Table // which that reads, and which most planners never need
	functions kind.Functions[variant]
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

// partialBytes is the room for the state that each block of a split core leaves in a stage.
const partialBytes = 32

func (p *planner) Plan(plan *kind.Plan) error {
	dims, err := p.shapes.Sizes()
	if err != nil {
		return err
	}
	return p.PlanStage(plan, &kind.Stage{
		Shape: p.shapes.Shape, Dims: dims, Operands: p.shapes.Split(), Generic: p.shapes.Call.Generic,
	})
}

func (p *planner) PlanStage(plan *kind.Plan, stage *kind.Stage) error {
	plan.Reset()
	p.dims = append(p.dims[:0], stage.Dims...)
	if err := p.Start(stage.Shape, stage.Operands); err != nil || p.Count == 0 {
		return err
	}
	p.Coalesce(stage.Shape, p.Largest())
	plan.Work = float64(p.Count) * p.loops.Work.Operations(p.dims)
	generic := stage.Generic || !p.canTune()
	s := p.chooseStrategy(generic)
	plan.Time = 1 + p.cost(new(s), generic)/launchCost
	p.blocksPerCore = s.blocksPerCore
	p.groupThreads = s.groupThreads()

	function := &p.generic
	if generic {
		plan.WriteTable(p.table())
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
			blocks = int(nest.Trips(p.dims))
		default:
			blocks = 1
		}
		p.config = uint64(number | blocks<<8)
		plan.Launch(function, p.Count*blocks, v.Threads())
	}
	plan.Scratch = p.Count * (len(stages.List) - 1) * p.blocksPerCore * partialBytes
}

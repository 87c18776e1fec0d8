// Package pointwise is the kind of kernel whose body takes one element of each operand, as a ufunc does.
//
// It has three strategies, each with a planner and a skeleton in files of its name:
//
//   - vector: threads load and store vectors along the outputs' fastest axis.
//   - tiled: blocks first copy the inputs to shared memory, for layouts that do not line up.
//   - generic: a thread takes one element, and reads the layout from a table.
package pointwise

import (
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind takes the kernels that have no core dimension.
var Kind = kind.Kind{
	Name:  "pointwise",
	Takes: func(k *check.Kernel, _ kind.CheckOptions) bool { return !k.HasCore() },
	Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
		checked, err := kind.Check(k, operands, options)
		return &program{checked}, err
	},
	Stage: func(checked *kind.Checked) kind.StageProgram { return &program{checked} },
}

type program struct{ *kind.Checked }

func (p *program) InPlace(_, _ int, in, out layout.Layout) bool { return layout.InStep(in, out) }

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) NewStagePlanner() kind.StagePlanner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}}
	pl.shapes.Kernel = p.Kernel
	pl.tiles = tile.NewPlanner(&pl.Iterator, pl)
	pl.generic = kind.Function{Variant: kind.Generic{}, Params: pl.TableParams()}
	pl.table = sync.OnceValue(pl.newTable)
	return pl
}

type planner struct {
	kind.Iterator
	shapes shapes.Broadcast
	tiles  *tile.Planner

	vector vectorVariant
	tiled  tiledVariant

	generic         kind.Function
	table           func() *kind.Table // which that reads, and which most planners never need
	vectorFunctions kind.Functions[vectorVariant]
	tiledFunctions  kind.Functions[tiledVariant]
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

func (p *planner) Plan(plan *kind.Plan) error {
	call := p.shapes.Call
	return p.PlanStage(plan, &kind.Stage{Shape: p.shapes.Shape, Operands: call.Operands, Generic: call.Generic})
}

func (p *planner) PlanStage(plan *kind.Plan, s *kind.Stage) error {
	plan.Reset()
	if err := p.Start(s.Shape, s.Operands); err != nil || p.Count == 0 {
		return err
	}
	plan.Work = float64(p.Count) * float64(p.Body.Weight+len(p.Args))
	p.Coalesce(s.Shape, p.Lead)

	function, blocks := p.choose(plan, s.Generic)
	if blocks > gpu.MaxBlocks {
		return kind.TooMany("elements")
	}
	plan.Launch(function, blocks, gpu.BlockSize)
	return nil
}

// choose picks the strategy for the coalesced loop.
func (p *planner) choose(plan *kind.Plan, generic bool) (function *kind.Function, blocks int) {
	rank := len(p.Loop.Shape)
	hasManyStrides := rank > 1 && rank*len(p.Operands) > kind.MaxStrides
	if generic || rank > kind.MaxRank || hasManyStrides || len(p.Args) > len(p.vector.Access) {
		return p.planGeneric(plan)
	}

	widest := p.widestAlongRows()
	vec := p.vectorLength(widest)
	storesVectors := p.classify(vec)
	wantsTiles := p.Count >= tile.MinElements && (!storesVectors || p.needsTiles())
	if wantsTiles && p.chooseTiled(vec, widest) {
		return p.planTiled(plan)
	}
	if !storesVectors {
		vec = 1
		p.classify(vec)
	}
	return p.planVector(plan, vec)
}

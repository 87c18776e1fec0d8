// Package pointwise is the kind of kernel whose body takes one element of each operand, as a ufunc does.
//
// It has five strategies, each in files of its name:
//
//   - vector: threads load and store vectors along the outputs' fastest axis.
//   - interleaved: the same skeleton, where views of one array lie among one another along the rows.
//   - strip: threads take elements along a slower axis, for stencils and bodies that fetch.
//   - tiled: blocks first copy the inputs to shared memory, for layouts that do not line up.
//   - generic: a thread takes one element, and reads the layout from a table.
package pointwise

import (
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/interior"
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
		if err != nil {
			return nil, err
		}
		return newProgram(checked), nil
	},
	Stage: func(checked *kind.Checked) kind.StageProgram { return newProgram(checked) },
}

type program struct {
	*kind.Checked
	traits
}

func newProgram(checked *kind.Checked) *program { return &program{checked, traitsOf(checked)} }

func (p *program) InPlace(_, _ int, in, out layout.Layout) bool { return layout.InStep(in, out) }

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) NewStagePlanner() kind.StagePlanner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}, traits: p.traits}
	pl.shapes.Kernel = p.Kernel
	pl.tiles = tile.NewPlanner(&pl.Iterator, pl)
	pl.generic = kind.Function{Variant: kind.Generic{}, Params: pl.TableParams()}
	pl.table = sync.OnceValue(pl.newTable)
	return pl
}

type planner struct {
	kind.Iterator
	traits
	memories []kind.Memory // of a stage's operands
	guide    layout.Layout // if it has one, which is then the last of the loop's operands
	shapes   shapes.Broadcast
	tiles    *tile.Planner

	vector      vectorVariant
	interleaved interleavedVariant
	strip       stripVariant
	tiled       tiledVariant

	runs    []run             // of the interleaved variant
	samples []interior.Sample // of the arguments, for the strip variant

	generic              kind.Function
	table                func() *kind.Table // which that reads, and which most planners never need
	vectorFunctions      kind.Functions[vectorVariant]
	interleavedFunctions kind.Functions[interleavedVariant]
	stripFunctions       kind.Functions[stripVariant]
	tiledFunctions       kind.Functions[tiledVariant]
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
	p.memories = s.Memories
	if s.Guide.DType != 0 {
		p.guide = s.Guide.Layout
		p.Coalesce(s.Shape, p.Lead, &p.guide)
	} else {
		p.Coalesce(s.Shape, p.Lead)
	}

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
	if generic || rank > kind.MaxRank {
		return p.planGeneric(plan)
	}
	isLarge := p.Count >= tile.MinElements
	hasManyOperands := rank > 1 && rank*len(p.Args) > kind.MaxStrides || len(p.Args) > len(p.vector.Access)
	if isLarge && !hasManyOperands {
		if vec := p.chooseInterleaved(); vec > 0 {
			return p.planInterleaved(plan, vec)
		}
	}
	if isLarge && (hasManyOperands || p.wantsStrips()) && p.chooseStrips() {
		return p.planStrips(plan)
	}
	if hasManyOperands {
		return p.planGeneric(plan)
	}

	widest := p.widestAlongRows()
	vec := p.vectorLength(widest)
	storesVectors := p.classify(vec)
	wantsTiles := isLarge && (!storesVectors || p.needsTiles())
	if wantsTiles && p.chooseTiled(vec, widest) {
		return p.planTiled(plan)
	}
	if !storesVectors {
		vec = 1
		p.classify(vec)
	}
	return p.planVector(plan, vec)
}

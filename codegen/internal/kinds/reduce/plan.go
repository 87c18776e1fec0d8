package reduce

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// planner resolves a call's shapes, and hands it to the planner of one family of variants.
type planner struct {
	shapes.CoreRule
	problem
	direct *directPlanner
	tiled  *tiledPlanner
}

func newPlanner(prog *program) *planner {
	p := &planner{problem: problem{Iterator: kind.Iterator{Checked: prog.Checked}, prog: prog, schedule: prog.schedule}}
	switch k := prog.Kernel; {
	case k.IsReduction():
		p.CoreRule = &builtinRule{method: k.Method(), composite: newCompositeRule(k)}
	case len(k.Dims) > 1:
		p.CoreRule = &shapes.Dims{}
	default:
		p.CoreRule = &rowsRule{}
	}
	p.Found().Kernel = prog.Kernel
	p.direct = newDirectPlanner(&p.problem)
	p.tiled = newTiledPlanner(&p.problem)
	return p
}

func (p *planner) Plan(plan *kind.Plan) error {
	found := p.Found()
	return p.PlanStage(plan, &kind.Stage{
		Shape: found.Shape, Core: found.Core, Operands: p.Split(), Generic: found.Call.Generic,
	})
}

func (p *planner) PlanStage(plan *kind.Plan, s *kind.Stage) error {
	plan.Reset()
	if err := p.Start(s.Shape, s.Operands); err != nil {
		return err
	}
	p.n = layout.Size(s.Core)
	p.guide, p.memories = s.Guide, s.Memories
	if p.n == 0 && p.Body.IfEmpty != nil {
		return p.emptyError()
	}
	if p.prog.foldsAcross() && (s.Generic || p.Count == 0 || p.n == 0) {
		return kind.ErrNoStrategy
	}
	if p.Count == 0 {
		return nil
	}
	segmentAxis, segments := 0, 1
	if p.prog.isReduceAt() {
		segmentAxis = p.CoreRule.(*builtinRule).segmentAxis
		segments = s.Shape[segmentAxis]
	}
	plan.Work = float64(p.Count) * (float64(p.n/segments)*float64(p.prog.elementWork) + float64(p.prog.coreWork))
	p.coalesce(s.Shape, s.Core, segmentAxis)

	if p.prog.foldsAcross() {
		if !p.canTune() || !p.direct.chooseAcross() {
			return kind.ErrNoStrategy
		}
		return p.direct.planAcross(plan)
	}
	if s.Generic || !p.canTune() {
		return p.direct.planGeneric(plan, segments)
	}
	p.direct.choose()
	isLarge := p.Count*p.n >= tile.MinElements
	switch {
	case isLarge && p.direct.wastesBandwidth() && p.tiled.choose(&p.direct.variant):
		p.tiled.plan(plan)
		return nil
	case isLarge && s.Divisible && p.direct.gainsNothingByFusing():
		return kind.ErrNoStrategy
	}
	return p.direct.planTuned(plan)
}

func (p *planner) canTune() bool {
	if p.prog.isReduceAt() || p.n == 0 {
		return false
	}
	across, along := len(p.Loop.Shape), len(p.along.Shape)
	return max(across, along) <= kind.MaxRank && (across+along)*len(p.Operands) <= kind.MaxStrides
}

// emptyError says which operand's core is empty, for a body that needs an element.
func (p *planner) emptyError() error {
	err := p.Locate(*p.Body.IfEmpty, kind.ErrShape)
	found := p.Found()
	for i, o := range found.Call.Operands {
		for axis, size := range o.Layout.Shape {
			if size == 0 && found.CoreAxes[i].Has(axis) {
				return fmt.Errorf("%s is empty along axis %d: %w", found.Call.Describe(i), axis, err)
			}
		}
	}
	return err
}

package staged

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/stages"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file finds memory for a stage's results, and has its kind plan it.

func (r *runner) runStages(list []*stages.Stage) error {
	for _, stage := range list {
		if stage.Unless != nil && !r.anyNegative(stage.Unless) {
			continue
		}
		err := r.runStage(stage)
		if errors.Is(err, kind.ErrNoStrategy) && stage.Otherwise != nil {
			err = r.runStages(stage.Otherwise)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) anyNegative(list []ir.Affine) bool {
	return slices.ContainsFunc(list, func(a ir.Affine) bool { return a.Value(r.values) < 0 })
}

func (r *runner) runStage(stage *stages.Stage) error {
	u, err := r.newUse(stage)
	if err != nil {
		return err
	}
	if stage.IsSpecial && r.call.Generic || r.anyNegative(stage.Assumes) || !u.axesNest(false) {
		return kind.ErrNoStrategy
	}
	for _, result := range stage.Results {
		if u.results[result.Array], err = r.placeResult(u, result); err != nil {
			return err
		}
	}
	form, program := &stage.Form, r.programs[stage].wide
	if !r.call.Generic && stage.FitsNarrow(r.values) && u.fetchesFitNarrow() {
		form, program = stage.Narrow, r.programs[stage].narrow
	}
	err = kind.ErrNoStrategy
	if u.axesNest(true) {
		err = r.launch(program, u.forKind(form), ranStage{stage: stage}, u.at())
	}
	if err == nil {
		for _, a := range stage.Dead {
			r.release(a)
		}
	}
	for a, l := range u.results {
		if err == nil {
			r.place(a, l)
		} else {
			r.buffers[l.buffer].users--
		}
	}
	return err
}

// placeResult returns a location that is held for one.
// It prefers an output's memory, and then that of an array which dies here.
func (r *runner) placeResult(u *use, result stages.Result) (*location, error) {
	canTakeOver := func(a *graph.Array) bool {
		return (a == result.Array || slices.Contains(u.Dead, a)) && r.isWritable(u.reads[a], u.cores)
	}
	if old := result.Updates; old != nil && canTakeOver(old) {
		return r.hold(u.reads[old]), nil
	}
	l := r.destination(result.Array)
	for _, a := range result.MayOverwrite {
		if l == nil && canTakeOver(a) && r.mayStayIn(result.Array, u.reads[a]) {
			l = r.hold(u.reads[a])
		}
	}
	var err error
	if l == nil {
		l, err = r.allocate(result.Array, u.cores, u.orderFor(result.Array))
	}
	if err == nil && result.Updates != nil {
		err = r.copy(result.Array, u.reads[result.Updates], l)
	}
	return l, err
}

// mayStayIn reports whether an array is in no output's way at some location.
func (r *runner) mayStayIn(a *graph.Array, l *location) bool {
	d, hasOne := r.Destinations[a]
	return l.buffer >= len(r.Outputs) || hasOne && d.Arg == l.buffer
}

func (r *runner) moveToScratch(a *graph.Array) error {
	l, err := r.allocate(a, r.cores(), nil)
	if err == nil {
		err = r.copy(a, r.locations[a], l)
		r.place(a, l)
	}
	return err
}

// copy adds the step that copies an array.
func (r *runner) copy(a *graph.Array, from, to *location) error {
	s := &kind.Stage{Shape: slices.Concat(r.cores(), to.Along.Shape)}
	for axis, stride := range to.Layout.Strides {
		if stride == 0 {
			s.Shape[axis] = 1
		}
	}
	for _, l := range []*location{from, to} {
		o := l.Operand
		strides := slices.Concat(l.Layout.Strides, l.Along.Strides)
		o.Layout = layout.Layout{Shape: s.Shape, Strides: strides, Offset: l.Layout.Offset}
		o.Along = layout.Layout{}
		s.Operands, s.Memories = append(s.Operands, o), append(s.Memories, r.buffers[l.buffer].memory)
	}
	return r.launch(r.copies[a.Memory], s, ranStage{copies: a}, a.At)
}

// launch adds the steps that a kind plans for a stage.
func (r *runner) launch(program *compiled, s *kind.Stage, ran ranStage, at syntax.Span) error {
	if err := layout.CheckShape(slices.Concat(s.Shape, program.nested(s.Core))); err != nil {
		return r.program.Locate(syntax.Problemf(at, "%v", err), kind.ErrShape)
	}
	if r.planners[program] == nil {
		r.planners[program] = program.NewStagePlanner()
	}
	s.Generic = r.call.Generic
	if err := r.planners[program].PlanStage(&r.stagePlan, s); err != nil {
		return err
	}
	scratch := kind.ScratchMemory
	if r.stagePlan.Scratch > 0 {
		scratch = r.buffers[r.temporary(r.stagePlan.Scratch, at)].memory
	}
	r.plan.Append(&r.stagePlan, s.Memories, scratch, program.rename)
	r.plan.Work += r.stagePlan.Work
	r.plan.Time += r.stagePlan.Time
	if ran.kind, ran.steps = program.kind, len(r.stagePlan.Steps); ran.steps > 0 {
		r.ran = append(r.ran, ran)
	}
	return nil
}

// ranStage is a stage that a plan has steps for, or else a copy.
type ranStage struct {
	stage  *stages.Stage
	copies *graph.Array
	kind   string
	steps  int
}

func (r *runner) summaries() (list []kind.StageSummary) {
	for _, ran := range r.ran {
		summary := kind.StageSummary{Kind: ran.kind, Steps: ran.steps}
		var reads, stores []*graph.Array
		var places []syntax.Span
		if ran.stage == nil {
			reads = []*graph.Array{ran.copies}
			stores, places = reads, []syntax.Span{ran.copies.At}
		} else {
			reads, places = ran.stage.Reads(), ran.stage.Places
			for _, result := range ran.stage.Results {
				stores = append(stores, result.Array)
			}
		}
		byStart := func(a, b syntax.Span) int { return a.Start - b.Start }
		for _, at := range slices.SortedFunc(slices.Values(places), byStart) {
			if at != (syntax.Span{}) {
				summary.Lines = append(summary.Lines, r.program.Body.Source.Line(at))
			}
		}
		summary.Lines = slices.Compact(summary.Lines)
		summary.Reads, summary.Stores = namesOf(reads), namesOf(stores)
		list = append(list, summary)
	}
	return list
}

func namesOf(arrays []*graph.Array) (names []string) {
	for _, a := range arrays {
		if name := syntax.AsWritten(a.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

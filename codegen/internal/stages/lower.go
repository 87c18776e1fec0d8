package stages

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// lowerer makes a Stage of each of package fuse's.
type lowerer struct {
	g               *graph.Graph
	sizes           fuse.Sizes
	fastMath        bool
	passesConstants bool                  // see maxStagesWithConstants
	coordinates     map[*graph.Array]bool // the inputs that stand for index(axis)
}

func (l *lowerer) stages(fused []*fuse.Stage) (stages []*Stage) {
	for _, s := range fused {
		stages = append(stages, l.stage(s))
	}
	return stages
}

// stage returns the best way to run one that its loops can be rearranged for. Any that is not right
// for all sizes and layouts comes with the one that is.
func (l *lowerer) stage(s *fuse.Stage) *Stage {
	plain := l.rearranged(*s, provenSplits)
	stage := l.lower(plain)
	stage.Otherwise = l.stages(s.Otherwise)
	best := plain
	for _, freedom := range []freedom{anySplits, merges} {
		if best.cost() == 0 {
			break
		}
		if other := l.rearranged(*s, freedom); other.cost() < best.cost() {
			best = other
		}
	}
	if best == plain {
		return stage
	}
	special := l.lower(best)
	special.Otherwise, special.IsSpecial = []*Stage{stage}, true
	return special
}

func (l *lowerer) lower(reads *reads) *Stage {
	defer l.assume(reads.assumes)()
	s := reads.stage
	stage := &Stage{
		Across: graph.Extents(s.Across), Along: graph.Extents(s.Along),
		Places: s.Places, Assumes: reads.assumes,
	}
	if reads.order != nil {
		stage.Kind, stage.FirstRank = Order, reads.order.Index[0]
	} else if s.Along != nil {
		stage.Kind = Rows
	}
	stage.IsSpecial = slices.ContainsFunc(s.Stores, func(store fuse.Store) bool { return store.Folds != nil })
	stage.IsDivisible = s.Otherwise != nil && !stage.IsSpecial
	wide := newWriter(reads, dtype.Int64)
	stage.Form = wide.write()
	if wide.indices != nil && !wide.needsWide {
		if narrow := newWriter(reads, dtype.Int32).write(); len(narrow.Operands) <= syntax.MaxArgs {
			stage.Narrow = &narrow
		}
	}
	stage.Guide, stage.Unless = reads.guide(), sizeChecks(s)
	for _, store := range s.Stores {
		if !slices.ContainsFunc(stage.Results, func(r Result) bool { return r.Array == store.Array }) {
			stage.Results = append(stage.Results, Result{store.Array, store.Array.Updates, reads.inStepWith(store)})
		}
	}
	return stage
}

// sizeChecks returns what a stage asks of the sizes, if that is all that it does.
func sizeChecks(s *fuse.Stage) (holds []ir.Affine) {
	for _, store := range s.Stores {
		if store.X.Op != graph.Check {
			return nil
		}
		holds = append(holds, store.X.Index[:len(store.X.Index)-2]...)
	}
	if slices.ContainsFunc(holds, func(a ir.Affine) bool { return !a.Uniform() }) {
		return nil
	}
	return holds
}

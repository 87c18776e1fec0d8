package stages

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

// lowerer makes a Stage of each of package fuse's.
type lowerer struct {
	g           *graph.Graph
	sizes       fuse.Sizes
	fastMath    bool
	coordinates map[*graph.Array]bool // the inputs that stand for index(axis)
}

func (l *lowerer) stages(fused []*fuse.Stage) (stages []*Stage) {
	for _, s := range fused {
		stages = append(stages, l.stage(s))
	}
	return stages
}

func (l *lowerer) stage(s *fuse.Stage) *Stage {
	l.simplifyAxes(s)
	stage := &Stage{
		Across: graph.Extents(s.Across), Along: graph.Extents(s.Along), Places: s.Places, Otherwise: l.stages(s.Otherwise),
	}
	if s.Along != nil {
		stage.Kind = Rows
	}
	reads := l.classifyReads(s)
	wide := newWriter(l, s, reads, dtype.Int64)
	stage.Program, stage.Operands = wide.write(), wide.operands
	if wide.computesIndices && !wide.needsWide {
		narrow := newWriter(l, s, reads, dtype.Int32)
		stage.Narrow, stage.indices = narrow.write(), narrow.indices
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

// reads says how a stage reaches other arrays. A read is a view if its index is linear and sure
// to be in range. The stage's body fetches any other by itself.
type reads struct {
	*lowerer
	stage *fuse.Stage
	axes  []*ir.Symbol
	all   []*graph.Node
	views map[element]*Operand
}

type element struct {
	array *graph.Array
	index string
}

func elementOf(read *graph.Node) element { return element{read.Array, prove.Key(read.Index...)} }

// maxViews leaves room among a kernel's arguments. Further reads of one array are fetches, which share theirs.
const maxViews = 32

func (l *lowerer) classifyReads(s *fuse.Stage) *reads {
	r := &reads{lowerer: l, stage: s, axes: slices.Concat(s.Across, s.Along), views: map[element]*Operand{}}
	count := map[*graph.Array]int{}
	for _, n := range nodesOf(s) {
		if n.Op == graph.Read {
			r.all = append(r.all, n)
			count[n.Array]++
		}
	}
	for _, read := range r.all {
		isCrowded := len(r.all) > maxViews && count[read.Array] > 4
		if view := r.view(read.Array, read.Index); view != nil && read.InRange && !isCrowded {
			r.views[elementOf(read)] = view
		}
	}
	return r
}

// view returns the operand for some elements of an array, or nil if they are no view.
func (r *reads) view(array *graph.Array, index []ir.Affine) *Operand {
	view := &Operand{Role: View, Array: array}
	for _, a := range index {
		start, steps, isLinear := r.g.Linear(a, r.axes)
		if !isLinear {
			return nil
		}
		view.Start, view.Steps = append(view.Start, start), append(view.Steps, steps)
	}
	return view
}

func (r *reads) isView(read *graph.Node) bool { return r.views[elementOf(read)] != nil }

// guide returns a view that walks an array roughly as the stage's largest fetches do. For
// a stage that has folds, it returns nil unless they are at least half of what it reads.
func (r *reads) guide() *Operand {
	var largest *graph.Node
	bytesOf := func(read *graph.Node) float64 {
		return r.sizes.Elements(graph.Extents(read.Counters)) * float64(read.Array.Memory.Size())
	}
	viewed, fetched := map[*graph.Array]float64{}, 0.0
	for _, read := range r.all {
		if r.isView(read) {
			viewed[read.Array] = max(viewed[read.Array], bytesOf(read))
		} else if bytesOf(read) > fetched {
			largest, fetched = read, bytesOf(read)
		}
	}
	for _, bytes := range viewed {
		fetched -= bytes
	}
	if largest == nil || r.stage.Along != nil && fetched < 0 {
		return nil
	}
	guide := &Operand{Role: View, Array: largest.Array, Start: make([]ir.Affine, len(largest.Index))}
	for _, index := range largest.Index {
		steps := make([]ir.Affine, len(r.axes))
		for i, axis := range r.axes {
			if steps[i] = r.g.Coefficient(index, axis); !steps[i].Uniform() || steps[i].Is(0) && r.g.CountersIn(index).Has(axis) {
				steps[i] = ir.Fixed(1)
			}
		}
		guide.Steps = append(guide.Steps, steps)
	}
	return guide
}

// inStepWith lists the arrays that the stage reads only at the place where it makes a store.
func (r *reads) inStepWith(store fuse.Store) (arrays []*graph.Array) {
	isOnly := !slices.ContainsFunc(r.stage.Stores, func(other fuse.Store) bool {
		return other.Array == store.Array && !graph.SameIndex(other.Place, store.Place)
	})
	if !isOnly || store.PerRow || store.Array.Updates != nil {
		return nil
	}
	isInStep := map[*graph.Array]bool{}
	for _, read := range r.all {
		soFar, isKnown := isInStep[read.Array]
		isInStep[read.Array] = (soFar || !isKnown) && r.isView(read) && graph.SameIndex(read.Index, store.Place)
	}
	for _, read := range r.all {
		a := read.Array
		isAlike := a.Memory == store.Array.Memory && r.g.AreEqual(a.Shape, store.Array.Shape)
		if isInStep[a] && isAlike && !slices.Contains(arrays, a) {
			arrays = append(arrays, a)
		}
	}
	return arrays
}

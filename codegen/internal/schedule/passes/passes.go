// Package passes cuts the body of a kernel that has a core dimension into passes over the
// elements. Reductions that do not need one another's results share a pass. No array is
// stored: each pass runs again the statements that lead to its terms.
package passes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// MaxSteps is the most steps that a Schedule may have, since the body is copied for each.
const MaxSteps = 32

// maxFolds is the most reductions that share a pass, while there are steps to spare. The states of more do not
// fit in registers, and the time to compile them grows with the square of their number.
const maxFolds = 64

// Schedule is the order of a body's work.
type Schedule struct {
	Steps  []*Step
	Passes []Pass
	Finish *Slice // computes the outputs that are not arrays, and checks asserts; may be nil
	// Across has a step for each output that is folded across the cores, in order. The last pass emits its terms.
	Across []*Step

	Order    ir.Order // the strictest of the folds'
	HasScans bool
	HasLoops bool
	Position bool // whether some slice reads it
}

// Pass is one visit to every element. It runs its scans in order, and then the rest.
type Pass struct {
	Scans  []*Step
	Reduce *Step  // may be nil
	Emit   *Slice // computes the array outputs; set only in the last pass
	Reads  map[*ir.Var]bool
	Weight int // of its slices together
}

// Step is folds that run together, all of them reductions or all scans.
type Step struct {
	Folds []*ir.Fold
	Terms *Slice
	Start *Slice // gives the terms that come first; may be nil
	Bytes int    // at least the size of the folds' states together, in whole words

	rank rank
}

// rank puts steps in an order in which each comes after those that it needs.
type rank struct{ level, depth int }

func (r rank) compare(other rank) int { return cmp.Or(r.level-other.level, r.depth-other.depth) }

const afterScans = 1 << 30 // the depth of a pass's reductions

// Slice is the part of a body that some results need.
type Slice struct {
	Body   *ir.Block
	Reads  map[*ir.Var]bool // the inputs among its variables
	Weight int              // how many operations, fetches and feeds it has

	scans []*ir.Fold
}

// Of schedules a program. If that takes too many steps, it returns the first fold in excess.
func Of(p *ir.Program) (_ *Schedule, excess *ir.Fold) {
	g, s := newGraph(p), &Schedule{}
	s.HasLoops = g.hasLoops
	var arrays, numbers []*node
	for _, arg := range p.Args {
		if arg.Out && arg.Array {
			arrays = append(arrays, g.holder[arg.Var])
		} else if arg.Out {
			numbers = append(numbers, g.holder[arg.Var])
		}
		if arg.Across != nil {
			folds := []*ir.Fold{arg.Across}
			s.Across = append(s.Across, &Step{Folds: folds, Bytes: stateBytes(folds)})
		}
	}
	if g.asserts != nil {
		numbers = append(numbers, g.asserts)
	}

	live, steps := reach(slices.Concat(arrays, numbers), true), map[rank][]*node{}
	for _, n := range g.order {
		if live[n] {
			steps[rankOf(n)] = append(steps[rankOf(n)], n)
			if len(steps) > MaxSteps {
				return nil, n.fold
			}
			s.Order, s.HasScans = max(s.Order, n.fold.Order), s.HasScans || n.fold.Scan
		}
	}
	spare := MaxSteps - len(steps)
	for _, r := range slices.SortedFunc(maps.Keys(steps), rank.compare) {
		length := len(steps[r])
		if extra := (length - 1) / maxFolds; r.depth == afterScans && extra <= spare {
			length, spare = maxFolds, spare-extra
		}
		for folds := range slices.Chunk(steps[r], length) {
			step := newStep(p, r, folds)
			s.Steps = append(s.Steps, step)
			if r.depth == afterScans {
				s.Passes = append(s.Passes, Pass{Reduce: step})
			}
		}
	}
	if arrays != nil {
		level := slices.MaxFunc(arrays, func(a, b *node) int { return a.level - b.level }).level
		if len(s.Passes) == 0 || s.Passes[len(s.Passes)-1].Reduce.rank.level < level {
			s.Passes = append(s.Passes, Pass{})
		}
		s.Passes[len(s.Passes)-1].Emit = slice(p, arrays)
	}
	for i := range s.Passes {
		s.complete(&s.Passes[i])
		s.Position = s.Position || s.Passes[i].Reads[p.Core.Position]
	}
	if numbers != nil {
		s.Finish = slice(p, numbers)
	}
	return s, nil
}

// Readers returns how many of the passes read an input.
func (s *Schedule) Readers(input *ir.Var) (n int) {
	for _, pass := range s.Passes {
		if pass.Reads[input] {
			n++
		}
	}
	return n
}

func rankOf(fold *node) rank {
	if fold.fold.Scan {
		return rank{fold.level, fold.depth}
	}
	return rank{fold.level - 1, afterScans}
}

func newStep(p *ir.Program, r rank, folds []*node) *Step {
	step := &Step{rank: r}
	var terms, first []*node
	for _, n := range folds {
		step.Folds = append(step.Folds, n.fold)
		for _, feed := range n.needs {
			if feed.stmt.(*ir.Feed).First {
				first = append(first, feed)
			} else {
				terms = append(terms, feed)
			}
		}
	}
	step.Terms, step.Bytes = slice(p, terms), stateBytes(step.Folds)
	if first != nil {
		step.Start = slice(p, first)
	}
	return step
}

// stateBytes bounds the size of a C struct of the folds' states, whatever its padding.
func stateBytes(folds []*ir.Fold) (total int) {
	size := func(t dtype.Type) int { return ir.ComputeType(t).Size() }
	widest := func(f *ir.Fold) int {
		return size(slices.MaxFunc(f.Types, func(a, b dtype.Type) int { return size(a) - size(b) }))
	}
	align := 4
	for _, f := range folds {
		align = max(align, widest(f))
	}
	for _, f := range folds {
		bytes := len(f.Types) * widest(f)
		if f.HasEmptyFlag() {
			bytes += max(4, widest(f))
		}
		total += (bytes + align - 1) / align * align
	}
	return total
}

func slice(p *ir.Program, roots []*node) *Slice {
	s, kept := &Slice{Reads: map[*ir.Var]bool{}}, map[ir.Stmt]bool{}
	for n := range reach(roots, false) {
		switch {
		case n.input != nil:
			s.Reads[n.input] = true
		case n.fold != nil && n.fold.Scan:
			s.scans = append(s.scans, n.fold)
		case n.stmt != nil:
			kept[n.stmt] = true
		}
	}
	s.Body = only(p.Body, kept)
	s.Weight = weight(s.Body)
	return s
}

func weight(body *ir.Block) (count int) {
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if _, isFeed := stmt.(*ir.Feed); isFeed {
			count++
		}
		return true
	})
	ir.Inspect(body, func(x ir.Expr) bool {
		switch x.(type) {
		case *ir.Apply, *ir.Fetch:
			count++
		}
		return true
	})
	return count
}

// complete finds the scans and the inputs that a pass needs.
func (s *Schedule) complete(pass *Pass) {
	pass.Reads = map[*ir.Var]bool{}
	needed := map[*ir.Fold]bool{}
	add := func(part *Slice) {
		maps.Copy(pass.Reads, part.Reads)
		pass.Weight += part.Weight
		for _, f := range part.scans {
			needed[f] = true
		}
	}
	if pass.Reduce != nil {
		add(pass.Reduce.Terms)
	}
	if pass.Emit != nil {
		add(pass.Emit)
	}
	for _, step := range slices.Backward(s.Steps) {
		if slices.ContainsFunc(step.Folds, func(f *ir.Fold) bool { return needed[f] }) {
			pass.Scans = slices.Insert(pass.Scans, 0, step)
			add(step.Terms)
		}
	}
}

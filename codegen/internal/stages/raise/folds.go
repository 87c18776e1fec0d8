package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// openFold is a reduction or a scan that has started.
type openFold struct {
	depth, conds int // how many counters and conditions there were

	along   []*ir.Symbol
	where   *graph.Node
	term    []*graph.Node
	initial []*graph.Node
}

// A reduction with a few terms is written out, and is then elementwise work.
const (
	maxWrittenTerms  = 8
	maxWrittenWindow = 64 // if its terms are not a row, which a group of threads would load better
	maxWindowDepth   = 8  // how many arrays are looked through for one
)

func (r *raiser) feed(s *ir.Feed) {
	f, isOpen := r.folds[s.Fold]
	require(isOpen && s.Where == nil)
	term := make([]*graph.Node, len(s.Term))
	for i, part := range s.Term {
		term[i] = r.expr(part)
	}
	along := slices.Clone(r.counters[f.depth:])
	isInitial := s.First || f.term != nil
	switch {
	case isInitial:
		require(len(along) == 0 && f.initial == nil && !s.Fold.Scan)
		f.initial = term
	case s.Fold.Scan:
		require(len(along) == 1 && r.isForward)
		fallthrough
	default:
		f.along, f.term = along, term
		f.where = r.g.And(r.conds[f.conds:]...)
	}
}

func (r *raiser) result(e *ir.Result) *graph.Node {
	f := r.folds[e.Fold]
	require(f != nil && f.term != nil)
	args := slices.Concat([]*graph.Node{f.where}, f.term, f.initial)
	a := graph.Array{Name: e.Fold.Name}
	if e.Fold.Scan {
		require(len(r.counters) == f.depth+1)
		a.X = r.g.Folded(e.Fold, e.Part, args...)
		a.Counters, a.Along = slices.Clone(r.counters), f.along
		return r.g.Read(r.define(a), graph.Places(a.Counters), true)
	}

	if r.isFewTerms(e.Fold, f) {
		a.X = r.writtenOut(e.Fold, f)[e.Part]
	} else {
		a.X, a.Along = r.g.Folded(e.Fold, e.Part, args...), r.inOrder(e.Fold, f)
	}
	for _, counter := range r.counters[:f.depth] {
		if a.X.Counters.Has(counter) {
			a.Counters = append(a.Counters, counter)
		}
	}
	return r.g.Read(r.define(a), graph.Places(a.Counters), true)
}

// inOrder returns a fold's counters, of which there is at least one, with a position's fastest last.
func (r *raiser) inOrder(fold *ir.Fold, f *openFold) []*ir.Symbol {
	along := slices.Clone(f.along)
	if len(along) == 0 {
		return []*ir.Symbol{r.g.Counter(f.depth, ir.Fixed(1))}
	}
	if fold.IsArg() {
		second := make([]ir.Affine, len(along))
		second[0] = ir.Fixed(1)
		if position, ok := r.g.Substitute(along, second).Node(f.term[1]).Affine(); ok && position.Is(1) {
			slices.Reverse(along)
		}
	}
	return along
}

func (r *raiser) isFewTerms(fold *ir.Fold, f *openFold) bool {
	terms := int64(1)
	for _, counter := range f.along {
		if !counter.B.IsConst() || counter.B.Const > maxWrittenWindow {
			return false
		}
		terms = min(terms*counter.B.Const, maxWrittenWindow+1)
	}
	canStart := fold.Neutral != nil && len(fold.Types) == 1 || f.where.Is(true) && terms > 0
	if fold.Kind != ir.ByOperator || !canStart || terms > maxWrittenWindow {
		return false
	}
	return terms <= maxWrittenTerms || len(f.along) > 1 || r.hasWindow(f)
}

// hasWindow reports whether a fold's counter is added to another in some index, also through the arrays that it reads.
func (r *raiser) hasWindow(f *openFold) (found bool) {
	inliner := r.g.NewInliner(nil)
	inliner.Inlines = func(a *graph.Array) bool { return a.IsElementwise() && len(inliner.Inlined) < maxWindowDepth }
	for _, read := range graph.Reads(inliner.Node(f.term[0])) {
		for _, index := range read.Index {
			counters := r.g.CountersIn(index)
			found = found || len(counters) > 1 && counters.Has(f.along[0])
		}
	}
	return found
}

// writtenOut combines a fold's terms one after another, and returns the parts of its last state.
func (r *raiser) writtenOut(fold *ir.Fold, f *openFold) (state []*graph.Node) {
	state = f.initial
	if state == nil && fold.Neutral != nil && len(fold.Types) == 1 {
		state = []*graph.Node{r.g.Const(fold.Neutral)}
	}
	place := make([]ir.Affine, len(f.along))
	var addTerms func(axis int)
	addTerms = func(axis int) {
		if axis < len(place) {
			for i := range f.along[axis].B.Const {
				place[axis] = ir.Fixed(i)
				addTerms(axis + 1)
			}
			return
		}
		w := r.g.Substitute(f.along, place)
		term := make([]*graph.Node, len(f.term))
		for i, part := range f.term {
			term[i] = w.Node(part)
		}
		if state != nil {
			term = r.combined(fold, slices.Concat(state, term), w.Node(f.where))
		}
		state = term
	}
	addTerms(0)
	return state
}

// combined applies a fold's operator to the parts of two states, where a condition holds.
func (r *raiser) combined(fold *ir.Fold, parts []*graph.Node, where *graph.Node) []*graph.Node {
	mark, counters := len(r.changes), r.counters
	r.counters = append(slices.Clip(counters), nil) // so that no step becomes an array
	end := r.assume(where)
	for i, arg := range fold.Operator.Args {
		if part := fold.Operands[i]; part >= 0 {
			r.set(arg.Var, value{number: parts[part]})
		}
	}
	r.stmts(fold.Operator.Body.Stmts)
	state := make([]*graph.Node, len(fold.Results))
	for i, arg := range fold.Results {
		state[i] = r.g.Select(where, r.number(fold.Operator.Args[arg].Var), parts[i])
	}
	end()
	r.undo(mark)
	r.counters = counters
	return state
}

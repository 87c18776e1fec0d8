package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// raiser follows statements that need no jump, and keeps what each variable then holds.
// It gives up on any other by panicking with unsupported; see try.
type raiser struct {
	g *graph.Graph
	env
	places  map[ir.Stmt]syntax.Span
	uniform map[*ir.Symbol]ir.Affine // the checker's symbols that the host knows
	patches map[*graph.Array]*patch
	degree  int // see isCheap

	readOnly map[*graph.Array]bool // the inputs that are not outputs too

	// passed is an int32 that is 0 once an assert has failed, and lastAssert is the latest one's fault.
	passed     *ir.Var
	lastAssert int

	segmentEffects
	position
}

type segmentEffects struct{ effects, mayFault []*graph.Array }

// position is the place in the body.
type position struct {
	at         syntax.Span
	conds      []*graph.Node // under which it is reached
	counters   []*ir.Symbol  // of the array expression that it is in
	isForward  bool          // the innermost of those is an assignment's, and goes forwards as a scan needs
	fusedLoops []*ir.Symbol  // the counters of the loops around it that become nodes
	copies     int           // how many times the loops around it are unrolled
	folds      map[*ir.Fold]*openFold
	batch
}

type unsupported struct{}

func require(holds bool) {
	if !holds {
		panic(unsupported{})
	}
}

// maxFacts is how many of the conditions on the sizes the prover is told.
const maxFacts = 48

func newRaiser(g *graph.Graph, p *check.Program, sizes KnownSizes) *raiser {
	r := &raiser{
		g:        g,
		env:      env{values: map[*ir.Var]value{}, slots: map[*ir.Var]value{}},
		places:   p.Places,
		uniform:  map[*ir.Symbol]ir.Affine{},
		patches:  map[*graph.Array]*patch{},
		readOnly: map[*graph.Array]bool{},
		passed:   &ir.Var{Typed: ir.Typed{DType: dtype.Int32}, Name: "passed"},
		position: position{copies: 1, folds: map[*ir.Fold]*openFold{}},
	}
	bindDims := func() {
		clear(r.uniform)
		for i, dim := range p.Gufunc.Dims {
			r.uniform[dim] = dim.Affine()
			if i < len(sizes) && 0 < sizes[i] && sizes[i] < Large {
				r.uniform[dim] = ir.Fixed(int64(sizes[i]))
			}
		}
	}
	bindDims()
	for dim, class := range sizes {
		if class == Large {
			g.Facts = append(g.Facts, p.Gufunc.Dims[dim].Affine().Shift(-Large))
		}
	}
	for _, need := range p.Needs {
		if fact := r.affine(need.Holds); need.Trips == nil && len(g.Facts) < maxFacts && !g.Proves(fact) {
			g.Facts = append(slices.Clip(g.Facts), fact)
		}
	}
	bindDims() // since the facts make some sizes simpler
	return r
}

// try reports whether raise succeeds. If not, nothing has changed.
func (r *raiser) try(raise func()) (succeeded bool) {
	mark := len(r.changes)
	effects, place := r.segmentEffects, r.position
	defer func() {
		switch failure := recover(); failure {
		case nil:
		case unsupported{}:
			r.undo(mark)
			r.segmentEffects, r.position = effects, place
		default:
			panic(failure)
		}
	}()
	raise()
	return true
}

func (r *raiser) stmts(list []ir.Stmt) {
	for _, stmt := range list {
		r.notePlace(stmt)
		switch s := stmt.(type) {
		case *ir.Block:
			r.stmts(s.Stmts)
		case *ir.Assign:
			r.set(s.Var, value{number: r.named(s.Var.Name, r.expr(s.X))})
		case *ir.Store:
			r.store(s)
		case *ir.If:
			r.bothSides(s)
		case *ir.Range:
			r.rangeStmt(s)
		case *ir.Start:
			r.folds[s.Fold] = &openFold{depth: len(r.counters), conds: len(r.conds)}
		case *ir.Feed:
			r.feed(s)
		case *ir.OrderRows:
			r.orderRows(s)
		case *ir.Assert:
			r.assert(s)
		case *ir.Check:
			r.effect(r.g.Check(s.Fault, r.index(slices.Concat(s.Holds, s.Details[:])), r.reached()))
		default:
			panic(unsupported{})
		}
	}
}

func (r *raiser) notePlace(stmt ir.Stmt) {
	if at, isKnown := r.places[stmt]; isKnown {
		r.at = at
	}
}

// named makes an array of a number that is computed once for a core, so that it may be stored.
func (r *raiser) named(name string, x *graph.Node) *graph.Node {
	if len(r.counters) > 0 || len(x.Args) == 0 {
		return x
	}
	array := r.define(graph.Array{Name: name, X: x})
	faults := false
	graph.Walk(func(n *graph.Node) { faults = faults || n.Op == graph.Faults }, x)
	if faults {
		r.mayFault = append(r.mayFault, array)
	}
	return r.g.Read(array, nil, true)
}

// bothSides computes those of an if, and chooses between their numbers. A store makes its own choice.
func (r *raiser) bothSides(s *ir.If) {
	cond := r.expr(s.Cond)
	switch {
	case cond.Is(true):
		r.stmts(s.Then.Stmts)
		return
	case cond.Is(false):
		r.stmts(s.Else.Stmts)
		return
	}
	require(len(r.counters) > 0 || r.isCheap(s))
	require(!ir.Contains[*ir.OrderRows](s) || !r.mayBeKnownToHost(cond))
	cond = r.named("condition", cond)
	side := func(where *graph.Node, block *ir.Block) (numbers []assignment) {
		defer r.assume(where)()
		mark := len(r.changes)
		r.stmts(block.Stmts)
		for _, a := range r.undo(mark) {
			if a.number != nil {
				numbers = append(numbers, a)
			} else {
				r.set(a.variable, a.value)
			}
		}
		return numbers
	}
	then, otherwise := side(cond, s.Then), side(r.g.Not(cond), s.Else)
	onOtherSide := map[*ir.Var]*graph.Node{}
	for _, a := range otherwise {
		onOtherSide[a.variable] = a.number
	}
	for _, a := range then {
		other, isOnBoth := onOtherSide[a.variable]
		if !isOnBoth {
			other = r.get(a.variable).number
		}
		delete(onOtherSide, a.variable)
		r.choose(a.variable, cond, a.number, other)
	}
	for _, a := range otherwise {
		if onOtherSide[a.variable] != nil {
			r.choose(a.variable, r.g.Not(cond), a.number, r.get(a.variable).number)
		}
	}
}

// choose gives a variable x where a condition holds, and elsewhere any other value that it has.
func (r *raiser) choose(v *ir.Var, cond, x, other *graph.Node) {
	if other != nil {
		x = r.named(v.Name, r.g.Select(cond, x, other))
	}
	r.set(v, value{number: x})
}

func (r *raiser) assert(s *ir.Assert) {
	t := r.passed.Typed
	one := &ir.Const{Typed: t, Int: 1}
	holds := r.g.Not(r.g.And(r.reached(), r.g.Not(r.expr(s.Cond))))
	guard := &ir.Guard{Typed: t, Min: one, Max: one, Fault: s.Fault}
	x := r.g.Faulting(guard, []*graph.Node{r.g.Apply(&ir.Convert{Typed: t}, holds)}, nil, r.g.Bool(true))
	passed := r.g.Read(r.effect(x), nil, true)
	if before := r.get(r.passed).number; before != nil {
		passed = r.named(r.passed.Name, r.g.Apply(ir.Call("minimum", one, one), before, passed))
	}
	r.set(r.passed, value{number: passed})
	r.lastAssert = s.Fault
}

// effect has a number computed, whether or not it is used.
func (r *raiser) effect(x *graph.Node) *graph.Array {
	require(len(r.counters) == len(r.batchCounters) && len(r.fusedLoops) == 0)
	if len(r.counters) > 0 {
		x = r.leastInBatch(x)
	}
	array := r.define(graph.Array{Name: "check", X: x, Along: slices.Clone(r.batchCounters)})
	r.effects = append(r.effects, array)
	return array
}

// define is the graph's, for an array that the current statement makes.
func (r *raiser) define(a graph.Array) *graph.Array {
	a.At = r.at
	if a.Memory == 0 {
		a.Memory = ir.ComputeType(a.X.DType)
	}
	a.X = r.withBroadcastPartsApart(a.X, a.AllCounters())
	return r.g.Define(a)
}

// given returns a new array for a variable, with no definition.
func (r *raiser) given(v *ir.Var, array *ir.Array) *graph.Array {
	a := graph.Array{Name: v.Name, At: r.at, DType: v.DType, Memory: ir.ComputeType(v.DType)}
	if array != nil {
		a.Shape, a.Memory = r.index(array.Shape), memoryOf(array)
	}
	return r.g.Add(a)
}

// memoryOf returns the type in which an array's elements are stored. Only an argument rounds a half type.
func memoryOf(array *ir.Array) dtype.Type {
	if array.Arg >= 0 {
		return array.Var.DType
	}
	return ir.ComputeType(array.Var.DType)
}

package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file has the loops that need no jump: those of array expressions, those that are unrolled,
// and those that each element can go round by itself.

const (
	maxUnrolledTrips       = 32
	maxUnrolledNumberTrips = 8    // of a loop that has no large array
	maxUnrolledStatements  = 2048 // with the loops around it
	maxInlinedInLoop       = 512  // elements of other arrays, in a loop that becomes a node
)

func (r *raiser) trips(loop *ir.Range) ir.Affine {
	return r.g.Derive(ir.Max, r.affine(loop.Counter.Trips()), ir.Affine{})
}

// count gives a loop's counter its value in some iteration.
func (r *raiser) count(loop *ir.Range, iteration ir.Affine) {
	r.set(loop.Counter.Var, value{number: r.g.Integer(r.affine(loop.First()).PlusTimes(iteration, loop.Direction()))})
}

func (r *raiser) rangeStmt(loop *ir.Range) {
	trips := r.trips(loop)
	require(trips.Uniform() && !ir.Leaves(&loop.Body))
	switch {
	case !isUsersLoop(loop):
		r.arrayLoop(loop, trips)
	case r.isUnrolled(loop, trips):
		r.unroll(loop, trips.Const)
	case r.batchCounters != nil:
		r.batchLoop(loop, ir.Affine{}, trips)
		r.stmts(loop.Done.Stmts)
	default:
		require(r.hasLargeArrays(loop) || !hasAccesses(loop))
		r.fuseLoop(loop, trips)
	}
}

// arrayLoop goes forwards whichever way the checker chose, since the graph's arrays do not change under it.
func (r *raiser) arrayLoop(loop *ir.Range, trips ir.Affine) {
	mark := len(r.changes)
	counters, wasForward := r.counters, r.isForward
	counter := r.g.Counter(len(counters), trips)
	r.counters = append(slices.Clip(counters), counter)
	r.isForward = loop.Elements && !loop.Down
	r.set(loop.Counter.Var, value{number: r.g.Integer(r.affine(loop.Counter.A).Plus(graph.Place(counter)))})
	r.stmts(loop.Body.Stmts)
	r.counters, r.isForward = counters, wasForward
	for _, a := range r.undo(mark) {
		if a.array != nil {
			r.set(a.variable, a.value)
		}
	}
}

func (r *raiser) isUnrolled(loop *ir.Range, trips ir.Affine) bool {
	statements := 0
	ir.Walk(loop, func(s ir.Stmt) bool {
		if _, isBlock := s.(*ir.Block); !isBlock {
			statements++
		}
		return true
	})
	switch {
	case !trips.IsConst() || trips.Const > maxUnrolledTrips:
		return false
	case !r.hasLargeArrays(loop) || isParallel(loop) && ir.Contains[*ir.Start](loop):
		return trips.Const <= maxUnrolledNumberTrips && r.copies*int(trips.Const)*statements <= maxUnrolledStatements/8
	}
	return r.copies*int(trips.Const)*statements <= maxUnrolledStatements
}

// isParallel reports whether a loop's iterations can be shared among the threads of one launch.
func isParallel(loop *ir.Range) bool {
	return loops.IsIndependent(loop, func(a *ir.Array) bool { return !isInThread(a) })
}

func hasAccesses(stmt ir.Stmt) (found bool) {
	ir.Accesses(stmt, func(*ir.Access, bool) { found = true })
	return found
}

func (r *raiser) unroll(loop *ir.Range, trips int64) {
	copies := r.copies
	r.copies *= int(trips)
	for i := range trips {
		mark := len(r.changes)
		r.count(loop, ir.Fixed(i))
		r.stmts(loop.Body.Stmts)
		r.stmts(loop.Post.Stmts)
		r.keepCarried(mark)
	}
	r.copies = copies
	r.stmts(loop.Done.Stmts)
}

// keepCarried forgets the variables that got their first values after a mark, which ends their scope.
func (r *raiser) keepCarried(mark int) {
	for _, a := range r.undo(mark) {
		if r.get(a.variable) != (value{}) {
			r.set(a.variable, a.value)
		}
	}
}

// carried is a variable of a loop that becomes a node.
type carried struct {
	variable    *ir.Var
	of          *ir.Array
	first, next *graph.Node
	placeholder *graph.Array // stands for it while the iteration is raised
	counters    []*ir.Symbol
}

// fuseLoop raises a loop in which each element of an array needs only the same element of the last iteration.
func (r *raiser) fuseLoop(loop *ir.Range, trips ir.Affine) {
	g, firstID := r.g, r.g.LastID()
	mark, effects := len(r.changes), r.segmentEffects
	var variables []*carried
	for _, v := range assignedIn(loop) {
		if held := r.get(v); held != (value{}) {
			variables = append(variables, r.carry(v, held))
		}
	}
	counter := g.Symbol(ir.Counter, loop.Counter.Var.Name, ir.Affine{}, trips)
	outer := r.fusedLoops
	r.fusedLoops = append(slices.Clip(outer), counter)
	r.count(loop, counter.Affine())
	r.stmts(loop.Body.Stmts)
	r.stmts(loop.Post.Stmts)
	for _, c := range variables {
		c.next = r.inIteration(c, variables, counter, firstID)
	}
	r.undo(mark)
	r.fusedLoops, r.segmentEffects = outer, effects
	r.notePlace(loop)

	for part, c := range variables {
		first, next := make([]*graph.Node, len(variables)), make([]*graph.Node, len(variables))
		for i, other := range variables {
			first[i], next[i] = g.Bool(false), g.Bool(false)
			if c.includes(other) {
				first[i], next[i] = other.first, other.next
			}
		}
		x := g.PartOf(g.Loop(counter, first, next), part, c.variable.DType)
		if c.of == nil {
			r.set(c.variable, value{number: r.named(c.variable.Name, x)})
			continue
		}
		last := r.define(graph.Array{Name: c.variable.Name, Memory: memoryOf(c.of), X: x, Counters: c.counters})
		r.set(c.variable, value{array: last, of: c.of})
	}
	r.stmts(loop.Done.Stmts)
}

func (r *raiser) carry(v *ir.Var, held value) *carried {
	c := &carried{variable: v, of: held.of, first: held.number, placeholder: r.given(v, held.of)}
	c.counters = r.g.CountersOf(c.placeholder.Shape)
	if held.array == nil {
		r.set(v, value{number: r.g.Read(c.placeholder, nil, true)})
	} else {
		c.first = r.g.Read(held.array, graph.Places(c.counters), true)
		r.set(v, value{array: c.placeholder, of: held.of})
	}
	return c
}

// includes reports whether each element of c has one of another's to itself.
func (c *carried) includes(other *carried) bool {
	return len(other.counters) <= len(c.counters) && slices.Equal(other.counters, c.counters[:len(other.counters)])
}

// inIteration returns the value that an iteration leaves in a variable, from those that it starts with.
func (r *raiser) inIteration(c *carried, all []*carried, counter *ir.Symbol, firstID int) *graph.Node {
	inliner := r.g.NewInliner(func(a *graph.Array) bool { return a.ID > firstID && a.X != nil })
	inlines := inliner.Inlines
	inliner.Inlines = func(a *graph.Array) bool {
		require(!inlines(a) || a.IsElementwise() && len(inliner.Inlined) < maxInlinedInLoop)
		return inlines(a)
	}
	inliner.OnRead = func(read *graph.Node) *graph.Node {
		part := slices.IndexFunc(all, func(other *carried) bool { return other.placeholder == read.Array })
		if part < 0 {
			return read
		}
		require(c.includes(all[part]) && graph.SameIndex(read.Index, graph.Places(all[part].counters)))
		return r.g.Carried(counter, part, read.DType)
	}
	held := r.get(c.variable)
	if held.array != nil {
		held.number = r.g.Read(held.array, graph.Places(c.counters), true)
	}
	return inliner.Node(held.number)
}

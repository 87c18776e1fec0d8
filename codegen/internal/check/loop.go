package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// maxTries bounds how often a loop is checked again, as a chain of variables can
// pass a wider type along one link an iteration.
const maxTries = 100

// loopState collects the ways out of an iteration of a loop.
type loopState struct {
	mark              envMark
	breaks, continues []path
	outermost         int // where in the text the outermost loop starts
}

func (c *checker) newLoopState(s *syntax.For) *loopState {
	state := &loopState{mark: c.env.mark(), outermost: s.Start}
	if c.loop != nil {
		state.outermost = c.loop.outermost
	}
	return state
}

// carriedType is what a name may hold when an iteration starts.
type carriedType struct {
	valueType
	traits traits
	extent extent
	shape  shape
	lost   bool // it is an array that cannot be kept from one iteration to the next
	isView bool
	memory *storage // in which a stored array goes from one iteration to the next
}

func (t carriedType) join(other carriedType) carriedType {
	joined := carriedType{
		valueType: join(t.valueType, other.valueType),
		traits:    t.traits.meet(other.traits),
		extent:    t.extent.meet(other.extent),
		shape:     t.shape,
		lost:      t.lost || other.lost,
		isView:    t.isView || other.isView,
	}
	if t.shape == nil {
		joined.shape = other.shape
	}
	if joined.shape != nil {
		joined.extent, joined.lost = array, joined.lost || other.shape != nil && !joined.shape.equal(other.shape)
	}
	return joined
}

func (t carriedType) equal(other carriedType) bool {
	return t.valueType == other.valueType && t.traits == other.traits && t.lost == other.lost &&
		t.extent == other.extent && t.shape.equal(other.shape)
}

func (c *checker) carriedTypeOf(name string) carriedType {
	b, _ := c.env.get(name)
	lost := b.partial || b.isStatic() || b.shape != nil && !c.canKeep(name, b.value) && !c.isStored(b.shape)
	isView := lost && (b.view != nil || b.needsCopy)
	return carriedType{b.valueType, b.allTraits().inAnyIteration(), b.extent, b.shape, lost, isView, nil}
}

// carry gives a name's value the type that iterations start with, in its variable.
func (c *checker) carry(name string, t carriedType) value {
	b, _ := c.env.get(name)
	v := c.convert(b.value, t.valueType)
	v.traits = t.traits
	v.extent, v.shape = t.extent, t.shape
	if t.memory != nil {
		return c.storeIn(t.memory, v, c.block)
	}
	return c.save(name, v, c.block)
}

// rangeState is the hidden counter of a range loop, which the body cannot change.
type rangeState struct{ next, end value }

// forStmt checks a loop until the types that an iteration ends with are those that it
// began with. They are kept in carriedTypes, so that checking an outer loop again
// does not start the inner ones afresh.
func (c *checker) forStmt(s *syntax.For) {
	rest := c.rest
	c.rest = new([]syntax.Stmt) // so that no store in a clause is deferred
	defer func() { c.rest = rest }()
	if s.Init != nil {
		c.assign(s.Init)
	}
	var counter *rangeState
	var header *counted
	if c.Gufunc {
		header = c.countOf(s)
	} else if s.Count != nil {
		counter = c.startRange(s)
	}
	if c.carriedTypes[s] == nil {
		c.carriedTypes[s] = map[string]carriedType{}
	}
	if header != nil && header.name != nil && !c.uses.named(header.name.Text).escapes && c.argIndex(header.name.Text) < 0 {
		c.env.set(header.name.Text, binding{partial: true}) // so that the iterations are not tied together
	}
	carried, started := c.carried(s), c.tick()
	// What a failed try must take back.
	mark, before := c.env.mark(), *c.program
	stmts, readings := len(c.block.Stmts), len(c.readings)
	returns := len(c.frame.returns)
	for range maxTries {
		if header != nil && c.tryRange(s, carried, header) || header == nil && c.tryLoop(s, carried, counter) {
			for _, r := range c.readings[readings:] {
				if r.born < started {
					c.checkFresh(r) // as the next iteration will find it
				}
			}
			return
		}
		c.readings, c.frame.returns = c.readings[:readings], c.frame.returns[:returns]
		c.env.rollBack(mark)
		c.block.Stmts, *c.program = c.block.Stmts[:stmts], before
	}
	panic(syntax.Problemf(s.Span, "the types in this loop are still changing after %d turns", maxTries).
		Hintf("give its variables their final types before it, as in s = float32(0)"))
}

func (c *checker) startRange(s *syntax.For) *rangeState {
	end := c.expr(s.Count)
	if end.extent != single {
		c.needArray(end, "range")
		if len(c.Dims) > 1 {
			panic(syntax.Problemf(end.at, "a row hides the first axis").Because(errNeedsAxes))
		}
		end = c.length()
	}
	if end.known() && !end.isInteger() {
		panic(syntax.Problemf(end.at, "range needs an integer, not this %s", end.valueType).
			Hintf("convert it: int64(...)").Because(ErrType))
	}
	next := c.materialize(c.convert(intConst(new(big.Int), s.Span), weakInt))
	next.traits = traits{limit: min(end.magnitude(), maxCount)}
	return &rangeState{end: c.materialize(end), next: next}
}

// carried returns the names that have a value before a loop, and that it assigns.
func (c *checker) carried(s *syntax.For) []string {
	var names []string
	updates := map[*syntax.Name]bool{}
	syntax.Visitor{Assign: func(s *syntax.Assign) { updates[s.Targets[0]] = s.Updates }}.WalkIteration(s)
	syntax.Visitor{Write: func(name *syntax.Name) {
		b, ok := c.env.get(name.Text)
		if ok && !b.partial && c.arrays[name.Text] == nil && (!updates[name] || !writesThrough(name.Text, b)) {
			names = append(names, name.Text)
		}
	}}.WalkIteration(s)
	slices.Sort(names)
	return slices.Compact(names)
}

// startIteration gives the carried names the types that an iteration starts with, and returns those.
func (c *checker) startIteration(s *syntax.For, carried []string) []carriedType {
	c.inheritHazards(s)
	start := make([]carriedType, len(carried))
	for i, name := range carried {
		start[i] = c.carriedTypeOf(name)
		if t, ok := c.carriedTypes[s][name]; ok {
			start[i] = start[i].join(t)
		}
		switch {
		case c.env.bindings[name].isStatic():
			c.env.set(name, binding{value: static(&mixedStatic{s.Span})})
		case start[i].lost && start[i].isView && start[i].shape.isSmall():
			c.env.set(name, lostAlias("a loop makes it a view"))
		case start[i].lost:
			c.env.set(name, binding{partial: true, lost: "a loop assigns an array to it"})
		default:
			if c.isStored(start[i].shape) {
				start[i].memory = newLocal(name, value{valueType: start[i].valueType, shape: start[i].shape})
			}
			c.env.set(name, binding{value: c.carry(name, start[i]), born: c.tick()})
		}
	}
	return start
}

// tryLoop lowers a loop, and reports false if an iteration widened one of its types.
func (c *checker) tryLoop(s *syntax.For, carried []string, counter *rangeState) (settled bool) {
	start := c.startIteration(s, carried)
	facts, returns := c.prover.Facts, len(c.frame.returns)

	loop := &ir.Loop{}
	outer, state := c.loop, c.newLoopState(s)
	c.loop = state
	h := c.weakHeaderOf(s)
	loop.Counted = counter != nil || h != nil
	test := c.within(func() { loop.Cond = c.loopCond(s, counter) })
	exit := c.within(func() {
		if loop.Cond != nil {
			state.breaks = c.endPath(state.mark, state.breaks)
		}
	})
	loop.Body = c.within(func() {
		if s.Counter != nil {
			c.rebind(s.Counter, counter.next, nil)
		}
		c.stmts(s.Body)
		state.continues = c.endPath(state.mark, state.continues)
	})
	c.env.rollBack(state.mark)
	c.prover.Facts = facts
	c.merge(state.continues)
	loop.Post = c.within(func() {
		c.loopPost(s, counter, h)
		settled = c.endIteration(s, carried, start)
	})
	c.env.rollBack(state.mark)
	c.loop, c.unreachable = outer, false
	if !settled {
		return false
	}

	if len(state.breaks) == 0 && len(c.frame.returns) == returns {
		panic(syntax.Problemf(s.Span, "this loop never ends").Hintf("give it a condition or a break"))
	}
	c.merge(state.breaks)
	if loop.Cond != nil && len(test.Stmts)+len(state.breaks[0].end.Stmts) > 0 {
		// C's condition has no place for statements, or for converting values on the way out.
		exit.Add(&ir.Branch{Break: true})
		loop.Body = &ir.Block{Stmts: []ir.Stmt{test, &ir.If{Cond: loop.Cond, Then: loop.Body, Else: exit}}}
		loop.Cond, loop.Counted = nil, false
	}
	c.block.Add(loop)
	return true
}

// weakHeaderOf is headerOf for a counter that is a weak integer. Any other may wrap round, and so leave its
// bound behind.
func (c *checker) weakHeaderOf(s *syntax.For) *header {
	if h := c.headerOf(s); h != nil && c.env.bindings[h.name.Text].valueType == weakInt {
		return h
	}
	return nil
}

func (c *checker) loopCond(s *syntax.For, counter *rangeState) ir.Expr {
	switch {
	case counter != nil:
		return c.truth(c.applyNamed("less", s.Span, counter.next, counter.end))
	case s.Cond != nil:
		return c.condition(s.Cond)
	}
	return nil
}

func (c *checker) loopPost(s *syntax.For, counter *rangeState, h *header) {
	switch {
	case counter != nil:
		next := c.applyNamed("add", s.Span, counter.next, intConst(big.NewInt(1), s.Span))
		c.block.Add(&ir.Assign{Var: counter.next.expr.(*ir.Var), X: next.expr})
	case h != nil && h.stopsAtBound():
		c.stepUnchecked(s.Post)
	case s.Post != nil:
		c.assign(s.Post)
	}
}

// stepUnchecked is for a counter that never passes its bound, and so cannot overflow.
func (c *checker) stepUnchecked(post *syntax.Assign) {
	name := post.Targets[0].Text
	b, _ := c.env.get(name)
	traits := b.traits
	b.wraps = true
	c.env.set(name, b)
	c.assign(post)
	b, _ = c.env.get(name)
	b.limit, b.wraps = traits.limit, traits.wraps
	c.env.set(name, b)
}

// endIteration converts the carried names back to the types that an iteration starts with.
// If one does not fit, it notes the wider type and reports false.
func (c *checker) endIteration(s *syntax.For, carried []string, start []carriedType) bool {
	settled := true
	c.copyCarriedViews(carried, start)
	for i, name := range carried {
		end := c.carriedTypeOf(name)
		isKept := start[i].memory != nil || c.checksPathSizes && !start[i].lost
		if isKept && c.keepsShape(name, start[i].shape, end.shape, c.env.bindings[name].at) {
			end.shape = start[i].shape
		}
		switch wider := start[i].join(end); {
		case start[i].lost:
		case wider.equal(start[i]):
			c.carry(name, start[i])
		default:
			c.carriedTypes[s][name], settled = wider, false
		}
	}
	return c.leaveHazards(s, c.loop.mark) && settled
}

func (c *checker) branch(s *syntax.Branch) {
	c.storeOnLeaving(func(d *deferred) bool { return d.loop == c.loop })
	paths := &c.loop.continues
	if s.Break {
		paths = &c.loop.breaks
	}
	*paths = c.endPath(c.loop.mark, *paths)
	c.block.Add(&ir.Branch{Break: s.Break})
	c.unreachable = true
}

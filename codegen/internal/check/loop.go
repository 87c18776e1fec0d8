package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// maxTries bounds how often a loop is checked again, as a chain of variables can
// pass a wider type along one link a turn.
const maxTries = 100

// loopState collects the ways out of a turn of a loop.
type loopState struct {
	mark              int
	breaks, continues []path
}

// turnType is what a name may hold when a turn starts.
type turnType struct {
	valueType
	extent extent
}

func (t turnType) join(other turnType) turnType {
	return turnType{join(t.valueType, other.valueType), t.extent.meet(other.extent)}
}

// rangeState is the hidden counter of a range loop, which the body cannot change.
type rangeState struct{ next, end value }

// forStmt checks a loop until the types that a turn ends with are those that it
// began with. They are kept in turnTypes, so that checking an outer loop again
// does not start the inner ones afresh.
func (c *checker) forStmt(s *syntax.For) {
	if s.Init != nil {
		c.assign(s.Init)
	}
	var counter *rangeState
	if s.Count != nil {
		counter = c.startRange(s)
	}
	if c.turnTypes[s] == nil {
		c.turnTypes[s] = map[string]turnType{}
	}
	carried := c.carried(s)
	mark, stmts, before := c.env.mark(), len(c.block.Stmts), *c.program
	for range maxTries {
		if c.tryLoop(s, carried, counter) {
			return
		}
		c.env.rollBack(mark)
		c.block.Stmts, *c.program = c.block.Stmts[:stmts], before
	}
	panic(syntax.Problemf(s.Span, "the types in this loop are still changing after %d turns", maxTries).
		Hintf("give its variables their final types before it, as in s = float32(0)"))
}

func (c *checker) startRange(s *syntax.For) *rangeState {
	end := c.single(s.Count, "the count of a loop", "len(x) is the length of an array")
	if end.known() && !end.isInteger() {
		panic(syntax.Problemf(end.at, "range needs an integer, not this %s", end.valueType).Hintf("convert it: int64(...)").Because(ErrType))
	}
	return &rangeState{end: c.hold(end), next: c.hold(c.convert(intConst(new(big.Int), s.Span), weakInt))}
}

// carried returns the names that have a value before a loop, and that it assigns.
func (c *checker) carried(s *syntax.For) []string {
	var names []string
	syntax.Visitor{Write: func(name *syntax.Name) {
		if b, ok := c.env.get(name.Text); ok && !b.partial {
			names = append(names, name.Text)
		}
	}}.WalkTurn(s)
	slices.Sort(names)
	return slices.Compact(names)
}

// tryLoop lowers a loop, and reports false if a turn widened one of its types.
func (c *checker) tryLoop(s *syntax.For, carried []string, counter *rangeState) (settled bool) {
	start := make([]turnType, len(carried))
	for i, name := range carried {
		b, _ := c.env.get(name)
		start[i] = turnType{b.valueType, b.extent}
		if t, ok := c.turnTypes[s][name]; ok {
			start[i] = start[i].join(t)
		}
		b.extent = start[i].extent
		c.env.set(name, binding{value: c.save(name, c.convert(b.value, start[i].valueType), c.block)})
	}

	outer, state, loop := c.loop, &loopState{mark: c.env.mark()}, &ir.Loop{}
	c.loop = state
	exit := c.within(func() {
		if loop.Cond = c.loopCond(s, counter); loop.Cond != nil {
			state.breaks = c.endPath(state.mark, state.breaks)
		}
	})
	loop.Body = c.within(func() {
		if s.Counter != nil {
			c.bind(s.Counter, counter.next)
		}
		c.stmts(s.Body)
		state.continues = c.endPath(state.mark, state.continues)
	})
	c.env.rollBack(state.mark)
	c.merge(state.continues)
	loop.Post = c.within(func() {
		c.loopPost(s, counter)
		settled = c.endTurn(s, carried, start)
	})
	c.env.rollBack(state.mark)
	c.loop, c.unreachable = outer, false
	if !settled {
		return false
	}

	if len(state.breaks) == 0 {
		panic(syntax.Problemf(s.Span, "this loop never ends").Hintf("give it a condition or a break"))
	}
	c.merge(state.breaks)
	if loop.Cond != nil && len(state.breaks[0].end.Stmts) > 0 {
		// Values are converted on the way out, which C's condition has no place for.
		exit.Add(&ir.Branch{Break: true})
		loop.Body = &ir.Block{Stmts: []ir.Stmt{&ir.If{Cond: loop.Cond, Then: loop.Body, Else: exit}}}
		loop.Cond = nil
	}
	c.block.Add(loop)
	return true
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

func (c *checker) loopPost(s *syntax.For, counter *rangeState) {
	switch {
	case counter != nil:
		next := c.applyNamed("add", s.Span, counter.next, intConst(big.NewInt(1), s.Span))
		c.block.Add(&ir.Assign{Var: counter.next.expr.(*ir.Var), X: next.expr})
	case s.Post != nil:
		c.assign(s.Post)
	}
}

// endTurn converts the carried names back to the types that a turn starts with.
// If one does not fit, it notes the wider type and reports false.
func (c *checker) endTurn(s *syntax.For, carried []string, start []turnType) bool {
	settled := true
	for i, name := range carried {
		b, _ := c.env.get(name)
		if wider := start[i].join(turnType{b.valueType, b.extent}); wider != start[i] {
			c.turnTypes[s][name], settled = wider, false
		} else {
			b.extent = wider.extent
			c.save(name, c.convert(b.value, wider.valueType), c.block)
		}
	}
	return settled
}

func (c *checker) branch(s *syntax.Branch) {
	paths := &c.loop.continues
	if s.Break {
		paths = &c.loop.breaks
	}
	*paths = c.endPath(c.loop.mark, *paths)
	c.block.Add(&ir.Branch{Break: s.Break})
	c.unreachable = true
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has a gufunc's counted loops, whose counters can be reasoned about.

// counted is the header of one.
type counted struct {
	name     *syntax.Name // nil if it has no counter
	from, to ir.Affine
	down     bool
}

// openRange is a loop whose body is being checked.
type openRange struct {
	*ir.Range
	started int // by the checker's clock
}

// countOf returns the header of a loop whose Init has been checked, or nil if it is not counted.
func (c *checker) countOf(s *syntax.For) *counted {
	if s.Count != nil {
		count := c.expr(s.Count)
		if count.shape != nil {
			return &counted{name: s.Counter, to: count.shape[0]}
		}
		return &counted{name: s.Counter, to: unclamped(c.clamped(count, "the count of a loop"), zero)}
	}
	h := c.headerOf(s)
	if h == nil || max(h.step, -h.step) != 1 || c.uses.named(h.name.Text).escapes || c.argIndex(h.name.Text) >= 0 {
		return nil
	}
	first, isAffine := c.name(h.name).affine()
	if !isAffine || max(first.Const, -first.Const) > ir.MaxSize/2 { // clamping the bound must not end the loop early
		return nil
	}
	bound := c.expr(h.bound)
	if !bound.isInteger() || bound.shape != nil {
		return nil
	}
	end := c.clamped(bound, "").Shift(h.past)
	if h.step < 0 {
		return &counted{h.name, end, first.Shift(1), true}
	}
	return &counted{h.name, first, end, false}
}

// header is the three clauses of a loop whose counter takes equal steps towards an invariant bound.
type header struct {
	name  *syntax.Name
	step  int64
	bound syntax.Expr
	past  int64 // the bound plus this is the lowest value on the way down, or just above the highest on the way up
}

// stopsAtBound reports whether the counter's last value is the bound itself.
func (h *header) stopsAtBound() bool {
	return h.step == 1 && h.past == 0 || h.step == -1 && h.past == 1
}

// headerOf returns nil for any other loop.
func (c *checker) headerOf(s *syntax.For) *header {
	name, step := stepOf(s)
	cond, _ := s.Cond.(*syntax.Chain)
	isOneComparison := cond != nil && cond.Kind == syntax.Comparisons && len(cond.Ops) == 1
	if step == 0 || !isOneComparison || !isName(cond.Operands[0], name.Text) {
		return nil
	}
	past, approaches := map[string]int64{"<": 0, "<=": 1}[cond.Ops[0].Text]
	if step < 0 {
		past, approaches = map[string]int64{">": 1, ">=": 0}[cond.Ops[0].Text]
	}
	if !approaches || !c.isInvariant(s, name.Text, cond.Operands[1]) {
		return nil
	}
	return &header{name, step, cond.Operands[1], past}
}

func isName(e syntax.Expr, text string) bool {
	name, ok := e.(*syntax.Name)
	return ok && name.Text == text
}

// stepOf returns the counter of a loop with three clauses, and what each iteration adds to it if that is a
// small literal.
func stepOf(s *syntax.For) (*syntax.Name, int64) {
	assignsOneName := func(a *syntax.Assign) bool { return a != nil && len(a.Targets) == 1 && a.Places[0] == nil }
	if !assignsOneName(s.Init) || !assignsOneName(s.Post) {
		return nil, 0
	}
	name := s.Init.Targets[0]
	sum, _ := s.Post.Values[0].(*syntax.Chain)
	if sum == nil || len(sum.Ops) != 1 || s.Post.Targets[0].Text != name.Text || !isName(sum.Operands[0], name.Text) {
		return nil, 0
	}
	by, _ := sum.Operands[1].(*syntax.Number)
	if by == nil || by.Int == nil || by.Int.BitLen() > 32 {
		return nil, 0
	}
	return name, map[string]int64{"+": 1, "-": -1}[sum.Ops[0].Text] * by.Int.Int64()
}

// isInvariant reports whether a loop's body can change neither its counter nor its bound.
func (c *checker) isInvariant(s *syntax.For, counter string, bound syntax.Expr) bool {
	written := map[string]bool{}
	syntax.Visitor{Write: func(name *syntax.Name) { written[name.Text] = true }}.Walk(s.Body)
	invariant, measured := !written[counter], map[syntax.Expr]bool{}
	syntax.Visitor{
		Expr: func(e syntax.Expr) {
			call, ok := e.(*syntax.Call)
			if ok && slices.Contains([]string{"len", "size", "shape"}, call.Func.Text) && len(call.Args) > 0 {
				measured[call.Args[0]] = true
			}
		},
		Read: func(name *syntax.Name, _ *syntax.Assign) {
			b, _ := c.env.get(name.Text)
			invariant = invariant && name.Text != counter && !written[name.Text] && (reads(b.expr) == nil || measured[name])
		},
	}.WalkExpr(bound)
	return invariant
}

func hasBranch(stmts []syntax.Stmt) bool {
	return slices.ContainsFunc(stmts, func(stmt syntax.Stmt) bool {
		s, isIf := stmt.(*syntax.If)
		_, isBranch := stmt.(*syntax.Branch)
		return isBranch || isIf && (hasBranch(s.Then) || hasBranch(s.Else))
	})
}

// tryRange is tryLoop for a counted loop.
func (c *checker) tryRange(s *syntax.For, carried []string, header *counted) (settled bool) {
	start, name := c.startIteration(s, carried), "turn"
	if header.name != nil {
		name = header.name.Text
	}
	loop := &ir.Range{Counter: c.prover.Symbol(ir.Counter, name, header.from, header.to), Down: header.down}
	outer, state := c.loop, c.newLoopState(s)
	facts, whole := c.prover.Facts, c.wholeLoops
	if !hasBranch(s.Body) && !syntax.HasReturn(s.Body) {
		c.wholeLoops = append(slices.Clip(whole), loop.Counter)
	}
	c.loop, c.ranges = state, append(c.ranges, openRange{loop, c.tick()})
	loop.Done = *c.within(func() { state.breaks = c.endPath(state.mark, nil) })
	loop.Body = *c.within(func() {
		c.prover.Assume(loop.Counter.Trips().Shift(-1))
		if header.name != nil {
			c.rebind(header.name, integer(loop.Counter.Affine(), header.name.Span), nil)
		}
		c.stmts(s.Body)
		state.continues = c.endPath(state.mark, state.continues)
	})
	c.prover.Facts, c.wholeLoops = facts, whole
	c.ranges = c.ranges[:len(c.ranges)-1]
	c.env.rollBack(state.mark)
	c.merge(state.continues)
	loop.Post = *c.within(func() { settled = c.endIteration(s, carried, start) })
	c.env.rollBack(state.mark)
	c.loop, c.unreachable = outer, false
	if !settled {
		return false
	}
	c.merge(state.breaks)
	carriesName := slices.ContainsFunc(start, func(t carriedType) bool { return !t.lost })
	loop.Carries = loop.Carries || len(state.breaks) > 1 || carriesName
	c.block.Add(loop)
	return true
}

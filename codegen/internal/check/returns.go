package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// The IR has no return. One ends a path, as a break does, and the paths meet at the end of the function. If any
// statement lies between, the return sets a flag, and that statement runs only while the flag is clear.

// frame is a function that is being checked, or the body itself.
type frame struct {
	call  *syntax.Inlined // nil for the body
	outer *frame

	// The place where it starts.
	mark        envMark
	conditional int
	loop        *loopState
	ranges      int

	results  []value // of a return that every path reaches
	returns  []path  // otherwise
	count    int     // of the values of each of those
	fromLoop bool    // one of them leaves a loop

	returned *ir.Var                 // the flag, once it is needed
	parents  map[*ir.Block]*ir.Block // of the blocks that run only while it is clear
}

// run checks the statements of a call, or with a nil call those of the body, and returns any results.
func (c *checker) run(call *syntax.Inlined, stmts []syntax.Stmt) []value {
	f := &frame{
		call: call, outer: c.frame, mark: c.env.mark(), conditional: c.conditional, loop: c.loop, ranges: len(c.ranges),
	}
	block, first := c.block, len(c.block.Stmts)
	facts, bounds := c.prover.Facts, c.bounds
	c.frame = f
	c.stmts(stmts)
	if len(f.returns) > 0 {
		paths := c.endPath(f.mark, f.returns)
		c.block, c.conditional = block, f.conditional
		c.prover.Facts, c.bounds = facts, bounds
		f.setFlag(block, first)
		c.mergeReturns(paths)
	}
	c.frame, c.unreachable = f.outer, false
	return f.results
}

func (c *checker) returnStmt(s *syntax.Return) {
	f := c.frame
	if f.call == nil {
		c.storeOnLeaving(func(*deferred) bool { return true })
	}
	values := c.returnValues(s)
	if len(f.returns) == 0 && c.conditional == f.conditional {
		f.results, c.unreachable = values, true
		return
	}
	if len(f.returns) > 0 && len(values) != f.count {
		panic(syntax.UnequalReturns(s.Span, len(values), f.count))
	}
	f.count = len(values)
	c.bindResults(s, values)
	f.returns = c.endPath(f.mark, f.returns)
	if c.loop != f.loop {
		f.fromLoop = true
		c.block.Add(&ir.Branch{Break: true})
		for _, r := range c.ranges[f.ranges:] {
			r.Carries = true
		}
	}
	c.unreachable = true
}

func (c *checker) returnValues(s *syntax.Return) []value {
	if len(s.Values) != 1 {
		return c.operandsOf(s.Values)
	}
	if call, isCall := s.Values[0].(*syntax.Inlined); isCall {
		if results := c.inline(call); len(results) > 0 {
			return results
		}
		panic(syntax.Problemf(call.Span, "%s gives no result", call.Func.Name.Text))
	}
	if f := withParts(s.Values[0]); f != nil {
		return c.parts(f, s.Values[0].(*syntax.Call))
	}
	return c.operandsOf(s.Values)
}

// resultName returns the name that holds one of a function's results where its paths meet.
func (f *frame) resultName(i int) *syntax.Name {
	text := f.call.Func.Name.Text + "(...)"
	if f.count > 1 {
		text += fmt.Sprintf("[%d]", i)
	}
	return &syntax.Name{Span: f.call.Span, Text: text + f.call.Suffix}
}

func (c *checker) bindResults(s *syntax.Return, values []value) {
	results := &syntax.Assign{Places: make([]syntax.Expr, len(values))}
	for i := range values {
		results.Targets = append(results.Targets, c.frame.resultName(i))
	}
	for i, shared := range c.sharedBy(results, values) {
		name := results.Targets[i]
		c.rebind(name, values[i], shared)
		// Any other array may depend on the loop's counter.
		b, _ := c.env.get(name.Text)
		isWhole := b.view != nil && b.view.index == nil
		if c.loop == c.frame.loop || b.shape == nil || isWhole {
			continue
		}
		if c.isStored(b.shape) {
			c.env.set(name.Text, binding{value: c.storeAs(name.Text, b.value), born: c.tick()})
			continue
		}
		if !b.shape.isSmall() {
			panic(syntax.Problemf(s.Span, "this array cannot be returned from inside a loop").
				Hintf("break, and return it after the loop").Because(errNeedsMemory))
		}
		c.env.set(name.Text, binding{value: c.save(name.Text, b.value, c.block), born: c.tick()})
	}
}

// mergeReturns continues from the end of a frame, where its paths meet.
func (c *checker) mergeReturns(paths []path) {
	f := c.frame
	outlives := map[string]bool{}
	for i := range f.count {
		outlives[f.resultName(i).Text] = true
	}
	for _, p := range paths {
		maps.DeleteFunc(p.changes, func(name string, _ binding) bool { return !outlives[name] && !c.isOutput(name) })
	}
	if len(paths) == 1 && f.fromLoop {
		// A lone path would keep its values as they are, and one may be the loop's counter.
		paths = append(paths, path{paths[0].changes, paths[0].hazards, &ir.Block{}})
	}
	c.env.rollBack(f.mark)
	c.merge(paths)
	for i := range f.count {
		f.results = append(f.results, c.operand(f.resultName(i)))
	}
}

// skipIfReturned follows an if or a loop that has a return in it. What comes next must not run on that path.
func (c *checker) skipIfReturned(stmt syntax.Stmt) {
	f := c.frame
	_, isLoop := stmt.(*syntax.For)
	switch {
	case c.loop != f.loop && isLoop:
		c.block.Add(&ir.If{Cond: f.flag(), Then: &ir.Block{Stmts: []ir.Stmt{&ir.Branch{Break: true}}}, Else: &ir.Block{}})
	case c.loop == f.loop && !c.unreachable:
		// These blocks stand side by side, so that many returns do not nest.
		parent, rest := c.block, &ir.Block{}
		if f.parents[parent] != nil {
			parent = f.parents[parent]
		}
		parent.Add(&ir.If{Cond: ir.Not(f.flag()), Then: rest, Else: &ir.Block{}})
		f.parents[rest], c.block = parent, rest
		c.conditional++
	}
}

func (f *frame) flag() *ir.Var {
	if f.returned == nil {
		f.returned, f.parents = &ir.Var{Typed: typed(dtype.Bool), Name: "returned"}, map[*ir.Block]*ir.Block{}
	}
	return f.returned
}

// setFlag clears the flag at the place in a block where the frame starts, and has each return set it.
func (f *frame) setFlag(block *ir.Block, first int) {
	if f.returned == nil {
		return
	}
	block.Stmts = slices.Insert(block.Stmts, first, ir.Stmt(&ir.Assign{Var: f.returned, X: constant(no, dtype.Bool)}))
	for _, p := range f.returns {
		p.end.Add(&ir.Assign{Var: f.returned, X: constant(yes, dtype.Bool)})
	}
}

// isCertain reports whether reaching a function's call is enough to reach the place. For the prelude, that is the
// user's call. For a user's function, the whole body must reach it.
func (c *checker) isCertain() bool {
	conditional := 0
	for f := c.frame; f.call != nil && f.call.Func.BuiltIn(); f = f.outer {
		conditional = f.conditional
	}
	return c.conditional == conditional
}

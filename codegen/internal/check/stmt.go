package check

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

func (c *checker) stmts(list []syntax.Stmt) {
	outer := c.rest
	c.rest = new([]syntax.Stmt)
	defer func() { c.rest = outer }()
	for i, stmt := range list {
		switch {
		case !c.unreachable:
		case c.inFunction():
			return // a condition that was decided leads away from here
		default:
			panic(syntax.NeverReached(stmt))
		}
		if !c.inFunction() {
			c.topStart = stmt.Pos().Start
		}
		c.statement, c.evaluated = stmt.Pos(), nil
		*c.rest = list[i+1:]
		at := c.body.Outermost(stmt.Pos())
		first, returns := len(c.block.Stmts), len(c.frame.returns)
		clear(c.copies)
		c.storeBefore(stmt)
		if c.stmt(stmt) && len(c.frame.returns) > returns {
			c.notePlaces(first, at)
			c.skipIfReturned(stmt)
			first = len(c.block.Stmts)
		}
		c.storeAfter()
		c.notePlaces(first, at)
	}
}

// stmt checks one, and reports whether it becomes an if or a loop.
func (c *checker) stmt(stmt syntax.Stmt) (branches bool) {
	switch s := stmt.(type) {
	case *syntax.Assign:
		c.assign(s)
	case *syntax.If:
		return c.ifStmt(s)
	case *syntax.For:
		c.forStmt(s)
		return true
	case *syntax.Branch:
		c.branch(s)
	case *syntax.Assert:
		c.assertStmt(s)
	case *syntax.Return:
		c.returnStmt(s)
	case *syntax.CallStmt:
		c.callStmt(s)
	}
	return false
}

func (c *checker) assign(s *syntax.Assign) {
	c.refuseIndexedNumbers(s)
	values := c.results(s)
	if len(values) != len(s.Targets) {
		panic(syntax.Problemf(s.Span, "cannot assign %s to %s", count(len(values), "value"), count(len(s.Targets), "name")))
	}
	for i := range s.Targets {
		if !c.canHoldStatic(s, i) {
			values[i] = c.asValue(values[i])
		}
	}
	shared := c.sharedBy(s, values)
	if len(values) > 1 {
		for i, v := range values {
			if !c.staysView(s, i, v) {
				values[i] = c.materialize(v)
			}
		}
	}
	born := c.tick()
	for done, i := range c.orderOfTargets(s) {
		target := s.Targets[i]
		if done > 0 && values[i].shape != nil {
			at := s.Values[min(i, len(s.Values)-1)]
			c.checkFresh(reading{&syntax.Name{Span: at.Pos(), Text: c.textOf(at)}, binding{value: values[i], born: born}})
		}
		if isRebound(s, i) {
			c.rebind(target, values[i], shared[i])
		} else {
			c.update(target, s.Places[i], values[i])
		}
	}
}

// orderOfTargets puts the output arrays last if no target has an index, so that their stores can wait for the
// other names.
func (c *checker) orderOfTargets(s *syntax.Assign) (order []int) {
	hasPlaces := slices.ContainsFunc(s.Places, func(place syntax.Expr) bool { return place != nil })
	var last []int
	for i, target := range s.Targets {
		if !hasPlaces && c.arrays[target.Text] != nil {
			last = append(last, i)
		} else {
			order = append(order, i)
		}
	}
	return append(order, last...)
}

// rebind is target = v, after which the given names share its elements.
func (c *checker) rebind(target *syntax.Name, v value, shared []string) {
	c.reshare(target.Text, shared)
	c.noteShadowing(target)
	if c.arrays[target.Text] != nil {
		c.assignOutput(target, v, true)
	} else {
		c.bind(target, v)
	}
}

// update changes all of a name's elements to v, as += does, or else those at a place.
func (c *checker) update(target *syntax.Name, place syntax.Expr, v value) {
	name := target.Text
	b, _ := c.env.get(name)
	switch {
	case place == nil && c.arrays[name] != nil:
		c.assignOutput(target, v, false)
		if c.deferredTo(name) == nil {
			c.noteChange(name, c.arrays[name])
		} else {
			c.noteChange(name, nil)
		}
	case place != nil || writesThrough(name, b):
		part := c.placeOf(cmp.Or(place, syntax.Expr(target)))
		c.write(part, v)
		c.noteChange(name, part.view.storage)
	default:
		c.bind(target, v)
		c.noteChange(name, nil)
	}
}

// results checks the right side of an assignment, which may be one call with several results.
func (c *checker) results(s *syntax.Assign) []value {
	if len(s.Values) == 1 && len(s.Targets) > 1 {
		if f := withParts(s.Values[0]); f != nil {
			return c.parts(f, s.Values[0].(*syntax.Call))
		}
		return c.severalValues(s.Values[0], len(s.Targets))
	}
	values := make([]value, len(s.Values))
	for i, e := range s.Values {
		if i < len(s.Targets) && c.canHoldStatic(s, i) {
			values[i] = c.operand(e)
		} else {
			values[i] = c.expr(e)
		}
	}
	return values
}

// withParts returns the function of the table that an expression calls, if it has several results.
func withParts(e syntax.Expr) *builtin.Function {
	if call, isCall := e.(*syntax.Call); isCall {
		if f := builtin.Named(call.Func.Text); f != nil && f.Parts != nil {
			return f
		}
	}
	return nil
}

func (c *checker) parts(f *builtin.Function, call *syntax.Call) []value {
	args := c.operands(f, call)
	for i, arg := range args {
		args[i] = c.materialize(arg)
	}
	results := make([]value, len(f.Parts))
	for i, part := range f.Parts {
		results[i] = c.apply(part, args, call.Span, call.Func)
		results[i].extent = widest(args)
	}
	return results
}

// bind assigns a value to a name.
func (c *checker) bind(target *syntax.Name, v value) {
	name := target.Text
	i := c.argIndex(name)
	v.sources = nil
	switch {
	case i < 0 && name == discard:
		c.materialize(v) // it can still fault
		return
	case slices.Contains(c.Dims, name):
		panic(syntax.Problemf(target.Span, "cannot assign to %q, which is a core dimension", name).Hintf("use a new name"))
	case i >= 0 && !c.Args[i].Out:
		panic(syntax.Problemf(target.Span, "cannot assign to input %q", name).
			Hintf("use a new name, or put %s after the arrow too, to update it in place", name))
	}
	if v.isStatic() {
		c.env.set(name, binding{value: v})
		return
	}
	if t, given := c.storeTypes[name]; given {
		v = c.store(name, v, t, c.uses.named(name).read)
	} else if i >= 0 && c.Args[i].TypeVar != "" && c.typeVars == nil {
		v = c.convert(v, valueType{})
	}
	if v.shape != nil {
		c.bindArray(name, v)
		return
	}
	known := c.formulaFor(v)
	if !v.isSettled() {
		v = c.save(name, v, c.block)
	}
	c.env.set(name, binding{value: v, formula: known})
}

// ifStmt reports false if its condition is decided.
func (c *checker) ifStmt(s *syntax.If) (branches bool) {
	cond := c.conditionValue(s.Cond)
	switch truth, isDecided := c.decided(cond); {
	case isDecided && truth:
		c.stmts(s.Then)
	case isDecided:
		c.stmts(s.Else)
	default:
		c.bothSides(s, c.truth(cond))
		return true
	}
	return false
}

func (c *checker) bothSides(s *syntax.If, cond ir.Expr) {
	stmt, known := &ir.If{Cond: cond}, c.formulaOf(cond)
	mark := c.env.mark()
	var paths []path
	facts, after := c.prover.Facts, c.prover.Facts
	side := func(list []syntax.Stmt, truth bool) *ir.Block {
		return c.within(func() {
			defer c.takeSide(known, truth)()
			c.addFacts(stmt.Cond, truth)
			c.stmts(list)
			if !c.unreachable {
				after = c.prover.Facts
			}
			c.prover.Facts = facts
			paths = c.endPath(mark, paths)
			c.env.rollBack(mark)
			c.unreachable = false
		})
	}
	stmt.Then, stmt.Else = side(s.Then, true), side(s.Else, false)
	if len(paths) == 1 {
		c.prover.Facts = after
	}
	c.block.Add(stmt)
	c.mergeSides(known, paths)
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has the assignments that write to an array's memory.

// refuseIndexedNumbers refuses Numba's out[0] = ..., for an output that has no core.
func (c *checker) refuseIndexedNumbers(s *syntax.Assign) {
	for i, target := range s.Targets {
		if s.Places[i] != nil && c.isOutput(target.Text) && !c.Args[c.argIndex(target.Text)].Array {
			panic(syntax.Problemf(s.Places[i].Pos(),
				"output %q has no core dimension, so it is one number and has no elements to assign", target.Text).
				Hintf("write just %s, with no index", target.Text))
		}
	}
}

// writesThrough reports whether a name is a view of memory that another name has too, so that += changes that.
func writesThrough(name string, b binding) bool {
	return !b.partial && b.view != nil && b.view.writable && (b.view.Var.Name != name || b.view.isShared)
}

func (c *checker) placeOf(expr syntax.Expr) value {
	switch e := expr.(type) {
	case *syntax.Index:
		place := c.index(c.placeOf(e.X), e)
		if place.view == nil {
			panic(syntax.Problemf(e.Span, "an array of indices cannot be assigned through").
				Hintf("write a loop, as in for k := range len(i) { y[i[k]] = x[k] }"))
		}
		return place
	case *syntax.Call:
		return c.transposed(c.placeOf(e.Args[0]))
	}
	name := expr.(*syntax.Name)
	v := c.name(name)
	switch {
	case v.shape == nil:
	case v.view == nil:
		panic(syntax.Problemf(name.Span, "%q has no memory to write to", name.Text).
			Hintf(notKeptHint))
	case !v.view.writable:
		panic(assignsInput(name, v.view.Var.Name))
	case !v.view.isLocal() && c.deferredTo(v.view.Var.Name) != nil:
		panic(viewOfReassigned(name, v.view.Var.Name))
	}
	return v
}

func assignsInput(through *syntax.Name, input string) syntax.Problem {
	return syntax.Problemf(through.Span, "cannot assign to input %q", input).
		Hintf("work on an output or a copy, or put %s after the arrow too, to update it in place", input)
}

// write assigns v to a place.
func (c *checker) write(place, v value) {
	s := place.view.storage
	c.stores++
	target := c.fit(place.shape, v)
	v.expr = c.storable(v, s)
	if s.isInThread() {
		for _, r := range c.ranges {
			r.Carries = r.Carries || s.rebound < r.started
		}
	}
	c.fill(place.view, target, v)
}

// fill stores v, which has the storage's type, as if all of it were computed first.
func (c *checker) fill(to *view, s shape, v value) {
	to.written = c.tick()
	to.hasDraws = to.hasDraws || v.mayBeUniform
	if !hasLeaves(v.expr) && len(s) == 0 {
		c.block.Add(&ir.Store{Access: ir.Access{Array: to.Array, Index: to.place(nil)}, X: v.expr})
		return
	}
	if c.arrange(len(s), func() bool { return c.storeLoops(to, s, v.expr) }) {
		return
	}
	v.shape = s
	v.valueType = valueType{DType: v.expr.Type()}
	if c.hasMemory(s) {
		c.fill(to, s, c.copied(v))
		return
	}
	kept, ok := c.storeBounded("t", v)
	if !ok {
		panic(syntax.Problemf(v.at, "this reads elements of %q that the assignment has by then overwritten", to.Var.Name).
			Hintf(notKeptHint))
	}
	c.fill(to, s, kept)
}

// storeLoops builds them in the current nesting, and reports whether they read nothing that they have written.
func (c *checker) storeLoops(to *view, s shape, x ir.Expr) bool {
	axes, index := make([]int, len(s)), make([]ir.Affine, len(s))
	for i := range axes {
		axes[i] = (i + len(s) - c.nesting.rotation) % len(s)
	}
	var loops []*ir.Range
	store := &ir.Store{}
	c.addLoops(s, axes, index, func(axis int) *ir.Range {
		loop := &ir.Range{Down: c.nesting.down>>axis&1 != 0, Carries: to.isInThread(), Elements: true}
		loops = append(loops, loop)
		return loop
	}, func() {
		*store = ir.Store{Access: ir.Access{Array: to.Array, Index: to.place(index)}, X: c.at(x, index)}
		c.block.Add(store)
	})
	safe, block := true, c.block
	for depth := range len(loops) + 1 {
		for _, stmt := range block.Stmts {
			if depth < len(loops) && stmt == ir.Stmt(loops[depth]) {
				block = &loops[depth].Body
				continue
			}
			ir.Accesses(stmt, func(load *ir.Access, stores bool) {
				safe = safe && (stores || load.Array != to.Array || c.isUnwritten(load.Index, store.Index, loops[:depth]))
			})
		}
	}
	return safe
}

// isUnwritten reports whether a load inside some of a store's loops misses what their earlier iterations stored.
func (c *checker) isUnwritten(load, store []ir.Affine, loops []*ir.Range) bool {
	if len(loops) == 0 {
		return true
	}
	for axis, fixed := range store {
		if fixed.Level() < loops[0].Counter.Level && (c.prover.Less(load[axis], fixed) || c.prover.Less(fixed, load[axis])) {
			return true
		}
	}
	if !isStrided(store, loops) {
		return shape(load).equal(store)
	}
	for _, loop := range loops {
		axis := slices.IndexFunc(store, func(a ir.Affine) bool { return a.Times(loop.Counter) != 0 })
		if axis < 0 {
			continue // it has at most one iteration
		}
		ahead := load[axis].Minus(store[axis]).Scale(loop.Direction())
		if store[axis].Times(loop.Counter) < 0 {
			ahead = ahead.Scale(-1)
		}
		if c.prover.Proves(ahead.Shift(-1)) {
			return true
		}
		if !c.prover.Proves(ahead) {
			return false
		}
	}
	return true
}

// isStrided reports whether each axis of an index moves with at most one loop, and in equal steps. One through
// a reshape may not.
func isStrided(index []ir.Affine, loops []*ir.Range) bool {
	return !slices.ContainsFunc(index, func(a ir.Affine) bool {
		first := slices.IndexFunc(a.Terms, func(t ir.Term) bool { return t.Level >= loops[0].Counter.Level })
		return first >= 0 && (first < len(a.Terms)-1 || a.Terms[first].Kind != ir.Counter)
	})
}

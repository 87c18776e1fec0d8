package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

// This file builds the loops of one statement that has arrays in it.

// scope is a block that is being filled. It joins its parent only when it is complete, so what is
// added to the parent meanwhile comes before it.
type scope struct {
	block *ir.Block
	first int // the ID of its first symbol
	loop  *ir.Range
	known map[sharedKey]ir.Expr

	isBranch    bool
	isBarrier   bool    // its condition is on numbers, so proofs inside may rest on it
	guard       ir.Expr // that condition, if it can be evaluated outside the loops
	guardsIndex bool    // its condition keeps an index in range
}

type sharedKey struct {
	leaf  ir.Expr
	index string
}

// nesting is one way to arrange a statement's loops.
type nesting struct {
	rotation  int  // how many of the target's last axes go outermost
	down      uint // the target's axes that are walked backwards
	flipFolds bool // reductions have their last axis outermost
}

func (c *checker) open(s *scope, build func()) *ir.Block {
	outer := c.block
	s.block, s.first = &ir.Block{}, c.prover.NextID()
	c.scopes, c.block = append(slices.Clip(c.scopes), s), s.block
	c.conditional++
	build()
	c.conditional--
	c.scopes, c.block = c.scopes[:len(c.scopes)-1], outer
	return s.block
}

// addLoop adds a loop from one index up to but not another.
func (c *checker) addLoop(from, to ir.Affine, loop *ir.Range, build func(i ir.Affine)) {
	s := &scope{loop: loop}
	loop.Body = *c.open(s, func() {
		loop.Counter = c.prover.Symbol(ir.Counter, string(rune('i'+min(len(c.scopes)-2, 2))), from, unclamped(to, from))
		build(loop.Counter.Affine())
	})
	c.block.Add(loop)
}

// addLoops adds a loop for each of some axes, from the outermost, and puts its counter in index.
func (c *checker) addLoops(s shape, axes []int, index []ir.Affine, newLoop func(axis int) *ir.Range, build func()) {
	switch {
	case len(axes) == 0:
		build()
	case s[axes[0]].Is(1):
		index[axes[0]] = zero
		c.addLoops(s, axes[1:], index, newLoop, build)
	default:
		c.program.HasLargeArrays = c.program.HasLargeArrays || s.isLarge()
		c.addLoop(zero, s[axes[0]], newLoop(axes[0]), func(i ir.Affine) {
			index[axes[0]] = i
			c.addLoops(s, axes[1:], index, newLoop, build)
		})
	}
}

// arrange tries ways to nest the loops over a target of some rank, and adds the one that repeats
// the least work. The build reports whether its way is right; arrange, whether any was.
func (c *checker) arrange(rank int, build func() bool) bool {
	before := *c.program
	try := func(n nesting) (block *ir.Block, ok bool) {
		*c.program = before
		c.nesting, c.repeatedWork = n, 0
		block = c.open(&scope{}, func() { ok = build() })
		return block, ok
	}
	var best *nesting
	minRepeated := 0
	for way := range 2 * max(rank, 1) << min(rank, 3) {
		n := nesting{way / 2 % max(rank, 1), uint(way / 2 / max(rank, 1)), way%2 == 1}
		block, ok := try(n)
		if ok && c.repeatedWork == 0 {
			c.block.Stmts = append(c.block.Stmts, block.Stmts...)
			return true
		}
		if ok && (best == nil || c.repeatedWork < minRepeated) {
			best, minRepeated = &n, c.repeatedWork
		}
	}
	if best == nil {
		*c.program = before
		return false
	}
	block, _ := try(*best)
	c.block.Add(block)
	return true
}

// evaluate computes a value that has no axes left.
func (c *checker) evaluate(v value) value {
	lazy := v.expr
	c.guarded(func() {
		c.arrange(0, func() bool {
			v.expr = c.at(lazy, nil)
			if reads(lazy) != nil {
				v.expr = c.asVariable(v.expr)
			}
			return true
		})
	})
	return v.detached()
}

// share has an array compute each element once, and outside the loops that it does not depend on.
func (c *checker) share(v value, isCostly bool, compute func(index []ir.Affine) ir.Expr) {
	leaf := v.expr.(*element)
	leaf.at = func(index []ir.Affine) (x ir.Expr) {
		key := sharedKey{leaf, prove.Key(index...)}
		for _, s := range c.scopes {
			if x := s.known[key]; x != nil {
				return x
			}
		}
		depth, guards, keeper := c.outermost(leaf, index)
		for _, s := range c.scopes[:depth+1] {
			movesWithLoop := func(a ir.Affine) bool { return a.Times(s.loop.Counter) != 0 }
			if isCostly && s.loop != nil && !slices.ContainsFunc(index, movesWithLoop) {
				c.repeatedWork++
			}
		}
		c.outAt(depth, func() {
			if guards == nil {
				x = c.asVariable(compute(index))
				return
			}
			then := c.open(&scope{isBranch: true, isBarrier: true}, func() { x = c.asVariable(compute(index)) })
			c.block.Add(&ir.If{Cond: allOf(guards), Then: then, Else: &ir.Block{}})
		})
		if keeper.known == nil {
			keeper.known = map[sharedKey]ir.Expr{}
		}
		keeper.known[key] = x
		return x
	}
}

func (c *checker) asVariable(x ir.Expr) ir.Expr {
	if _, isVar := x.(*ir.Var); isVar {
		return x
	}
	return c.intoTemporary(x)
}

// outermost finds the scope where an element can first be computed, the conditions that it
// needs there, and the scope throughout which it is then known.
func (c *checker) outermost(leaf *element, index []ir.Affine) (depth int, guards []ir.Expr, keeper *scope) {
	for depth = len(c.scopes) - 1; depth > 0 && c.scopes[depth].first > level(index); depth-- {
		s := c.scopes[depth]
		if s.guard != nil {
			guards = slices.Insert(guards, 0, s.guard)
			if keeper == nil {
				keeper = s
			}
		} else if s.isBarrier || s.isBranch && leaf.faults || s.guardsIndex && !c.isInRange(index, leaf.shape) {
			break
		}
	}
	if keeper == nil {
		keeper = c.scopes[depth]
	}
	return depth, guards, keeper
}

func level(index []ir.Affine) int {
	latest := -1
	for _, a := range index {
		latest = max(latest, a.Level())
	}
	return latest
}

// outAt builds in one of the outer scopes.
func (c *checker) outAt(depth int, build func()) {
	scopes, block := c.scopes, c.block
	c.scopes, c.block = scopes[:depth+1], scopes[depth].block
	build()
	c.scopes, c.block = scopes, block
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file proves that integers are not negative. A fact is an integer that is known not to
// be. Failing to find a proof costs only a check when the kernel runs.

const (
	maxFacts = 12
	maxSteps = 200 // of one proof
)

// claim is the facts that a condition gives where it is false, and where it is true.
type claim struct{ ifFalse, ifTrue []ir.Affine }

// know adds facts. The list is never changed in place, so a scope ends by restoring it.
func (c *checker) know(facts ...ir.Affine) {
	for _, fact := range facts {
		if fact.IsConst() || c.proves(fact) {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(c.facts), func(old ir.Affine) bool { return slices.Equal(old.Terms, fact.Terms) })
		kept = append(kept, fact)
		c.facts = kept[max(0, len(kept)-maxFacts):]
	}
}

// knowing adds what a condition's truth gives.
func (c *checker) knowing(cond ir.Expr, truth bool) {
	if logic, ok := cond.(*ir.Logic); ok && logic.And == truth {
		for _, arg := range logic.Args {
			c.knowing(arg, truth)
		}
	} else if truth {
		c.know(c.claims[cond].ifTrue...)
	} else {
		c.know(c.claims[cond].ifFalse...)
	}
}

// noteClaim records what a comparison says about its operands.
func (c *checker) noteClaim(f *builtin.Function, args []value, cond ir.Expr) {
	a, b, ok := affines(args)
	if !ok || f.Rule != builtin.Comparison {
		return
	}
	less, atMost, atLeast, more := below(a, b), b.Minus(a), a.Minus(b), below(b, a)
	equal, unequal := []ir.Affine{atMost, atLeast}, []ir.Affine(nil)
	if c.proves(atMost) {
		unequal = []ir.Affine{less}
	} else if c.proves(atLeast) {
		unequal = []ir.Affine{more}
	}
	either := func(ifFalse, ifTrue ir.Affine) claim { return claim{[]ir.Affine{ifFalse}, []ir.Affine{ifTrue}} }
	c.claims[cond] = map[string]claim{
		"<": either(atLeast, less), "<=": either(more, atMost), ">": either(atMost, more), ">=": either(less, atLeast),
		"==": {unequal, equal}, "!=": {equal, unequal},
	}[f.Operator]
}

func (c *checker) proves(a ir.Affine) bool {
	if a.IsConst() {
		return a.Const >= 0
	}
	// Most are settled by one fact, or by dimensions not being negative.
	if a.Const >= 0 && !slices.ContainsFunc(a.Terms, func(t ir.Term) bool { return t.Kind != ir.Dimension || t.Times < 0 }) {
		return true
	}
	for _, fact := range c.facts {
		if a.Const >= fact.Const && slices.Equal(a.Terms, fact.Terms) {
			return true
		}
	}
	steps := maxSteps
	return holds(a, c.facts, &steps)
}

func (c *checker) provesEqual(a, b ir.Affine) bool {
	return c.proves(a.Minus(b)) && c.proves(b.Minus(a))
}

// holds eliminates a's symbols from the latest, which nothing else in a depends on.
func holds(a ir.Affine, facts []ir.Affine, steps *int) bool {
	if a.IsConst() {
		return a.Const >= 0
	}
	if *steps--; *steps < 0 || !a.Modest() {
		return false
	}
	last := a.Terms[len(a.Terms)-1]
	if last.Kind == ir.Dimension && last.Times > 0 && holds(ir.Affine{Const: a.Const, Terms: a.Terms[:len(a.Terms)-1]}, facts, steps) {
		return true
	}
	follows := func(fact ir.Affine) bool {
		if fact.IsConst() || !fact.Modest() {
			return false
		}
		if slices.Equal(a.Terms, fact.Terms) {
			return a.Const >= fact.Const
		}
		t := fact.Terms[len(fact.Terms)-1]
		scale := max(t.Times, -t.Times)
		return t.Symbol == last.Symbol && (t.Times > 0) == (last.Times > 0) &&
			holds(a.Scale(scale).PlusTimes(fact, -max(last.Times, -last.Times)).Shift(scale-1), facts, steps)
	}
	if slices.ContainsFunc(bounds(last.Symbol), follows) || slices.ContainsFunc(facts, follows) {
		return true
	}
	either := func(x, y, picksX ir.Affine) bool {
		return x.Modest() && y.Modest() && holds(a.Replace(last.Symbol, x), append(slices.Clip(facts), picksX), steps) &&
			holds(a.Replace(last.Symbol, y), append(slices.Clip(facts), below(picksX, zero)), steps)
	}
	switch last.Kind {
	case ir.Least:
		return either(last.A, last.B, last.B.Minus(last.A))
	case ir.Greatest:
		return either(last.A, last.B, last.A.Minus(last.B))
	case ir.Wrapped:
		return either(last.A, last.A.Plus(last.B), last.A)
	}
	return false
}

// bounds returns the facts that a symbol's kind gives.
func bounds(symbol *ir.Symbol) []ir.Affine {
	if symbol.Kind == ir.Dimension || symbol.Kind == ir.Wrapped {
		return nil
	}
	s, a, b := symbol.Affine(), symbol.A, symbol.B
	switch symbol.Kind {
	case ir.Least:
		return []ir.Affine{a.Minus(s), b.Minus(s)}
	case ir.Greatest:
		return []ir.Affine{s.Minus(a), s.Minus(b)}
	case ir.Quotient:
		return []ir.Affine{a.Minus(s.Scale(b.Const)), below(a, s.Shift(1).Scale(b.Const))}
	}
	return []ir.Affine{s.Minus(a), below(s, b)}
}

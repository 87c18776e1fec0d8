// Package prove shows that integers made of a gufunc's sizes and counters are not negative, which
// is how an index is known to be in range. It is sound but not complete: failing to find a proof
// costs only a check when the kernel runs.
package prove

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

const (
	maxFacts = 12
	maxSteps = 200 // of one proof
)

// Prover has the symbols of one body, and what is known of them. The zero Prover is ready to use.
type Prover struct {
	// Facts are integers that are known not to be negative. The list is never changed in place,
	// so a scope ends by restoring it.
	Facts []ir.Affine

	nextID  int
	derived map[string]*ir.Symbol
	factors map[string][2]ir.Affine // see NoteFactors
	values  map[string]ir.Affine    // see NoteValue
}

// Below returns what is not negative just where a < b.
func Below(a, b ir.Affine) ir.Affine { return b.Minus(a).Shift(-1) }

// Assume adds facts. Only the latest few are kept.
func (p *Prover) Assume(facts ...ir.Affine) {
	for _, fact := range facts {
		if fact.IsConst() || p.Proves(fact) {
			continue
		}
		isWeaker := func(old ir.Affine) bool { return slices.Equal(old.Terms, fact.Terms) }
		kept := append(slices.DeleteFunc(slices.Clone(p.Facts), isWeaker), fact)
		p.Facts = kept[max(0, len(kept)-maxFacts):]
	}
}

// Proves reports whether it finds a proof that a is not negative.
func (p *Prover) Proves(a ir.Affine) bool {
	if a.IsConst() {
		return a.Const >= 0
	}
	// Most are settled by one fact, or by dimensions not being negative.
	mayBeNegative := func(t ir.Term) bool { return t.Kind != ir.Dimension || t.Times < 0 }
	if a.Const >= 0 && !slices.ContainsFunc(a.Terms, mayBeNegative) {
		return true
	}
	for _, fact := range p.Facts {
		if a.Const >= fact.Const && slices.Equal(a.Terms, fact.Terms) {
			return true
		}
	}
	return (&search{prover: p}).holds(a, p.Facts)
}

// AtMost reports whether it finds a proof that a <= b.
func (p *Prover) AtMost(a, b ir.Affine) bool { return p.Proves(b.Minus(a)) }

// Less reports whether it finds a proof that a < b.
func (p *Prover) Less(a, b ir.Affine) bool { return p.Proves(Below(a, b)) }

// Equal reports whether it finds a proof that a == b.
func (p *Prover) Equal(a, b ir.Affine) bool { return p.AtMost(b, a) && p.AtMost(a, b) }

// Always is [Prover.Proves] with no facts, so its answer is the same throughout a body.
func Always(a ir.Affine) bool { return new(search).holds(a, nil) }

// search is one attempt at a proof.
type search struct {
	prover *Prover // which makes the products that a step needs. Without one, such steps are left out.
	steps  int
}

// holds eliminates a's symbols from the latest, which nothing else in a depends on.
func (s *search) holds(a ir.Affine, facts []ir.Affine) bool {
	if a.IsConst() {
		return a.Const >= 0
	}
	s.steps++
	if s.steps > maxSteps || !a.Modest() {
		return false
	}
	last := lastTerm(a)
	rest := ir.Affine{Const: a.Const, Terms: a.Terms[:len(a.Terms)-1]}
	if last.Kind == ir.Dimension && last.Times > 0 && s.holds(rest, facts) {
		return true
	}
	follows := func(fact ir.Affine) bool { return s.followsFrom(a, fact, facts) }
	if slices.ContainsFunc(bounds(last.Symbol), follows) || slices.ContainsFunc(facts, follows) {
		return true
	}
	// The symbol is x where picksX is not negative, and otherwise y.
	inBothCases := func(x, y, picksX ir.Affine) bool {
		return x.Modest() && y.Modest() &&
			s.holds(a.Replace(last.Symbol, x), append(slices.Clip(facts), picksX)) &&
			s.holds(a.Replace(last.Symbol, y), append(slices.Clip(facts), Below(picksX, ir.Fixed(0))))
	}
	switch last.Kind {
	case ir.Min:
		return inBothCases(last.A, last.B, last.B.Minus(last.A))
	case ir.Max:
		return inBothCases(last.A, last.B, last.A.Minus(last.B))
	case ir.Wrapped:
		return inBothCases(last.A, last.A.Plus(last.B), last.A)
	case ir.Product:
		return s.holdsOfProduct(a, facts)
	}
	return divides(last.Symbol) && s.holdsOfDivision(a, last.Symbol, facts)
}

// followsFrom uses one fact to eliminate a's latest symbol, and goes on with what is left.
func (s *search) followsFrom(a, fact ir.Affine, facts []ir.Affine) bool {
	if fact.IsConst() || !fact.Modest() {
		return false
	}
	if slices.Equal(a.Terms, fact.Terms) {
		return a.Const >= fact.Const
	}
	own, given := lastTerm(a), lastTerm(fact)
	if given.Symbol != own.Symbol || (given.Times > 0) != (own.Times > 0) {
		return false
	}
	// An integer whose multiple by scale is above -scale is not negative.
	scale := abs(given.Times)
	return s.holds(a.Scale(scale).PlusTimes(fact, -abs(own.Times)).Shift(scale-1), facts)
}

func lastTerm(a ir.Affine) ir.Term { return a.Terms[len(a.Terms)-1] }

func abs(n int64) int64 { return max(n, -n) }

// bounds returns the facts that a symbol's kind gives.
func bounds(symbol *ir.Symbol) []ir.Affine {
	s := symbol.Affine()
	a, b := symbol.A, symbol.B
	switch symbol.Kind {
	case ir.Dimension, ir.Wrapped, ir.Product:
		return nil
	case ir.Remainder:
		return []ir.Affine{s}
	case ir.Min:
		return []ir.Affine{a.Minus(s), b.Minus(s)}
	case ir.Max:
		return []ir.Affine{s.Minus(a), s.Minus(b)}
	case ir.Quotient:
		if !b.IsConst() {
			return nil
		}
		return []ir.Affine{a.Minus(s.Scale(b.Const)), Below(a, s.Shift(1).Scale(b.Const))}
	}
	return []ir.Affine{s.Minus(a), Below(s, b)}
}

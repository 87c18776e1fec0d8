package prove

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

// This file finds how much memory an array needs whose size changes with a counter or with the data.

const (
	maxClips = 6  // minimums and maximums that are looked through
	maxWidth = 64 // that is a better bound for being constant, even where the array is shorter
)

// NoteFactors keeps the sizes that one is the product of, since multiplying them out hides their bounds.
func (p *Prover) NoteFactors(product, a, b ir.Affine) {
	if p.factors == nil {
		p.factors = map[string][2]ir.Affine{}
	}
	if !product.Uniform() && !product.Equal(a) && !product.Equal(b) {
		p.factors[Key(product)] = [2]ir.Affine{a, b}
	}
}

// NoteValue keeps what an opaque symbol stands for, for its bounds.
func (p *Prover) NoteValue(symbol, value ir.Affine) {
	if p.values == nil {
		p.values = map[string]ir.Affine{}
	}
	p.values[Key(symbol)] = value
}

// UpperBound returns an integer that the host knows and that a cannot pass, if it finds one.
func (p *Prover) UpperBound(a ir.Affine) (ir.Affine, bool) {
	if factors, isProduct := p.factors[Key(a)]; isProduct {
		first, okFirst := p.UpperBound(factors[0])
		second, okSecond := p.UpperBound(factors[1])
		if okFirst && okSecond && CanMultiply(first, second) {
			return p.Product(p.Max(first, ir.Affine{}), p.Max(second, ir.Affine{})), true
		}
	}

	// Bounding each term alone loses that i cancels in the length of x[i:i+w].
	largest, ok := p.bound(a, true)
	for _, width := range unclipped(a, maxClips) {
		switch {
		case ok && p.AtMost(largest, width) || p.Less(width, ir.Affine{}) || !p.isAtMostIfNotNegative(a, width):
		case width.IsConst() && width.Const <= maxWidth:
			return width, true
		case ok: // a negative width leaves the bound as it was
			largest = p.Min(largest, p.Wrapped(p.Max(width, ir.Fixed(-1)), largest.Shift(1)))
		case p.Proves(width):
			largest, ok = width, true
		}
	}
	return largest, ok
}

// unclipped takes either side of each minimum and maximum in a, and lists the results that the host knows.
func unclipped(a ir.Affine, clips int) []ir.Affine {
	if a.Uniform() {
		return []ir.Affine{a}
	}
	i := len(a.Terms) - 1
	for a.Terms[i].Uniform {
		i--
	}
	switch s := a.Terms[i].Symbol; {
	case clips == 0 || !a.Modest():
	case s.Kind == ir.Wrapped:
		return unclipped(a.Replace(s, s.A), clips)
	case s.Kind == ir.Min || s.Kind == ir.Max:
		return append(unclipped(a.Replace(s, s.A), clips-1), unclipped(a.Replace(s, s.B), clips-1)...)
	}
	return nil
}

func (p *Prover) isAtMostIfNotNegative(a, limit ir.Affine) bool {
	defer func(facts []ir.Affine) { p.Facts = facts }(p.Facts)
	p.Assume(limit)
	return p.AtMost(p.simplified(a), limit)
}

// simplified derives a's symbols again, with the facts that are known now.
func (p *Prover) simplified(a ir.Affine) ir.Affine {
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		own := t.Affine()
		if t.Var == nil && !t.Uniform {
			own = p.Derive(t.Kind, p.simplified(t.A), p.simplified(t.B))
		}
		sum = sum.PlusTimes(own, t.Times)
	}
	return sum
}

func (p *Prover) bound(a ir.Affine, upper bool) (ir.Affine, bool) {
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		own, ok := p.boundOfSymbol(t.Symbol, upper == (t.Times > 0))
		if !ok {
			return a, false
		}
		sum = sum.PlusTimes(own, t.Times)
	}
	return sum, sum.Modest()
}

func (p *Prover) boundOfSymbol(s *ir.Symbol, upper bool) (ir.Affine, bool) {
	switch {
	case s.Uniform:
		return s.Affine(), true
	case (s.Kind == ir.Counter || s.Kind == ir.Checked) && upper:
		return p.bound(s.B.Shift(-1), true)
	case s.Kind == ir.Counter || s.Kind == ir.Checked:
		return p.bound(s.A, false)
	case s.Kind == ir.Quotient && s.B.IsConst():
		a, ok := p.bound(s.A, upper)
		return p.Quotient(a, s.B.Const), ok
	case s.Kind == ir.Wrapped && upper:
		a, okA := p.bound(s.A, true)
		b, okB := p.bound(s.B.Shift(-1), true)
		return p.Max(a, b), okA && okB
	case s.Kind == ir.Wrapped:
		return p.bound(s.A, false)
	case s.Kind == ir.Opaque:
		value, isKnown := p.values[Key(s.Affine())]
		a, ok := p.bound(value, upper)
		return a, isKnown && ok
	case s.Kind != ir.Min && s.Kind != ir.Max:
		return s.Affine(), false
	}
	a, okA := p.bound(s.A, upper)
	b, okB := p.bound(s.B, upper)
	switch eitherServes := upper == (s.Kind == ir.Min); {
	case okA && okB:
		return p.Derive(s.Kind, a, b), true
	case okA:
		return a, eitherServes
	default:
		return b, okB && eitherServes
	}
}

package prove

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file multiplies and divides by integers that are not constants.

// maxProductTerms is the most terms that CanMultiply lets a product have.
const maxProductTerms = 64

// CanMultiply reports whether the product of two is short, and its constants are far from overflow.
func CanMultiply(a, b ir.Affine) bool {
	isShort := (len(a.Terms)+1)*(len(b.Terms)+1) <= maxProductTerms
	return isShort && a.Modest() && b.Modest() && math.Abs(float64(a.Const)*float64(b.Const)) <= 2*ir.MaxSize
}

// Product multiplies out two sums, so that equal polynomials are equal.
func (p *Prover) Product(a, b ir.Affine) ir.Affine {
	sum := a.Scale(b.Const)
	for _, right := range b.Terms {
		sum = sum.PlusTimes(right.Affine(), a.Const*right.Times)
		for _, left := range a.Terms {
			factors := slices.Concat(left.Factors(), right.Factors())
			sum = sum.PlusTimes(p.monomial(factors), left.Times*right.Times)
		}
	}
	return sum
}

// monomial returns the product of symbols, none of which is a product.
func (p *Prover) monomial(factors []*ir.Symbol) ir.Affine {
	if len(factors) == 0 {
		return ir.Fixed(1)
	}
	slices.SortFunc(factors, func(s, t *ir.Symbol) int { return cmp.Or(s.Level-t.Level, s.ID-t.ID) })
	product := factors[0].Affine()
	for _, factor := range factors[1:] {
		product = p.derive(ir.Product, product, factor.Affine())
	}
	return product
}

// Divide rounds down. It is 0 where b is not positive.
func (p *Prover) Divide(a, b ir.Affine) ir.Affine {
	if p.Proves(b.Scale(-1)) {
		return ir.Fixed(0)
	}
	whole, rest := p.split(a, b)
	switch {
	case p.isBelow(rest, b):
		return whole
	case b.IsConst():
		return whole.Plus(p.Quotient(rest, b.Const))
	case !p.Proves(b.Shift(-1)):
		return p.derive(ir.Quotient, a, b)
	case p.isBelow(rest.Plus(b), b):
		return whole.Shift(-1)
	}
	return whole.Plus(p.derive(ir.Quotient, rest, b))
}

// Remainder is what Divide leaves, from 0 up to but not b. It is 0 where b is not positive.
func (p *Prover) Remainder(a, b ir.Affine) ir.Affine {
	if p.AtMost(b, ir.Fixed(1)) {
		return ir.Fixed(0)
	}
	if p.isBelow(a, b) {
		return a
	}
	_, rest := p.split(a, b)
	switch {
	case rest.Is(0) || p.isBelow(rest, b):
		return rest
	case b.IsConst() && (rest.IsConst() || b.Const <= ir.MaxTimes):
		return rest.PlusTimes(p.Divide(rest, b), -b.Const)
	case p.isBelow(rest.Plus(b), b.Scale(2)):
		return p.Wrapped(rest, b)
	case p.isBelow(rest, b.Scale(2)):
		return p.Wrapped(rest.Minus(b), b)
	}
	return p.derive(ir.Remainder, rest, b)
}

// isBelow reports whether it finds a proof that 0 <= a < b.
func (p *Prover) isBelow(a, b ir.Affine) bool { return p.Proves(a) && p.Less(a, b) }

// split returns two whose whole*b + rest is a, by long division. b is not 0.
func (p *Prover) split(a, b ir.Affine) (whole, rest ir.Affine) {
	if b.IsConst() {
		for _, t := range a.Terms {
			if t.Times%b.Const == 0 {
				whole = whole.PlusTimes(t.Affine(), t.Times/b.Const)
			}
		}
		whole = whole.Plus(p.Quotient(ir.Fixed(a.Const), b.Const))
		return whole, a.PlusTimes(whole, -b.Const)
	}
	leading := slices.MaxFunc(b.Terms, func(s, t ir.Term) int {
		return cmp.Or(len(s.Factors())-len(t.Factors()), s.Level-t.Level, s.ID-t.ID)
	})
	rest = a
	for range maxProductTerms {
		step, ok := p.multipleIn(rest, leading)
		if !ok || !CanMultiply(step, b) {
			break
		}
		whole, rest = whole.Plus(step), rest.Minus(p.Product(step, b))
	}
	return whole, rest
}

// multipleIn finds a term of a that is a multiple of another term, and returns their quotient.
func (p *Prover) multipleIn(a ir.Affine, of ir.Term) (quotient ir.Affine, ok bool) {
	for _, t := range slices.Backward(a.Terms) {
		if others, ok := without(t.Factors(), of.Factors()...); ok && t.Times%of.Times == 0 {
			return p.monomial(others).Scale(t.Times / of.Times), true
		}
	}
	return ir.Affine{}, false
}

// without takes some factors out of a list, and reports whether it has them all.
func without(factors []*ir.Symbol, some ...*ir.Symbol) ([]*ir.Symbol, bool) {
	for _, factor := range some {
		i := slices.Index(factors, factor)
		if i < 0 {
			return nil, false
		}
		factors = slices.Delete(factors, i, i+1)
	}
	return factors, true
}

// Coefficient returns what a multiplies a symbol by, in its own term and in products.
func (p *Prover) Coefficient(a ir.Affine, s *ir.Symbol) (sum ir.Affine) {
	for _, t := range a.Terms {
		if others, ok := without(t.Factors(), s); ok {
			sum = sum.PlusTimes(p.monomial(others), t.Times)
		}
	}
	return sum
}

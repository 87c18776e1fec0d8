package prove

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file has the steps of a proof that take out products, and divisions by what is not a constant.

// holdsOfProduct takes the last term of a, a product, out by a fact about its latest factor.
func (s *search) holdsOfProduct(a ir.Affine, facts []ir.Affine) bool {
	last := lastTerm(a)
	rest := a.Replace(last.Symbol, ir.Fixed(0))
	if last.Times > 0 && s.holds(last.A, facts) && s.holds(last.B, facts) && s.holds(rest, facts) {
		return true
	}
	if s.prover == nil {
		return false
	}
	factor := lastTerm(last.B).Symbol
	if divides(factor) && s.holdsOfDivision(a, factor, facts) {
		return true
	}
	times, sign := s.prover.Coefficient(a, factor), int64(1)
	if !s.holds(times, facts) {
		times, sign = times.Scale(-1), -1
		if !s.holds(times, facts) {
			return false
		}
	}
	known := slices.Concat(bounds(factor), facts)
	if factor.Kind == ir.Dimension {
		known = append(known, factor.Affine())
	}
	return slices.ContainsFunc(known, func(fact ir.Affine) bool {
		scale := fact.Times(factor) * sign
		if scale <= 0 || lastTerm(fact).Symbol != factor || !CanMultiply(times, fact) {
			return false
		}
		return s.holds(a.Scale(scale).Minus(s.prover.Product(times, fact)), facts)
	})
}

// divides reports whether a symbol is a division whose bounds depend on the sign of its divisor.
func divides(s *ir.Symbol) bool {
	return s.Kind == ir.Remainder || s.Kind == ir.Quotient && !s.B.IsConst()
}

// holdsOfDivision takes out a symbol that divides, which is a's last term or a factor of it.
func (s *search) holdsOfDivision(a ir.Affine, symbol *ir.Symbol, facts []ir.Affine) bool {
	self := symbol.Affine()
	dividend, divisor := symbol.A, symbol.B
	isPositive := s.holds(divisor.Shift(-1), facts)
	var known []ir.Affine
	if s.holds(dividend, facts) {
		known = append(known, self, dividend.Minus(self))
	}
	switch {
	case symbol.Kind == ir.Remainder && isPositive:
		known = append(known, Below(self, divisor))
	case symbol.Kind == ir.Remainder && s.holds(divisor, facts):
		known = append(known, divisor.Minus(self))
	case symbol.Kind == ir.Quotient && isPositive && s.prover != nil && CanMultiply(self, divisor):
		left := dividend.Minus(s.prover.Product(self, divisor))
		known = append(known, left, Below(left, divisor))
		if s.holdsTimesDivisor(a, symbol, left, facts) {
			return true
		}
	}
	return slices.ContainsFunc(known, func(fact ir.Affine) bool { return s.followsFrom(a, fact, facts) })
}

// holdsTimesDivisor multiplies a by a quotient's positive divisor, which turns the quotient into its dividend
// less what is left of that.
func (s *search) holdsTimesDivisor(a ir.Affine, quotient *ir.Symbol, left ir.Affine, facts []ir.Affine) bool {
	divisor, times := quotient.B, a.Times(quotient)
	if lastTerm(a).Symbol != quotient || !CanMultiply(a.Shift(1), divisor) {
		return false
	}
	fact := left
	if times > 0 {
		fact = Below(left, divisor)
	}
	// An integer whose multiple by the divisor is above -divisor is not negative.
	scaled := s.prover.Product(a.Shift(1), divisor).Shift(-1)
	return fact.Modest() && s.holds(scaled.PlusTimes(fact, -abs(times)), facts)
}

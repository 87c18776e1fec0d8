package prove

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

// UpperBound returns an integer that the host knows and that a cannot pass, if it finds one.
func (p *Prover) UpperBound(a ir.Affine) (ir.Affine, bool) { return p.bound(a, true) }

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

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file multiplies and divides sizes and counters by one another.

// boundedProduct multiplies two, and notes which of its terms the size of an argument keeps from overflow.
func (c *checker) boundedProduct(a, b ir.Affine) ir.Affine {
	product := c.prover.Product(a, b)
	for _, t := range product.Terms {
		bounds := func(array *ir.Array) bool { return array != nil && fitsIn(t.Factors(), array.Shape) }
		if t.Kind == ir.Product && t.Magnitude > maxElements && slices.ContainsFunc(c.program.Gufunc.Arrays, bounds) {
			t.Magnitude = maxElements
		}
	}
	return product
}

// fitsIn reports whether each factor is no larger than an axis of its own.
func fitsIn(factors []*ir.Symbol, axes []ir.Affine) bool {
	axes = slices.Clone(axes)
	for _, factor := range factors {
		axis := slices.IndexFunc(axes, func(size ir.Affine) bool {
			return prove.Always(size.Minus(factor.Affine())) && prove.Always(size.Plus(factor.Affine()))
		})
		if axis < 0 {
			return false
		}
		axes = slices.Delete(axes, axis, axis+1)
	}
	return true
}

// isDivisor reports whether b is known to be positive, or the host can see to it.
func (c *checker) isDivisor(b ir.Affine, at syntax.Span) bool {
	if b.IsConst() {
		return b.Const > 0
	}
	problem := syntax.Problemf(at, "this divides by 0")
	return c.prover.Proves(b) && c.ensures(Need{Holds: b.Shift(-1), Problem: worded(problem)})
}

package check

import (
	"math"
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
		if t.Kind == ir.Product && t.Magnitude > maxElements && c.fitsInArgument(t.Symbol) {
			t.Magnitude = maxElements
		}
	}
	return product
}

// fitsInArgument reports whether a product is no larger than the count of some argument's elements.
func (c *checker) fitsInArgument(product *ir.Symbol) bool {
	return slices.ContainsFunc(c.program.Gufunc.Arrays, func(array *ir.Array) bool {
		return array != nil && fitsIn(product.Factors(), array.Shape)
	})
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

// canMultiplySizes reports whether the product of two has few terms, and constants that are far from overflow.
func canMultiplySizes(a, b ir.Affine) bool {
	weight := func(a ir.Affine) float64 {
		sum := math.Abs(float64(a.Const))
		for _, t := range a.Terms {
			sum += math.Abs(float64(t.Times))
		}
		return sum
	}
	isShort := (a.Size()+1)*(b.Size()+1) <= maxSymbols*maxSymbols
	return isShort && weight(a)*weight(b) <= maxElements
}

// sizeProduct multiplies sizes. The host knows the result if it knows them.
func (c *checker) sizeProduct(at syntax.Span, sizes ...ir.Affine) ir.Affine {
	product := one
	for _, size := range sizes {
		next := c.timesSize(product, size, at)
		c.prover.NoteFactors(next, product, size)
		product = next
	}
	return product
}

func (c *checker) timesSize(a, b ir.Affine, at syntax.Span) ir.Affine {
	if canMultiplySizes(a, b) {
		if product := c.boundedProduct(a, b); product.Uniform() || product.Magnitude() <= maxLimit {
			c.limitSize(product, at)
			return product
		}
	}
	checked := c.applyNamed("multiply", at, integer(a, at), integer(b, at))
	product := c.prover.Max(c.clamped(checked, "a size"), zero)
	c.ensureOrFault(tooLarge(at), zero, zero, prove.Below(product, ir.Fixed(ir.MaxSize)))
	return product
}

func tooLarge(at syntax.Span) syntax.Problem {
	return syntax.Problemf(at, "a size here is past the limit of 2**46")
}

// limitSize has the host refuse a size that the device could not compute without overflow. That holds whether or
// not the body gets there, so that the size's terms are small everywhere.
func (c *checker) limitSize(size ir.Affine, at syntax.Span) {
	if size.IsConst() && size.Const > ir.MaxSize {
		panic(tooLarge(at))
	}
	for _, t := range size.Terms {
		times := max(t.Times, -t.Times)
		isSmall := float64(times)*t.Magnitude <= maxElements && (t.Kind != ir.Product || c.fitsInArgument(t.Symbol))
		if isSmall || !t.Uniform {
			continue
		}
		limit := ir.Fixed(ir.MaxSize / times)
		for _, holds := range []ir.Affine{limit.Minus(t.Affine()), limit.Plus(t.Affine())} {
			isKnown := slices.ContainsFunc(c.program.Needs, func(n Need) bool { return n.Trips == nil && n.Holds.Equal(holds) })
			if !isKnown && !prove.Always(holds) {
				c.program.Needs = slices.Concat([]Need{{Holds: holds, Problem: worded(tooLarge(at))}}, c.program.Needs)
			}
		}
		if t.Kind == ir.Product {
			t.Magnitude = ir.MaxSize
		}
	}
}

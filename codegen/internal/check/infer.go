package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file finds the size of a dimension that only outputs have, from the sizes that the body holds it equal to.

// equation is a place where such a dimension meets another size.
type equation struct {
	Inferred
	isSolved  bool             // the host can compute Size, if it is given the other dimensions
	isReached bool             // by every core
	when      *formula.Formula // it is reached, if the host can tell
	stretches bool             // Size is at most 1, and is broadcast along the dimension
}

// noteEqual records what two sizes' being equal says, and reports whether it may give a dimension its size.
func (c *checker) noteEqual(a, b ir.Affine, at syntax.Span) (noted bool) {
	if a.Equal(b) {
		return false
	}
	for _, sides := range [][2]ir.Affine{{a, b}, {b, a}} {
		own, other := sides[0], sides[1]
		for _, t := range own.Terms {
			if t.Kind != ir.Dimension || !c.outputDims.Has(t.ID) || t.Times < 0 {
				continue
			}
			size := c.prover.Quotient(other.Minus(own.Replace(t.Symbol, zero)), t.Times)
			isSolved := size.Uniform() && size.Modest() && size.Size() <= maxSymbols
			c.program.equations = append(c.program.equations, equation{
				Inferred: Inferred{Dim: t.ID, Size: size, At: at}, isSolved: isSolved, isReached: c.conditional == 0,
				when: c.whenReached(),
			})
			noted = true
		}
	}
	return noted
}

// noteStretch records that an axis of at most one element is assigned to a place of some size.
func (c *checker) noteStretch(size, to ir.Affine, at syntax.Span) {
	if s := soleSymbol(to); s != nil && s.Kind == ir.Dimension && c.outputDims.Has(s.ID) {
		c.program.equations = append(c.program.equations, equation{
			Inferred: Inferred{Dim: s.ID, Size: size, At: at}, isSolved: size.Uniform(), stretches: true,
		})
	}
}

// infer binds the dimensions that the latest lowering gave sizes, and reports whether there were any.
func (s *sizes) infer() (found bool) {
	for dim := range s.latest.Dims {
		inferred, ok := s.solve(dim)
		if !ok || inferred.IsDefault {
			continue
		}
		s.inferred, found = append(s.inferred, inferred), true
		for i := range s.inferred {
			s.inferred[i].Size = s.substituted(s.inferred[i].Size)
		}
	}
	return found
}

// addDefaults ends the last lowering, after which only those are left.
func (s *sizes) addDefaults() {
	for dim := range s.latest.Dims {
		if inferred, ok := s.solve(dim); ok {
			s.inferred = append(s.inferred, inferred)
		}
	}
}

// solve takes the first size that every core holds a dimension to, or else the one that all places agree on,
// or else that of the place which a call reaches.
func (s *sizes) solve(dim int) (Inferred, bool) {
	c := s.latest
	c.prover.Facts = nil
	var held, stretched []equation
	for _, e := range c.program.equations {
		if e.Dim != dim {
			continue
		}
		e.Size = s.substituted(e.Size)
		e.isSolved = e.isSolved && e.Size.Modest() && !s.dependencies(e.Size.Dims()).Has(dim)
		switch {
		case e.stretches:
			stretched = append(stretched, e)
		case e.isSolved && e.isReached:
			return e.Inferred, true
		default:
			held = append(held, e)
		}
	}
	if held == nil {
		inferred, ok := s.agreed(stretched)
		inferred.IsDefault = true
		return inferred, ok
	}
	inferred, ok := s.agreed(held)
	if !ok {
		return s.chosen(held)
	}
	inferred.IsDefault = c.comparesWith(dim) // to choose what it does for each size that it may be given
	return inferred, ok
}

// agreed returns the size that some equations all give. It may have been worked out from a
// condition, so it may be negative where that does not hold.
func (s *sizes) agreed(equations []equation) (first Inferred, ok bool) {
	p := &s.latest.prover
	for i, e := range equations {
		if !e.isSolved {
			return first, false
		}
		e.Size = p.Max(e.Size, zero)
		if i == 0 {
			first = e.Inferred
		} else if !p.Equal(e.Size, first.Size) {
			return first, false
		}
	}
	return first, equations != nil
}

// comparesWith reports whether the body has a condition on a dimension and other sizes alone.
func (c *checker) comparesWith(dim int) bool {
	isAbout := func(fact ir.Affine) bool { return fact.Uniform() && fact.Dims().Has(dim) }
	for _, implied := range c.implications {
		if slices.ContainsFunc(implied.ifTrue, isAbout) || slices.ContainsFunc(implied.ifFalse, isAbout) {
			return true
		}
	}
	return false
}

// substituted puts the sizes that are known in the place of their dimensions.
func (s *sizes) substituted(a ir.Affine) ir.Affine {
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		term := t.Affine()
		if t.Kind == ir.Dimension {
			term = s.of(t.ID)
		} else if t.Var == nil {
			if a, b := s.substituted(t.A), s.substituted(t.B); !a.Equal(t.A) || !b.Equal(t.B) {
				term = s.latest.prover.Derive(t.Kind, a, b)
			}
		}
		sum = sum.PlusTimes(term, t.Times)
	}
	return sum
}

// dependencies returns some dimensions, and all that the host computes them from.
func (s *sizes) dependencies(set ir.DimSet) ir.DimSet {
	wider := set
	for i, f := range s.formulas {
		if set.Has(len(s.latest.Dims) + i) {
			wider |= f.Dims()
		}
	}
	for _, found := range s.inferred {
		if set.Has(found.Dim) {
			wider |= found.Size.Dims()
		}
	}
	if wider == set {
		return set
	}
	return s.dependencies(wider)
}

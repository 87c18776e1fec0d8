package check

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// A reshape falls into groups of neighbouring axes that have as many elements before it as after. An index is
// divided only within its group, and not at all if the group was one axis.

// axisGroup is some axes of the old shape, and those of the new one that have their elements.
type axisGroup struct{ from, to []int }

// inferred stands for the size that is written as -1.
var inferred = ir.Fixed(-1)

func (s shaping) reshape() value {
	v := s.array("a", 0)
	var to shape
	for _, item := range s.numbers(s.args["shape"]) {
		if size, ok := item.affine(); !ok || !size.Equal(inferred) {
			to = append(to, s.reshapeSize(item))
			continue
		}
		if slices.ContainsFunc(to, inferred.Equal) {
			panic(syntax.Problemf(item.at, "only one size of a shape can be -1"))
		}
		to = append(to, inferred)
	}
	checkRank(len(to), s.args["shape"].Pos())
	return s.reshaped(v, to)
}

func (s shaping) ravel() value {
	v := s.array("a", 0)
	flat := s.flattened(v)
	if step, isEven := s.stepThrough(v, allAxes(len(v.shape))); !isEven || !step.Is(1) {
		flat.view = nil // NumPy copies it
	}
	return flat
}

func (s shaping) flattened(v value) value { return s.reshaped(v, shape{inferred}) }

// reshaped gives v a shape, in which one size may be inferred. It is a view where NumPy's is one of arrays in C order.
func (s shaping) reshaped(v value, to shape) value {
	from, groups := v.shape, s.groupAxes(v.shape, to)
	var holds unchecked
	for _, g := range groups {
		holds = append(holds, s.fitGroup(g, from, to)...)
	}
	result := s.mapped(v, to, func(index []ir.Affine) []ir.Affine {
		place := make([]ir.Affine, len(from))
		for _, g := range groups {
			flat := s.flatIndex(index, to, g.to)
			for i, axis := range slices.Backward(g.from) {
				place[axis] = flat
				if i > 0 {
					place[axis], flat = s.prover.Remainder(flat, from[axis]), s.shortIndex(s.prover.Divide(flat, from[axis]))
				}
			}
		}
		return place
	})
	for _, g := range groups {
		if len(g.from) < 2 {
			continue
		}
		if _, isEven := s.stepThrough(v, g.from); !isEven {
			result.view = nil
		}
	}
	return s.provided(result, holds)
}

// flatIndex counts an index's places along some axes of a shape, in C order.
func (c *checker) flatIndex(index []ir.Affine, s shape, axes []int) (flat ir.Affine) {
	for _, axis := range axes {
		flat = c.shortIndex(c.prover.Product(flat, s[axis]).Plus(index[axis]))
	}
	return flat
}

// stepThrough returns how far apart in memory a view's elements are along some axes, in C order, if that is even.
func (c *checker) stepThrough(v value, axes []int) (step ir.Affine, isEven bool) {
	axes = slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return v.shape[axis].Is(1) })
	if v.view == nil || len(axes) == 0 {
		return one, v.view != nil
	}
	c.open(&scope{}, func() { // which takes any statements that the trial adds
		offset := func(index []ir.Affine) ir.Affine {
			return c.flatIndex(v.view.place(index), v.view.Shape, allAxes(len(v.view.Shape)))
		}
		index := make([]ir.Affine, len(v.shape))
		first := offset(index)
		index[axes[len(axes)-1]] = one
		step = offset(index).Minus(first)
		for _, axis := range axes {
			index[axis] = c.prover.Symbol(ir.Counter, "i", zero, v.shape[axis]).Affine()
		}
		isEven = offset(index).Minus(first).Equal(c.prover.Product(step, c.flatIndex(index, v.shape, axes)))
	})
	return step, isEven
}

// groupAxes takes the groups that it can find off both ends of two shapes. What is left is one more.
func (c *checker) groupAxes(from, to shape) (groups []axisGroup) {
	notOne := func(s shape) []int {
		return slices.DeleteFunc(allAxes(len(s)), func(axis int) bool { return s[axis].Is(1) })
	}
	rest := axisGroup{notOne(from), notOne(to)}
	if slices.ContainsFunc(slices.Concat(from, to), zero.Equal) {
		return []axisGroup{rest}
	}
	for range 2 {
		for {
			g, found := c.firstGroup(rest, from, to)
			if !found {
				break
			}
			rest = axisGroup{rest.from[len(g.from):], rest.to[len(g.to):]}
			groups = append(groups, axisGroup{slices.Sorted(slices.Values(g.from)), slices.Sorted(slices.Values(g.to))})
		}
		rest = axisGroup{reversed(rest.from), reversed(rest.to)}
	}
	return append(groups, rest)
}

// firstGroup finds the shortest one that some axes start with.
func (c *checker) firstGroup(among axisGroup, from, to shape) (_ axisGroup, found bool) {
	for i := range among.from {
		for j, axis := range among.to {
			if to[axis].Equal(inferred) {
				break
			}
			g := axisGroup{among.from[:i+1], among.to[:j+1]}
			before, after := from.along(g.from), to.along(g.to)
			if c.isSplitInto(before, after) || c.isSplitInto(after, before) {
				return g, true
			}
		}
	}
	return axisGroup{}, false
}

func (s shape) along(axes []int) (sizes shape) {
	for _, axis := range axes {
		sizes = append(sizes, s[axis])
	}
	return sizes
}

// isSplitInto reports whether two lists of sizes have one product, or would if a quotient in the second were
// exact, as with n and (n//4, 4).
func (c *checker) isSplitInto(whole, parts shape) bool {
	total, ok := c.shortProduct(whole)
	if all, isShort := c.shortProduct(parts); !ok || !isShort || c.prover.Equal(total, all) {
		return ok && isShort
	}
	for i, size := range parts {
		others, ok := c.shortProduct(slices.Delete(slices.Clone(parts), i, i+1))
		if ok && !size.IsConst() && c.prover.Equal(size, c.prover.Divide(total, others)) {
			return true
		}
	}
	return false
}

func (c *checker) shortProduct(sizes shape) (product ir.Affine, ok bool) {
	product = one
	for _, size := range sizes {
		if !canMultiplySizes(product, size) {
			return product, false
		}
		product = c.prover.Product(product, size)
	}
	return product, true
}

// fitGroup holds a group to having as many elements in both shapes, and fills in a size that is inferred.
func (s shaping) fitGroup(g axisGroup, from, to shape) unchecked {
	count := s.sizeProduct(s.Span, from.along(g.from)...)
	elements := firstDetail + " elements"
	if n := len(g.from); n == 1 && len(from) > 1 {
		elements += fmt.Sprintf(" along axis %d", g.from[0])
	} else if 1 < n && n < len(from) {
		elements += fmt.Sprintf(" along axes %d to %d", g.from[0], g.from[n-1])
	}
	i := slices.IndexFunc(to.along(g.to), inferred.Equal)
	if i < 0 {
		problem := syntax.Problemf(s.Span, "cannot reshape %s into %s", elements, secondDetail)
		return s.requireEqual(problem, count, s.sizeProduct(s.Span, to.along(g.to)...))
	}
	others := s.sizeProduct(s.Span, slices.Delete(to.along(g.to), i, i+1)...)
	problem := syntax.Problemf(s.Span, "cannot reshape %s into parts of %s", elements, secondDetail)
	s.ensureOrFault(problem, count, others, others.Shift(-1))
	s.ensureOrFault(problem, count, others, s.prover.Remainder(count, others).Scale(-1))
	// If either fails, there are only fewer elements, so every index is still in range.
	to[g.to[i]] = s.prover.Divide(count, others)
	return nil
}

// reshapeSize is sizeOf, but keeps h//k as a quotient where k is an operand, so that its group can be found.
func (c *checker) reshapeSize(v value) ir.Affine {
	size := c.sizeOf(v)
	dividend, divisor := c.formulaFor(v).AsQuotient()
	if dividend == nil || v.shape != nil {
		return size
	}
	a, okA := c.affineOf(dividend)
	b, okB := c.affineOf(divisor)
	problem := syntax.Problemf(v.at, "a size here is divided by %s, which is not positive", firstDetail)
	isClamped := slices.ContainsFunc(a.Terms, func(t ir.Term) bool { return t.Kind == ir.Parameter })
	if !okA || !okB || isClamped || !c.prover.Proves(a) {
		return size
	}
	if !c.ensures(Need{Holds: b.Shift(-1), Details: [2]ir.Affine{b}, Problem: worded(problem)}) {
		return size
	}
	return c.prover.Divide(a, b)
}

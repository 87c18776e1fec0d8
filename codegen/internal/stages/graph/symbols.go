package graph

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

// Counters is a set of them, from the earliest. It is never changed in place.
type Counters []*ir.Symbol

// Has reports whether the set has a counter.
func (set Counters) Has(counter *ir.Symbol) bool { return slices.Contains(set, counter) }

// Without returns the set with some counters left out.
func (set Counters) Without(counters ...*ir.Symbol) Counters {
	return slices.DeleteFunc(slices.Clone(set), Counters(counters).Has)
}

func (set Counters) with(other Counters) Counters {
	if len(set) == 0 {
		return other
	}
	for _, counter := range other {
		if i, found := slices.BinarySearchFunc(set, counter, func(a, b *ir.Symbol) int { return a.ID - b.ID }); !found {
			set = slices.Insert(slices.Clone(set), i, counter)
		}
	}
	return set
}

type counterKey struct {
	axis   int
	extent string
}

// Counter returns the one that goes from 0 along an axis of some extent. Arrays of one shape share
// their counters, so an element of one is at once an element of the next.
func (g *Graph) Counter(axis int, extent ir.Affine) *ir.Symbol {
	key := counterKey{axis, prove.Key(extent)}
	if g.counters[key] == nil {
		g.counters[key] = g.Symbol(ir.Counter, string(rune('i'+min(axis, 5))), ir.Affine{}, extent)
	}
	return g.counters[key]
}

// CountersOf returns one for each axis of a shape.
func (g *Graph) CountersOf(shape []ir.Affine) []*ir.Symbol {
	counters := make([]*ir.Symbol, len(shape))
	for axis, extent := range shape {
		counters[axis] = g.Counter(axis, extent)
	}
	return counters
}

// Place returns a counter's value, which is 0 along an axis that has one element.
func Place(counter *ir.Symbol) ir.Affine {
	if counter.B.Is(1) {
		return ir.Affine{}
	}
	return counter.Affine()
}

// Places returns the index that some counters make.
func Places(counters []*ir.Symbol) []ir.Affine {
	index := make([]ir.Affine, len(counters))
	for axis, counter := range counters {
		index[axis] = Place(counter)
	}
	return index
}

// Extents returns the shape that some counters go over.
func Extents(counters []*ir.Symbol) []ir.Affine {
	shape := make([]ir.Affine, len(counters))
	for axis, counter := range counters {
		shape[axis] = counter.B
	}
	return shape
}

// maxIndexSymbols keeps a chain of reshapes, each of which uses its index twice, from doubling the size of one.
const maxIndexSymbols = 200

// AsIndex returns an int64 node as an index. Unless it is a short sum of symbols already, it becomes
// a symbol of some kind, which is from low up to but not high.
func (g *Graph) AsIndex(n *Node, kind ir.SymbolKind, low, high ir.Affine) ir.Affine {
	if a, ok := n.Affine(); ok && (a.Uniform() || a.Size() <= maxIndexSymbols) {
		return a
	}
	if g.symbols[n] == nil {
		s := g.Symbol(kind, "place", low, high)
		g.symbols[n], g.values[s] = s, n
	}
	return g.symbols[n].Affine()
}

// ValueOf returns the node that a symbol stands for, or nil if it does not depend on the data.
func (g *Graph) ValueOf(s *ir.Symbol) *Node { return g.values[s] }

// dependence is what some integers are computed from.
type dependence struct {
	counters Counters
	nodes    []*Node
}

func (g *Graph) dependenceOf(list ...ir.Affine) (all dependence) {
	for _, a := range list {
		for _, t := range a.Terms {
			own := g.dependenceOfSymbol(t.Symbol)
			all.counters = all.counters.with(own.counters)
			for _, n := range own.nodes {
				if !slices.Contains(all.nodes, n) {
					all.nodes = append(all.nodes, n)
				}
			}
		}
	}
	return all
}

func (g *Graph) dependenceOfSymbol(s *ir.Symbol) dependence {
	switch {
	case s.Uniform:
		return dependence{}
	case s.Kind == ir.Counter:
		return dependence{counters: Counters{s}}
	case g.values[s] != nil:
		return dependence{g.values[s].Counters, []*Node{g.values[s]}}
	}
	d, isKnown := g.dependence[s]
	if !isKnown {
		d = g.dependenceOf(s.A, s.B)
		g.dependence[s] = d
	}
	return d
}

// CountersIn returns those that some integers depend on.
func (g *Graph) CountersIn(list ...ir.Affine) Counters { return g.dependenceOf(list...).counters }

// assuming adds, until the returned function is called, that the counters in some integers have a value.
func (g *Graph) assuming(list ...ir.Affine) (end func()) {
	facts := g.Facts
	for _, counter := range g.CountersIn(list...) {
		if !counter.B.IsConst() {
			g.Facts = append(slices.Clip(g.Facts), counter.B.Shift(-1))
		}
	}
	return func() { g.Facts = facts }
}

// Derive is the prover's, for an integer that is computed only where its counters have a value.
func (g *Graph) Derive(kind ir.SymbolKind, a, b ir.Affine) ir.Affine {
	defer g.assuming(a, b)()
	if g.isModulo(kind, a, b) {
		// A roll of a roll is one roll, so two ways to reach an element give one read.
		for _, t := range a.Terms {
			if !t.Uniform && t.B.Equal(b) && g.isModulo(t.Kind, t.A, b) {
				return g.Derive(ir.Remainder, a.Replace(t.Symbol, t.A), b)
			}
		}
	}
	return g.Prover.Derive(kind, a, b)
}

// isModulo reports whether a symbol of some kind is a modulo b.
func (g *Graph) isModulo(kind ir.SymbolKind, a, b ir.Affine) bool {
	return kind == ir.Remainder || kind == ir.Wrapped && g.Prover.Proves(a.Plus(b)) && g.Less(a, b)
}

// Proves is likewise.
func (g *Graph) Proves(a ir.Affine) bool {
	defer g.assuming(a)()
	return g.Prover.Proves(a)
}

// IsWithin reports whether it finds a proof that an index is in range of an axis.
func (g *Graph) IsWithin(index, size ir.Affine) bool {
	defer g.assuming(index)()
	return g.Prover.Proves(index) && g.Less(index, size)
}

// AreEqual reports whether it finds a proof that two lists are.
func (g *Graph) AreEqual(a, b []ir.Affine) bool {
	return slices.EqualFunc(a, b, func(x, y ir.Affine) bool { return x.Equal(y) || g.Equal(x, y) })
}

// Recombined puts together the quotients and the remainders in an index that one reshape took apart and another
// joins again. The index is of an element, so no divisor is 0.
func (g *Graph) Recombined(a ir.Affine) ir.Affine {
	isRemainder := func(s *ir.Symbol) bool { return s.Kind == ir.Remainder && !s.Uniform }
	if !slices.ContainsFunc(a.Terms, func(t ir.Term) bool { return slices.ContainsFunc(t.Factors(), isRemainder) }) {
		return a
	}
	quotient := func(s *ir.Symbol) ir.Affine {
		facts := g.Facts
		defer func() { g.Facts = facts }()
		g.Facts = append(slices.Clip(facts), s.B.Shift(-1))
		return g.Derive(ir.Quotient, s.A, s.B)
	}
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		product := ir.Fixed(t.Times)
		for _, s := range t.Factors() {
			factor := s.Affine()
			switch {
			case s.Kind == ir.Quotient && !s.Uniform:
				factor = quotient(s)
			case isRemainder(s) && prove.CanMultiply(s.B, quotient(s)):
				factor = s.A.Minus(g.Product(s.B, quotient(s)))
			}
			if !prove.CanMultiply(product, factor) {
				return a
			}
			product = g.Product(product, factor)
		}
		sum = sum.Plus(product)
	}
	if sum.Size() < a.Size() {
		return sum
	}
	return a
}

// HasSteps reports whether an index takes more to compute than sums and products of the counters.
func HasSteps(index []ir.Affine) bool {
	isStep := func(s *ir.Symbol) bool { return !s.Uniform && s.Kind != ir.Counter }
	return slices.ContainsFunc(index, func(a ir.Affine) bool {
		return slices.ContainsFunc(a.Terms, func(t ir.Term) bool { return slices.ContainsFunc(t.Factors(), isStep) })
	})
}

// Linear returns how far an index moves for a step of each counter, and where it starts. It
// reports whether the host knows all of those, which makes the index that of a view.
func (g *Graph) Linear(index ir.Affine, counters []*ir.Symbol) (start ir.Affine, steps []ir.Affine, ok bool) {
	start, steps = index, make([]ir.Affine, len(counters))
	for i, counter := range counters {
		steps[i] = g.Coefficient(start, counter)
		if !steps[i].Uniform() {
			return start, nil, false
		}
		start = start.Minus(g.Product(steps[i], counter.Affine()))
	}
	return start, steps, start.Uniform()
}

package ir

import (
	"cmp"
	"math"
	"slices"
)

// Affine is an integer that the compiler can reason about: a constant, plus multiples of
// symbols. Every size and index in a gufunc is one. It is immutable.
type Affine struct {
	Const int64
	Terms []Term // from the earliest symbol, and none of them zero
}

// Term is a multiple of a symbol.
type Term struct {
	*Symbol
	Times int64
}

// Symbol is an int64 that does not change while it is in scope.
type Symbol struct {
	Kind SymbolKind
	Var  *Var   // that holds it, unless it is computed from A and B
	A, B Affine // see the kinds

	ID    int // that of a Dimension or a Parameter is its place among the gufunc's Dims
	Level int // the ID of the latest symbol that has a Var, among it and those it is computed from
	Size  int // how many symbols it takes to spell it out

	Magnitude float64 // the largest that it can have

	Uniform bool // it depends only on the gufunc's Dims, so the host knows it
}

// SymbolKind says where a symbol's value comes from.
type SymbolKind uint8

// The kinds of symbol.
const (
	Dimension SymbolKind = iota
	Counter              // of a Range, from A up to but not B
	Opaque               // any value from A up to but not B
	Checked              // the result of a CheckIndex, with the same bounds
	Min                  // of A and B
	Max                  // of A and B
	Quotient             // A over B, rounded down, or 0 if B is not positive. A constant B is positive.
	Wrapped              // A, or A+B if A is negative
	Product              // A times B. Each is one symbol, and B is the latest factor and no product.
	Remainder            // what the Quotient of A and B leaves, or 0 if B is not positive
	Parameter            // what the host computes from scalar operands, from A up to but not B, so maybe negative
)

// MaxSize is the largest core dimension. With [Affine.Modest], it keeps sums far from overflow.
const MaxSize = 1 << 46

// Fixed returns a constant.
func Fixed(n int64) Affine { return Affine{Const: n} }

// Affine returns the symbol by itself.
func (s *Symbol) Affine() Affine { return Affine{Terms: []Term{{s, 1}}} }

// Trips returns how many iterations a counter has, or less than 1 for none.
func (s *Symbol) Trips() Affine { return s.B.Minus(s.A) }

// Factors returns, in a new list, the symbols that s is the product of, from the earliest. That may be s alone.
func (s *Symbol) Factors() []*Symbol {
	if s.Kind != Product {
		return []*Symbol{s}
	}
	return append(s.A.Terms[0].Factors(), s.B.Terms[0].Symbol)
}

// IsConst reports whether a has no symbols.
func (a Affine) IsConst() bool { return len(a.Terms) == 0 }

// Is reports whether a is the constant n.
func (a Affine) Is(n int64) bool { return a.IsConst() && a.Const == n }

// Equal reports whether two are the same sum.
func (a Affine) Equal(b Affine) bool { return a.Const == b.Const && slices.Equal(a.Terms, b.Terms) }

// Shift returns a + n.
func (a Affine) Shift(n int64) Affine { return Affine{a.Const + n, a.Terms} }

// Scale returns a * n.
func (a Affine) Scale(n int64) Affine { return Affine{}.PlusTimes(a, n) }

// Plus returns a + b.
func (a Affine) Plus(b Affine) Affine { return a.PlusTimes(b, 1) }

// Minus returns a - b.
func (a Affine) Minus(b Affine) Affine { return a.PlusTimes(b, -1) }

// PlusTimes returns a + b*n.
func (a Affine) PlusTimes(b Affine, n int64) Affine {
	if b.IsConst() || n == 0 {
		return a.Shift(b.Const * n)
	}
	terms := slices.Clone(a.Terms)
	for _, t := range b.Terms {
		i, found := slices.BinarySearchFunc(terms, t, func(s, t Term) int { return cmp.Or(s.Level-t.Level, s.ID-t.ID) })
		if !found {
			terms = slices.Insert(terms, i, Term{t.Symbol, t.Times * n})
			continue
		}
		terms[i].Times += t.Times * n
		if terms[i].Times == 0 {
			terms = slices.Delete(terms, i, i+1)
		}
	}
	return Affine{a.Const + b.Const*n, terms}
}

// Times returns a's multiple of a symbol.
func (a Affine) Times(s *Symbol) int64 {
	for _, t := range a.Terms {
		if t.Symbol == s {
			return t.Times
		}
	}
	return 0
}

// Replace returns a with another value in the place of its term of s.
func (a Affine) Replace(s *Symbol, with Affine) Affine {
	return a.PlusTimes(with.Minus(s.Affine()), a.Times(s))
}

// Level returns that of a's latest symbol, or -1.
func (a Affine) Level() int {
	if a.IsConst() {
		return -1
	}
	return a.Terms[len(a.Terms)-1].Level
}

// Size adds up those of a's symbols.
func (a Affine) Size() (n int) {
	for _, t := range a.Terms {
		n += t.Size
	}
	return n
}

// Magnitude returns the largest that a can have.
func (a Affine) Magnitude() float64 {
	sum := math.Abs(float64(a.Const))
	for _, t := range a.Terms {
		sum += math.Abs(float64(t.Times)) * t.Magnitude
	}
	return sum
}

// Uniform reports whether all of a's symbols are.
func (a Affine) Uniform() bool {
	return !slices.ContainsFunc(a.Terms, func(t Term) bool { return !t.Uniform })
}

// MaxTimes is the largest sum of multiples that is modest.
const MaxTimes = 1 << 12

// Modest reports whether a's numbers are small enough to multiply by another's.
func (a Affine) Modest() bool {
	var sum int64
	for _, t := range a.Terms {
		sum += max(t.Times, -t.Times)
	}
	return sum <= MaxTimes && -2*MaxSize <= a.Const && a.Const <= 2*MaxSize
}

// Value returns a for the given sizes of the dimensions. Unless a is uniform, that is only a typical value.
func (a Affine) Value(dims []int64) int64 {
	sum := a.Const
	for _, t := range a.Terms {
		sum += t.Times * t.value(dims)
	}
	return sum
}

// TypicalCount stands for a count that depends on the data.
const TypicalCount = 8

func (s *Symbol) value(dims []int64) int64 {
	if s.Kind == Dimension || s.Kind == Parameter {
		return dims[s.ID]
	}
	if s.Kind == Opaque || s.Kind == Checked {
		return TypicalCount
	}
	switch a, b := s.A.Value(dims), s.B.Value(dims); {
	case s.Kind == Counter:
		return (a + b) / 2
	case s.Kind == Min:
		return min(a, b)
	case s.Kind == Max:
		return max(a, b)
	case s.Kind == Product:
		return saturatedProduct(a, b)
	case b <= 0 && s.Kind != Wrapped:
		return 0
	case s.Kind == Remainder:
		return (a%b + b) % b
	case s.Kind == Quotient && a < 0:
		return (a - b + 1) / b
	case s.Kind == Quotient:
		return a / b
	case slices.ContainsFunc(s.A.Terms, func(t Term) bool { return t.Kind == Opaque }):
		return a + b/2 // a slice's bound from the data. Too many threads cost far less than too few
	case a < 0:
		return a + b
	default:
		return a
	}
}

// saturatedProduct keeps a product that overflows large, so that a test of its size fails.
func saturatedProduct(a, b int64) int64 {
	const limit = 1 << 62
	if product := float64(a) * float64(b); math.Abs(product) > limit {
		return int64(math.Copysign(limit, product))
	}
	return a * b
}

package check

import (
	"slices"
	"strconv"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// shape is that of an array in a gufunc's body. One number has nil.
type shape []ir.Affine

// maxRank is the most axes that a core, or an array in a body, may have.
const maxRank = 8

func checkRank(rank int, at syntax.Span) {
	if rank > maxRank {
		panic(syntax.Problemf(at, "this array would have %d axes, past the limit of %d", rank, maxRank))
	}
}

func (s shape) extent() extent {
	if s == nil {
		return single
	}
	return array
}

func (s shape) equal(other shape) bool { return slices.EqualFunc(s, other, ir.Affine.Equal) }

// broadcast returns the shape in which values meet.
func (c *checker) broadcast(at syntax.Span, values ...value) (common shape) {
	for _, v := range values {
		other := v.shape
		if len(other) > len(common) {
			common, other = other, common
		}
		if other == nil {
			continue
		}
		common = slices.Clone(common)
		for i, size := range other {
			switch both := &common[len(common)-len(other)+i]; {
			case isAtMostOne(size) && isAtMostOne(*both):
				*both = c.prover.Min(size, *both)
			case c.broadcastsTo(size, *both, at):
			case c.broadcastsTo(*both, size, at):
				*both = size
			default:
				*both = c.unify(*both, size, at)
			}
		}
	}
	return common
}

// chosenShapes gives both sides of a choice the sizes of the one that is taken, since the
// other's were worked out from a condition that does not hold. Fixed sizes must still match.
func (c *checker) chosenShapes(cond ir.Expr, then, otherwise shape) (shape, shape) {
	then, otherwise = slices.Clone(then), slices.Clone(otherwise)
	isFixed := func(size ir.Affine) bool { return !size.Is(0) && (size.IsConst() || isAtMostOne(size)) }
	for back := 1; back <= min(len(then), len(otherwise)); back++ {
		a, b := &then[len(then)-back], &otherwise[len(otherwise)-back]
		if !isFixed(*a) && !isFixed(*b) && !c.prover.Equal(*a, *b) {
			*a = c.opaque(&ir.Select{Typed: typed(dtype.Int64), Cond: cond, Then: integerExpr(*a), Else: integerExpr(*b)}, 0)
			*b = *a
		}
	}
	return then, otherwise
}

// fit returns the shape of a place, which v must broadcast to.
func (c *checker) fit(place shape, v value) shape {
	given := v.shape
	for len(given) > len(place) && given[0].Is(1) {
		given = given[1:]
	}
	if len(given) > len(place) {
		panic(syntax.Problemf(v.at,
			"this has %s, and the place that it is assigned to has %d", countAxes(len(given)), len(place)).
			Hintf("reduce it, as in sum(...), or assign to a slice"))
	}
	place = slices.Clone(place)
	for i, size := range given {
		if both := &place[len(place)-len(given)+i]; c.broadcastsTo(size, *both, v.at) {
			c.noteStretch(size, *both, v.at)
		} else {
			*both = c.unify(*both, size, v.at)
		}
	}
	return place
}

func countAxes(n int) string {
	if n == 1 {
		return "1 axis"
	}
	return strconv.Itoa(n) + " axes"
}

func sizesDiffer(at syntax.Span) syntax.Problem {
	return syntax.Problemf(at, "the sizes %s and %s do not match", firstDetail, secondDetail)
}

// isAtMostOne reports whether an axis has at most one element. It uses no facts, since an array's
// leaves and every place where it is broadcast must agree.
func isAtMostOne(size ir.Affine) bool { return prove.Always(one.Minus(size)) }

// broadcastsTo reports whether an axis has one element, to be repeated along another.
func (c *checker) broadcastsTo(size, to ir.Affine, at syntax.Span) bool {
	if !isAtMostOne(size) || size.Is(0) {
		return false
	}
	if !size.Is(1) {
		c.ensureOrFault(sizesDiffer(at), to, size, size.Minus(c.prover.Min(to, one)))
	}
	return true
}

// unify holds two sizes to being equal, and returns one that is in range of both.
func (c *checker) unify(a, b ir.Affine, at syntax.Span) ir.Affine {
	simpler := a
	if b.Level() < a.Level() || b.Level() == a.Level() && b.Size() < a.Size() {
		simpler = b
	}
	mayInfer := c.noteEqual(a, b, at)
	if c.prover.Equal(a, b) {
		return simpler
	}
	if first, second := dimName(a), dimName(b); first != "" && second != "" && !mayInfer {
		panic(syntax.Problemf(at, "the sizes %s and %s need not match", first, second).
			Hintf("give them one name in the signature, or check the order of the axes: x[:, None] is a column"))
	}
	for _, pair := range [][2]ir.Affine{{a, b}, {b, a}} {
		if c.isWholeSlice(pair[0], pair[1], at) {
			return pair[1]
		}
	}
	problem := sizesDiffer(at)
	if !a.IsConst() || !b.IsConst() {
		problem = problem.Hintf("an axis is broadcast only if it can never be longer than 1, as in x[k, None]")
	}
	if c.ensureOrFault(problem, a, b, a.Minus(b), b.Minus(a)) {
		return simpler
	}
	both := c.prover.Min(a, b)
	if isAtMostOne(both) && !both.IsConst() {
		return c.opaque(integerExpr(both), 0) // so that it is not broadcast
	}
	return c.limitSymbols(both)
}

// isWholeSlice finds that the length of x[i:i+size] is size, if the host can see to it that no such slice is cut short.
func (c *checker) isWholeSlice(length, size ir.Affine, at syntax.Span) bool {
	length = unclamped(length, zero)
	if length.Uniform() || !c.prover.Proves(size) {
		return false
	}
	for _, t := range length.Terms {
		if t.Kind == ir.Min && t.Times == 1 && length.Replace(t.Symbol, t.A).Equal(size) {
			problem := syntax.Problemf(at, "a slice here must reach %s, and its array has size %s", firstDetail, secondDetail)
			facts := c.prover.Facts
			defer func() { c.prover.Facts = facts }() // the need does not hold of a slice of no elements
			return size.Uniform() && c.ensures(Need{
				Holds: t.B.Minus(t.A), Trips: []ir.Affine{size}, Details: [2]ir.Affine{t.A, t.B}, Problem: worded(problem),
			})
		}
	}
	return false
}

// unclamped returns x for max(x, floor).
func unclamped(a, floor ir.Affine) ir.Affine {
	if s := soleSymbol(a); s != nil && s.Kind == ir.Max && s.B.Equal(floor) {
		return s.A
	}
	return a
}

// soleSymbol returns the symbol that a is, or nil.
func soleSymbol(a ir.Affine) *ir.Symbol {
	if len(a.Terms) != 1 || !a.Equal(a.Terms[0].Affine()) {
		return nil
	}
	return a.Terms[0].Symbol
}

func dimName(a ir.Affine) string {
	if s := soleSymbol(a); s != nil && s.Kind == ir.Dimension {
		return s.Var.Name
	}
	return ""
}

package loops

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// Work sums up a body, or an iteration of a loop in it, for the planner to weigh on each call.
type Work struct {
	Loop     *ir.Range // nil for the body, and for a loop that is not counted
	Nest     *ParallelNest
	Ops      int
	Accesses []Access
	Inner    []*Work
}

// Access counts those to an argument whose indices differ only by constants.
type Access struct {
	*ir.Access
	Count  int
	Stores bool
}

// Operations counts those of one iteration, or of the whole body, with its loads and stores.
func (w *Work) Operations(dims []int64) float64 {
	count := float64(w.Ops)
	for i := range w.Accesses {
		count += float64(w.Accesses[i].Count)
	}
	for _, inner := range w.Inner {
		count += inner.Trips(dims) * inner.Operations(dims)
	}
	return count
}

// Trips returns how many iterations a loop has, or a typical count.
func (w *Work) Trips(dims []int64) float64 {
	switch {
	case w.Loop == nil:
		return ir.TypicalCount
	case w.Nest == nil:
		return tripsOf(w.Loop, dims)
	}
	return w.Nest.Trips(dims)
}

// Trips returns how many iterations the nest has in all.
func (s *ParallelNest) Trips(dims []int64) float64 {
	trips := 1.0
	for _, loop := range s.Loops {
		trips *= tripsOf(loop, dims)
	}
	return trips
}

func tripsOf(loop *ir.Range, dims []int64) float64 {
	return float64(max(0, loop.Counter.Trips().Value(dims)))
}

const maxAccesses = 32 // past which they count as operations

func (b *Body) measure(stmt ir.Stmt, w *Work) {
	ir.Walk(stmt, func(s ir.Stmt) bool {
		ir.InspectOwn(s, func(x ir.Expr) bool {
			w.Ops += Weight(x)
			return true
		})
		ir.OwnAccesses(s, w.addAccess)
		inner := &Work{Ops: 2}
		switch s := s.(type) {
		case *ir.Loop:
			b.Counted = allDims
			b.measure(s.Body, inner)
		case *ir.Range:
			b.Counted |= dimsIn(s.Counter.A, s.Counter.B)
			inner.Loop, inner.Nest = s, b.Nests[s]
			if inner.Nest != nil {
				b.measure(inner.Nest.Inside(), inner)
			} else {
				b.measure(&s.Body, inner)
			}
		case *ir.OrderRows:
			inner = workOfOrdering(s)
		default:
			return true
		}
		w.Inner = append(w.Inner, inner)
		return false
	})
}

// orderingOps is about how many operations it takes to sort a key, or to search for one.
const orderingOps = 64

func workOfOrdering(s *ir.OrderRows) *Work {
	shape := s.Keys.Shape
	if s.Ordering.IsSearch() {
		shape = s.Picks.Shape
	}
	times := func(trips ir.Affine) *ir.Range { return &ir.Range{Counter: &ir.Symbol{B: trips}} }

	w := &Work{Loop: times(ir.Fixed(1)), Ops: orderingOps}
	for _, extent := range shape {
		w = &Work{Loop: times(extent), Inner: []*Work{w}}
	}
	return w
}

const allDims = ^uint32(0)

// dimsIn returns a bit for each dimension that some integers may depend on.
func dimsIn(list ...ir.Affine) (dims uint32) {
	for _, a := range list {
		for _, t := range a.Terms {
			switch t.Kind {
			case ir.Dimension:
				dims |= 1 << t.ID
			case ir.Opaque, ir.Checked:
				return allDims
			case ir.Counter: // whose own loop is counted too
			default:
				dims |= dimsIn(t.A, t.B)
			}
		}
	}
	return dims
}

// Weight guesses how many instructions an expression takes, without its operands.
func Weight(x ir.Expr) int {
	switch x := x.(type) {
	case *ir.Var, *ir.Const, *ir.Integer:
		return 0
	case *ir.Apply:
		if x.IsCostly() {
			return 20
		}
	}
	return 1
}

func (w *Work) addAccess(a *ir.Access, stores bool) {
	i := slices.IndexFunc(w.Accesses, func(t Access) bool {
		return t.Array == a.Array && t.Stores == stores &&
			slices.EqualFunc(t.Index, a.Index, func(x, y ir.Affine) bool { return slices.Equal(x.Terms, y.Terms) })
	})
	switch {
	case i >= 0:
		w.Accesses[i].Count++
	case a.Array.Arg >= 0 && len(w.Accesses) < maxAccesses:
		w.Accesses = append(w.Accesses, Access{a, 1, stores})
	default:
		w.Ops += 2
	}
}

package stages

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file rearranges a stage's loops so that more of its reads are views, which the kinds load in vectors.
// It splits a loop whose counter a reshape divides, and writes out a short one that a join chooses by.

// freedom says how much a rearrangement may leave for the host to check on each call.
type freedom uint8

const (
	provenSplits freedom = iota // nothing
	anySplits                   // that a loop divides evenly, and that the axes of an array nest
	merges                      // the same, where loops are first merged as a reshape has them
)

const (
	maxAxes           = 6
	maxUnrolledAxis   = 8
	maxUnrolledStores = 16
)

type rearranger struct {
	*reads
	freedom freedom
}

// rearranged returns the reads of a stage like s.
func (l *lowerer) rearranged(s fuse.Stage, freedom freedom) *reads {
	defer l.assume(nil)()
	r := rearranger{&reads{lowerer: l, stage: &s, mergesAxes: freedom > provenSplits}, freedom}
	r.classify()
	if freedom == merges && r.mergeLoops() {
		r.classify()
	}
	for len(r.axes) < maxAxes && r.splitAtQuotient() || s.Along == nil && r.unrollChoice() {
		r.classify()
	}
	return r.reads
}

// assume adds facts, until the returned function is called.
func (l *lowerer) assume(facts []ir.Affine) (end func()) {
	before := l.g.Facts
	l.g.Facts = slices.Concat(before, facts)
	return func() { l.g.Facts = before }
}

// holdEqual reports whether two sizes are equal, or may be taken to be.
func (r *rearranger) holdEqual(a, b ir.Affine) bool {
	difference := a.Minus(b)
	switch {
	case r.g.Equal(a, b):
		return true
	case r.freedom == provenSplits || difference.IsConst():
		return false
	}
	facts := []ir.Affine{difference, difference.Scale(-1)}
	r.assumes, r.g.Facts = append(r.assumes, facts...), slices.Concat(r.g.Facts, facts)
	return true
}

func nodesOf(s *fuse.Stage) (nodes []*graph.Node) {
	roots := make([]*graph.Node, len(s.Stores))
	for i, store := range s.Stores {
		roots[i] = store.X
	}
	graph.Walk(func(n *graph.Node) { nodes = append(nodes, n) }, roots...)
	return nodes
}

// divisions lists the quotients and the remainders, by what the host knows, that the stage's body would compute.
// Those by the largest divisors come first.
func (r *reads) divisions() (list []*ir.Symbol) {
	seen := map[*ir.Symbol]bool{}
	var visit func(index ...ir.Affine)
	visit = func(index ...ir.Affine) {
		for _, a := range index {
			for _, t := range a.Terms {
				if t.Uniform || t.Var != nil || seen[t.Symbol] {
					continue
				}
				seen[t.Symbol] = true
				visit(t.A, t.B)
				if (t.Kind == ir.Quotient || t.Kind == ir.Remainder) && t.B.Uniform() {
					list = append(list, t.Symbol)
				}
			}
		}
	}
	for _, n := range nodesOf(r.stage) {
		if n.Op != graph.Read || !r.isView(n) {
			visit(n.Index...)
		}
	}
	slices.SortStableFunc(list, func(a, b *ir.Symbol) int { return cmp.Compare(b.B.Value(r.sizes), a.B.Value(r.sizes)) })
	return list
}

// isFixed reports whether a loop must stay as it is, as those along an ordering's rows must.
func (r *rearranger) isFixed(axis *ir.Symbol) bool {
	return r.order != nil && slices.Contains(r.stage.Along, axis)
}

// splitAtQuotient finds a loop whose counter is divided by a factor of its extent.
func (r *rearranger) splitAtQuotient() bool {
	for _, division := range r.divisions() {
		i := slices.IndexFunc(r.axes, func(c *ir.Symbol) bool { return division.A.Equal(c.Affine()) })
		if i < 0 || r.isFixed(r.axes[i]) {
			continue
		}
		axis, inner := r.axes[i], division.B
		outer := r.g.Divide(axis.B, inner)
		if prove.CanMultiply(outer, inner) && r.holdEqual(r.g.Product(outer, inner), axis.B) &&
			r.holdEqual(r.g.Max(inner, ir.Affine{}), inner) {
			r.split(axis, outer, inner)
			return true
		}
	}
	return false
}

func (r *rearranger) counter(like *ir.Symbol, extent ir.Affine) *ir.Symbol {
	return r.g.Symbol(ir.Counter, like.Var.Name, ir.Affine{}, extent)
}

// split puts two loops in the place of one, and returns the outer one's counter.
func (r *rearranger) split(axis *ir.Symbol, outer, inner ir.Affine) *ir.Symbol {
	high, low := r.counter(axis, outer), r.counter(axis, inner)
	s, value := r.stage, r.g.Product(graph.Place(high), inner).Plus(graph.Place(low))
	s.Stores = r.substituted(s.Stores, []*ir.Symbol{axis}, value)
	s.Across, s.Along = replaced(s.Across, axis, high, low), replaced(s.Along, axis, high, low)
	return high
}

// mergeLoops finds neighbouring loops whose place in C order is divided, and makes one of them.
func (r *rearranger) mergeLoops() bool {
	s := r.stage
	for _, division := range r.divisions() {
		for _, loops := range []*[]*ir.Symbol{&s.Across, &s.Along} {
			counters := r.g.CountersIn(division.A)
			first := slices.IndexFunc(*loops, counters.Has)
			if first < 0 || len(counters) < 2 || first+len(counters) > len(*loops) || r.isFixed((*loops)[first]) {
				continue
			}
			axes := (*loops)[first:][:len(counters)]
			if flat, extent := r.flattened(axes); flat.Equal(division.A) {
				merged, values := r.counter(axes[0], extent), make([]ir.Affine, len(axes))
				values[0] = merged.Affine()
				for i := len(axes) - 1; i > 0; i-- {
					rest := values[0]
					values[0] = r.g.Derive(ir.Quotient, rest, axes[i].B)
					values[i] = r.g.Derive(ir.Remainder, rest, axes[i].B)
				}
				s.Stores = r.substituted(s.Stores, axes, values...)
				*loops = slices.Concat((*loops)[:first], []*ir.Symbol{merged}, (*loops)[first+len(axes):])
				return true
			}
		}
	}
	return false
}

// flattened returns the place in C order that some counters make, and how many places there are.
func (r *rearranger) flattened(axes []*ir.Symbol) (flat, extent ir.Affine) {
	extent = ir.Fixed(1)
	for _, axis := range axes {
		if !prove.CanMultiply(flat, axis.B) || !prove.CanMultiply(extent, axis.B) {
			return ir.Affine{}, extent
		}
		flat, extent = r.g.Product(flat, axis.B).Plus(axis.Affine()), r.g.Product(extent, axis.B)
	}
	return flat, extent
}

func replaced(axes []*ir.Symbol, axis *ir.Symbol, with ...*ir.Symbol) []*ir.Symbol {
	if i := slices.Index(axes, axis); i >= 0 {
		return slices.Concat(axes[:i], with, axes[i+1:])
	}
	return axes
}

func (r *rearranger) substituted(stores []fuse.Store, axes []*ir.Symbol, values ...ir.Affine) []fuse.Store {
	w := r.g.Substitute(axes, values)
	stores = slices.Clone(stores)
	for i := range stores {
		stores[i].Place, stores[i].X = w.Index(stores[i].Place), w.Node(stores[i].X)
	}
	return stores
}

// unrollChoice finds a choice by a loop that has a few equal parts, and gives each part stores of its own.
func (r *rearranger) unrollChoice() bool {
	s := r.stage
	for _, n := range nodesOf(s) {
		if n.Op != graph.Holds && n.Op != graph.IsZero || len(n.Counters) != 1 || !slices.Contains(s.Across, n.Counters[0]) {
			continue
		}
		axis := n.Counters[0]
		parts, length := r.equalParts(n, axis)
		if parts < 2 || int(parts)*len(s.Stores) > maxUnrolledStores || !r.holdEqual(length.Scale(parts), axis.B) {
			continue
		}
		if !length.Is(1) {
			axis = r.split(axis, ir.Fixed(parts), length)
		}
		whole := s.Stores
		s.Stores, s.Across = nil, replaced(s.Across, axis)
		for part := range parts {
			s.Stores = append(s.Stores, r.substituted(whole, []*ir.Symbol{axis}, ir.Fixed(part))...)
		}
		return true
	}
	return false
}

// equalParts returns how many a loop is likely to have, if a condition changes where the first ends, and their length.
func (r *rearranger) equalParts(cond *graph.Node, axis *ir.Symbol) (parts int64, length ir.Affine) {
	if axis.B.IsConst() && axis.B.Const <= maxUnrolledAxis {
		return axis.B.Const, ir.Fixed(1)
	}
	length = cond.Index[0].Replace(axis, ir.Affine{})
	switch step := cond.Index[0].Times(axis); {
	case cond.Op != graph.Holds || !length.Uniform() || step*step != 1:
		return 0, length
	case step > 0:
		length = length.Scale(-1)
	default:
		length = length.Shift(1)
	}
	whole, part := axis.B.Value(r.sizes), length.Value(r.sizes)
	if part <= 0 || whole%part != 0 || whole/part > maxUnrolledAxis {
		return 0, length
	}
	return whole / part, length
}

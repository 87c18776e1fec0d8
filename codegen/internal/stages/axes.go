package stages

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file changes a stage's loops so that more of its reads are views, which the kinds load in vectors.

const (
	maxAxes           = 6
	maxUnrolledAxis   = 8
	maxUnrolledStores = 16
)

// simplifyAxes splits an axis that a reshape divides, and writes out a short one that a join chooses by.
func (l *lowerer) simplifyAxes(s *fuse.Stage) {
	for changed := true; changed; {
		changed = len(s.Across)+len(s.Along) < maxAxes && l.splitAtQuotient(s) || s.Along == nil && l.unrollChoice(s)
	}
}

func nodesOf(s *fuse.Stage) (nodes []*graph.Node) {
	roots := make([]*graph.Node, len(s.Stores))
	for i, store := range s.Stores {
		roots[i] = store.X
	}
	graph.Walk(func(n *graph.Node) { nodes = append(nodes, n) }, roots...)
	return nodes
}

// splitAtQuotient finds an axis whose counter is divided by a factor of its extent. It takes the largest such factor.
func (l *lowerer) splitAtQuotient(s *fuse.Stage) bool {
	var axis *ir.Symbol
	var inner ir.Affine
	axes, seen := slices.Concat(s.Across, s.Along), map[*ir.Symbol]bool{}
	var visit func(index ...ir.Affine)
	visit = func(index ...ir.Affine) {
		for _, a := range index {
			for _, t := range a.Terms {
				if t.Uniform || t.Var != nil || seen[t.Symbol] {
					continue
				}
				seen[t.Symbol] = true
				visit(t.A, t.B)
				i := slices.IndexFunc(axes, func(c *ir.Symbol) bool { return t.A.Equal(c.Affine()) })
				divides := (t.Kind == ir.Quotient || t.Kind == ir.Remainder) && t.B.Uniform() && i >= 0
				if divides && (axis == nil || t.B.Value(l.sizes) > inner.Value(l.sizes)) && l.isFactor(t.B, axes[i].B) {
					axis, inner = axes[i], t.B
				}
			}
		}
	}
	for _, n := range nodesOf(s) {
		visit(n.Index...)
	}
	if axis != nil {
		l.split(s, axis, l.g.Divide(axis.B, inner), inner)
	}
	return axis != nil
}

func (l *lowerer) isFactor(factor, of ir.Affine) bool {
	quotient := l.g.Divide(of, factor)
	return l.g.Proves(factor) && prove.CanMultiply(quotient, factor) && l.g.Equal(l.g.Product(quotient, factor), of)
}

// split puts two loops in the place of one, and returns the outer one's counter.
func (l *lowerer) split(s *fuse.Stage, axis *ir.Symbol, outer, inner ir.Affine) *ir.Symbol {
	high := l.g.Symbol(ir.Counter, axis.Var.Name, ir.Affine{}, outer)
	low := l.g.Symbol(ir.Counter, axis.Var.Name, ir.Affine{}, inner)
	s.Stores = l.substituted(s.Stores, axis, l.g.Product(graph.Place(high), inner).Plus(graph.Place(low)))
	s.Across, s.Along = replaced(s.Across, axis, high, low), replaced(s.Along, axis, high, low)
	return high
}

func replaced(axes []*ir.Symbol, axis *ir.Symbol, with ...*ir.Symbol) []*ir.Symbol {
	if i := slices.Index(axes, axis); i >= 0 {
		return slices.Concat(axes[:i], with, axes[i+1:])
	}
	return axes
}

func (l *lowerer) substituted(stores []fuse.Store, axis *ir.Symbol, value ir.Affine) []fuse.Store {
	w := l.g.Substitute([]*ir.Symbol{axis}, []ir.Affine{value})
	stores = slices.Clone(stores)
	for i := range stores {
		stores[i].Place, stores[i].X = w.Index(stores[i].Place), w.Node(stores[i].X)
	}
	return stores
}

// unrollChoice finds a choice by an axis that has a few equal parts, and gives each part stores of its own.
func (l *lowerer) unrollChoice(s *fuse.Stage) bool {
	for _, n := range nodesOf(s) {
		if n.Op != graph.Holds && n.Op != graph.IsZero || len(n.Counters) != 1 || !slices.Contains(s.Across, n.Counters[0]) {
			continue
		}
		axis := n.Counters[0]
		parts, length := l.equalParts(n, axis)
		if parts == 0 || parts*len(s.Stores) > maxUnrolledStores {
			continue
		}
		if !length.Is(1) {
			axis = l.split(s, axis, ir.Fixed(int64(parts)), length)
		}
		whole := s.Stores
		s.Stores, s.Across = nil, replaced(s.Across, axis)
		for part := range int64(parts) {
			s.Stores = append(s.Stores, l.substituted(whole, axis, ir.Fixed(part))...)
		}
		return true
	}
	return false
}

// equalParts returns how many an axis has, if a condition changes only where the first ends, and their length.
func (l *lowerer) equalParts(cond *graph.Node, axis *ir.Symbol) (parts int, length ir.Affine) {
	if axis.B.IsConst() && axis.B.Const <= maxUnrolledAxis {
		return int(axis.B.Const), ir.Fixed(1)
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
	for parts := 2; parts <= maxUnrolledAxis; parts++ {
		if l.g.Equal(length.Scale(int64(parts)), axis.B) {
			return parts, length
		}
	}
	return 0, length
}

package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// withBroadcastPartsApart makes an array of each largest part of x that is the same along some of its
// counters, as NumPy does. It can then be computed once, if that costs less than repeating it.
func (r *raiser) withBroadcastPartsApart(x *graph.Node, counters []*ir.Symbol) *graph.Node {
	if len(counters) == 0 || len(r.fusedLoops) > 0 {
		return x
	}
	w := r.g.Substitute(nil, nil)
	w.Replace = func(n *graph.Node) *graph.Node {
		own := slices.DeleteFunc(slices.Clone(counters), func(c *ir.Symbol) bool { return !n.Counters.Has(c) })
		isRepeated := slices.ContainsFunc(counters, func(c *ir.Symbol) bool { return !n.Counters.Has(c) && !c.B.Is(1) })
		if !isRepeated || n.Op != graph.Pure && n.Op != graph.Read || len(own) < len(n.Counters) || !isWork(n) {
			return nil
		}
		return r.g.Read(r.define(graph.Array{Name: graph.Temporary, X: n, Counters: own}), graph.Places(own), true)
	}
	return w.Node(x)
}

// isWork reports whether an expression does arithmetic on elements, or to find them.
func isWork(x *graph.Node) (found bool) {
	graph.Walk(func(n *graph.Node) {
		computes := n.Name() != "" && n.Name() != "logical_not"
		fetches := n.Op == graph.Read && (!n.InRange || graph.HasSteps(n.Index))
		found = found || computes || fetches
	}, x)
	return found
}

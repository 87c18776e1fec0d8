package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// orderRows defines the results of a sort, a selection or a search. It never gives up, so no region has one.
func (r *raiser) orderRows(s *ir.OrderRows) {
	var shape []ir.Affine
	s.Arrays(func(a *ir.Array, _ bool) { // the last is a result
		r.makesOwn(a)
		shape = r.shapeOf(a)
	})

	keyShape := r.shapeOf(s.Keys)
	last := len(keyShape) - 1
	loops := append(slices.Clip(shape), keyShape[last])
	if s.Ordering == ir.Partition {
		loops = append(loops, r.affine(s.Picks.Shape[0]))
	}
	all := r.g.CountersOf(loops)
	counters, along := all[:len(shape):len(shape)], all[len(shape):]

	args := []*graph.Node{r.element(s.Keys, slices.Concat(counters[:last], along[:1]))}
	switch {
	case s.Ordering == ir.Partition:
		args = append(args, r.element(s.Picks, slices.Concat(r.batchCounters, along[1:])))
	case s.Ordering == ir.Quantiles:
		args = append(args, r.element(s.Picks, slices.Concat(r.batchCounters, counters[last:])))
	case s.Ordering.IsSearch():
		args = append(args, r.element(s.Picks, counters))
	}

	order := r.g.Order(s.Ordering, ir.Affine{}, args...)
	for part, array := range s.Results {
		if array != nil {
			result := r.g.Define(graph.Array{
				Name: array.Var.Name, At: r.at, Memory: memoryOf(array),
				X: r.g.PartOf(order, part, array.Var.DType), Counters: counters, Along: along,
			})
			r.set(array.Var, value{array: result, of: array})
		}
	}
}

// element reads an array at the place of some counters, which have its shape.
func (r *raiser) element(array *ir.Array, counters []*ir.Symbol) *graph.Node {
	if held := r.get(array.Var).array; held != nil {
		return r.g.Read(held, graph.Places(counters), true)
	}
	return r.g.Zero(array.Var.DType) // it has no elements
}

// mayBeKnownToHost reports whether a condition needs only sizes, and inputs that are one number.
func (r *raiser) mayBeKnownToHost(cond *graph.Node) bool {
	return !slices.ContainsFunc(graph.Reads(cond), func(read *graph.Node) bool {
		a := read.Array
		return len(a.Shape) > 0 || !r.readOnly[a] && (!a.IsElementwise() || !r.mayBeKnownToHost(a.X))
	})
}

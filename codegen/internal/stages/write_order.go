package stages

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// orderOf returns the node of the ordering that a stage applies, or nil.
func orderOf(s *fuse.Stage) *graph.Node {
	nodes := nodesOf(s)
	if i := slices.IndexFunc(nodes, func(n *graph.Node) bool { return n.Op == graph.Order }); i >= 0 {
		return nodes[i]
	}
	return nil
}

// writeOrdered writes the three functions of a stage that applies an ordering.
func (w *writer) writeOrdered() {
	o := &ir.Ordered{Ordering: w.order.Ordering(), KeyType: w.order.Args[0].DType}
	w.program.Ordered = o
	o.Key = w.function("key", w.order.Args[0])
	if len(w.order.Args) > 1 {
		o.Pick = w.function("pick", w.order.Args[1])
	}

	w.scope = newScope(&ir.Block{}, w.axes)
	o.Emit.Body = w.block
	w.writeStores()
	w.program.Body = o.Body()
}

func (w *writer) function(name string, x *graph.Node) ir.Function {
	w.scope = newScope(&ir.Block{}, w.axes)
	result := &ir.Var{Typed: ir.Typed{DType: x.DType}, Name: name}
	value := w.expr(unrounded(x, x.DType), 0)
	w.block.Add(&ir.Assign{Var: result, X: as(x.DType, value)})
	return ir.Function{Body: w.block, Result: result}
}

// orderPart returns the variable that has a part of the ordering's result.
func (w *writer) orderPart(n *graph.Node) *ir.Var {
	parts := &w.program.Ordered.Parts
	if parts[n.Part] == nil {
		parts[n.Part] = &ir.Var{Typed: ir.Typed{DType: n.DType}, Name: "result"}
	}
	return parts[n.Part]
}

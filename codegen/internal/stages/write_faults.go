package stages

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

func (w *writer) faulting(n *graph.Node) ir.Expr {
	x, unreached := w.withOperands(n, maxNesting), &ir.Const{Typed: ir.Typed{DType: n.DType}}
	if check, isIndex := x.(*ir.CheckIndex); isIndex {
		size, step := w.asSymbol(n.Index[0])
		check.Size, unreached.Int = size, ^uint64(0)
		x = &ir.Let{Typed: check.Typed, Steps: []*ir.Assign{step}, X: check}
	}
	if where := n.Args[len(n.Args)-1]; !where.Is(true) {
		x = &ir.Select{Typed: unreached.Typed, Cond: w.variable(where), Then: x, Else: unreached}
	}
	return w.assign("t", w.varies[n], x)
}

// asSymbol returns an integer as the IR's checks take it, and the step that must come first.
func (w *writer) asSymbol(a ir.Affine) (ir.Affine, *ir.Assign) {
	v := &ir.Var{Typed: ir.Typed{DType: dtype.Int64}, Name: "size"}
	symbol := &ir.Symbol{Kind: ir.Opaque, Var: v, Size: 1}
	return symbol.Affine(), &ir.Assign{Var: v, X: as(v.DType, w.affine(a))}
}

func (w *writer) check(n *graph.Node) {
	integers := make([]ir.Affine, len(n.Index))
	for i, a := range n.Index {
		var step *ir.Assign
		integers[i], step = w.asSymbol(a)
		w.block.Add(step)
	}
	details := len(integers) - 2
	check := &ir.Check{Holds: integers[:details], Details: [2]ir.Affine(integers[details:]), Fault: n.Part}
	w.block.Add(&ir.If{Cond: w.variable(n.Args[0]), Then: &ir.Block{Stmts: []ir.Stmt{check}}, Else: &ir.Block{}})
}

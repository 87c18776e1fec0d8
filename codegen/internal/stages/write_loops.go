package stages

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// fold feeds one its terms, the first time.
func (w *writer) fold(n *graph.Node) *ir.Fold {
	if w.folds[n] != nil {
		return w.folds[n]
	}
	fold := new(*n.Fold)
	w.folds[n] = fold
	term, initial := n.Args[1:], []*graph.Node(nil)
	if parts := len(fold.Types); fold.Kind == ir.ByOperator {
		term, initial = term[:parts], term[parts:]
	}
	exprs := func(nodes []*graph.Node) (list []ir.Expr) {
		for _, part := range nodes {
			list = append(list, w.expr(part, 0))
		}
		return list
	}
	if len(initial) > 0 {
		w.block.Add(&ir.Feed{Fold: fold, Term: exprs(initial), First: true})
	}
	feed := &ir.Feed{Fold: fold}
	if fold.IsArg() {
		feed.Term = append(exprs(term[:1]), w.program.Core.Position)
	} else {
		feed.Term = exprs(term)
	}
	if where := n.Args[0]; !where.Is(true) {
		feed.Where = w.expr(where, 0)
	}
	w.block.Add(feed)
	return fold
}

// loop writes one, the first time, and returns its variables.
func (w *writer) loop(n *graph.Node) []*ir.Var {
	if w.carried[n] != nil {
		return w.carried[n]
	}
	first, next := n.Args[:len(n.Args)/2], n.Args[len(n.Args)/2:]
	variables := make([]*ir.Var, len(first))
	for i, x := range first {
		variables[i] = &ir.Var{Typed: ir.Typed{DType: x.DType}, Name: "carried", Array: w.varies[n]}
		w.block.Add(&ir.Assign{Var: variables[i], X: w.expr(x, 0)})
	}
	w.hoist(next)
	counter := &ir.Var{Typed: w.index, Name: n.Counter.Var.Name}
	w.block.Add(&ir.Assign{Var: counter, X: w.constant(0)})
	goesOn := ir.Call("less", counter, w.affine(n.Index[0]))
	loop := &ir.Loop{Cond: goesOn, Body: &ir.Block{}, Post: &ir.Block{}, Counted: true}
	loop.Post.Add(&ir.Assign{Var: counter, X: ir.Call("add", counter, w.constant(1))})

	outer := w.scope
	w.scope = scope{
		loop.Body, maps.Clone(w.values), maps.Clone(w.symbols), maps.Clone(w.carried),
		append(slices.Clip(w.counters), n.Counter), maps.Clone(w.current),
	}
	w.symbols[n.Counter], w.current[n.Counter] = counter, variables
	values := make([]*ir.Var, len(next))
	for i, x := range next {
		values[i] = &ir.Var{Typed: variables[i].Typed, Name: "next", Array: w.varies[n]}
		w.block.Add(&ir.Assign{Var: values[i], X: w.expr(x, 0)})
	}
	for i, v := range variables {
		w.block.Add(&ir.Assign{Var: v, X: values[i]})
	}
	w.scope = outer
	w.block.Add(loop)
	w.carried[n] = variables
	return variables
}

// hoist computes now what some nodes of a loop need from outside it.
func (w *writer) hoist(nodes []*graph.Node) {
	seen := map[*graph.Node]bool{}
	for pending := slices.Clone(nodes); len(pending) > 0; pending = pending[1:] {
		switch n := pending[0]; {
		case seen[n]:
		case len(n.Counters.Without(w.counters...)) == 0 && n.Op != graph.Loop:
			w.variable(n)
		default:
			seen[n], pending = true, append(pending, n.Inputs...)
		}
	}
}

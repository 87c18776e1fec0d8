package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// This file raises expressions and indices.

func (r *raiser) expr(expr ir.Expr) *graph.Node {
	switch e := expr.(type) {
	case *ir.Var:
		return r.number(e)
	case *ir.Const:
		return r.g.Const(e)
	case *ir.Integer:
		return r.g.Integer(r.affine(e.Affine))
	case *ir.Load:
		return r.load(e)
	case *ir.Result:
		return r.result(e)
	case *ir.Let:
		for _, step := range e.Steps {
			r.set(step.Var, value{number: r.expr(step.X)})
		}
		return r.expr(e.X)
	case *ir.Select:
		cond := r.expr(e.Cond)
		return r.g.Select(cond, r.exprWhere(cond, e.Then), r.exprWhere(r.g.Not(cond), e.Else))
	case *ir.Logic:
		return r.logic(e)
	case *ir.CheckIndex:
		return r.g.Faulting(e, r.operands(e), []ir.Affine{r.affine(e.Size)}, r.reached())
	case *ir.Guard, *ir.Exact:
		return r.g.Faulting(e, r.operands(e), nil, r.reached())
	}
	return r.g.Apply(expr, r.operands(expr)...)
}

func (r *raiser) operands(expr ir.Expr) (args []*graph.Node) {
	ir.WithOperands(expr, func(x ir.Expr) ir.Expr {
		args = append(args, r.expr(x))
		return x
	})
	return args
}

func (r *raiser) number(v *ir.Var) *graph.Node {
	if n := r.get(v).number; n != nil {
		return n
	}
	return r.g.Zero(v.DType) // on no path that uses it
}

// exprWhere raises an expression that is evaluated only where a condition holds.
func (r *raiser) exprWhere(cond *graph.Node, expr ir.Expr) *graph.Node {
	defer r.assume(cond)()
	return r.expr(expr)
}

// assume has what is raised until the returned function is called depend on a condition.
func (r *raiser) assume(cond *graph.Node) (end func()) {
	conds := r.conds
	if !cond.Is(true) {
		r.conds = append(slices.Clip(conds), cond)
	}
	return func() { r.conds = conds }
}

// reached returns whether the place in the body is.
func (r *raiser) reached() *graph.Node {
	reached := r.g.And(r.conds...)
	for _, counter := range r.fusedLoops {
		reached = r.g.And(reached, r.g.Holds(counter.B.Shift(-1)))
	}
	return reached
}

func (r *raiser) logic(e *ir.Logic) *graph.Node {
	args := make([]*graph.Node, len(e.Args))
	goesOn := r.g.Bool(true)
	for i, arg := range e.Args {
		args[i] = r.exprWhere(goesOn, arg)
		if e.And {
			goesOn = r.g.And(goesOn, args[i])
		} else {
			goesOn = r.g.And(goesOn, r.g.Not(args[i]))
		}
	}
	return r.g.Apply(e, args...)
}

func (r *raiser) load(e *ir.Load) *graph.Node {
	array, index := r.get(e.Array.Var).array, r.placeOf(e.Access)
	if array == nil {
		return r.g.Zero(e.DType)
	}
	if element := r.listed(array, index); element != nil {
		return element
	}
	// The checker has seen to the range, unless the load is to be moved out of a loop that may not run.
	inRange := len(r.conds) == 0 && e.CheckedSymbols() == nil
	for _, counter := range r.fusedLoops {
		inRange = inRange && r.g.CountersIn(index...).Has(counter)
	}
	return r.g.Read(array, index, inRange)
}

// listed returns an element that was stored by itself, as a list's are, or nil.
func (r *raiser) listed(array *graph.Array, index []ir.Affine) *graph.Node {
	for ; r.patches[array] != nil; array = r.patches[array].before {
		switch p := r.patches[array]; {
		case p.x == nil || !isConst(index):
			return nil
		case graph.SameIndex(p.place, index):
			return p.x
		}
	}
	return nil
}

func isConst(index []ir.Affine) bool {
	for _, a := range index {
		if !a.IsConst() {
			return false
		}
	}
	return true
}

func (r *raiser) index(index []ir.Affine) []ir.Affine {
	raised := make([]ir.Affine, len(index))
	for axis, a := range index {
		raised[axis] = r.affine(a)
	}
	return raised
}

// affine puts one of the checker's integers in the graph's symbols.
func (r *raiser) affine(a ir.Affine) ir.Affine {
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		sum = sum.PlusTimes(r.symbol(t.Symbol), t.Times)
	}
	return sum
}

func (r *raiser) symbol(s *ir.Symbol) ir.Affine {
	if known, isKnown := r.uniform[s]; isKnown {
		return known
	}
	if s.Var == nil {
		derived := r.g.Derive(s.Kind, r.affine(s.A), r.affine(s.B))
		if s.Uniform {
			r.uniform[s] = derived
		}
		return derived
	}
	kind := ir.Opaque
	low, high := ir.Fixed(-2*ir.MaxSize), ir.Fixed(2*ir.MaxSize)
	if s.Kind != ir.Counter && s.A.Uniform() && s.B.Uniform() {
		kind = s.Kind
		low, high = r.affine(s.A), r.affine(s.B)
	}
	return r.g.AsIndex(r.number(s.Var), kind, low, high)
}

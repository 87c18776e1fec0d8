package raise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// value is what a variable holds. The zero value is for one that has not been assigned.
type value struct {
	number *graph.Node
	array  *graph.Array
	of     *ir.Array // whose elements array has
}

// env has the variables' values at some place in a segment. An array goes by its Var.
type env struct {
	values  map[*ir.Var]value
	slots   map[*ir.Var]value // for those that an earlier segment assigned, and that values lacks
	changes []change          // in the segment
}

type change struct {
	variable *ir.Var
	before   value
}

func (e *env) get(v *ir.Var) value {
	if held := e.values[v]; held != (value{}) {
		return held
	}
	return e.slots[v]
}

func (e *env) set(v *ir.Var, to value) {
	if a := to.array; a != nil {
		a.Rename(v.Name)
	} else if n := to.number; n != nil && n.Op == graph.Read && len(n.Index) == 0 {
		n.Array.Rename(v.Name)
	}
	e.changes = append(e.changes, change{v, e.values[v]})
	e.values[v] = to
}

// changedSince lists the variables that have been assigned since there were so many changes.
func (e *env) changedSince(mark int) (variables []*ir.Var) {
	seen := map[*ir.Var]bool{}
	for _, c := range e.changes[mark:] {
		if !seen[c.variable] {
			seen[c.variable], variables = true, append(variables, c.variable)
		}
	}
	return variables
}

// assignment is a variable with a value.
type assignment struct {
	variable *ir.Var
	value
}

// undo takes back those changes, and returns the values that they left.
func (e *env) undo(mark int) (undone []assignment) {
	for _, v := range e.changedSince(mark) {
		undone = append(undone, assignment{v, e.values[v]})
	}
	for len(e.changes) > mark {
		last := e.changes[len(e.changes)-1]
		e.values[last.variable], e.changes = last.before, e.changes[:len(e.changes)-1]
	}
	return undone
}

// mentions shows visit each variable that a statement names, with its array if it is one.
func mentions(stmt ir.Stmt, visit func(v *ir.Var, array *ir.Array)) {
	var symbols func(list ...ir.Affine)
	symbols = func(list ...ir.Affine) {
		for _, a := range list {
			for _, t := range a.Terms {
				switch {
				case t.Uniform:
				case t.Var != nil:
					visit(t.Var, nil)
				default:
					symbols(t.A, t.B)
				}
			}
		}
	}
	ir.Walk(stmt, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			visit(s.Var, nil)
		case *ir.Range:
			symbols(s.Counter.A, s.Counter.B)
		case *ir.OrderRows:
			s.Arrays(func(a *ir.Array, _ bool) { visit(a.Var, a) })
		case *ir.Check:
			symbols(s.Holds...)
			symbols(s.Details[:]...)
		}
		ir.OwnAccesses(s, func(a *ir.Access, _ bool) {
			visit(a.Array.Var, a.Array)
			symbols(a.Index...)
		})
		return true
	})
	ir.Inspect(stmt, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Var:
			visit(x, nil)
		case *ir.Integer:
			symbols(x.Affine)
		case *ir.CheckIndex:
			symbols(x.Size)
		}
		return true
	})
}

// assignedIn lists the variables that a statement assigns or stores to, once each.
func assignedIn(stmt ir.Stmt) (variables []*ir.Var) {
	seen := map[*ir.Var]bool{}
	add := func(v *ir.Var) {
		if !seen[v] {
			seen[v], variables = true, append(variables, v)
		}
	}
	ir.Walk(stmt, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			add(s.Var)
		case *ir.Store:
			add(s.Array.Var)
		case *ir.OrderRows:
			s.Arrays(func(a *ir.Array, stores bool) {
				if stores {
					add(a.Var)
				}
			})
		}
		return true
	})
	return variables
}

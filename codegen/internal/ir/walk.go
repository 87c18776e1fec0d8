package ir

import "slices"

// DeeperThan reports whether an expression nests more than the given number of levels.
func DeeperThan(expr Expr, levels int) bool {
	return slices.ContainsFunc(operands(expr), func(x Expr) bool { return levels == 0 || DeeperThan(x, levels-1) })
}

// Inspect shows visit each expression that a statement evaluates, and then, if visit
// returns true, that one's operands.
func Inspect(stmt Stmt, visit func(Expr) bool) {
	var x Expr
	var inner []Stmt
	switch s := stmt.(type) {
	case *Block:
		inner = s.Stmts
	case *Assign:
		x = s.X
	case *Assert:
		x = s.Cond
	case *Feed:
		for _, part := range s.Term {
			InspectExpr(part, visit)
		}
		x = s.Where
	case *If:
		x, inner = s.Cond, []Stmt{s.Then, s.Else}
	case *Loop:
		x, inner = s.Cond, []Stmt{s.Body, s.Post}
	}
	InspectExpr(x, visit)
	for _, s := range inner {
		Inspect(s, visit)
	}
}

// InspectExpr is [Inspect] for one expression, which may be nil.
func InspectExpr(expr Expr, visit func(Expr) bool) {
	if expr != nil && visit(expr) {
		for _, x := range operands(expr) {
			InspectExpr(x, visit)
		}
	}
}

func operands(expr Expr) []Expr {
	switch e := expr.(type) {
	case *Apply:
		return e.Args
	case *Logic:
		return e.Args
	case *Convert:
		return []Expr{e.X}
	case *Round:
		return []Expr{e.X}
	case *Guard:
		return []Expr{e.X}
	case *Select:
		return []Expr{e.Cond, e.Then, e.Else}
	case *Let:
		all := []Expr{e.X}
		for _, step := range e.Steps {
			all = append(all, step.X)
		}
		return all
	}
	return nil
}

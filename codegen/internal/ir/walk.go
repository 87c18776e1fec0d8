package ir

import "slices"

// DeeperThan reports whether an expression nests more than the given number of levels.
func DeeperThan(expr Expr, levels int) bool {
	return slices.ContainsFunc(operands(expr, nil), func(x Expr) bool { return levels == 0 || DeeperThan(x, levels-1) })
}

// Inspect shows visit each expression that a statement evaluates, and then, if visit
// returns true, that one's operands.
func Inspect(stmt Stmt, visit func(Expr) bool) {
	Walk(stmt, func(s Stmt) bool {
		InspectOwn(s, visit)
		return true
	})
}

// InspectOwn is [Inspect] without the statements inside stmt.
func InspectOwn(stmt Stmt, visit func(Expr) bool) {
	var x Expr
	switch s := stmt.(type) {
	case *Assign:
		x = s.X
	case *Store:
		x = s.X
	case *Assert:
		x = s.Cond
	case *Feed:
		for _, part := range s.Term {
			InspectExpr(part, visit)
		}
		x = s.Where
	case *If:
		x = s.Cond
	case *Loop:
		x = s.Cond
	}
	InspectExpr(x, visit)
}

// Walk shows visit a statement, and then, if visit returns true, those inside it.
func Walk(stmt Stmt, visit func(Stmt) bool) {
	if visit(stmt) {
		for _, s := range Inner(stmt) {
			Walk(s, visit)
		}
	}
}

// Inner returns the statements just inside one.
func Inner(stmt Stmt) []Stmt {
	switch s := stmt.(type) {
	case *Block:
		return s.Stmts
	case *If:
		return []Stmt{s.Then, s.Else}
	case *Loop:
		return []Stmt{s.Body, s.Post}
	case *Range:
		return []Stmt{&s.Body, &s.Post, &s.Done}
	}
	return nil
}

// Flat returns a block's statements, with those of the blocks among them in their places.
func (b *Block) Flat() (flat []Stmt) {
	Walk(b, func(s Stmt) bool {
		_, isBlock := s.(*Block)
		if !isBlock {
			flat = append(flat, s)
		}
		return isBlock
	})
	return flat
}

// Contains reports whether a statement is an S, or has one inside it.
func Contains[S Stmt](stmt Stmt) (found bool) {
	Walk(stmt, func(s Stmt) bool {
		_, is := s.(S)
		found = found || is
		return !found
	})
	return found
}

// Accesses shows visit the loads and stores in a statement, in their order.
func Accesses(stmt Stmt, visit func(a *Access, stores bool)) {
	Walk(stmt, func(s Stmt) bool {
		OwnAccesses(s, visit)
		return true
	})
}

// OwnAccesses is [Accesses] without the statements inside stmt.
func OwnAccesses(stmt Stmt, visit func(a *Access, stores bool)) {
	InspectOwn(stmt, func(x Expr) bool {
		if load, ok := x.(*Load); ok {
			visit(&load.Access, false)
		}
		return true
	})
	if store, ok := stmt.(*Store); ok {
		visit(&store.Access, true)
	}
}

// WithOperands returns an expression like the given one, of what change makes of its operands.
func WithOperands(expr Expr, change func(Expr) Expr) Expr {
	each := func(list []Expr) []Expr {
		changed := make([]Expr, len(list))
		for i, x := range list {
			changed[i] = change(x)
		}
		return changed
	}
	switch e := expr.(type) {
	case *Apply:
		return &Apply{e.Typed, e.Op, each(e.Args)}
	case *Logic:
		return &Logic{e.Typed, e.And, each(e.Args)}
	case *Convert:
		return &Convert{e.Typed, change(e.X)}
	case *Round:
		return &Round{e.Typed, change(e.X)}
	case *Guard:
		return &Guard{e.Typed, change(e.X), e.Min, e.Max, e.Fault}
	case *Exact:
		return &Exact{e.Typed, WithOperands(e.Wrapping, change).(*Apply), e.Fault}
	case *CheckIndex:
		return &CheckIndex{e.Typed, change(e.X), e.Size, e.Fault}
	case *Fetch:
		return &Fetch{e.Typed, change(e.Pointer), change(e.Offset), change(e.Where)}
	case *Select:
		return &Select{e.Typed, change(e.Cond), change(e.Then), change(e.Else)}
	case *Let:
		let := &Let{Typed: e.Typed}
		for _, step := range e.Steps {
			let.Steps = append(let.Steps, &Assign{step.Var, change(step.X)})
		}
		let.X = change(e.X)
		return let
	}
	return expr
}

// InspectExpr is [Inspect] for one expression, which may be nil.
func InspectExpr(expr Expr, visit func(Expr) bool) {
	if expr == nil || !visit(expr) {
		return
	}
	var few [3]Expr
	for _, x := range operands(expr, few[:0]) {
		InspectExpr(x, visit)
	}
}

// operands lists an expression's, in room if it has no list of its own.
func operands(expr Expr, room []Expr) []Expr {
	switch e := expr.(type) {
	case *Apply:
		return e.Args
	case *Exact:
		return e.Wrapping.Args
	case *Logic:
		return e.Args
	case *Convert:
		return append(room, e.X)
	case *Round:
		return append(room, e.X)
	case *Guard:
		return append(room, e.X)
	case *CheckIndex:
		return append(room, e.X)
	case *Fetch:
		return append(room, e.Pointer, e.Offset, e.Where)
	case *Select:
		return append(room, e.Cond, e.Then, e.Else)
	case *Let:
		for _, step := range e.Steps {
			room = append(room, step.X)
		}
		return append(room, e.X)
	}
	return nil
}

// Leaves reports whether the body of a loop has a break or a continue of that loop's.
func Leaves(body *Block) bool { return Breaks(body) || Continues(body) }

// Breaks is [Leaves] for a break.
func Breaks(body *Block) bool { return hasBranch(body, Branch{Break: true}) }

// Continues is [Leaves] for a continue.
func Continues(body *Block) bool { return hasBranch(body, Branch{}) }

func hasBranch(body *Block, kind Branch) (found bool) {
	Walk(body, func(s Stmt) bool {
		switch s := s.(type) {
		case *Branch:
			found = found || *s == kind
		case *Loop, *Range:
			return false
		}
		return !found
	})
	return found
}

// Variables shows visit those that a statement reads or assigns, but for counters and arrays.
func Variables(stmt Stmt, visit func(*Var)) {
	var symbols func(list ...Affine)
	symbols = func(list ...Affine) {
		for _, a := range list {
			for _, t := range a.Terms {
				if t.Var == nil {
					symbols(t.A, t.B)
				} else if t.Kind != Counter {
					visit(t.Var)
				}
			}
		}
	}
	Accesses(stmt, func(a *Access, _ bool) { symbols(a.Index...) })
	Walk(stmt, func(s Stmt) bool {
		switch s := s.(type) {
		case *Assign:
			visit(s.Var)
		case *Range:
			symbols(s.Counter.A, s.Counter.B)
		case *Check:
			symbols(slices.Concat(s.Holds, s.Details[:])...)
		}
		return true
	})
	Inspect(stmt, func(x Expr) bool {
		switch x := x.(type) {
		case *Var:
			visit(x)
		case *Integer:
			symbols(x.Affine)
		case *CheckIndex:
			symbols(x.Size)
		case *Let:
			for _, step := range x.Steps {
				visit(step.Var)
			}
		}
		return true
	})
}

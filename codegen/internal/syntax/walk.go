package syntax

// Visitor receives the names in a body, in the order that they take effect.
// Any of its functions may be nil. Of an inlined call it visits only the operands.
type Visitor struct {
	Assign func(s *Assign)
	Read   func(name *Name, in *Assign) // in is the assignment that reads it, if any
	Write  func(name *Name)
	Update func(name *Name) // a part of it is assigned
	Return func(s *Return)
	Expr   func(e Expr)                  // each expression, before its operands
	Loop   func(loop *For, visit func()) // wraps the visit to all that repeats
}

// Walk visits the names in stmts.
func (v Visitor) Walk(stmts []Stmt) {
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *Assign:
			v.assign(s)
		case *If:
			v.read(nil, s.Cond)
			v.Walk(s.Then)
			v.Walk(s.Else)
		case *For:
			v.loop(s)
		case *Assert:
			v.read(nil, s.Cond)
			v.read(nil, s.Shown...)
		case *Return:
			v.read(nil, s.Values...)
			if v.Return != nil {
				v.Return(s)
			}
		case *CallStmt:
			v.read(nil, s.Call)
		}
	}
}

// WalkIteration visits the names in the parts of a loop that repeat.
func (v Visitor) WalkIteration(loop *For) {
	v.read(nil, loop.Cond)
	if loop.Counter != nil {
		v.write(loop.Counter)
	}
	v.Walk(loop.Body)
	v.assign(loop.Post)
}

func (v Visitor) loop(loop *For) {
	v.assign(loop.Init)
	v.read(nil, loop.Count)
	if v.Loop == nil {
		v.WalkIteration(loop)
		return
	}
	v.Loop(loop, func() { v.WalkIteration(loop) })
}

func (v Visitor) assign(s *Assign) {
	if s == nil {
		return
	}
	v.read(s, s.Values...)
	for i, name := range s.Targets {
		if s.Places[i] == nil {
			v.write(name)
			continue
		}
		v.indices(s, s.Places[i])
		if v.Update != nil {
			v.Update(name)
		}
	}
	if v.Assign != nil {
		v.Assign(s)
	}
}

func (v Visitor) write(name *Name) {
	if v.Write != nil {
		v.Write(name)
	}
}

// indices visits those of a place that is assigned.
func (v Visitor) indices(in *Assign, place Expr) {
	switch e := place.(type) {
	case *Index:
		v.indices(in, e.X)
		v.read(in, e.Items...)
	case *Call:
		v.indices(in, e.Args[0])
	}
}

// WalkExpr visits the names in an expression.
func (v Visitor) WalkExpr(e Expr) { v.read(nil, e) }

func (v Visitor) read(in *Assign, exprs ...Expr) {
	if v.Read == nil && v.Expr == nil {
		return
	}
	for _, expr := range exprs {
		if v.Expr != nil && expr != nil {
			v.Expr(expr)
		}
		switch e := expr.(type) {
		case *Name:
			if v.Read != nil {
				v.Read(e, in)
			}
		case *Index:
			v.read(in, e.X)
			v.read(in, e.Items...)
		case *Slice:
			v.read(in, e.Start, e.Stop, e.Step)
		case *List:
			v.read(in, e.Items...)
		case *Call:
			v.read(in, e.Args...)
		case *Inlined:
			for _, operand := range e.Operands {
				v.read(in, operand.Values...)
			}
		case *Unary:
			v.read(in, e.X)
		case *Chain:
			v.read(in, e.Operands...)
		case *Conditional:
			v.read(in, e.Cond, e.Then, e.Else)
		}
	}
}

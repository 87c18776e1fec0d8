package syntax

// Visitor receives the names in a body, in the order that they take effect.
// Any of its functions may be nil.
type Visitor struct {
	Assign func(s *Assign)
	Read   func(name *Name, in *Assign) // in is the assignment that reads it, if any
	Write  func(name *Name)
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
		}
	}
}

// WalkTurn visits the names in the parts of a loop that repeat.
func (v Visitor) WalkTurn(loop *For) {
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
		v.WalkTurn(loop)
		return
	}
	v.Loop(loop, func() { v.WalkTurn(loop) })
}

func (v Visitor) assign(s *Assign) {
	if s == nil {
		return
	}
	v.read(s, s.Values...)
	v.write(s.Targets...)
	if v.Assign != nil {
		v.Assign(s)
	}
}

func (v Visitor) write(names ...*Name) {
	for i := 0; i < len(names) && v.Write != nil; i++ {
		v.Write(names[i])
	}
}

func (v Visitor) read(in *Assign, exprs ...Expr) {
	if v.Read == nil {
		return
	}
	for _, expr := range exprs {
		switch e := expr.(type) {
		case *Name:
			v.Read(e, in)
		case *Call:
			v.read(in, e.Args...)
		case *Unary:
			v.read(in, e.X)
		case *Chain:
			v.read(in, e.Operands...)
		case *Conditional:
			v.read(in, e.Cond, e.Then, e.Else)
		}
	}
}

package passes

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

// node is a statement, an input, a fold, or all that a variable may hold during a loop.
type node struct {
	needs []*node
	stmt  ir.Stmt
	input *ir.Var
	fold  *ir.Fold // its needs are the fold's feeds

	level int // how many passes must be over before it is known
	depth int // how many scans, each of the one before, it comes from
}

func (n *node) need(other *node) {
	if other != nil {
		n.needs = append(n.needs, other)
		n.level, n.depth = max(n.level, other.level), max(n.depth, other.depth)
	}
}

// graph says what each statement of a body needs to have run.
type graph struct {
	holder  map[*ir.Var]*node // what gave each variable its value, at the place reached
	folds   map[*ir.Fold]*node
	order   []*node // the folds, as the body has them
	asserts *node   // the last assert, which needs those before it

	hasLoops bool
	loop     *node   // the innermost
	looping  []*node // all that is inside the outermost
}

func newGraph(p *ir.Program) *graph {
	g := &graph{holder: map[*ir.Var]*node{}, folds: map[*ir.Fold]*node{}}
	for _, arg := range p.Args {
		if arg.In {
			g.holder[arg.Var] = &node{input: arg.Var}
		}
	}
	g.holder[p.Core.Length], g.holder[p.Core.Position] = &node{input: p.Core.Length}, &node{input: p.Core.Position}
	g.walk(p.Body, nil)
	return g
}

// add makes the node of a statement that evaluates exprs, and runs if control lets it.
func (g *graph) add(stmt ir.Stmt, control *node, exprs ...ir.Expr) *node {
	n := &node{stmt: stmt}
	n.need(control)
	for _, x := range exprs {
		ir.InspectExpr(x, func(x ir.Expr) bool {
			switch x := x.(type) {
			case *ir.Var:
				n.need(g.holder[x])
			case *ir.Result:
				n.need(g.folds[x.Fold])
			}
			return true
		})
	}
	if g.looping != nil {
		g.looping = append(g.looping, n)
	}
	return n
}

func (g *graph) walk(stmt ir.Stmt, control *node) {
	switch s := stmt.(type) {
	case *ir.Block:
		for _, inner := range s.Stmts {
			g.walk(inner, control)
		}
	case *ir.Assign:
		n := g.add(s, control, s.X)
		if g.looping != nil {
			g.holder[s.Var].need(n)
			return
		}
		if control != nil {
			n.need(g.holder[s.Var]) // for the paths that do not come this way
		}
		g.holder[s.Var] = n
	case *ir.If:
		n := g.add(s, control, s.Cond)
		g.walk(s.Then, n)
		g.walk(s.Else, n)
	case *ir.Loop:
		g.walkLoop(s, control)
	case *ir.Branch:
		g.loop.need(g.add(s, control))
	case *ir.Assert:
		n := g.add(s, control, s.Cond)
		n.need(g.asserts)
		g.asserts = n
		if g.loop != nil {
			g.loop.need(n)
		}
	case *ir.Feed:
		g.feed(s, g.add(s, control, append([]ir.Expr{s.Where}, s.Term...)...))
	}
}

// walkLoop treats an outermost loop as a whole, since an iteration can need any part of the one before.
func (g *graph) walkLoop(s *ir.Loop, control *node) {
	outer := g.loop
	if outer == nil {
		g.looping, g.hasLoops = []*node{}, true
		seen := map[*ir.Var]bool{}
		eachAssigned(s, func(v *ir.Var) {
			if !seen[v] {
				during := g.add(nil, g.holder[v])
				seen[v], g.holder[v] = true, during
			}
		})
	}
	g.loop = g.add(s, control, s.Cond)
	g.loop.need(g.asserts) // one of which may be what keeps it from running for ever
	g.walk(s.Body, g.loop)
	g.walk(s.Post, g.loop)
	g.loop = outer
	if outer != nil {
		return
	}
	whole := &node{}
	for _, n := range g.looping {
		whole.need(n)
	}
	for _, n := range g.looping {
		n.level, n.depth = whole.level, whole.depth
	}
	g.looping = nil
}

func eachAssigned(stmt ir.Stmt, visit func(*ir.Var)) {
	var inner []ir.Stmt
	switch s := stmt.(type) {
	case *ir.Assign:
		visit(s.Var)
	case *ir.Block:
		inner = s.Stmts
	case *ir.If:
		inner = []ir.Stmt{s.Then, s.Else}
	case *ir.Loop:
		inner = []ir.Stmt{s.Body, s.Post}
	}
	for _, s := range inner {
		eachAssigned(s, visit)
	}
}

func (g *graph) feed(s *ir.Feed, feed *node) {
	n := g.folds[s.Fold]
	if n == nil {
		n = &node{fold: s.Fold}
		g.folds[s.Fold], g.order = n, append(g.order, n)
	}
	n.need(feed)
	if s.First {
		return // the elements' feed is yet to come
	}
	if s.Fold.Scan {
		n.depth++
	} else {
		n.level, n.depth = n.level+1, 0
	}
}

// reach returns the roots and all that they need. It goes behind folds only if told to.
func reach(roots []*node, behindFolds bool) map[*node]bool {
	reached := map[*node]bool{}
	for pending := append([]*node{}, roots...); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n == nil || reached[n] {
			continue
		}
		reached[n] = true
		if n.fold == nil || behindFolds {
			pending = append(pending, n.needs...)
		}
	}
	return reached
}

// only returns a block without the statements that are not kept.
func only(b *ir.Block, kept map[ir.Stmt]bool) *ir.Block {
	cut := &ir.Block{}
	for _, stmt := range b.Stmts {
		if inner, isBlock := stmt.(*ir.Block); isBlock {
			cut.Stmts = append(cut.Stmts, only(inner, kept).Stmts...)
		}
		if !kept[stmt] {
			continue
		}
		switch s := stmt.(type) {
		case *ir.If:
			stmt = &ir.If{Cond: s.Cond, Then: only(s.Then, kept), Else: only(s.Else, kept)}
		case *ir.Loop:
			stmt = &ir.Loop{Cond: s.Cond, Body: only(s.Body, kept), Post: only(s.Post, kept), Counted: s.Counted}
		}
		cut.Add(stmt)
	}
	return cut
}

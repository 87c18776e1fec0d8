package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// A body is one scope, but in Go a := inside a block makes a new variable. The two differ
// only if the outer variable is used again before it is assigned, and that is refused.

// goScopes is how Go would resolve a body's names.
type goScopes struct {
	scopeDepths map[*syntax.Name]int  // of the variable that each name stands for, which is 0 for the body's own
	shadows     map[*syntax.Name]bool // the definitions that hide another variable
}

type resolver struct {
	goScopes
	depth   int
	visible map[string][]int // the depths of the variables that have each name, from the outermost
	defined []string         // in the open blocks
}

// resolveScopes takes the names that exist before the body.
func resolveScopes(body syntax.Body, given []string) goScopes {
	r := &resolver{goScopes: goScopes{map[*syntax.Name]int{}, map[*syntax.Name]bool{}}, visible: map[string][]int{}}
	for _, name := range given {
		r.visible[name] = []int{0}
	}
	r.stmts(body.Stmts)
	for _, call := range body.Inlined {
		for _, operand := range call.Operands {
			r.visible[operand.Targets[0].Text] = []int{0}
		}
		r.stmts(call.Body)
	}
	return r.goScopes
}

func (r *resolver) stmts(list []syntax.Stmt) {
	for _, stmt := range list {
		switch s := stmt.(type) {
		case *syntax.Assign:
			r.assign(s)
		case *syntax.Assert, *syntax.Return, *syntax.CallStmt:
			syntax.Visitor{Read: func(name *syntax.Name, _ *syntax.Assign) { r.use(name) }}.Walk([]syntax.Stmt{s})
		case *syntax.If:
			r.expr(s.Cond)
			r.block(func() { r.stmts(s.Then) })
			r.block(func() { r.stmts(s.Else) })
		case *syntax.For:
			r.block(func() { r.loop(s) })
		}
	}
}

func (r *resolver) loop(s *syntax.For) {
	r.assign(s.Init)
	r.expr(s.Count)
	r.expr(s.Cond)
	if s.Counter != nil {
		r.write(s.Counter, s.Defines)
	}
	r.block(func() { r.stmts(s.Body) })
	r.assign(s.Post)
}

func (r *resolver) block(inside func()) {
	before := len(r.defined)
	r.depth++
	inside()
	r.depth--
	for _, name := range r.defined[before:] {
		r.visible[name] = r.visible[name][:len(r.visible[name])-1]
	}
	r.defined = r.defined[:before]
}

func (r *resolver) assign(s *syntax.Assign) {
	if s != nil {
		syntax.Visitor{
			Read:   func(name *syntax.Name, _ *syntax.Assign) { r.use(name) },
			Update: r.use,
			Write:  func(name *syntax.Name) { r.write(name, s.Defines) },
		}.Walk([]syntax.Stmt{s})
	}
}

func (r *resolver) expr(e syntax.Expr) {
	syntax.Visitor{Read: func(name *syntax.Name, _ *syntax.Assign) { r.use(name) }}.WalkExpr(e)
}

func (r *resolver) use(name *syntax.Name) {
	if depths := r.visible[name.Text]; len(depths) > 0 && depths[len(depths)-1] > 0 {
		r.scopeDepths[name] = depths[len(depths)-1]
	}
}

// write takes a name that is first assigned with = to be the body's own.
func (r *resolver) write(name *syntax.Name, defines bool) {
	depths := r.visible[name.Text]
	switch {
	case defines && !slices.Contains(depths, r.depth):
		r.shadows[name] = len(depths) > 0
		r.visible[name.Text], r.defined = append(depths, r.depth), append(r.defined, name.Text)
	case len(depths) == 0:
		r.visible[name.Text] = []int{0}
	}
	r.use(name)
}

// noteShadowing follows an assignment to all of a name.
func (c *checker) noteShadowing(target *syntax.Name) {
	depth, shadows := c.scopeDepths[target], c.shadows[target]
	c.dropHazards(target.Text, func(h hazard) bool {
		return h.cause == shadowed && (c.scopeDepths[h.definition] > depth || shadows && c.scopeDepths[h.definition] == depth)
	})
	if shadows {
		c.addHazards(target.Text, hazard{cause: shadowed, definition: target})
	}
}

func shadowing(definition *syntax.Name) syntax.Problem {
	return syntax.Problemf(definition.Span,
		"in Go this would make a new %q, but here it assigns the one outside, which is used again", definition.Text).
		Hintf("give it a name of its own, or write = if it is meant to assign that one")
}

package syntax

import (
	"slices"
	"strconv"
)

// This file gives each call of a function its own copy of that function. The copy's names have a suffix, so that
// they are no other's, and its spans lie past the end of the body; see copies.go.

// MaxInlined is the most tokens that all the copies for one body may have.
const MaxInlined = 500_000

// inliner copies the statements of a body, or of a function for one call.
type inliner struct {
	body    *Body
	library *Library // in which its calls are looked up
	shift   int
	suffix  string
	depth   int
}

func tooDeep(at Span) Problem {
	return Problemf(at, "with its calls inlined, the nesting here is past the limit of %d", MaxNesting)
}

func (in inliner) deeper(at Span) inliner {
	in.depth++
	if in.suffix != "" && in.depth > MaxNesting {
		panic(tooDeep(in.body.Outermost(at)))
	}
	return in
}

func (in inliner) span(s Span) Span { return Span{s.Start + in.shift, s.End + in.shift} }

func (in inliner) name(n *Name) *Name {
	if n == nil {
		return nil
	}
	return &Name{in.span(n.Span), n.Text + in.suffix}
}

// label copies a name that is no variable's.
func (in inliner) label(n *Name) *Name { return &Name{in.span(n.Span), n.Text} }

func (in inliner) operator(op Operator) Operator { return Operator{in.span(op.Span), op.Text} }

func mapped[T any](list []T, f func(T) T) []T {
	list = slices.Clone(list)
	for i, x := range list {
		list[i] = f(x)
	}
	return list
}

func (in inliner) stmt(stmt Stmt) Stmt {
	at := in.span(stmt.Pos())
	switch s := stmt.(type) {
	case *Assign:
		return in.assign(s)
	case *If:
		inner := in.deeper(at)
		return &If{at, in.expr(s.Cond), mapped(s.Then, inner.stmt), mapped(s.Else, inner.stmt)}
	case *For:
		return &For{
			Span: at, Counter: in.name(s.Counter), Defines: s.Defines, Init: in.assign(s.Init), Count: in.expr(s.Count),
			Cond: in.expr(s.Cond), Body: mapped(s.Body, in.deeper(at).stmt), Post: in.assign(s.Post),
		}
	case *Branch:
		return &Branch{at, s.Break}
	case *Assert:
		return &Assert{at, in.expr(s.Cond), s.Message, mapped(s.Shown, in.expr)}
	case *Return:
		return &Return{at, mapped(s.Values, in.expr)}
	}
	return &CallStmt{at, in.expr(stmt.(*CallStmt).Call)}
}

func (in inliner) assign(s *Assign) *Assign {
	if s == nil {
		return nil
	}
	copied := *s
	copied.Span, copied.Targets = in.span(s.Span), mapped(s.Targets, in.name)
	copied.Values, copied.Places = mapped(s.Values, in.expr), mapped(s.Places, in.expr)
	return &copied
}

func (in inliner) expr(expr Expr) Expr {
	if expr == nil {
		return nil
	}
	at := in.span(expr.Pos())
	switch e := expr.(type) {
	case *Name:
		return in.name(e)
	case *Number:
		return &Number{at, e.Int, e.Float, e.Imaginary}
	case *String:
		return &String{at, e.Text}
	case *Call:
		return in.deeper(at).call(e)
	case *Unary:
		return &Unary{at, in.operator(e.Op), in.deeper(at).expr(e.X)}
	case *Chain:
		chain := *e
		chain.Span = at
		chain.Operands, chain.Ops = mapped(e.Operands, in.expr), mapped(e.Ops, in.operator)
		return &chain
	case *Conditional:
		inner := in.deeper(at)
		return &Conditional{at, in.expr(e.Cond), inner.expr(e.Then), inner.expr(e.Else)}
	case *Index:
		inner := in.deeper(at)
		return &Index{at, inner.expr(e.X), mapped(e.Items, inner.expr)}
	case *Slice:
		return &Slice{at, in.expr(e.Start), in.expr(e.Stop), in.expr(e.Step)}
	case *List:
		return &List{at, mapped(e.Items, in.deeper(at).expr), e.Tuple}
	}
	return &Ellipsis{in.span(expr.(*Ellipsis).Span)}
}

func (in inliner) call(e *Call) Expr {
	call := *e
	call.Span, call.Func = in.span(e.Span), *in.label(&e.Func)
	call.Args, call.Keywords = mapped(e.Args, in.expr), mapped(e.Keywords, in.label)
	if f := in.library.lookup(e); f != nil {
		return in.inline(f, &call)
	}
	return &call
}

// inline copies f for a call whose operands have been copied.
func (in inliner) inline(f *Func, call *Call) *Inlined {
	body := in.body
	body.inlinedTokens += f.tokens
	if body.inlinedTokens > MaxInlined {
		panic(Problemf(body.Outermost(call.Span), "inlining the calls up to here is past the limit of %d tokens", MaxInlined).
			Hintf("each call copies its function and all that it calls; a loop repeats one copy"))
	}
	inlined := &Inlined{Span: call.Span, Func: f, Suffix: Suffix(len(body.Inlined) + 1)}
	body.Inlined = append(body.Inlined, inlined)
	inner := inliner{body, f.library, body.copies.add(inlined), inlined.Suffix, in.depth}

	pass := func(p Param, x Expr) {
		s := &Assign{Span: x.Pos(), Targets: []*Name{inner.name(p.Name)}, Places: []Expr{nil}, Values: []Expr{x}}
		inlined.Operands = append(inlined.Operands, s)
	}
	given := f.match(call)
	for i, arg := range call.Args {
		pass(f.Params[given[i]], arg)
	}
	for i, p := range f.Params {
		switch {
		case slices.Contains(given, i):
		case p.Default == nil:
			panic(f.misused(Problemf(call.Span, "%s needs the operand %s", f.Name.Text, p.Name.Text)))
		default:
			pass(p, inner.expr(p.Default))
		}
	}
	inlined.Body = mapped(f.Body, inner.stmt)
	return inlined
}

// match returns the index of the parameter that each of a call's operands is for.
func (f *Func) match(call *Call) (given []int) {
	var least, most int
	for _, p := range f.Params {
		if !p.Keyword {
			most++
		}
		if !p.Keyword && p.Default == nil {
			least++
		}
	}
	inOrder := len(call.Args) - len(call.Keywords)
	if inOrder > most || inOrder < least && call.Keywords == nil {
		wanted := Count(most, "operand")
		if least < most {
			wanted = strconv.Itoa(least) + " to " + wanted
		}
		panic(f.misused(Problemf(call.Span, "%s takes %s, not %d", f.Name.Text, wanted, inOrder)))
	}
	for i := range inOrder {
		given = append(given, i)
	}
	for _, keyword := range call.Keywords {
		i := slices.IndexFunc(f.Params, func(p Param) bool { return p.Name.Text == keyword.Text })
		switch {
		case i < 0:
			panic(f.misused(Problemf(keyword.Span, "%s takes no operand named %s", f.Name.Text, keyword.Text)))
		case slices.Contains(given, i):
			panic(Problemf(keyword.Span, "%s is given twice", keyword.Text))
		}
		given = append(given, i)
	}
	return given
}

func (f *Func) misused(problem Problem) Problem { return problem.Hintf("it is defined as %s", f) }

// Count spells a number of things, such as "1 value" or "2 values".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

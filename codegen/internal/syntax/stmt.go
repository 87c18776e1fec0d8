package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// Body is a parsed kernel body.
type Body struct {
	Source
	Stmts   []Stmt
	Inlined []*Inlined // all the calls of functions, at any depth

	inlinedTokens int
}

// ParseBody parses the statements of a kernel, whose arguments may include arrays, and inlines the functions that
// they call. The preamble may be nil.
func ParseBody(text string, hasArrays bool, preamble *Library) (body Body, err error) {
	if body.Source, err = newSource("body", text); err != nil {
		return body, err
	}
	body.copies = &copies{}
	defer body.Catch(&err)
	p := newParser(body.Text)
	p.hasArrays = hasArrays
	body.Stmts = p.stmts()
	if p.tok.kind != endToken {
		panic(p.unexpected("a statement"))
	}

	library := &Library{outer: preamble}
	library.add(body.Source, p.funcs)
	library.refuseMisuse(p.calls)
	if err := library.checkCalls(); err != nil {
		return body, err
	}
	if slices.ContainsFunc(p.calls, func(call callSite) bool { return library.lookup(call.Call) != nil }) {
		body.Stmts = mapped(body.Stmts, inliner{body: &body, library: library}.stmt)
	}
	return body, nil
}

func (p *parser) skipSeparators() {
	for p.tok.kind == newlineToken || p.is(";") {
		p.advance()
	}
}

func (p *parser) stmts() []Stmt {
	var list []Stmt
	for p.skipSeparators(); p.tok.kind != endToken && !p.is("}"); p.skipSeparators() {
		switch {
		case p.startsFunc():
			p.funcDecl()
		case p.function != nil && leaves(list):
			panic(NeverReached(p.stmt()))
		default:
			list = append(list, p.stmt())
		}
		if !p.atStatementEnd() && p.prev.text != "}" {
			panic(p.unexpected("the end of the statement"))
		}
	}
	return list
}

// NeverReached describes a statement that no path leads to.
func NeverReached(stmt Stmt) Problem {
	return Problemf(stmt.Pos(), "this statement is never reached").
		Hintf("a break, a continue or a return comes before it on every path")
}

func (p *parser) block() []Stmt {
	if p.tok.kind == newlineToken && p.peek().text == "{" {
		p.advance()
	}
	if !p.is("{") {
		problem := p.unexpected(`"{"`)
		if !p.is("=") {
			problem = problem.Hintf("a block goes in braces, as in Go: if x > 0 { y = 1 }")
		}
		panic(problem)
	}
	open := p.advance()
	defer p.nest()()
	list := p.stmts()
	p.close(open, "}")
	return list
}

func (p *parser) stmt() Stmt {
	switch {
	case p.is("if"):
		return p.ifStmt()
	case p.is("for"):
		return p.forStmt()
	case p.is("break", "continue"):
		t := p.advance()
		if p.loops == 0 {
			panic(Problemf(t.Span, "%s is not inside a loop", t.text))
		}
		return &Branch{t.Span, t.text == "break"}
	case p.is("assert"):
		return p.assertStmt()
	case p.startsReturn():
		return p.returnStmt()
	case p.is("else", "//", "/"):
		panic(p.unexpected("a statement"))
	case p.startsAssignment():
		return p.assignment()
	}
	if s := p.callStmt(); s != nil {
		return s
	}
	panic(p.notAStatement())
}

func (p *parser) assertStmt() *Assert {
	s := &Assert{Span: p.advance().Span, Cond: p.expr()}
	s.Span = s.To(p.prev.Span)
	if !p.accept(",") {
		return s
	}
	if p.tok.kind != stringToken {
		panic(p.unexpected("a message in quotes"))
	}
	s.Message = p.operand().(*String).Text
	if p.accept(",") {
		s.Shown = p.exprList()
	}
	return s
}

var assignOps = strings.Fields("= := += -= *= /= //= %= **= &= |= ^= <<= >>= ++ --")

func (p *parser) startsAssignment() bool {
	if p.tok.kind != nameToken {
		return false
	}
	ahead := *p
	name, _ := ahead.target()
	return name != nil && (ahead.is(",") || ahead.is(assignOps...))
}

// target parses a name, and any indices that pick a part of it. The name is nil if something else follows it.
func (p *parser) target() (name *Name, place Expr) {
	name = p.name()
	place = p.suffixes(name.Span, name)
	if place == name {
		return name, nil
	}
	for x := place; x != name; {
		switch e := x.(type) {
		case *Index:
			x = e.X
		case *Call:
			x = e.Args[0]
			if e.Func.Text != "T" {
				return nil, place
			}
		}
	}
	return name, place
}

var wordHints = map[string]string{
	"while":  "write for x < 10 { ... }, as in Go",
	"elif":   "write else if",
	"def":    "write func f(x) { return 2*x }; a kernel's own arguments go in its signature",
	"import": "every function is there without an import",
	"switch": "write if and else if",
}

// notAStatement explains text that is not an assignment, where one should be.
func (p *parser) notAStatement() Problem {
	first := p.tok
	if hint, ok := wordHints[first.text]; ok {
		return Problemf(first.Span, "there is no %s in a kernel", first.text).Hintf("%s", hint)
	}
	if first.text == "func" && p.peek().text == "(" {
		return Problemf(first.Span, "a function needs a name").Hintf("%s", wordHints["def"])
	}
	if next := p.peek(); first.kind == nameToken && next.kind == nameToken {
		return Problemf(first.To(next.Span), "variables are not declared").
			Hintf("write %s = ...; it takes the type of its value, and float32(x) converts", next.text)
	}
	x := p.expr()
	if p.is(assignOps...) {
		return notATarget(x)
	}
	if first.text == "-" || first.text == "+" {
		return Problemf(x.Pos(), "this value is not used").Hintf("to continue a line, end it with the operator")
	}
	return UnusedValue(x.Pos())
}

func notATarget(x Expr) Problem {
	return Problemf(x.Pos(), "only a name, or a part of an array, can be assigned to")
}

func (p *parser) assignment() *Assign {
	s := &Assign{}
	for more := true; more; more = p.accept(",") {
		name, place := p.target()
		if name == nil {
			panic(notATarget(place))
		}
		s.Targets, s.Places = append(s.Targets, name), append(s.Places, place)
	}
	if !p.is("=", ":=") && (len(s.Targets) > 1 || !p.is(assignOps...)) {
		panic(p.unexpected(`"="`))
	}
	target, op := s.Targets[0], p.operator()
	update := func(symbol string, by Expr) []Expr {
		s.Updates = true
		return []Expr{binary(target.To(p.prev.Span), cmp.Or(s.Places[0], Expr(target)), Operator{op.Span, symbol}, by)}
	}
	switch op.Text {
	case "=", ":=":
		s.Values, s.Defines = p.exprList(), op.Text == ":="
	case "++", "--":
		s.Values = update(op.Text[:1], parseNumber(token{Span: op.Span, text: "1"}))
	default:
		s.Values = update(strings.TrimSuffix(op.Text, "="), p.expr())
	}
	s.Span = target.To(p.prev.Span)
	return s
}

func (p *parser) ifStmt() *If {
	s := &If{Span: p.advance().Span, Cond: p.expr(), Then: p.block()}
	if p.tok.kind == newlineToken && p.peek().text == "else" {
		p.advance()
	}
	if p.accept("else") {
		if p.is("if") {
			defer p.nest()()
			s.Else = []Stmt{p.ifStmt()}
		} else {
			s.Else = p.block()
		}
	}
	return s
}

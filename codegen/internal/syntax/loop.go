package syntax

import "fmt"

func (p *parser) forStmt() *For {
	loop := &For{Span: p.advance().Span}
	switch {
	case p.is("{"):
	case p.tok.kind == nameToken && p.peek().text == "in":
		panic(p.loopWithIn())
	case p.rangeClause(loop):
	case p.is(";") || p.startsAssignment():
		p.threeClauses(loop)
	default:
		loop.Cond = p.expr()
	}
	p.loops++
	loop.Body = append(loop.Body, p.block()...)
	p.loops--
	return loop
}

func (p *parser) loopWithIn() Problem {
	name, in := p.advance(), p.advance()
	problem := Problemf(in.Span, "a loop is not written with \"in\"")
	if p.tok.text == "range" {
		return problem.Hintf("write for %s := range n { ... }, as in Go", name.text)
	}
	return problem.Hintf("write for _, %s := range x { ... }, as in Go", name.text)
}

// rangeClause parses "range n", "i := range n" or "i, v := range x", if that comes
// next. Anywhere else, range is a name like any other.
func (p *parser) rangeClause(loop *For) bool {
	ahead := *p
	var counter, element *Name
	var defines bool
	if next := p.peek().text; p.tok.kind == nameToken && (next == ":=" || next == "=" || next == ",") {
		counter = ahead.name()
		if ahead.accept(",") {
			element = ahead.name()
		}
		if defines = ahead.is(":="); !ahead.accept(":=") && !ahead.accept("=") {
			return false
		}
	}
	if ahead.advance().text != "range" || ahead.tok.kind == symbolToken && !ahead.is("(", "-", "+", "~") && !ahead.startsList() {
		return false
	}
	*p = ahead
	loop.Counter, loop.Count, loop.Defines = counter, p.expr(), defines
	if element != nil {
		p.rangeOverElements(loop, element)
	}
	return true
}

// startsList tells range [1, 2] from an element of an array that is named range.
func (p *parser) startsList() bool { return p.is("[") && p.tok.Start > p.prev.End }

// rangeOverElements rewrites "for i, v := range x {" as "a = x; for i := range a { v := a[i]", with names that no text can have.
func (p *parser) rangeOverElements(loop *For, element *Name) {
	at := loop.Count.Pos()
	if !p.hasArrays {
		panic(Problemf(at, "a range with two names needs an array, and the body sees one element of each argument").
			Hintf(`give the argument a core dimension in the signature, as in "a[n] -> out"`))
	}
	p.ranges++
	array := func() *Name { return &Name{at, fmt.Sprint("range #", p.ranges)} }
	if loop.Counter.Text == "_" {
		loop.Counter.Text = fmt.Sprint("counter #", p.ranges)
	}
	assign := func(target *Name, x Expr) *Assign {
		return &Assign{Span: at, Targets: []*Name{target}, Places: []Expr{nil}, Values: []Expr{x}, Defines: loop.Defines}
	}
	loop.Init, loop.Count = assign(array(), loop.Count), array()
	loop.Body = []Stmt{assign(element, &Index{at, array(), []Expr{new(*loop.Counter)}})}
}

func (p *parser) threeClauses(loop *For) {
	if !p.is(";") {
		loop.Init = p.assignment()
	}
	p.expect(";")
	if !p.is(";") {
		loop.Cond = p.expr()
	}
	p.expect(";")
	if !p.is("{") {
		loop.Post = p.assignment()
	}
}

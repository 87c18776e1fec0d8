package syntax

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/hints"
)

func (p *parser) forStmt() *For {
	loop := &For{Span: p.advance().Span}
	p.refuseIn()
	switch {
	case p.is("{"):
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

// refuseIn is called at the start of a loop's header.
func (p *parser) refuseIn() {
	ahead := *p
	var names []string
	for more := true; more && ahead.tok.kind == nameToken; more = ahead.accept(",") {
		names = append(names, ahead.advance().text)
	}
	if ahead.tok.text != "in" {
		return
	}
	problem := Problemf(ahead.tok.Span, "a loop is not written with \"in\"")
	if header := hints.LoopHeader(names, p.text[ahead.tok.End:]); header != "" {
		panic(problem.Hintf("write %s { ... }, as in Go", header))
	}
	panic(problem.Hintf("the loops are Go's: for i := range n { ... }, for i, v := range x { ... } " +
		"and for i := start; i < stop; i++ { ... }"))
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
		defines = ahead.is(":=")
		if !ahead.accept(":=") && !ahead.accept("=") {
			return false
		}
	}
	if ahead.advance().text != "range" {
		return false
	}
	if ahead.tok.kind == symbolToken && !ahead.is("(", "-", "+", "~") && !ahead.startsList() {
		return false
	}
	*p = ahead
	loop.Counter, loop.Defines = counter, defines
	loop.Count = p.expr()
	if element != nil {
		p.rangeOverElements(loop, element)
	}
	return true
}

// startsList tells range [1, 2] from an element of an array that is named range.
func (p *parser) startsList() bool { return p.is("[") && p.tok.Start > p.prev.End }

// rangeOverElements rewrites "for i, v := range x {" as "a = x; for i := range a { v := a[i]", with names that
// no text can have.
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

package syntax

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
)

// level is one step of precedence: binary operators, or a prefix one.
type level struct {
	ops    []string
	kind   ChainKind
	prefix bool
}

// levels is Python's precedence, from the loosest. C's ! binds as tightly as ~.
var levels = []level{
	{ops: []string{"||", "or"}, kind: Logical},
	{ops: []string{"&&", "and"}, kind: Logical},
	{ops: []string{"not"}, prefix: true},
	{ops: []string{"<", "<=", ">", ">=", "==", "!="}, kind: Comparisons},
	{ops: []string{"|"}},
	{ops: []string{"^"}},
	{ops: []string{"&"}},
	{ops: []string{"<<", ">>"}},
	{ops: []string{"+", "-"}},
	{ops: []string{"*", "/", "//", "%", "@"}},
	{ops: []string{"-", "+", "~", "!"}, prefix: true},
}

// levelsOf has, for each operator, a bit for each level that it is of.
var levelsOf = func() map[string]uint16 {
	bits := map[string]uint16{}
	for i, level := range levels {
		for _, op := range level.ops {
			bits[op] |= 1 << i
		}
	}
	return bits
}()

func (t *token) isOf(level int) bool { return t.levels>>level&1 != 0 }

func (p *parser) expr() Expr {
	cond := p.operators(0)
	if !p.accept("?") {
		return cond
	}
	defer p.nest()()
	then := p.expr()
	p.expect(":")
	otherwise := p.expr()
	return &Conditional{cond.Pos().To(p.prev.Span), cond, then, otherwise}
}

func (p *parser) exprList() []Expr {
	list := []Expr{p.expr()}
	for p.accept(",") && !p.is(")") {
		list = append(list, p.expr())
	}
	return list
}

// operators parses an expression whose operators are of levels[i] or tighter.
func (p *parser) operators(i int) Expr {
	if i == len(levels) {
		return p.power()
	}
	level, start := &levels[i], p.tok.Span
	if level.prefix {
		if !p.tok.isOf(i) {
			return p.operators(i + 1)
		}
		op := p.operator()
		defer p.nest()()
		x := p.operators(i)
		return &Unary{start.To(p.prev.Span), op, x}
	}
	first := p.operators(i + 1)
	if !p.tok.isOf(i) {
		return first
	}
	chain := &Chain{Kind: level.kind, Operands: []Expr{first}}
	for p.tok.isOf(i) {
		chain.Ops = append(chain.Ops, p.operator())
		chain.Operands = append(chain.Operands, p.operators(i+1))
	}
	chain.Span = start.To(p.prev.Span)
	if chain.Kind == Comparisons {
		checkBrackets(chain)
	}
	return chain
}

func binary(at Span, left Expr, op Operator, right Expr) *Chain {
	return &Chain{Span: at, Kind: Arithmetic, Operands: []Expr{left, right}, Ops: []Operator{op}}
}

func (p *parser) operator() Operator {
	t := p.advance()
	return Operator{t.Span, t.text}
}

// power binds tighter than a sign on its left, and looser than one on its right.
func (p *parser) power() Expr {
	start := p.tok.Span
	base := p.suffixes(start, p.operand())
	if !p.is("**") {
		return base
	}
	op := p.operator()
	defer p.nest()()
	exponent := p.operators(len(levels) - 1)
	return binary(start.To(p.prev.Span), base, op, exponent)
}

func (p *parser) operand() Expr {
	switch {
	case p.tok.kind == numberToken:
		return parseNumber(p.advance())
	case p.tok.kind == stringToken:
		t := p.advance()
		return &String{t.Span, t.text[1 : len(t.text)-1]}
	case p.is("("):
		isOperand := slices.Contains([]string{"(", ","}, p.prev.text)
		open := p.advance()
		defer p.nest()()
		x := p.expr()
		if !p.hasArrays && isOperand && p.is(",") {
			panic(needsCoreDimension(open.Span, "tuple"))
		}
		if p.hasArrays && p.accept(",") {
			return p.list(open, ")", x)
		}
		p.close(open, ")")
		if chain, ok := x.(*Chain); ok {
			chain.Bracketed = true
		}
		return x
	case p.is("[") && !p.hasArrays:
		panic(needsCoreDimension(p.tok.Span, "list"))
	case p.is("["):
		open := p.advance()
		defer p.nest()()
		return p.list(open, "]")
	case p.tok.kind != nameToken:
		panic(p.unexpected("a value"))
	}
	name := p.name()
	if p.is(".") && slices.Contains(builtin.Methods, p.peek().text) && builtin.Named(name.Text) != nil {
		return p.ufuncMethod(name)
	}
	if !p.is("(") {
		return name
	}
	return p.operands(&Call{Span: name.Span, Func: *name})
}

// ufuncMethod parses a call such as add.reduce(x), whose function is named "add.reduce". It writes out the axis
// of a fold, which unlike that of sum is 0 by default.
func (p *parser) ufuncMethod(f *Name) *Call {
	p.advance()
	method := p.name()
	name := Name{f.To(method.Span), f.Text + "." + method.Text}
	if !builtin.Named(f.Text).IsBinary() {
		panic(Problemf(name.Span, "%s needs a function with two inputs and one output", method.Text))
	}
	call := p.operands(&Call{Span: name.Span, Func: name})
	isAxis := func(keyword *Name) bool { return keyword.Text == "axis" }
	if method.Text != "outer" && len(call.Args)-len(call.Keywords) == 1 && !slices.ContainsFunc(call.Keywords, isAxis) {
		call.Keywords = append(call.Keywords, &Name{name.Span, "axis"})
		call.Args = append(call.Args, parseNumber(token{Span: name.Span, text: "0"}))
	}
	return call
}

// operands adds those in brackets to a call.
func (p *parser) operands(call *Call) *Call {
	open := p.expect("(")
	defer p.nest()()
	for more := !p.is(")"); more; more = p.accept(",") && !p.is(")") {
		if p.tok.kind == nameToken && p.peek().text == "=" {
			call.Keywords = append(call.Keywords, p.name())
			p.advance()
		} else if call.Keywords != nil {
			panic(Problemf(p.tok.Span, "an operand with no name follows a named one"))
		}
		call.Args = append(call.Args, p.expr())
	}
	call.Span = call.To(p.close(open, ")").Span)
	p.calls = append(p.calls, callSite{Call: call})
	return call
}

package syntax

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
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
	{ops: []string{"*", "/", "//", "%"}},
	{ops: []string{"-", "+", "~", "!"}, prefix: true},
}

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
	level, start := levels[i], p.tok.Span
	if level.prefix {
		if !p.is(level.ops...) {
			return p.operators(i + 1)
		}
		op := p.operator()
		defer p.nest()()
		x := p.operators(i)
		return &Unary{start.To(p.prev.Span), op, x}
	}
	first := p.operators(i + 1)
	if !p.is(level.ops...) {
		return first
	}
	chain := &Chain{Kind: level.kind, Operands: []Expr{first}}
	for p.is(level.ops...) {
		chain.Ops = append(chain.Ops, p.operator())
		chain.Operands = append(chain.Operands, p.operators(i+1))
	}
	chain.Span = start.To(p.prev.Span)
	return chain
}

func (p *parser) operator() Operator {
	t := p.advance()
	return Operator{t.Span, t.text}
}

// power binds tighter than a sign on its left, and looser than one on its right.
func (p *parser) power() Expr {
	start, base := p.tok.Span, p.operand()
	p.refuseSuffix()
	if !p.is("**") {
		return base
	}
	op := p.operator()
	defer p.nest()()
	exponent := p.operators(len(levels) - 1)
	return &Chain{start.To(p.prev.Span), Arithmetic, []Expr{base, exponent}, []Operator{op}}
}

func (p *parser) operand() Expr {
	switch {
	case p.tok.kind == numberToken:
		return parseNumber(p.advance())
	case p.is("("):
		open := p.advance()
		defer p.nest()()
		x := p.expr()
		p.close(open, ")")
		return x
	case p.tok.kind != nameToken:
		panic(p.unexpected("a value"))
	}
	name := p.name()
	if !p.is("(") {
		return name
	}
	if name.Text == "print" || name.Text == "printf" {
		panic(Problemf(name.Span, "a kernel cannot print").Hintf("assign the value to an output, and print that"))
	}
	open := p.advance()
	defer p.nest()()
	call := &Call{Func: *name}
	if !p.is(")") {
		call.Args = p.exprList()
	}
	call.Span = name.To(p.close(open, ")").Span)
	return call
}

// refuseSuffix explains indexing and selectors, which an element has no use for.
func (p *parser) refuseSuffix() {
	switch {
	case p.is("["):
		panic(Problemf(p.tok.Span, "an elementwise value cannot be indexed").
			Hintf("the body runs once for each element, so write a for a[i]; pass a shifted view to reach a neighbour"))
	case p.is("."):
		at, member := p.prev.To(p.peek().Span), p.peek().text
		switch p.prev.text {
		case "np", "numpy", "cp", "cupy", "jnp", "torch", "math":
			panic(Problemf(at, "there is no module %q in a kernel", p.prev.text).Hintf("write just %s", strings.ToLower(member)))
		}
		panic(Problemf(p.tok.Span, "an elementwise value has no fields or methods").Hintf("call a function, as in abs(x) or float32(x)"))
	}
}

// maxDigits keeps the time to read an integer small; no type holds one so long.
const maxDigits = 400

var (
	integerForm = regexp.MustCompile(`^(0[xXbBoO]\w+|[1-9][\d_]*|0+)$`)
	floatForm   = regexp.MustCompile(`^([\d_]*\.[\d_]*|[\d_]+)([eE][-+]?\d+)?[fF]?$`)
)

func parseNumber(t token) *Number {
	problem := Problemf(t.Span, "malformed number")
	switch {
	case integerForm.MatchString(t.text):
		if len(t.text) > maxDigits {
			panic(Problemf(t.Span, "this integer is past the limit of %d digits", maxDigits))
		}
		if n, ok := new(big.Int).SetString(t.text, 0); ok {
			return &Number{Span: t.Span, Int: n}
		}
	case strings.Trim(t.text, "0123456789_") == "":
		problem = problem.Hintf("drop the leading zero, or write 0o for octal")
	case floatForm.MatchString(t.text):
		// Too large a number reads as infinity, as in Python.
		x, err := strconv.ParseFloat(strings.TrimRight(t.text, "fF"), 64)
		if !errors.Is(err, strconv.ErrSyntax) {
			return &Number{Span: t.Span, Float: x}
		}
	case floatForm.MatchString(strings.TrimSuffix(t.text, "j")):
		problem = Problemf(t.Span, "complex literals are not supported").Hintf("pass the value as an operand").Because(errors.ErrUnsupported)
	default:
		problem = problem.Hintf("write 2*x to multiply, and uint32(2) to give a number a type")
	}
	panic(problem)
}

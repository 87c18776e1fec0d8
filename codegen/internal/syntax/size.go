package syntax

import (
	"errors"
	"strconv"
	"strings"
)

// Size is that of a core's axis in a signature: a name, some digits, or arithmetic on those.
type Size struct {
	Span
	Text string // without spaces
	Op   string // an operator, "min" or "max". It is empty for a name or a number.
	A, B *Size
}

// ParseSize reads the Text of a Size again.
func ParseSize(text string) (_ *Size, err error) {
	defer Source{Name: "size", Text: text}.Catch(&err)
	p := newParser(text)
	size := p.size("x[n]")
	if p.tok.kind != endToken {
		panic(p.unexpected("an operator"))
	}
	return size, nil
}

// IsNumber reports whether the size is one literal.
func (s *Size) IsNumber() bool { return s.Op == "" && strings.IndexByte(".0123456789", s.Text[0]) >= 0 }

// Leaves shows visit the names and the numbers in a size, from the left.
func (s *Size) Leaves(visit func(*Size)) {
	if s.Op == "" {
		visit(s)
		return
	}
	s.A.Leaves(visit)
	s.B.Leaves(visit)
}

// Value computes a size whose numbers are decimal. A division by less than 1 gives 0.
func (s *Size) Value(valueOf func(name string) int) int {
	switch {
	case s.IsNumber():
		n, _ := strconv.Atoi(s.Text)
		return n
	case s.Op == "":
		return valueOf(s.Text)
	}
	a, b := s.A.Value(valueOf), s.B.Value(valueOf)
	results := map[string]int{"+": a + b, "-": a - b, "*": a * b, "min": min(a, b), "max": max(a, b)}
	if b > 0 {
		results["%"] = (a%b + b) % b
		results["//"] = (a - results["%"]) / b
	}
	return results[s.Op]
}

// size parses a sum of products. The example is for a hint.
func (p *parser) size(example string) *Size {
	product := func() *Size {
		return p.sizeChain(func() *Size { return p.sizeOperand(example) }, "*", "//", "%")
	}
	return p.sizeChain(product, "+", "-")
}

func (p *parser) sizeChain(operand func() *Size, ops ...string) *Size {
	start := p.tok.Span
	size := operand()
	for p.is(ops...) {
		op := p.advance()
		defer p.nest()() // each operator makes the tree deeper
		size = p.sizeOf(start, op.text, size, operand())
	}
	if p.is("/") {
		panic(Problemf(p.tok.Span, "a size is an integer, so it divides with //"))
	}
	return size
}

// sizeOf returns an operation that ends with the last token.
func (p *parser) sizeOf(start Span, op string, a, b *Size) *Size {
	at := start.To(p.prev.Span)
	var text strings.Builder
	for tokens := (lexer{text: p.text[at.Start:at.End], brackets: 1}); ; {
		t := tokens.next()
		if t.kind == endToken {
			return &Size{at, text.String(), op, a, b}
		}
		text.WriteString(t.text)
	}
}

func (p *parser) sizeOperand(example string) *Size {
	defer p.nest()()
	if p.is("(") {
		open := p.advance()
		size := p.size(example)
		p.close(open, ")")
		return size
	}
	if p.tok.kind != nameToken && p.tok.kind != numberToken {
		panic(p.unexpected("the name of a core dimension").Hintf("write it as in %s", example))
	}
	t := p.advance()
	switch {
	case p.is("?"):
		panic(Problemf(t.To(p.tok.Span), "a core dimension that an operand may lack is not supported").
			Because(errors.ErrUnsupported).
			Hintf("write %s, and give such an operand an axis of size 1", t.text))
	case !p.is("(") || t.kind == numberToken:
		return &Size{Span: t.Span, Text: t.text}
	case t.text != "min" && t.text != "max":
		panic(Problemf(t.Span, "a size can call only min and max, not %s", t.text))
	}
	open := p.advance()
	a := p.size(example)
	p.expect(",")
	b := p.size(example)
	p.close(open, ")")
	return p.sizeOf(t.Span, t.text, a, b)
}

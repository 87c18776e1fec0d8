package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// parser holds the position in a text. It reports a mistake by panicking with a
// Problem; see Source.Catch.
type parser struct {
	lexer
	tok   token // the next token to use
	prev  token
	depth int
	loops int

	ranges int // over elements, so far

	tokens int     // so far
	funcs  []*Func // likewise
	unit
}

// unit is the parser's state for the function that it is in, or else for the body.
type unit struct {
	hasArrays   bool // it is a function, or the kernel has a core dimension
	calls       []callSite
	function    *Func
	firstReturn *Return
}

func newParser(text string) *parser {
	p := &parser{lexer: lexer{text: text}}
	p.advance()
	return p
}

func (p *parser) advance() token {
	p.prev, p.tok = p.tok, p.next()
	p.tokens++
	return p.prev
}

// peek returns the token after the next one.
func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) is(symbols ...string) bool {
	return p.tok.kind == symbolToken && slices.Contains(symbols, p.tok.text)
}

func (p *parser) accept(symbol string) bool {
	if !p.is(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) token {
	if !p.is(symbol) {
		panic(p.unexpected(strconv.Quote(symbol)))
	}
	return p.advance()
}

// close expects the bracket that matches open.
func (p *parser) close(open token, symbol string) token {
	if p.tok.kind == endToken {
		panic(Problemf(open.Span, "this %q is never closed", open.text).Hintf("add the missing %q", symbol))
	}
	return p.expect(symbol)
}

func (p *parser) name() *Name {
	if p.tok.kind != nameToken {
		problem := p.unexpected("a name")
		if slices.Contains(keywords, p.tok.text) {
			problem = problem.Hintf("%q is a keyword, so choose another name", p.tok.text)
		}
		panic(problem)
	}
	t := p.advance()
	return &Name{t.Span, t.text}
}

// nest counts one more level of nesting, until the returned function is called.
func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > MaxNesting {
		panic(Problemf(p.prev.Span, "the nesting here is past the limit of %d", MaxNesting).
			Hintf("give the inner parts names of their own"))
	}
	return func() { p.depth-- }
}

func (p *parser) unexpected(wanted string) Problem {
	found := fmt.Sprintf("%q", p.tok.text)
	switch p.tok.kind {
	case endToken:
		found = "the end of the text"
	case newlineToken:
		found = "the end of the line"
	}
	return Problemf(p.tok.Span, "expected %s, found %s", wanted, found).Hintf("%s", p.habitHint())
}

// habitHint recognises syntax from Python and C around an unexpected token.
func (p *parser) habitHint() string {
	line := p.text[strings.LastIndexByte(p.text[:p.tok.Start], '\n')+1 : p.tok.Start]
	switch {
	case p.is("//"), strings.Contains(line, "// ") && p.prev.kind == nameToken && p.tok.kind == nameToken:
		return "// is floor division; a comment starts with #"
	case p.prev.text == "/" && p.is("*"), p.is("/") && p.peek().text == "*":
		return "a comment starts with # and runs to the end of the line"
	case p.is("if") && p.prev.kind != symbolToken || p.is("if") && p.prev.text == ")":
		return "write a conditional as c ? a : b, or where(c, a, b)"
	case p.is(":"):
		return "a block goes in braces, as in Go: if x > 0 { y = 1 }"
	case p.is("="):
		return "write == to compare; an assignment is a statement of its own"
	case p.is("else"):
		return "else follows the closing brace of an if"
	case p.prev.kind == numberToken && (p.tok.kind == nameToken || p.is("(")):
		return "write * to multiply"
	case p.prev.text == ")" && p.tok.kind == nameToken:
		return "an operator is missing here; a conversion is written float32(x)"
	}
	return ""
}

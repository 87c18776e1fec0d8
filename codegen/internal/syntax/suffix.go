package syntax

import (
	"errors"
	"slices"
	"strings"
)

// The functions that a NumPy array also has as members.
var (
	fields  = strings.Fields("real imag")
	methods = strings.Fields("conj conjugate clip round sum prod min max all any argmin argmax mean var std cumsum cumprod cummin cummax dot")
)

// suffixes parses what follows x, which starts at start.
func (p *parser) suffixes(start Span, x Expr) Expr {
	switch {
	case p.is("[") && p.hasArrays:
		panic(Problemf(p.tok.Span, "indexing and slicing are not supported in a body").
			Hintf("pass a view, such as x[:, 0] or x[:, 1:], as another operand; to leave elements out, write sum(x, where=x > 0)").Because(errors.ErrUnsupported))
	case p.is("["):
		panic(Problemf(p.tok.Span, "an elementwise value cannot be indexed").
			Hintf("the body runs once for each element, so write a for a[i]; pass a shifted view to reach a neighbour"))
	case !p.is("."):
		return x
	}
	member := p.peek()
	if slices.Contains([]string{"np", "numpy", "cp", "cupy", "jnp", "torch", "math"}, p.prev.text) {
		panic(Problemf(p.prev.To(member.Span), "there is no module %q in a kernel", p.prev.text).
			Hintf("write just %s", strings.ToLower(member.text)))
	}
	dot := p.advance()
	defer p.nest()()
	p.advance()
	call := &Call{Span: start.To(member.Span), Func: Name{member.Span, member.text}, Args: []Expr{x}, Method: true}
	switch name := member.text; {
	case slices.Contains(fields, name):
	case slices.Contains(methods, name):
		p.operands(call)
	case name == "T" && p.hasArrays:
		return p.suffixes(start, x) // of one axis, it is the array itself
	case name == "size" && p.hasArrays:
		call.Func.Text = "len"
	case name == "shape" && p.hasArrays:
		p.onlyAxis()
		call.Func.Text, call.Span = "len", start.To(p.prev.Span)
	default:
		panic(Problemf(dot.Span, "this value has no such field or method").Hintf("call a function, as in abs(x) or float32(x)"))
	}
	return p.suffixes(start, call)
}

// onlyAxis parses the [0] or [-1] after a shape.
func (p *parser) onlyAxis() {
	shape, text := p.prev, ""
	for len(text) < len("[-1]") && text != "[0]" && p.tok.kind != endToken {
		text += p.advance().text
	}
	if text != "[0]" && text != "[-1]" {
		panic(Problemf(shape.Span, "the shape of an array in a body has one size").Hintf("write x.shape[0], or len(x)"))
	}
}

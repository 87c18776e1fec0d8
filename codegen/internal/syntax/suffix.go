package syntax

import (
	"slices"
	"strings"
)

// The functions that a NumPy array also has as members.
var (
	fields      = strings.Fields("real imag ndim dtype kind")
	arrayFields = strings.Fields("T size shape")
	methods     = strings.Fields(`conj conjugate clip round sum prod min max all any argmin argmax mean var std
		cumsum cumprod cummin cummax dot copy astype view
		reshape ravel flatten transpose swapaxes squeeze repeat diagonal trace argsort argpartition searchsorted`)
)

// suffixes parses what follows x, which starts at start.
func (p *parser) suffixes(start Span, x Expr) Expr {
	switch {
	case p.is("[") && !p.hasArrays:
		panic(Problemf(p.tok.Span, "an elementwise value cannot be indexed").
			Hintf("the body runs once for each element, so write a for a[i]; " +
				`to see whole rows, declare them, as in "a[n] -> out"`))
	case p.is("["):
		defer p.nest()()
		return p.suffixes(start, p.index(start, x))
	case p.is(":"):
		p.refuseNamespace()
		return x
	case !p.is("."):
		return x
	}
	member := p.peek()
	p.refuseModule()
	dot := p.advance()
	defer p.nest()()
	p.advance()
	call := &Call{Span: start.To(member.Span), Func: Name{member.Span, member.text}, Args: []Expr{x}, Method: true}
	switch name := member.text; {
	case slices.Contains(fields, name):
	case slices.Contains(methods, name):
		p.operands(call)
	case name == "shape" && p.hasArrays && p.is("["):
		open := p.advance()
		item := p.indexItem()
		whole := start.To(p.close(open, "]").Span)
		switch item.(type) {
		case *Ellipsis:
			panic(Problemf(item.Pos(), "a shape has no ellipsis"))
		case *Slice:
			return p.suffixes(start, &Index{Span: whole, X: call, Items: []Expr{item}})
		}
		call.Args, call.Span = append(call.Args, item), whole
	case !slices.Contains(arrayFields, name) || !p.hasArrays:
		panic(p.unknownMember(start, dot, member))
	}
	return p.suffixes(start, call)
}

func (p *parser) index(start Span, x Expr) *Index {
	open, index := p.advance(), &Index{X: x}
	for more := true; more; more = p.accept(",") && !p.is("]") {
		index.Items = append(index.Items, p.indexItem())
	}
	index.Span = start.To(p.close(open, "]").Span)
	return index
}

func (p *parser) indexItem() Expr {
	start := p.tok.Span
	if p.accept("...") {
		return &Ellipsis{start}
	}
	bound := func() Expr {
		if p.is(":", ",", "]") || p.tok.kind == endToken {
			return nil
		}
		return p.expr()
	}
	slice := &Slice{}
	if !p.is(":") {
		slice.Start = p.expr()
		if !p.is(":") {
			return slice.Start
		}
	}
	p.advance()
	slice.Stop = bound()
	if p.accept(":") {
		slice.Step = bound()
	}
	slice.Span = start.To(p.prev.Span)
	return slice
}

// list parses the rest of a list or a tuple, whose first items are given.
func (p *parser) list(open token, closing string, items ...Expr) *List {
	for more := !p.is(closing); more; more = p.accept(",") && !p.is(closing) {
		items = append(items, p.expr())
	}
	return &List{open.To(p.close(open, closing).Span), items, closing == ")"}
}

// needsCoreDimension refuses a list or a tuple in an elementwise kernel.
func needsCoreDimension(at Span, noun string) Problem {
	return Problemf(at, "a %s needs a kernel with core dimensions, and this one is elementwise", noun).
		Hintf(`declare a core dimension for the inputs and the outputs, as in "x[n] -> out[n]"`)
}

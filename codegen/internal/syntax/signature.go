package syntax

import (
	"slices"
	"strings"
)

// Signature is a parsed argument list. With no arrow, all its arguments are in Left.
type Signature struct {
	Source
	Span        // of this one among the text's
	Left, Right []Decl
	Arrow       bool
}

// Decl is one argument of a signature.
type Decl struct {
	Type *Name // nil where none is written
	Name *Name
	Dims []*Size // of its core
}

// MaxSignatures is the most signatures that one text may list.
const MaxSignatures = 64

// ParseSignatures parses one or more lists such as "T a, T b -> T out", with semicolons between
// them. They differ only in their types. Another part, in NumPy's notation, may give their dimensions.
func ParseSignatures(text string) (sigs []Signature, err error) {
	source, err := newSource("signature", text)
	if err != nil {
		return nil, err
	}
	defer source.Catch(&err)
	// Line ends mean nothing in a signature, as inside brackets.
	p := &parser{lexer: lexer{text: source.Text, brackets: 1}}
	p.advance()
	var cores *notation
	for p.tok.kind != endToken {
		switch {
		case p.atNotation() && cores != nil:
			panic(Problemf(p.tok.Span, "the core dimensions are given twice").Hintf(notationHint))
		case p.atNotation():
			cores = p.notation()
		case len(sigs) == MaxSignatures:
			panic(Problemf(p.tok.Span, "this is past the limit of %d signatures", MaxSignatures))
		default:
			sigs = append(sigs, p.signature(source))
		}
		if !p.accept(";") && p.tok.kind != endToken {
			panic(p.unexpected(`","`).Hintf(signatureHint))
		}
	}
	if cores != nil {
		cores.apply(sigs)
	}
	if sigs == nil {
		return []Signature{{Source: source}}, nil
	}
	for _, sig := range sigs[1:] {
		sig.mustMatch(sigs[0])
	}
	return sigs, nil
}

func (p *parser) signature(source Source) Signature {
	sig := Signature{Source: source, Span: p.tok.Span}
	sig.Left = p.decls()
	sig.Arrow = p.accept("->")
	if sig.Arrow {
		sig.Right = p.decls()
		if sig.Right == nil {
			panic(p.unexpected("an output after the arrow"))
		}
	} else if sig.Left == nil {
		panic(p.unexpected("a name").Hintf(signatureHint))
	}
	sig.Span = sig.To(p.prev.Span)
	return sig
}

// mustMatch refuses a signature that differs from the first in more than its types.
func (sig Signature) mustMatch(first Signature) {
	const hint = "the signatures of one kernel differ only in their types"
	if sig.Arrow != first.Arrow || len(sig.Left) != len(first.Left) || len(sig.Right) != len(first.Right) {
		panic(Problemf(sig.Span, "this signature has %s, and the first has %s", sig.outline(), first.outline()).Hintf(hint))
	}
	wanted := slices.Concat(first.Left, first.Right)
	for i, decl := range slices.Concat(sig.Left, sig.Right) {
		if got, want := decl.untyped(), wanted[i].untyped(); got != want {
			panic(Problemf(decl.Name.Span, "this is %s, where the first signature has %s", got, want).Hintf(hint))
		}
	}
}

// outline returns the signature without its types, in quotes.
func (sig Signature) outline() string {
	text := joined(sig.Left, Decl.untyped, ", ")
	if sig.Arrow {
		text += " -> " + joined(sig.Right, Decl.untyped, ", ")
	}
	return `"` + strings.TrimSpace(text) + `"`
}

func (d Decl) untyped() string {
	if d.Dims == nil {
		return d.Name.Text
	}
	return d.Name.Text + "[" + joined(d.Dims, func(dim *Size) string { return dim.Text }, ",") + "]"
}

func joined[T any](list []T, text func(T) string, between string) string {
	texts := make([]string, len(list))
	for i, x := range list {
		texts[i] = text(x)
	}
	return strings.Join(texts, between)
}

const signatureHint = `a signature reads like "float32 a, float32 b -> float32 out"`

func (p *parser) decls() []Decl {
	var list []Decl
	for p.tok.kind != endToken && !p.is("->", ";") {
		if p.is("(") {
			panic(p.unexpected("a name").Hintf(signatureHint))
		}
		decl := Decl{Name: p.name()}
		if p.tok.kind == nameToken {
			decl = Decl{Type: decl.Name, Name: p.name()}
		}
		if p.is("[") {
			decl.Dims = p.dims("]", "float32 x[n]")
		}
		list = append(list, decl)
		if !p.accept(",") {
			break
		}
	}
	return list
}

// dims parses the sizes between the bracket that comes next and the given one.
func (p *parser) dims(closing, example string) (dims []*Size) {
	open := p.advance()
	for more := closing == "]" || !p.is(closing); more; more = p.accept(",") && !p.is(closing) {
		dims = append(dims, p.size(example))
	}
	p.close(open, closing)
	return dims
}

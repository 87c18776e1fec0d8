package syntax

import "errors"

// Signature is a parsed argument list. With no arrow, all its arguments are in Left.
type Signature struct {
	Source
	Left, Right []Decl
	Arrow       bool
}

// Decl is one argument of a signature.
type Decl struct {
	Type *Name // nil where none is written
	Name *Name
}

// ParseSignature parses a list such as "T a, T b -> T out".
func ParseSignature(text string) (sig Signature, err error) {
	if sig.Source, err = newSource("signature", text); err != nil {
		return sig, err
	}
	defer sig.Catch(&err)
	// Line ends mean nothing in a signature, as inside brackets.
	p := &parser{lexer: lexer{text: sig.Text, brackets: 1}}
	p.advance()
	sig.Left = p.decls()
	if sig.Arrow = p.accept("->"); sig.Arrow {
		if sig.Right = p.decls(); sig.Right == nil {
			panic(p.unexpected("an output after the arrow"))
		}
	}
	if p.tok.kind != endToken {
		panic(p.unexpected(`","`).Hintf(signatureHint))
	}
	return sig, nil
}

const signatureHint = `a signature reads like "float32 a, float32 b -> float32 out"`

func (p *parser) decls() []Decl {
	var list []Decl
	for p.tok.kind != endToken && !p.is("->") {
		if p.is("(") {
			panic(p.unexpected("a name").Hintf(signatureHint))
		}
		decl := Decl{Name: p.name()}
		if p.tok.kind == nameToken {
			decl = Decl{Type: decl.Name, Name: p.name()}
		}
		if p.is("[") {
			panic(Problemf(p.tok.Span, "core dimensions are not supported").
				Hintf("a kernel sees one element of each argument").Because(errors.ErrUnsupported))
		}
		list = append(list, decl)
		if !p.accept(",") {
			break
		}
	}
	return list
}

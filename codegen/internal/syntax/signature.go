package syntax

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
	Dims []*Name // its core dimensions; a fixed size is named by its digits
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
			decl.Dims = p.dims()
		}
		list = append(list, decl)
		if !p.accept(",") {
			break
		}
	}
	return list
}

func (p *parser) dims() (dims []*Name) {
	open := p.advance()
	for more := true; more; more = p.accept(",") && !p.is("]") {
		if p.tok.kind != nameToken && p.tok.kind != numberToken {
			panic(p.unexpected("the name of a core dimension").Hintf("write it as in float32 x[n]"))
		}
		t := p.advance()
		dims = append(dims, &Name{t.Span, t.text})
	}
	p.close(open, "]")
	return dims
}

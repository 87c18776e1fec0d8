package syntax

import "slices"

// notation is NumPy's way to write core dimensions, such as (m,n),(n)->(m).
type notation struct {
	Span
	left, right [][]*Size
}

const notationHint = `NumPy's notation goes beside the arguments' names, as in "(m,n),(n)->(m); a, x -> y"`

func (p *parser) atNotation() bool { return p.is("(") || p.is("->") && p.peek().text == "(" }

func (p *parser) notation() *notation {
	n := &notation{Span: p.tok.Span}
	if !p.is("->") {
		n.left = p.cores()
	}
	if !p.accept("->") {
		panic(p.unexpected(`"," or "->"`).Hintf(notationHint))
	}
	n.right = p.cores()
	n.Span = n.To(p.prev.Span)
	if !p.is(";") && p.tok.kind != endToken {
		panic(p.unexpected(`"," or ";"`).Hintf(notationHint))
	}
	return n
}

func (p *parser) cores() (cores [][]*Size) {
	for more := true; more; more = p.accept(",") {
		if !p.is("(") {
			panic(p.unexpected(`"("`).Hintf(notationHint))
		}
		cores = append(cores, p.dims(")", "(m,n)"))
	}
	return cores
}

// apply gives the arguments of each signature their dimensions.
func (n *notation) apply(sigs []Signature) {
	if sigs == nil {
		panic(Problemf(n.Span, "this gives the arguments no names").Hintf(notationHint))
	}
	for _, sig := range sigs {
		if !sig.Arrow {
			panic(Problemf(sig.Span, "beside NumPy's notation, the names need an arrow too").Hintf(notationHint))
		}
		if len(sig.Left) != len(n.left) || len(sig.Right) != len(n.right) {
			panic(Problemf(sig.Span, "this has %d before the arrow and %d after it, but %s has %d and %d",
				len(sig.Left), len(sig.Right), sig.Text[n.Start:n.End], len(n.left), len(n.right)).
				Hintf("name one argument for each pair of parentheses"))
		}
		for _, decl := range slices.Concat(sig.Left, sig.Right) {
			if decl.Dims != nil {
				panic(Problemf(decl.Dims[0].Span, "the core dimensions of %q are given twice", decl.Name.Text).
					Hintf("write them in NumPy's notation or in square brackets, not both"))
			}
		}
		for i, dims := range n.left {
			sig.Left[i].Dims = dims
		}
		for i, dims := range n.right {
			sig.Right[i].Dims = dims
		}
	}
}

package graph

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// Rewriter makes expressions again with other values for some counters, and for some reads.
type Rewriter struct {
	g *Graph
	// Replace, if set, may give a value to stand for a node and all inside it.
	Replace func(n *Node) *Node
	// OnRead, if set, may give a value to stand for a read, whose index is rewritten already.
	OnRead func(read *Node) *Node

	where   *Node // that the counters' values are in range, or nil if they are sure to be
	symbols map[*ir.Symbol]ir.Affine
	nodes   map[*Node]*Node
}

// Substitute returns a rewriter that gives counters some values, which are in their ranges.
func (g *Graph) Substitute(counters []*ir.Symbol, values []ir.Affine) *Rewriter {
	w := &Rewriter{g: g, symbols: map[*ir.Symbol]ir.Affine{}, nodes: map[*Node]*Node{}}
	for i, counter := range counters {
		w.symbols[counter] = values[i]
	}
	return w
}

// Affine rewrites an integer.
func (w *Rewriter) Affine(a ir.Affine) ir.Affine {
	if a.Uniform() {
		return a
	}
	sum := ir.Fixed(a.Const)
	for _, t := range a.Terms {
		sum = sum.PlusTimes(w.symbol(t.Symbol), t.Times)
	}
	return w.g.Recombined(sum)
}

// Index rewrites several.
func (w *Rewriter) Index(index []ir.Affine) []ir.Affine {
	index = slices.Clone(index)
	for i, a := range index {
		index[i] = w.Affine(a)
	}
	return index
}

func (w *Rewriter) symbol(s *ir.Symbol) ir.Affine {
	a, isKnown := w.symbols[s]
	switch {
	case isKnown:
		return a
	case s.Uniform || s.Kind == ir.Counter:
		return s.Affine()
	case w.g.values[s] != nil:
		a = w.g.AsIndex(w.Node(w.g.values[s]), s.Kind, s.A, s.B)
	default:
		a = w.g.Derive(s.Kind, w.Affine(s.A), w.Affine(s.B))
	}
	w.symbols[s] = a
	return a
}

// Node rewrites an expression.
func (w *Rewriter) Node(n *Node) *Node {
	if w.nodes[n] == nil {
		w.nodes[n] = w.rebuild(n)
	}
	return w.nodes[n]
}

func (w *Rewriter) rebuild(n *Node) *Node {
	g := w.g
	if w.Replace != nil {
		if other := w.Replace(n); other != nil {
			return other
		}
	}
	if _, isSelect := n.Expr.(*ir.Select); isSelect {
		// Leaving out the other side keeps a long join linear, and its reads out of the stage.
		switch cond := w.Node(n.Args[0]); {
		case cond.Is(true):
			return w.Node(n.Args[1])
		case cond.Is(false):
			return w.Node(n.Args[2])
		}
	}
	args, index := make([]*Node, len(n.Args)), w.Index(n.Index)
	for i, arg := range n.Args {
		args[i] = w.Node(arg)
	}
	switch n.Op {
	case Pure:
		return g.Apply(n.Expr, args...)
	case Faults:
		last := len(args) - 1
		return g.Faulting(n.Expr, args[:last], index, w.restrict(args[last]))
	case Integer:
		return g.Integer(index[0])
	case Holds:
		return g.Holds(index[0])
	case IsZero:
		return g.IsZero(index[0])
	case Read:
		read := g.Read(n.Array, index, n.InRange && w.where == nil)
		if w.OnRead != nil {
			return w.OnRead(read)
		}
		return read
	}
	return g.intern(Node{
		Op: n.Op, DType: n.DType, Args: args, Index: index, Fold: n.Fold, Counter: n.Counter, Part: n.Part,
	})
}

func (w *Rewriter) restrict(cond *Node) *Node {
	if w.where == nil {
		return cond
	}
	return w.g.And(w.where, cond)
}

// Inliner puts the expressions of some elementwise arrays in the places of their reads.
type Inliner struct {
	g *Graph
	// Inlines says which arrays. Any OnRead is for the reads of the others, as a [Rewriter]'s is.
	Inlines func(a *Array) bool
	OnRead  func(read *Node) *Node
	// Inlined lists the arrays so far, once for each index.
	Inlined []*Array

	elements map[*Node]*Node
}

// NewInliner returns one.
func (g *Graph) NewInliner(inlines func(a *Array) bool) *Inliner {
	return &Inliner{g: g, Inlines: inlines, elements: map[*Node]*Node{}}
}

// Node returns an expression with the arrays inlined.
func (in *Inliner) Node(n *Node) *Node {
	w := in.g.Substitute(nil, nil)
	w.OnRead = in.read
	return w.Node(n)
}

func (in *Inliner) read(read *Node) *Node {
	a := read.Array
	switch {
	case in.elements[read] != nil:
	case in.Inlines(a):
		w := in.g.Substitute(a.Counters, read.Index)
		w.OnRead = in.read
		if !read.InRange {
			w.where = in.g.Within(read.Index, a.Shape)
		}
		in.Inlined = append(in.Inlined, a)
		in.elements[read] = w.Node(a.X)
	case in.OnRead != nil:
		in.elements[read] = in.OnRead(read)
	default:
		return read
	}
	return in.elements[read]
}

// SameIndex reports whether two are the same sums.
func SameIndex(a, b []ir.Affine) bool { return slices.EqualFunc(a, b, ir.Affine.Equal) }

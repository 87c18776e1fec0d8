package graph

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Array is a value with a shape, which may have no axes. Only its name ever changes.
type Array struct {
	ID     int // it reads only arrays with lower ones
	Name   string
	At     syntax.Span
	DType  dtype.Type
	Memory dtype.Type // the type in which it is stored, if it is. A half type is float32 unless it has been rounded
	Shape  []ir.Affine

	// X is nil for an array that is given. Otherwise it is the element at Place, for each value of the counters.
	X        *Node
	Counters []*ir.Symbol
	Place    []ir.Affine
	// Along is set if X is a Part of a Fold. A reduction goes along further counters, and a scan along one of the above.
	// For a Part of an Order it has a further counter for the keys, and then one for a partition's picks.
	Along []*ir.Symbol
	// Updates is set if the elements at all other places are those of another array.
	Updates *Array

	Reads []*Node // those in X

	isNamed bool // by the body
}

// Temporary is the name of an array that the body gives none.
const Temporary = "t"

// Rename gives an array the first name that the body holds it by, which is for people.
func (a *Array) Rename(name string) {
	if a.X != nil && !a.isNamed && name != Temporary {
		a.Name, a.isNamed = name, true
	}
}

// IsElementwise reports whether X alone gives any element.
func (a *Array) IsElementwise() bool { return a.X != nil && a.Along == nil && a.Updates == nil }

// Fold returns the node of the reduction or the scan that a is, or nil.
func (a *Array) Fold() *Node {
	return a.partOf(Fold)
}

// Order returns the node of the ordering that a is a result of, or nil.
func (a *Array) Order() *Node { return a.partOf(Order) }

func (a *Array) partOf(op Op) *Node {
	if a.Along == nil || a.X.Args[0].Op != op {
		return nil
	}
	return a.X.Args[0]
}

// IsScan reports whether a is one.
func (a *Array) IsScan() bool { return a.Fold() != nil && a.Fold().Fold.Scan }

// AllCounters returns those of the loops that compute a.
func (a *Array) AllCounters() []*ir.Symbol {
	if a.Along != nil && !a.IsScan() {
		return slices.Concat(a.Counters, a.Along)
	}
	return a.Counters
}

// Operands lists the arrays that a is computed from. One may come several times.
func (a *Array) Operands() (operands []*Array) {
	if a.Updates != nil {
		operands = append(operands, a.Updates)
	}
	for _, read := range a.Reads {
		operands = append(operands, read.Array)
	}
	return operands
}

type arrayKey struct {
	x               *Node
	memory          dtype.Type
	counters, along string
}

// Add gives an array its ID.
func (g *Graph) Add(a Array) *Array {
	g.lastArray++
	a.ID = g.lastArray
	if a.X != nil {
		a.Reads = Reads(a.X)
	}
	return &a
}

// LastID returns that of the latest array.
func (g *Graph) LastID() int { return g.lastArray }

// Define returns the array that has a's X, Counters and Along, and which updates none. That is an
// earlier one if it is the same, or if X only copies that.
func (g *Graph) Define(a Array) *Array {
	own := a.AllCounters()
	shared := g.CountersOf(Extents(own))
	if !slices.Equal(own, shared) {
		a.X = g.Substitute(own, Places(shared)).Node(a.X)
		a.Along = slices.Clone(a.Along)
		for i, counter := range a.Along {
			a.Along[i] = shared[slices.Index(own, counter)]
		}
	}
	a.Counters = shared[:len(a.Counters)]
	a.DType = a.X.DType
	a.Shape, a.Place = Extents(a.Counters), Places(a.Counters)
	if x := a.X; x.Op == Read && x.Array.Memory == a.Memory &&
		SameIndex(x.Index, a.Place) && g.AreEqual(x.Array.Shape, a.Shape) {
		return x.Array
	}

	key := arrayKey{a.X, a.Memory, keyOf(a.Counters), keyOf(a.Along)}
	if g.arrays[key] == nil {
		g.arrays[key] = g.Add(a)
	}
	return g.arrays[key]
}

// ForgetArrays is for when given arrays get new elements. No later array is then taken for an earlier one.
func (g *Graph) ForgetArrays() { clear(g.arrays) }

func keyOf(counters []*ir.Symbol) (key string) {
	for _, counter := range counters {
		key += prove.Key(counter.Affine())
	}
	return key
}

// Reachable lists some arrays and all that they are computed from, from the earliest.
func Reachable(roots ...*Array) (list []*Array) {
	seen := map[*Array]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; {
		a := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen[a] {
			seen[a], list = true, append(list, a)
			pending = append(pending, a.Operands()...)
		}
	}
	slices.SortFunc(list, func(a, b *Array) int { return a.ID - b.ID })
	return list
}

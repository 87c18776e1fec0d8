// Package graph holds a gufunc's body as values that never change: arrays, each defined by the expression of one
// element. Equal expressions are one [Node], so work that is written twice is done once.
//
// A node can be evaluated anywhere, at any index: a read out of range gives 0, and what can fault has its own
// condition. That is what lets package stages move work from one launch to another.
package graph

import (
	"encoding/binary"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/dtype"
)

// Graph makes nodes, arrays and the symbols in their indices. It is for one goroutine.
type Graph struct {
	prove.Prover

	nodes     map[nodeKey]*Node
	arrays    map[arrayKey]*Array
	lastArray int
	folds     map[string]*ir.Fold

	counters   map[counterKey]*ir.Symbol
	symbols    map[*Node]*ir.Symbol // for the integers that depend on the data
	values     map[*ir.Symbol]*Node // and back
	dependence map[*ir.Symbol]dependence
}

// New returns a graph whose first so many symbols are taken.
func New(symbols int) *Graph {
	g := &Graph{
		nodes:      map[nodeKey]*Node{},
		arrays:     map[arrayKey]*Array{},
		folds:      map[string]*ir.Fold{},
		counters:   map[counterKey]*ir.Symbol{},
		symbols:    map[*Node]*ir.Symbol{},
		values:     map[*ir.Symbol]*Node{},
		dependence: map[*ir.Symbol]dependence{},
	}
	g.Reserve(symbols)
	return g
}

// Op is what a node does.
type Op uint8

// The operations.
const (
	Pure    Op = iota // Expr, with Args for its operands
	Faults            // likewise, where the last of Args holds. A CheckIndex has its size in Index
	Check             // faults where Args[0] holds and an Index is negative, but for the last two, which are details
	Integer           // Index[0]
	Holds             // whether Index[0] is not negative
	IsZero            // whether Index[0] is 0
	Read              // the element of Array at Index
	Fold              // the state of Fold. Args has a condition, a term, and any initial term
	Loop              // runs Index[0] iterations. Args has the first value of each variable, and then the next
	Carried           // variable Part of the loop that Counter counts, as an iteration starts
	Order             // the results of an ordering, from rank Index[0] on. Args has a key, and any pick
	Part              // a part of the Fold's state or of the Order, or a variable after the Loop, that is Args[0]
)

// Node is an expression. It is immutable.
type Node struct {
	Op    Op
	DType dtype.Type
	Args  []*Node
	Index []ir.Affine

	Expr    ir.Expr
	Array   *Array
	InRange bool // a Read's index is, wherever the counters are
	Fold    *ir.Fold
	Counter *ir.Symbol
	Part    int

	ID       int
	Inputs   []*Node  // Args, and the values of the symbols in Index
	Counters Counters // that it depends on
}

type nodeKey struct {
	op      Op
	dtype   dtype.Type
	expr    any
	array   *Array
	inRange bool
	fold    *ir.Fold
	counter *ir.Symbol
	part    int
	args    string
	index   string
}

// intern returns the one node that is equal to n.
func (g *Graph) intern(n Node) *Node {
	var args []byte
	for _, arg := range n.Args {
		args = binary.AppendUvarint(args, uint64(arg.ID))
	}
	key := nodeKey{
		n.Op, n.DType, identity(n.Expr), n.Array, n.InRange, n.Fold, n.Counter, n.Part, string(args), prove.Key(n.Index...),
	}
	if known := g.nodes[key]; known != nil {
		return known
	}
	inIndex := g.dependenceOf(n.Index...)
	n.ID = len(g.nodes)
	n.Inputs, n.Counters = slices.Concat(n.Args, inIndex.nodes), inIndex.counters
	for _, arg := range n.Args {
		n.Counters = n.Counters.with(arg.Counters)
	}
	switch n.Op {
	case Carried:
		n.Counters = Counters{n.Counter}
	case Loop:
		n.Counters = n.Counters.Without(n.Counter)
	}
	g.nodes[key] = &n
	return &n
}

// Walk shows visit each node that some need, once, and after its inputs. It does not go into arrays.
func Walk(visit func(*Node), roots ...*Node) {
	seen := map[*Node]bool{}
	var walk func(n *Node)
	walk = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Inputs {
			walk(input)
		}
		visit(n)
	}
	for _, root := range roots {
		walk(root)
	}
}

// Reads lists those that some nodes need.
func Reads(roots ...*Node) (reads []*Node) {
	Walk(func(n *Node) {
		if n.Op == Read {
			reads = append(reads, n)
		}
	}, roots...)
	return reads
}

package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file makes nodes, as simple as their operands allow.

// identity returns what tells an expression from others that have the same type and operands.
func identity(expr ir.Expr) any {
	type constant struct{ integer, real, imag uint64 }
	type fault struct {
		number int
		op     ir.Op
	}
	switch e := expr.(type) {
	case *ir.Const:
		return constant{e.Int, math.Float64bits(e.Float), math.Float64bits(e.Imag)}
	case *ir.Apply:
		return e.Op
	case *ir.Logic:
		return e.And
	case *ir.Convert:
		return "convert"
	case *ir.Round:
		return "round"
	case *ir.Select:
		return "select"
	case *ir.Guard:
		return fault{number: e.Fault}
	case *ir.CheckIndex:
		return fault{number: e.Fault}
	case *ir.Exact:
		return fault{e.Fault, e.Wrapping.Op}
	}
	return nil
}

// Const returns a number.
func (g *Graph) Const(c *ir.Const) *Node { return g.intern(Node{DType: c.DType, Expr: c}) }

// Zero returns a type's.
func (g *Graph) Zero(t dtype.Type) *Node { return g.Const(&ir.Const{Typed: ir.Typed{DType: t}}) }

// Bool returns true or false.
func (g *Graph) Bool(b bool) *Node {
	if !b {
		return g.Zero(dtype.Bool)
	}
	return g.Const(&ir.Const{Typed: ir.Typed{DType: dtype.Bool}, Int: 1})
}

// IsConst reports whether n is a number.
func (n *Node) IsConst() bool {
	_, isConst := n.Expr.(*ir.Const)
	return isConst
}

// Is reports whether a bool is a constant with some value.
func (n *Node) Is(truth bool) bool { return n.IsConst() && (n.Expr.(*ir.Const).Int != 0) == truth }

// Affine returns an int64 in that form, if it has it.
func (n *Node) Affine() (ir.Affine, bool) {
	if c, isConst := n.Expr.(*ir.Const); isConst && n.DType == dtype.Int64 {
		a := ir.Fixed(int64(c.Int))
		return a, a.Modest()
	}
	if n.Op == Integer {
		return n.Index[0], true
	}
	return ir.Affine{}, false
}

// Integer returns an int64.
func (g *Graph) Integer(a ir.Affine) *Node {
	if a.IsConst() {
		return g.Const(&ir.Const{Typed: ir.Typed{DType: dtype.Int64}, Int: uint64(a.Const)})
	}
	return g.intern(Node{Op: Integer, DType: dtype.Int64, Index: []ir.Affine{a}})
}

// Holds returns whether an integer is not negative.
func (g *Graph) Holds(a ir.Affine) *Node {
	switch {
	case g.Proves(a):
		return g.Bool(true)
	case g.Proves(a.Scale(-1).Shift(-1)):
		return g.Bool(false)
	}
	return g.intern(Node{Op: Holds, DType: dtype.Bool, Index: []ir.Affine{a}})
}

// IsZero returns whether an integer is 0.
func (g *Graph) IsZero(a ir.Affine) *Node {
	switch atLeast, atMost := g.Holds(a), g.Holds(a.Scale(-1)); {
	case atLeast.IsConst() || atMost.IsConst():
		return g.And(atLeast, atMost)
	default:
		return g.intern(Node{Op: IsZero, DType: dtype.Bool, Index: []ir.Affine{a}})
	}
}

// Within returns whether an index is in range of a shape.
func (g *Graph) Within(index, shape []ir.Affine) *Node {
	var conds []*Node
	for axis, i := range index {
		conds = append(conds, g.Holds(i), g.Holds(shape[axis].Minus(i).Shift(-1)))
	}
	return g.And(conds...)
}

// Not returns the negation of a bool.
func (g *Graph) Not(cond *Node) *Node {
	switch {
	case cond.IsConst():
		return g.Bool(cond.Is(false))
	case cond.Op == Holds:
		return g.Holds(cond.Index[0].Scale(-1).Shift(-1))
	case cond.Name() == "logical_not" && cond.Args[0].DType == dtype.Bool:
		return cond.Args[0]
	}
	not := ir.Not(&ir.Const{Typed: ir.Typed{DType: dtype.Bool}})
	return g.intern(Node{DType: dtype.Bool, Expr: not, Args: []*Node{cond}})
}

// Name returns that of the function which n applies, or "".
func (n *Node) Name() string {
	if e, isApply := n.Expr.(*ir.Apply); isApply {
		return e.Op.Name()
	}
	return ""
}

// And returns whether all of some bools hold.
func (g *Graph) And(conds ...*Node) *Node { return g.logic(true, conds) }

func (g *Graph) logic(and bool, conds []*Node) *Node {
	var open []*Node
	for _, cond := range conds {
		if cond.Is(!and) {
			return cond
		}
		if !cond.Is(and) {
			open = append(open, cond)
		}
	}
	switch len(open) {
	case 0:
		return g.Bool(and)
	case 1:
		return open[0]
	}
	logic := &ir.Logic{Typed: ir.Typed{DType: dtype.Bool}, And: and, Args: make([]ir.Expr, len(open))}
	return g.intern(Node{DType: dtype.Bool, Expr: logic, Args: open})
}

// Select returns one of two values. Both are computed.
func (g *Graph) Select(cond, then, otherwise *Node) *Node {
	_, isNested := otherwise.Expr.(*ir.Select)
	switch {
	case cond.Is(true) || then == otherwise:
		return then
	case cond.Is(false):
		return otherwise
	case isNested && otherwise.Args[0] == g.Not(cond):
		return g.Select(cond, then, otherwise.Args[1])
	}
	choice := &ir.Select{Typed: ir.Typed{DType: then.DType}}
	return g.intern(Node{DType: then.DType, Expr: choice, Args: []*Node{cond, then, otherwise}})
}

// Rounded returns a value as memory of its type would hold it.
func (g *Graph) Rounded(n *Node) *Node {
	if ir.ComputeType(n.DType) == n.DType {
		return n
	}
	return g.Apply(&ir.Round{Typed: ir.Typed{DType: n.DType}}, n)
}

// Apply returns an expression that cannot fault, with other operands.
func (g *Graph) Apply(expr ir.Expr, args ...*Node) *Node {
	switch e := expr.(type) {
	case *ir.Select:
		return g.Select(args[0], args[1], args[2])
	case *ir.Logic:
		return g.logic(e.And, args)
	case *ir.Round:
		if args[0].DType == e.DType && args[0].IsRounded() {
			return args[0]
		}
	case *ir.Apply:
		if e.Op.Name() == "logical_not" && args[0].DType == dtype.Bool {
			return g.Not(args[0])
		}
		if folded := g.foldIntegers(e.Op.Name(), args); folded != nil {
			return folded
		}
	}
	return g.intern(Node{DType: expr.Type(), Expr: expr, Args: args})
}

// IsRounded reports whether a value of a half type has no more bits than that type.
func (n *Node) IsRounded() bool {
	_, isRound := n.Expr.(*ir.Round)
	isOrdered := n.Op == Part && n.Args[0].Op == Order || n.Op == Read && n.Array.Order() != nil
	return isRound || isOrdered || n.Op == Read && n.Array.Memory == n.DType
}

// Faulting returns an expression that can fault, which is evaluated only where a condition holds.
// A CheckIndex also takes its size.
func (g *Graph) Faulting(expr ir.Expr, args []*Node, size []ir.Affine, where *Node) *Node {
	switch e := expr.(type) {
	case *ir.Exact:
		if folded := g.foldIntegers(e.Wrapping.Op.Name(), args); folded != nil {
			return folded
		}
	case *ir.Guard:
		if isBetween(args[0].Expr, e.Min, e.Max) {
			return args[0]
		}
	case *ir.CheckIndex:
		if index, ok := args[0].Affine(); ok && g.IsWithin(index.Plus(size[0]), size[0].Scale(2)) {
			return g.Integer(g.Derive(ir.Wrapped, index, size[0]))
		}
	}
	return g.intern(Node{Op: Faults, DType: expr.Type(), Expr: expr, Args: append(args, where), Index: size})
}

// Check returns false, and faults where a condition holds and one of some integers is negative.
func (g *Graph) Check(fault int, holdsThenDetails []ir.Affine, where *Node) *Node {
	return g.intern(Node{Op: Check, DType: dtype.Bool, Args: []*Node{where}, Index: holdsThenDetails, Part: fault})
}

// Read returns an element. The caller may know that it is in range.
func (g *Graph) Read(a *Array, index []ir.Affine, inRange bool) *Node {
	inRange = inRange || slices.EqualFunc(index, a.Shape, g.IsWithin)
	return g.intern(Node{Op: Read, DType: a.DType, Array: a, Index: index, InRange: inRange})
}

// Folded returns a part of a fold's state. args are as a [Fold] node has them.
func (g *Graph) Folded(fold *ir.Fold, part int, args ...*Node) *Node {
	key := fmt.Sprintf("%v %v %v %v %v %v %v",
		fold.Kind, fold.Scan, fold.Order, fold.Types, fold.Neutral, fold.Narrow, fold.Operator)
	if g.folds[key] == nil {
		g.folds[key] = fold
	}
	return g.PartOf(g.intern(Node{Op: Fold, Fold: g.folds[key], Args: args}), part, fold.Types[part])
}

// Order returns the results of an ordering, from some rank on. args are as an [Order] node has them.
func (g *Graph) Order(ordering ir.Ordering, first ir.Affine, args ...*Node) *Node {
	return g.intern(Node{Op: Order, Args: args, Index: []ir.Affine{first}, Part: int(ordering)})
}

// Ordering returns that of an [Order] node.
func (n *Node) Ordering() ir.Ordering { return ir.Ordering(n.Part) }

// PartOf returns a part of a fold or of an ordering, or a variable of a loop.
func (g *Graph) PartOf(whole *Node, part int, t dtype.Type) *Node {
	return g.intern(Node{Op: Part, DType: t, Args: []*Node{whole}, Part: part})
}

// Carried returns a variable of the loop that has some counter.
func (g *Graph) Carried(counter *ir.Symbol, part int, t dtype.Type) *Node {
	return g.intern(Node{Op: Carried, DType: t, Counter: counter, Part: part})
}

// Loop returns the loop that has some counter, whose variables start as first and then become next.
func (g *Graph) Loop(counter *ir.Symbol, first, next []*Node) *Node {
	return g.intern(Node{Op: Loop, Counter: counter, Args: append(first, next...), Index: []ir.Affine{counter.B}})
}

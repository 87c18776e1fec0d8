package graph

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/dtype"
)

// maxMagnitude is the largest integer whose arithmetic is sure not to overflow.
const maxMagnitude = 1 << 61

// foldIntegers keeps arithmetic on sizes and counters in the form of an index, as for the elements
// of an arange. It returns nil for any other operation.
func (g *Graph) foldIntegers(function string, args []*Node) *Node {
	if function == "clamp" && isBetween(args[0].Expr, args[2].Expr, args[1].Expr) {
		return args[0]
	}
	if len(args) == 0 || len(args) > 2 {
		return nil
	}
	a, okA := args[0].Affine()
	b, okB := args[len(args)-1].Affine()
	if !okA || !okB {
		return nil
	}
	switch function {
	case "less":
		return g.Holds(prove.Below(a, b))
	case "greater":
		return g.Holds(prove.Below(b, a))
	case "less_equal":
		return g.Holds(b.Minus(a))
	case "greater_equal":
		return g.Holds(a.Minus(b))
	case "equal":
		return g.IsZero(a.Minus(b))
	case "not_equal":
		return g.Not(g.IsZero(a.Minus(b)))
	}
	result, ok := g.arithmetic(function, a, b)
	if !ok || !result.Modest() || result.Magnitude() > maxMagnitude {
		return nil
	}
	return g.Integer(result)
}

func (g *Graph) arithmetic(function string, a, b ir.Affine) (_ ir.Affine, ok bool) {
	// A weak integer's division by 0 is a fault, and so must stay as it is.
	divides := func() bool {
		defer g.assuming(a)()
		return g.Prover.Proves(b.Shift(-1))
	}
	switch {
	case function == "add":
		return a.Plus(b), true
	case function == "subtract":
		return a.Minus(b), true
	case function == "negative":
		return a.Scale(-1), true
	case function == "minimum":
		return g.Derive(ir.Min, a, b), true
	case function == "maximum":
		return g.Derive(ir.Max, a, b), true
	case function == "absolute":
		return g.Derive(ir.Max, a, a.Scale(-1)), true
	case function == "multiply" && prove.CanMultiply(a, b):
		return g.Product(a, b), true
	case function == "floor_divide" && divides():
		return g.Derive(ir.Quotient, a, b), true
	case function == "remainder" && divides():
		return g.Derive(ir.Remainder, a, b), true
	case !a.IsConst() || !b.IsConst() || a.Const < 0 || b.Const < 0 || b.Const >= 64:
	case function == "power":
		return fromBig(new(big.Int).Exp(big.NewInt(a.Const), big.NewInt(b.Const), nil))
	case function == "left_shift":
		return fromBig(new(big.Int).Lsh(big.NewInt(a.Const), uint(b.Const)))
	case function == "right_shift":
		return ir.Fixed(a.Const >> b.Const), true
	}
	return a, false
}

func fromBig(n *big.Int) (_ ir.Affine, ok bool) { return ir.Fixed(n.Int64()), n.IsInt64() }

// isBetween reports whether three expressions are constant int64s, of which the first is from the second to the third.
func isBetween(x, low, high ir.Expr) bool {
	var values []int64
	for _, e := range []ir.Expr{low, x, high} {
		c, isConst := e.(*ir.Const)
		if !isConst || c.DType != dtype.Int64 {
			return false
		}
		values = append(values, int64(c.Int))
	}
	return slices.IsSorted(values)
}

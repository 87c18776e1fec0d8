package graph

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

// maxMagnitude is the largest integer whose arithmetic is sure not to overflow.
const maxMagnitude = 1 << 61

// foldIntegers keeps arithmetic on sizes and counters in the form of an index, as for the elements
// of an arange. It returns nil for any other operation.
func (g *Graph) foldIntegers(function string, args []*Node) *Node {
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
	}
	return a, false
}

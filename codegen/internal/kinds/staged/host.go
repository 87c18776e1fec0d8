package staged

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// This file evaluates a condition on sizes and scalar operands, so that the call need not wait for the device to.

// evaluateTest returns a condition's truth, if the host can find that.
func (r *runner) evaluateTest(test *raise.Test) (holds, isKnown bool) {
	if test.Cond == nil {
		return false, false
	}
	x := r.evaluate(test.Cond)
	return x != 0, !math.IsNaN(x)
}

// maxExact is the largest integer from which on a float64 has gaps.
const maxExact = 1 << 53

// evaluate returns a node's exact value, or NaN if it is not simple enough.
func (r *runner) evaluate(n *graph.Node) float64 {
	args := make([]float64, len(n.Args))
	for i, arg := range n.Args {
		args[i] = r.evaluate(arg)
		if math.IsNaN(args[i]) {
			return args[i]
		}
	}
	switch {
	case n.Op == graph.Read && len(n.Index) == 0 && n.Array.X != nil:
		return r.evaluate(n.Array.X)
	case n.Op == graph.Read:
		return r.scalarValue(n.Array)
	case len(n.Index) == 1 && n.Index[0].Uniform():
		return ofInteger(n, n.Index[0].Value(r.values))
	}
	switch e := n.Expr.(type) {
	case *ir.Const:
		return constantValue(e)
	case *ir.Convert:
		return converted(args[0], e.DType)
	case *ir.Select:
		return args[2-int(args[0])]
	case *ir.Logic:
		if e.And {
			return slices.Min(args)
		}
		return slices.Max(args)
	case *ir.Apply:
		return applied(e.Op.Name(), n.DType, args)
	}
	return math.NaN()
}

// ofInteger evaluates a node that has one index, given that.
func ofInteger(n *graph.Node, value int64) float64 {
	switch n.Op {
	case graph.Integer:
		return exactly(float64(value), n.DType)
	case graph.Holds:
		return truth(value >= 0)
	case graph.IsZero:
		return truth(value == 0)
	}
	return math.NaN()
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// exactly returns x, or NaN if it may not be the value of some type that it was made from.
func exactly(x float64, t dtype.Type) float64 {
	if t.Kind() == dtype.Complex || t.Kind() != dtype.Float && math.Abs(x) >= maxExact {
		return math.NaN()
	}
	return x
}

func constantValue(c *ir.Const) float64 {
	switch c.DType.Kind() {
	case dtype.Float:
		return converted(c.Float, c.DType)
	case dtype.Unsigned:
		return exactly(float64(c.Int), c.DType)
	}
	return exactly(float64(int64(c.Int)), c.DType)
}

func (r *runner) scalarValue(input *graph.Array) float64 {
	arg := slices.Index(r.Inputs, input)
	if arg < 0 || arg >= r.args.Given() || !r.args.Operands[arg].Scalar {
		return math.NaN()
	}
	value, err := scalar.Value{DType: input.Memory, Bits: r.args.Operands[arg].Bits}.To(dtype.Float64, dtype.Safe)
	if err != nil {
		return math.NaN()
	}
	return exactly(math.Float64frombits(value.Bits[0]), input.Memory)
}

func converted(x float64, to dtype.Type) float64 {
	switch {
	case to == dtype.Bool:
		return truth(x != 0)
	case to == dtype.Float64 || to == dtype.Int64 && x == math.Trunc(x):
		return exactly(x, to)
	case ir.ComputeType(to) == dtype.Float32:
		return float64(float32(x))
	}
	return math.NaN()
}

// applied evaluates a comparison, or the float64 arithmetic that Go rounds as a device does.
func applied(function string, t dtype.Type, args []float64) float64 {
	a, b := args[0], args[len(args)-1]
	switch function {
	case "less":
		return truth(a < b)
	case "less_equal":
		return truth(a <= b)
	case "greater":
		return truth(a > b)
	case "greater_equal":
		return truth(a >= b)
	case "equal":
		return truth(a == b)
	case "not_equal":
		return truth(a != b)
	case "logical_not":
		return truth(a == 0)
	}
	if t != dtype.Float64 {
		return math.NaN()
	}
	switch function {
	case "add":
		return a + b
	case "subtract":
		return a - b
	case "multiply":
		return a * b
	case "divide":
		return a / b
	case "negative":
		return -a
	case "absolute":
		return math.Abs(a)
	}
	return math.NaN()
}

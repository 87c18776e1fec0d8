package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// maxConstBits is a little more than the largest float64 has.
const maxConstBits = 1100

// foldConstants does arithmetic on constants, so that 2**63 + 5 is exact and -1 is a
// constant. What it leaves alone, the device computes.
func foldConstants(f *builtin.Function, args []value, at syntax.Span) (value, bool) {
	if slices.ContainsFunc(args, func(v value) bool { return !v.isConst() || v.DType == dtype.Bool }) {
		return value{}, false
	}
	a, b := args[0], args[len(args)-1]
	if a.integer == nil || b.integer == nil || f.Operator == "/" {
		x, ok := foldFloat(f.Name, a.number(), b.number())
		return floatConst(x, at), ok
	}
	if f.Rule == builtin.Comparison {
		order := a.integer.Cmp(b.integer)
		holds := map[string]bool{
			"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0, "==": order == 0, "!=": order != 0,
		}
		return boolConst(holds[f.Operator], at), true
	}
	n := foldInt(f.Name, a.integer, b.integer)
	if n == nil {
		return value{}, false
	}
	if n.BitLen() > maxConstBits {
		panic(syntax.Problemf(at, "this constant is too large for any type"))
	}
	return intConst(n, at), true
}

func foldFloat(name string, a, b float64) (float64, bool) {
	switch name {
	case "add":
		return a + b, true
	case "subtract":
		return a - b, true
	case "multiply":
		return a * b, true
	case "divide":
		return a / b, true
	case "negative":
		return -a, true
	case "positive":
		return a, true
	}
	return 0, false
}

func foldInt(name string, a, b *big.Int) *big.Int {
	n := new(big.Int)
	switch name {
	case "add":
		return n.Add(a, b)
	case "subtract":
		return n.Sub(a, b)
	case "multiply":
		return n.Mul(a, b)
	case "negative":
		return n.Neg(a)
	case "positive":
		return a
	case "invert":
		return n.Not(a)
	case "bitwise_and":
		return n.And(a, b)
	case "bitwise_or":
		return n.Or(a, b)
	case "bitwise_xor":
		return n.Xor(a, b)
	}
	switch {
	case name == "floor_divide" && b.Sign() != 0:
		return floorDivide(a, b)
	case name == "remainder" && b.Sign() != 0:
		return n.Sub(a, n.Mul(b, floorDivide(a, b)))
	}
	if b.Sign() < 0 {
		return nil
	}
	// A count past this is sure to give too large a result, or to change nothing more.
	count := uint(min(intConst(b, syntax.Span{}).number(), maxConstBits+1))
	switch {
	case name == "left_shift":
		return n.Lsh(a, count)
	case name == "right_shift":
		return n.Rsh(a, count)
	case name == "power" && a.BitLen() > 1:
		return n.Exp(a, big.NewInt(int64(count)), nil)
	}
	return nil
}

// floorDivide rounds down, which big.Int's Div does only for a positive divisor.
func floorDivide(a, b *big.Int) *big.Int {
	if b.Sign() < 0 {
		a, b = new(big.Int).Neg(a), new(big.Int).Neg(b)
	}
	return new(big.Int).Div(a, b)
}

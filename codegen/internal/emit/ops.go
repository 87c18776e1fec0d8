package emit

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the C of each operation, in the notation of builtin.Loop.

// spelling returns an operation's C. A builtin's is in its row of the function table.
func spelling(op ir.Op) string {
	b, isBuiltin := op.(ir.Builtin)
	switch {
	case !isBuiltin:
		return intrinsicSpellings[op.(ir.Intrinsic)]
	case b.Fast:
		return b.Loop().Fast
	}
	return b.Loop().Spelling
}

var intrinsicSpellings = [ir.IntrinsicCount]string{
	ir.Clamp:              "int_max(int_min($0, $1), $2)",
	ir.MixedOrder:         "mixed_order($0, $1)",
	ir.ScalarPower:        "has_short_cut($1) ? short_cut($0, $1) : $2",
	ir.ComplexScalarPower: "$1.imag == 0 && has_short_cut($1.real) ? complex_short_cut($0, $1.real) : $2",
	ir.BelowOne:           "below_one($0, $1)",
	ir.BinadeOf:           "binade_of($0)",
	ir.WithoutBinade:      "without_binade($0)",
	ir.WithBinade:         "with_binade($0, $1)",
	ir.AddBinades:         "add_binades($0, $1, $2)",
	ir.BitCast:            "$S($0)",                                  // and then see bitCast
	ir.OrderKey:           "$K::key_of(same_bits<$K::Bits>($S($0)))", // where $K is a KeyOrder
}

// bitCast finishes an ir.BitCast, from its operand as that is in memory.
func bitCast(stored code, to dtype.Type) code {
	bits := call("same_bits<"+storedType(to)+">", stored.text)
	if storedType(to) == computeType(to) {
		return bits
	}
	return cast(computeType(to), bits)
}

// exactSpellings has, for each builtin that an ir.Exact can hold, a form whose result says whether it failed.
var exactSpellings = map[string]string{
	"add":          "exact_add($0, $1)",
	"subtract":     "exact_sub($0, $1)",
	"multiply":     "exact_mul($0, $1)",
	"square":       "exact_power($0, $T(2))",
	"negative":     "exact_sub($T(0), $0)",
	"power":        "exact_power($0, $1)",
	"left_shift":   "exact_shift_left($0, $1)",
	"right_shift":  "exact_shift_right($0, $1)",
	"floor_divide": "exact_quotient($0, $1)",
	"remainder":    "exact_remainder($0, $1)",
	"invert":       "exact_invert($0)",
	"absolute":     "exact_abs($0)",
	"round":        "exact_round($0, $1)",
	"gcd":          "exact_gcd($0, $1)",
	"lcm":          "exact_lcm($0, $1)",
}

package formula

import (
	"math"

	"github.com/gpuelem/gpuelem/dtype"
)

// operation gives a result that has wrapped round, and whether that is Python's too.
type operation func(a, b int64) (result int64, isExact bool)

var operations = map[string]operation{
	Convert:         func(a, _ int64) (int64, bool) { return a, true },
	"positive":      func(a, _ int64) (int64, bool) { return a, true },
	"negative":      func(a, _ int64) (int64, bool) { return -a, a != math.MinInt64 },
	"absolute":      func(a, _ int64) (int64, bool) { return max(a, -a), a != math.MinInt64 },
	"square":        func(a, _ int64) (int64, bool) { return multiply(a, a) },
	"add":           func(a, b int64) (int64, bool) { return a + b, a+b > a == (b > 0) },
	"subtract":      func(a, b int64) (int64, bool) { return a - b, a-b < a == (b > 0) },
	"multiply":      multiply,
	"floor_divide":  floorDivide,
	"remainder":     remainder,
	"power":         power,
	"minimum":       func(a, b int64) (int64, bool) { return min(a, b), true },
	"maximum":       func(a, b int64) (int64, bool) { return max(a, b), true },
	"left_shift":    func(a, b int64) (int64, bool) { return a << uint64(b), b >= 0 && a<<b>>b == a },
	"right_shift":   func(a, b int64) (int64, bool) { return a >> uint64(b), b >= 0 },
	"bitwise_and":   func(a, b int64) (int64, bool) { return a & b, true },
	"bitwise_or":    func(a, b int64) (int64, bool) { return a | b, true },
	"logical_not":   func(a, _ int64) (int64, bool) { return oneIf(a == 0), true },
	"less":          func(a, b int64) (int64, bool) { return oneIf(a < b), true },
	"less_equal":    func(a, b int64) (int64, bool) { return oneIf(a <= b), true },
	"greater":       func(a, b int64) (int64, bool) { return oneIf(a > b), true },
	"greater_equal": func(a, b int64) (int64, bool) { return oneIf(a >= b), true },
	"equal":         func(a, b int64) (int64, bool) { return oneIf(a == b), true },
	"not_equal":     func(a, b int64) (int64, bool) { return oneIf(a != b), true },
	AtLeast:         func(a, b int64) (int64, bool) { return a, a >= b },
	AtMost:          func(a, b int64) (int64, bool) { return a, a <= b },
}

func oneIf(cond bool) int64 {
	if cond {
		return 1
	}
	return 0
}

func multiply(a, b int64) (int64, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt64)
}

func floorDivide(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	roundsDown := a%b != 0 && a < 0 != (b < 0)
	return a/b - oneIf(roundsDown), a != math.MinInt64 || b != -1
}

func remainder(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	quotient, _ := floorDivide(a, b)
	return a - quotient*b, true
}

func power(base, exponent int64) (int64, bool) {
	if exponent <= 0 {
		return 1, exponent == 0
	}
	root, rootIsExact := power(base, exponent/2)
	result, squareIsExact := multiply(root, root)
	isExact := true
	if exponent%2 == 1 {
		result, isExact = multiply(result, base)
	}
	return result, rootIsExact && squareIsExact && isExact
}

// wrapped converts an integer to a type, as the device does.
func wrapped(n int64, t dtype.Type) int64 {
	unused := 64 - 8*t.Size()
	switch {
	case t == dtype.Bool:
		return oneIf(n != 0)
	case t.Kind() == dtype.Unsigned:
		return int64(uint64(n) << unused >> unused)
	}
	return n << unused >> unused
}

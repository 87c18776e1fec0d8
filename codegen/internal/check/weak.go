package check

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// A weak integer is Python's, which never wraps, but it is held in 64 bits. So arithmetic on
// those faults where Python's value is another. Most of it needs no check, since sizes and
// counters have limits, and then the kernel needs no status either.

const (
	maxLimit    = 1 << 62 // which leaves room for the rounding of limits
	maxElements = 1 << 58

	// A thread would take a day to count past maxCount in steps of maxStep.
	maxCount = 1 << 54
	maxStep  = 1 << 8
)

// limitOf returns the limit of an integer whose magnitude is at most n.
func limitOf(n float64) float64 {
	if n <= maxLimit {
		return max(n, 1)
	}
	return 0
}

// inAnyIteration returns t with a limit that a loop's count keeps to, however many iterations it has.
func (t traits) inAnyIteration() traits {
	if t.limit != 0 && t.limit <= maxCount {
		t.limit = maxCount
	} else {
		t.limit = 0
	}
	return t
}

func (v value) magnitude() float64 {
	if limit := v.allTraits().limit; limit != 0 {
		return limit
	}
	return math.Inf(1)
}

// limitOf returns that of f's result for weak integers, and whether the result may not be Python's.
func (c *checker) limitOf(f *builtin.Function, args []value) (limit float64, mayFail bool) {
	last := args[len(args)-1]
	a, b := args[0].magnitude(), last.magnitude()
	var n float64
	switch f.Name {
	case "add", "subtract":
		n = a + b
		if max(a, b) == maxCount && min(a, b) <= maxStep {
			n = maxCount
		}
	case "multiply", "square", "lcm":
		n = a * b
	case "power":
		n = math.Pow(a, b)
	case "negative", "positive", "absolute", "minimum", "maximum", "gcd":
		n = max(a, b)
	case "invert":
		return limitOf(a + 1), args[0].valueType != weakInt
	case "bitwise_and":
		if c.isAtLeast(last, 0) {
			return limitOf(b), false
		}
		fallthrough
	case "bitwise_or", "bitwise_xor":
		return limitOf(2 * max(a, b)), false
	case "left_shift":
		limit = limitOf(a * math.Exp2(b))
		return limit, limit == 0 || !c.isAtLeast(last, 0)
	case "right_shift":
		return limitOf(a), !c.isAtLeast(last, 0)
	case "floor_divide":
		return limitOf(a), !c.isAtLeast(last, 1)
	case "remainder":
		return limitOf(b), !c.isAtLeast(last, 1)
	case "round":
		return limitOf(2 * a), !c.isAtLeast(last, 0)
	}
	if n == 0 {
		return 0, false
	}
	return limitOf(n), n > maxLimit
}

func (c *checker) isAtLeast(v value, n int64) bool {
	if a, ok := v.affine(); ok {
		return c.prover.Proves(a.Shift(-n))
	}
	return v.integer != nil && v.number() >= float64(n)
}

// exactForm is how a function of weak integers is checked. Package emit has the C of each.
type exactForm struct {
	also    string // what else than its size can be wrong with the result
	lowBits int    // how many of the first operands reach the result's low bits only by their own
}

var exactForms = map[string]exactForm{
	"add":          {"", 2},
	"subtract":     {"", 2},
	"multiply":     {"", 2},
	"square":       {"", 1},
	"negative":     {"", 1},
	"power":        {"", 1},
	"left_shift":   {"shifts by a negative count", 1},
	"right_shift":  {"shifts by a negative count", 0},
	"floor_divide": {"divides by 0", 0},
	"remainder":    {"divides by 0", 0},
	"invert":       {"", 1},
	"absolute":     {"", 0},
	"round":        {"", 0},
	"gcd":          {"", 0},
	"lcm":          {"", 0},
}

// exact returns f's result for weak integers, with a check if it needs one.
func (c *checker) exact(f *builtin.Function, x *ir.Apply, mayFail bool, at syntax.Span) ir.Expr {
	if i := maskedOperand(f, x); i >= 0 {
		x.Args[i] = lowBits(x.Args[i])
	}
	form, isChecked := exactForms[f.Name]
	if !mayFail || !isChecked {
		return x
	}
	problem := syntax.Problemf(at, "this integer does not fit in %s", x.DType).
		Hintf("make an operand a float to get a float, or convert it with int64(...) to wrap as an array does")
	switch {
	case form.also == "":
	case f.Name == "remainder" || f.Name == "right_shift":
		problem = syntax.Problemf(at, "this %s", form.also)
	default:
		problem.Message = "this " + form.also + ", or does not fit in " + x.DType.String()
	}
	if f.Name == "left_shift" { // which takes no float
		problem = problem.Hintf("multiply by a power of 2.0 to get a float, " +
			"or convert an operand with int64(...) to wrap as an array does")
	}
	return &ir.Exact{Typed: x.Typed, Wrapping: x, Fault: c.fault(problem)}
}

// maskedOperand returns the operand of which x keeps only some low bits, as in h & 0xff or h % 2**32, or -1.
func maskedOperand(f *builtin.Function, x *ir.Apply) int {
	mask := slices.IndexFunc(x.Args, func(arg ir.Expr) bool {
		n, isConst := arg.(*ir.Const)
		return isConst && integerOf(n).Sign() >= 0
	})
	switch {
	case f.Name == "bitwise_and" && mask >= 0:
		return 1 - mask
	case f.Name == "remainder" && mask == 1 && bits.OnesCount64(x.Args[1].(*ir.Const).Int) == 1:
		return 0
	}
	return -1
}

// lowBits returns x without the checks that its low 64 bits do not need, since wrapping leaves those right.
func lowBits(x ir.Expr) ir.Expr {
	exact, ok := x.(*ir.Exact)
	if !ok {
		return x
	}
	operands := exactForms[exact.Wrapping.Op.Name()].lowBits
	if operands == 0 {
		return x
	}
	wrapping := *exact.Wrapping
	wrapping.Args = slices.Clone(wrapping.Args)
	for i := range operands {
		wrapping.Args[i] = lowBits(wrapping.Args[i])
	}
	return &wrapping
}

// countOfElements applies a function with no check, since its result counts elements of an array.
func (c *checker) countOfElements(name string, a, b value) value {
	a.wraps = true
	n := c.applyNamed(name, syntax.Span{}, a, b)
	n.wraps, n.limit = false, maxElements
	return n
}

package check

import "github.com/gpuelem/gpuelem/codegen/internal/syntax"

// constantsWithin checks _constants_within(x, low, high), which only the prelude has. For a constant or a list of
// them, it says whether all are from low to high. For any other x it is None.
func (c *checker) constantsWithin(call *syntax.Call) value {
	low, high := c.expr(call.Args[1]).number(), c.expr(call.Args[2]).number()
	items := c.numbers(call.Args[0])
	c.widest = single
	areWithin := true
	for _, item := range items {
		if !item.isConst() {
			return value{isNone: true, at: call.Span}
		}
		areWithin = areWithin && low <= item.number() && item.number() <= high
	}
	return boolConst(areWithin, call.Span)
}

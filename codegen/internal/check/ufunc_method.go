package check

import (
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file has f.outer in a body. The parser names such a call "f.outer". f.reduce and f.accumulate are
// reductions like sum: see builtin.ReductionNamed.

// outerOf returns the function whose outer a call is of, or nil.
func outerOf(call *syntax.Call) *builtin.Function {
	if name, isOuter := strings.CutSuffix(call.Func.Text, ".outer"); isOuter {
		return builtin.Named(name)
	}
	return nil
}

func (c *checker) outerProduct(f *builtin.Function, call *syntax.Call) value {
	args := make([]value, len(f.Params))
	for i := range args {
		args[i].isNone = true
	}
	for i, arg := range match([]builtin.Param{{}, {}}, call) {
		v := c.expr(arg)
		args[i] = c.convert(v, valueType{DType: v.DType}) // NumPy makes an array of a number
	}
	checkRank(len(args[0].shape)+len(args[1].shape), call.Span)
	for range args[1].shape {
		if args[0].shape != nil {
			args[0] = c.withAxis(args[0], len(args[0].shape))
		}
	}
	return c.apply(f, args, call.Span, call.Func)
}

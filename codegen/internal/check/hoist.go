package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// hoistConversions has a weak operand arrive in the type that the body wants, where
// every use converts it to that one. A single compiled kernel then serves 2, 2.5,
// float32(2.5) and an array of float32, so warming it for one warms it for all.
func (p *Program) hoistConversions(operands []Operand) {
	const mixed = ^dtype.Type(0)
	wanted := map[*ir.Var]dtype.Type{}
	for i, operand := range operands {
		if operand.Weak {
			wanted[p.Args[i].Var] = 0
		}
	}
	if len(wanted) == 0 {
		return
	}
	ir.Inspect(p.Body, func(expr ir.Expr) bool {
		as := expr.Type()
		if convert, ok := expr.(*ir.Convert); ok {
			expr, as = convert.X, ir.ComputeType(as)
		}
		v, isVar := expr.(*ir.Var)
		if t, isWeak := wanted[v]; isWeak && (t == 0 || t == as) {
			wanted[v] = as
		} else if isWeak {
			wanted[v] = mixed
		}
		return !isVar
	})

	for i, arg := range p.Args {
		from, to := valueType{DType: arg.Var.DType}, valueType{DType: wanted[arg.Var]}
		switch {
		case to.DType == 0 || to.DType == mixed:
		case from.isInteger() && to.isInteger():
			arg.Var.DType = to.DType // its low bytes are the converted value
		case to.DType.Kind() >= max(dtype.Float, from.DType.Kind()):
			arg.Var.DType, p.Converted = to.DType, append(p.Converted, i)
		}
	}
}

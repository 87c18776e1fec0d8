package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// An inlined exp is long, and an inlined sin far longer. So a source with more of them than this calls each.
const (
	maxInlinedCostly = 64
	maxInlinedHeavy  = 16
)

// outliner gives each costly operation of a long source one function, which is not inlined.
type outliner struct {
	costly, heavy int // how many the source has
	functions     map[operation]string
}

type operation struct {
	spelling    string
	first, last dtype.Type // of its operands, which decide those between
}

// newOutliner takes all the code that a source will have.
func newOutliner(blocks ...*ir.Block) *outliner {
	o := &outliner{functions: map[operation]string{}}
	for _, block := range blocks {
		ir.Inspect(block, func(x ir.Expr) bool {
			if apply, ok := x.(*ir.Apply); ok && isLong(apply) {
				o.costly++
				if apply.IsHeavy() {
					o.heavy++
				}
			}
			return true
		})
	}
	return o
}

// isLong reports whether an operation is costly, or is one on integers that is as long.
func isLong(e *ir.Apply) bool {
	_, isByConstant := e.Args[len(e.Args)-1].(*ir.Const)
	return e.IsCostly() || longOnIntegers[e.Op.Name()] && !isByConstant
}

var longOnIntegers = map[string]bool{
	"floor_divide": true, "remainder": true, "fmod": true, "power": true, "gcd": true, "lcm": true,
}

// takes reports whether an operation is to be a call. A nil outliner takes none.
func (o *outliner) takes(e *ir.Apply) bool {
	return o != nil && (o.costly > maxInlinedCostly && isLong(e) || o.heavy > maxInlinedHeavy && e.IsHeavy())
}

// outlined spells an operation as a call of its function.
func (w *bodyWriter) outlined(e *ir.Apply) code {
	args, functions := w.exprs(e.Args), w.outliner.functions
	key := operation{spelling(e.Op), e.Args[0].Type(), e.Args[len(e.Args)-1].Type()}
	if functions[key] == "" {
		functions[key] = fmt.Sprint("outlined_", len(functions))
		w.before.WriteString(outline(functions[key], e))
	}
	return call(functions[key], args...)
}

// outline defines a function that applies e's operation to its parameters.
func outline(name string, e *ir.Apply) string {
	w := &bodyWriter{names: newNames(nil), declared: map[*ir.Var]bool{}}
	alone := &ir.Apply{Typed: e.Typed, Op: e.Op}
	var params []string
	for _, arg := range e.Args {
		param := &ir.Var{Typed: ir.Typed{DType: arg.Type()}, Name: "x"}
		alone.Args = append(alone.Args, param)
		params = append(params, computeType(param.DType)+" "+w.declare(param))
	}
	return fmt.Sprintf("__device__ __noinline__ %s %s(%s) { return %s; }\n",
		computeType(e.DType), name, strings.Join(params, ", "), w.apply(alone).text)
}

package render

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// The time to compile a function grows faster than its length, and an inlined exp is long. So in a long
// body each costly operation is a call, and each run of statements is a function.
const (
	mostInlined = 64  // costly operations
	mostInOne   = 400 // statements
	partLength  = 50
)

func isLong(body *ir.Block) bool {
	costly := 0
	ir.Inspect(body, func(x ir.Expr) bool {
		if apply, ok := x.(*ir.Apply); ok && apply.IsCostly() {
			costly++
		}
		return true
	})
	return costly > mostInlined
}

// outlined spells an operation as a call of a function that is not inlined.
func (w *bodyWriter) outlined(e *ir.Apply) code {
	key, args := e.Spelling, make([]string, len(e.Args))
	for i, arg := range e.Args {
		key, args[i] = key+" "+arg.Type().String(), w.expr(arg).text
	}
	if w.outlines[key] == "" {
		inner := &bodyWriter{names: newNames(nil), declared: map[*ir.Var]bool{}}
		alone, params := &ir.Apply{Typed: e.Typed, Spelling: e.Spelling}, make([]string, len(e.Args))
		for i, arg := range e.Args {
			param := &ir.Var{Typed: ir.Typed{DType: arg.Type()}, Name: "x"}
			alone.Args, params[i] = append(alone.Args, param), heldType(param.DType)+" "+inner.variable(param)
		}
		w.outlines[key] = fmt.Sprint("outlined_", len(w.outlines))
		fmt.Fprintf(&w.before, "__device__ __noinline__ %s %s(%s) { return %s; }\n",
			heldType(e.DType), w.outlines[key], strings.Join(params, ", "), inner.apply(alone).text)
	}
	return call(w.outlines[key], args...)
}

// statements spells those of a whole body, in parts if they are many.
func (w *bodyWriter) statements(body *ir.Block) {
	stmts := body.Flat()
	if len(stmts) <= mostInOne {
		w.stmt(body)
		return
	}
	var parts []*ir.Block
	owners := map[*ir.Var]int{} // 1 + the only part that has it, or -1
	for i, stmt := range stmts {
		if i%partLength == 0 {
			parts = append(parts, &ir.Block{})
		}
		parts[len(parts)-1].Add(stmt)
		ir.Variables(stmt, func(v *ir.Var) {
			if owners[v] == 0 {
				owners[v] = len(parts)
			} else if owners[v] != len(parts) {
				owners[v] = -1
			}
		})
	}
	for _, part := range parts {
		w.part(part, func(v *ir.Var) bool { return owners[v] < 0 })
	}
}

// part spells some statements as a lambda, unless an assert among them must be able to leave the body.
func (w *bodyWriter) part(part *ir.Block, isShared func(*ir.Var) bool) {
	if ir.Contains[*ir.Assert](part) {
		w.nested(part)
		return
	}
	var own []string
	ir.Variables(part, func(v *ir.Var) {
		if !isShared(v) && !w.declared[v] {
			w.declared[v], own = true, append(own, fmt.Sprintf("%s %s = {};", heldType(v.DType), w.names.local(v)))
		}
	})
	w.line("[&]() __attribute__((noinline)) {")
	for _, declaration := range own {
		w.line("  %s", declaration)
	}
	w.nested(part)
	w.line("}();")
}

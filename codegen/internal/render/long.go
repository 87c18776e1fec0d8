package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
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
		return costly <= mostInlined
	})
	return costly > mostInlined
}

type operation struct {
	spelling    string
	first, last dtype.Type // of its operands, which decide those between
}

// outlined spells an operation as a call of a function that is not inlined.
func (w *bodyWriter) outlined(e *ir.Apply) code {
	key, args := operation{e.Spelling, e.Args[0].Type(), e.Args[len(e.Args)-1].Type()}, make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = w.expr(arg).text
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
	var seen [][]*ir.Var        // the variables that each part is the first to have
	owners := map[*ir.Var]int{} // 1 + the only part that has it, or -1
	for i, stmt := range stmts {
		if i%partLength == 0 {
			parts, seen = append(parts, &ir.Block{}), append(seen, nil)
		}
		parts[len(parts)-1].Add(stmt)
		ir.Variables(stmt, func(v *ir.Var) {
			if owners[v] == 0 {
				owners[v], seen[len(seen)-1] = len(parts), append(seen[len(seen)-1], v)
			} else if owners[v] != len(parts) {
				owners[v] = -1
			}
		})
	}
	for i, part := range parts {
		w.part(part, slices.DeleteFunc(seen[i], func(v *ir.Var) bool { return owners[v] < 0 }))
	}
}

// part spells some statements as a lambda, unless they must be able to leave the body.
func (w *bodyWriter) part(part *ir.Block, variables []*ir.Var) {
	if ir.Contains[*ir.Assert](part) || w.gufunc != nil && w.gufunc.Split && ir.Contains[*ir.Feed](part) {
		w.nested(part)
		return
	}
	var own []string
	for _, v := range variables {
		if !w.declared[v] {
			w.declared[v], own = true, append(own, fmt.Sprintf("%s %s = {};", heldType(v.DType), w.names.local(v)))
		}
	}
	params, args, arrays := w.passArrays(part)
	w.line("[&](%s) __attribute__((noinline)) {", strings.Join(params, ", "))
	for _, declaration := range append(arrays, own...) {
		w.line("  %s", declaration)
	}
	w.nested(part)
	w.line("}(%s);", strings.Join(args, ", "))
}

// passArrays hands a part its arrays a field at a time, so that constant strides stay constants.
// Capturing them takes several times as long to compile.
func (w *bodyWriter) passArrays(part *ir.Block) (params, args, declarations []string) {
	passed := map[*ir.Array]bool{}
	ir.Accesses(part, func(a *ir.Access, _ bool) {
		if a.Array.Arg < 0 || passed[a.Array] {
			return
		}
		passed[a.Array] = true
		o, name, pointer := w.gufunc.Operands[a.Array.Arg], w.names.local(a.Array.Var), "* __restrict__ "
		if o.Out {
			pointer = "* "
		}
		params = append(params, o.Pointee()+pointer+o.Stem+"_data", numbered("offset_t "+o.Stem+"_stride%d", 0, o.Rank))
		args = append(args, name+".data", numbered(name+".stride[%d]", 0, o.Rank))
		declarations = append(declarations,
			fmt.Sprintf("const Indexed<%s, %d> %s = {%s_data, {%s}};", o.Pointee(), o.Rank, name, o.Stem, numbered(o.Stem+"_stride%d", 0, o.Rank)))
	})
	return params, args, declarations
}

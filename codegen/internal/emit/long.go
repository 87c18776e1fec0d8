package emit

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
	key, args := operation{spelling(e.Op), e.Args[0].Type(), e.Args[len(e.Args)-1].Type()}, make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = w.expr(arg).text
	}
	if w.outlines[key] == "" {
		inner := &bodyWriter{names: newNames(nil), declared: map[*ir.Var]bool{}}
		alone, params := &ir.Apply{Typed: e.Typed, Op: e.Op}, make([]string, len(e.Args))
		for i, arg := range e.Args {
			param := &ir.Var{Typed: ir.Typed{DType: arg.Type()}, Name: "x"}
			alone.Args, params[i] = append(alone.Args, param), computeType(param.DType)+" "+inner.variable(param)
		}
		w.outlines[key] = fmt.Sprint("outlined_", len(w.outlines))
		fmt.Fprintf(&w.before, "__device__ __noinline__ %s %s(%s) { return %s; }\n",
			computeType(e.DType), w.outlines[key], strings.Join(params, ", "), inner.apply(alone).text)
	}
	return call(w.outlines[key], args...)
}

// statements spells a block's, in parts if they are many.
func (w *bodyWriter) statements(block *ir.Block) {
	stmts := block.Flat()
	if len(stmts) <= mostInOne || w.body == nil {
		w.run(stmts)
		return
	}
	if w.uses == nil {
		w.uses = map[*ir.Var]int{}
		ir.Variables(w.body, func(v *ir.Var) { w.uses[v]++ })
	}
	for part := range slices.Chunk(stmts, partLength) {
		w.part(&ir.Block{Stmts: part})
	}
}

// part spells some statements as a lambda, unless they must be able to leave a loop or the body.
func (w *bodyWriter) part(part *ir.Block) {
	if ir.Contains[*ir.Assert](part) || ir.Leaves(part) || w.gufunc != nil && w.gufunc.Split && ir.Contains[*ir.Feed](part) {
		w.run(part.Stmts)
		return
	}
	var own []string // the variables that nothing else has
	uses := map[*ir.Var]int{}
	ir.Variables(part, func(v *ir.Var) {
		if uses[v]++; uses[v] == w.uses[v] && !w.declared[v] {
			w.declared[v], own = true, append(own, fmt.Sprintf("%s %s = {};", computeType(v.DType), w.names.local(v)))
		}
	})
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
		o, name, pointer := w.gufunc.args[a.Array.Arg], w.names.local(a.Array.Var), "* __restrict__ "
		rank := len(a.Array.Shape)
		if o.Out {
			pointer = "* "
		}
		params = append(params, o.Pointee()+pointer+o.Stem+"_data", Numbered("offset_t "+o.Stem+"_stride%d", 0, rank))
		args = append(args, name+".data", Numbered(name+".stride[%d]", 0, rank))
		declarations = append(declarations,
			fmt.Sprintf("const Indexed<%s, %d> %s = {%s_data, {%s}};", o.Pointee(), rank, name, o.Stem, Numbered(o.Stem+"_stride%d", 0, rank)))
	})
	return params, args, declarations
}

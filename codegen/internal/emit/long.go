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
	maxInlined = 64  // costly operations
	maxInOne   = 400 // statements
	partLength = 50
)

func isLong(body *ir.Block) bool {
	costly := 0
	ir.Inspect(body, func(x ir.Expr) bool {
		if apply, ok := x.(*ir.Apply); ok && apply.IsCostly() {
			costly++
		}
		return costly <= maxInlined
	})
	return costly > maxInlined
}

type operation struct {
	spelling    string
	first, last dtype.Type // of its operands, which decide those between
}

// outlined spells an operation as a call of a function that is not inlined.
func (w *bodyWriter) outlined(e *ir.Apply) code {
	args := w.exprs(e.Args)
	key := operation{spelling(e.Op), e.Args[0].Type(), e.Args[len(e.Args)-1].Type()}
	if w.outlines[key] == "" {
		w.outlines[key] = fmt.Sprint("outlined_", len(w.outlines))
		w.before.WriteString(outline(w.outlines[key], e))
	}
	return call(w.outlines[key], args...)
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

// statements spells a block's, in parts if they are many.
func (w *bodyWriter) statements(block *ir.Block) {
	stmts := block.Flat()
	if len(stmts) <= maxInOne || w.body == nil {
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
	mayReturn := ir.Contains[*ir.Assert](part) || w.gufunc != nil && w.gufunc.strategy.MayReturn(part)
	if mayReturn || ir.Leaves(part) {
		w.run(part.Stmts)
		return
	}
	locals := w.declareLocals(part)
	params, args, arrays := w.passArrays(part)
	w.line("[&](%s) __attribute__((noinline)) {", strings.Join(params, ", "))
	w.indented(func() {
		w.lines(arrays)
		w.lines(locals)
		w.statements(part)
	})
	w.line("}(%s);", strings.Join(args, ", "))
}

// declareLocals returns the declarations of the variables that only one part has.
func (w *bodyWriter) declareLocals(part *ir.Block) (declarations []string) {
	uses := map[*ir.Var]int{}
	ir.Variables(part, func(v *ir.Var) {
		uses[v]++
		if uses[v] == w.uses[v] && !w.declared[v] {
			declarations = append(declarations, fmt.Sprintf("%s %s = {};", computeType(v.DType), w.declare(v)))
		}
	})
	return declarations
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
		arg, rank := w.gufunc.Arg(a.Array), len(a.Array.Shape)
		pointer := arg.Pointee() + "* "
		if !arg.Out {
			pointer += "__restrict__ "
		}
		data, stride := arg.Stem+"_data", arg.Stem+"_stride%d"
		params = append(params, pointer+data, Numbered("offset_t "+stride, 0, rank))
		args = append(args, arg.Field+".data", Numbered(arg.Field+".stride[%d]", 0, rank))
		value := fmt.Sprintf("{%s, {%s}}", data, Numbered(stride, 0, rank))
		declarations = append(declarations, fmt.Sprintf("const %s %s = %s;", w.arrayType(a.Array), arg.Field, value))
	})
	return params, args, declarations
}

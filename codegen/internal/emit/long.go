package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// The time to compile a function grows faster than its length. So in a long body each run of statements is a function.
const (
	maxInOne   = 400 // statements
	partLength = 50
)

// lengthOf counts a statement and those inside it.
func lengthOf(stmt ir.Stmt) (length int) {
	ir.Walk(stmt, func(s ir.Stmt) bool {
		if _, isBlock := s.(*ir.Block); !isBlock {
			length++
		}
		return true
	})
	return length
}

// statements spells a block's, in parts if they are many.
func (w *bodyWriter) statements(block *ir.Block) {
	stmts := block.Flat()
	if w.body == nil || len(stmts) <= partLength || lengthOf(block) <= maxInOne {
		w.run(stmts)
		return
	}
	if w.uses == nil {
		w.uses = map[*ir.Var]int{}
		ir.Variables(w.body, func(v *ir.Var) { w.uses[v]++ })
		for _, v := range w.stored {
			w.uses[v]++
		}
		w.foldUses = map[*ir.Fold]int{}
		eachFold(w.body, func(fold *ir.Fold) { w.foldUses[fold]++ })
	}
	for len(stmts) > 0 {
		n := 0
		for length := 0; n < len(stmts) && length < partLength; n++ {
			length += lengthOf(stmts[n])
		}
		w.part(&ir.Block{Stmts: stmts[:n]})
		stmts = stmts[n:]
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
	var params, args, declarations []string
	for _, passed := range w.passedTo(part) {
		params, args = append(params, passed.Param), append(args, passed.Arg)
		if passed.Declaration != "" {
			declarations = append(declarations, passed.Declaration)
		}
	}
	w.line("[&](%s) __attribute__((noinline)) {", strings.Join(params, ", "))
	w.indented(func() {
		w.lines(declarations)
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
	foldUses := map[*ir.Fold]int{}
	eachFold(part, func(fold *ir.Fold) {
		foldUses[fold]++
		if w.gufunc != nil && foldUses[fold] == w.foldUses[fold] && !w.gufunc.isInPart[fold] {
			w.gufunc.isInPart[fold] = true
			declarations = append(declarations, w.gufunc.declareAccumulator(fold))
		}
	})
	return declarations
}

// eachFold shows visit the fold of each start, feed and result.
func eachFold(block *ir.Block, visit func(*ir.Fold)) {
	ir.Walk(block, func(stmt ir.Stmt) bool {
		switch s := stmt.(type) {
		case *ir.Start:
			visit(s.Fold)
		case *ir.Feed:
			visit(s.Fold)
		}
		return true
	})
	ir.Inspect(block, func(x ir.Expr) bool {
		if result, ok := x.(*ir.Result); ok {
			visit(result.Fold)
		}
		return true
	})
}

// passedTo lists what a part of a gufunc takes by value.
func (w *bodyWriter) passedTo(part *ir.Block) (list []Passed) {
	if w.gufunc == nil {
		return nil
	}
	isPassed := map[*ir.Array]bool{}
	ir.Accesses(part, func(a *ir.Access, _ bool) {
		if a.Array.Arg >= 0 && !isPassed[a.Array] {
			isPassed[a.Array] = true
			list = append(list, w.passArray(a.Array))
		}
	})
	isUsed := map[*ir.Var]bool{}
	ir.Variables(part, func(v *ir.Var) { isUsed[v] = true })
	for _, dim := range w.gufunc.source.program.Gufunc.Dims {
		if name := w.names.local(dim.Var); isUsed[dim.Var] {
			list = append(list, Passed{Param: "i64 " + name, Arg: name})
		}
	}
	return append(list, w.gufunc.strategy.Passed()...)
}

// passArray passes one a field at a time, so that constant strides stay constants.
func (w *bodyWriter) passArray(array *ir.Array) Passed {
	arg, rank := w.gufunc.Arg(array), len(array.Shape)
	pointer := arg.Pointee() + "* "
	if !arg.Out {
		pointer += "__restrict__ "
	}
	data, stride := arg.Stem+"_data", arg.Stem+"_stride%d"
	value := fmt.Sprintf("{%s, {%s}}", data, Numbered(stride, 0, rank))
	return Passed{
		Param:       pointer + data + ", " + Numbered("offset_t "+stride, 0, rank),
		Arg:         arg.Field + ".data, " + Numbered(arg.Field+".stride[%d]", 0, rank),
		Declaration: fmt.Sprintf("const %s %s = %s;", w.arrayType(array), arg.Field, value),
	}
}

package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// loopState is what the loops around a statement mean for it.
type loopState struct {
	inLoop        bool
	continueLabel string // where continue goes, if C's own will not do
}

// condition spells that of an if or an assert, which may be a way out of a loop.
func (w *bodyWriter) condition(stmt ir.Stmt, cond ir.Expr) code {
	if w.inLoop && (ir.Contains[*ir.Assert](stmt) || ir.Leaves(&ir.Block{Stmts: []ir.Stmt{stmt}})) {
		return w.unanalysed(cond)
	}
	return w.expr(cond)
}

// unanalysed spells a test that NVRTC must not count a loop's iterations by. The helper says why.
func (w *bodyWriter) unanalysed(cond ir.Expr) code { return call("unanalysed", w.expr(cond).text) }

func (w *bodyWriter) loop(s *ir.Loop) {
	cond := w.loopTest(s)
	var post []string
	rest := s.Post
	if steps := s.Post.Flat(); areAssignments(steps) {
		for _, step := range steps {
			post = append(post, " "+w.assignment(step.(*ir.Assign)))
		}
		rest = &ir.Block{}
	}
	w.line("for (;%s;%s) {", cond, strings.Join(post, ","))
	w.iteration(s.Body, rest)
	w.line("}")
}

func areAssignments(stmts []ir.Stmt) bool {
	for _, s := range stmts {
		if _, ok := s.(*ir.Assign); !ok {
			return false
		}
	}
	return true
}

// loopTest spells what must hold for another iteration. A loop that goes by
// a weak integer might never end once that is wrong.
func (w *bodyWriter) loopTest(s *ir.Loop) string {
	if s.Counted && !hasExact(s.Post) {
		return " " + w.expr(s.Cond).text
	}
	var tests []ir.Expr
	if w.failed != nil || hasExact(s) {
		tests = append(tests, ir.Not(w.failure()))
	}
	if s.Cond != nil {
		tests = append(tests, s.Cond)
	}
	switch len(tests) {
	case 0:
		return ""
	case 1:
		return " " + w.unanalysed(tests[0]).text
	}
	return " " + w.unanalysed(&ir.Logic{And: true, Args: tests}).text
}

// failure returns the variable that says whether a weak integer has gone wrong.
func (w *bodyWriter) failure() *ir.Var {
	if w.failed == nil {
		w.failed = &ir.Var{Typed: ir.Typed{DType: dtype.Bool}, Name: "failed"}
	}
	return w.failed
}

func hasExact(stmt ir.Stmt) (found bool) {
	ir.Inspect(stmt, func(x ir.Expr) bool {
		_, isExact := x.(*ir.Exact)
		found = found || isExact
		return !found
	})
	return found
}

func (w *bodyWriter) countedLoop(loop *ir.Range) {
	i := w.declare(loop.Counter.Var)
	first := w.affine(loop.First()).text
	cond, step := i+" < "+w.affine(loop.Counter.B).text, i+"++"
	if loop.Down {
		cond, step = i+" >= "+w.affine(loop.Counter.A).text, i+"--"
	}
	if isEmpty(&loop.Done) {
		w.line("for (i64 %s = %s; %s; %s) {", i, first, cond, step)
	} else {
		w.line("for (i64 %s = %s;; %s) {", i, first, step)
		w.indented(func() {
			w.line("if (!(%s)) {", cond)
			w.nested(&ir.Block{Stmts: []ir.Stmt{&loop.Done, &ir.Branch{Break: true}}})
			w.line("}")
		})
	}
	w.iteration(&loop.Body, &loop.Post)
	w.line("}")
}

// iteration spells the inside of a loop, which ends with post even after a continue.
func (w *bodyWriter) iteration(body, post *ir.Block) { w.labelledIteration(body, post, !isEmpty(post)) }

// labelledIteration takes whether a continue must be a goto.
func (w *bodyWriter) labelledIteration(body, post *ir.Block, needsLabel bool) {
	outer := w.loopState
	w.loopState = loopState{inLoop: true}
	if needsLabel && ir.Continues(body) {
		w.labels++
		w.continueLabel = fmt.Sprint("next_iteration_", w.labels)
	}
	w.nested(body)
	if w.continueLabel != "" {
		w.line("%s:;", w.continueLabel)
	}
	w.loopState = outer
	w.nested(post)
}

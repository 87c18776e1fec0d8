package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file spells the loops that are not a gufunc's counted ones, and what all loops share.

// loopState is what the loops around a statement mean for it.
type loopState struct {
	inLoop bool
	next   string // the label that continue goes to, if C's own will not do
}

// condition spells that of an if or an assert, which may be a way out of a loop.
func (w *bodyWriter) condition(stmt ir.Stmt, cond ir.Expr) code {
	if w.inLoop && (ir.Contains[*ir.Assert](stmt) || ir.Leaves(&ir.Block{Stmts: []ir.Stmt{stmt}})) {
		return w.unanalysed(cond)
	}
	return w.expr(cond)
}

// unanalysed spells a test that NVRTC must not count a loop's turns by. The helper says why.
func (w *bodyWriter) unanalysed(cond ir.Expr) code { return call("unanalysed", w.expr(cond).text) }

func (w *bodyWriter) loop(s *ir.Loop) {
	cond := w.loopTest(s)
	var post []string
	rest := s.Post
	if steps := s.Post.Flat(); !slices.ContainsFunc(steps, func(s ir.Stmt) bool { _, ok := s.(*ir.Assign); return !ok }) {
		for _, step := range steps {
			post = append(post, " "+w.assignment(step.(*ir.Assign)))
		}
		rest = &ir.Block{}
	}
	w.line("for (;%s;%s) {", cond, strings.Join(post, ","))
	w.turn(s.Body, rest)
	w.line("}")
}

// loopTest spells what must hold for another turn. A loop that goes by a weak integer might never end once that is wrong.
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

// turn spells the inside of a loop, which ends with post even after a continue.
func (w *bodyWriter) turn(body, post *ir.Block) { w.labelled(body, post, !isEmpty(post)) }

// lambdaTurn is turn for one that is a lambda's body, and ends the call that takes that.
func (w *bodyWriter) lambdaTurn(body, post *ir.Block) {
	w.labelled(body, post, true)
	w.line("});")
}

func (w *bodyWriter) labelled(body, post *ir.Block, needsLabel bool) {
	outer := w.loopState
	w.inLoop, w.next = true, ""
	if needsLabel && ir.Continues(body) {
		w.labels++
		w.next = fmt.Sprint("next_turn_", w.labels)
	}
	if w.nested(body); w.next != "" {
		w.line("%s:;", w.next)
	}
	w.loopState = outer
	w.nested(post)
}

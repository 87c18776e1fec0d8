package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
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
	var cond string
	switch {
	case s.Counted:
		cond = " " + w.expr(s.Cond).text
	case s.Cond != nil:
		cond = " " + w.unanalysed(s.Cond).text
	}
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

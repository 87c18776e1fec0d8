package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file checks the calls of functions that are written in the language. Each call has its own copy of its
// function, with names of its own, so the copy's statements are checked as if they stood before the call.

// calls is the checker's state for them.
type calls struct {
	frame     *frame
	evaluated []reading // the arrays that the current statement has read so far
	topStart  int       // where the current statement of the body's own starts
}

// inFunction reports whether the place in the body is inside one.
func (c *checker) inFunction() bool { return c.frame != nil && c.frame.call != nil }

func (c *checker) inPrelude() bool { return c.inFunction() && c.frame.call.Func.BuiltIn() }

// suffix returns that of the names at the place in the body.
func (c *checker) suffix() string {
	if !c.inFunction() {
		return ""
	}
	return c.frame.call.Suffix
}

// inlinedValue checks a call that must give one result.
func (c *checker) inlinedValue(call *syntax.Inlined) value {
	results, name := c.inline(call), call.Func.Name.Text
	switch len(results) {
	case 0:
		panic(syntax.Problemf(call.Span, "%s gives no result", name).
			Hintf("return a value from it, or call it as a statement"))
	case 1:
		c.widest = results[0].extent
		return results[0]
	}
	panic(syntax.Problemf(call.Span, "%s gives %d results", name, len(results)).
		Hintf("assign them all, as in %s = %s(...)", resultNames(len(results)), name))
}

// resultNames spells "r1, r2" and so on.
func resultNames(n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("r", i+1)
	}
	return strings.Join(names, ", ")
}

func (c *checker) callStmt(s *syntax.CallStmt) {
	if len(c.inline(s.Call.(*syntax.Inlined))) > 0 {
		panic(syntax.UnusedValue(s.Span))
	}
}

// inline adds a call's statements to the current block, and returns its results.
func (c *checker) inline(call *syntax.Inlined) (results []value) {
	earlier, stores := c.evaluated, c.stores
	started, mark := c.tick(), c.env.mark()
	facts, firstSymbol := c.prover.Facts, c.prover.NextID()
	c.guarded(func() {
		for _, operand := range call.Operands {
			c.pass(operand, call.Func.BuiltIn())
		}
		evaluated, statement := c.evaluated, c.statement
		results = c.run(call, call.Body)
		c.evaluated, c.statement = evaluated, statement
	})
	c.unbindLocals(call, mark)
	if c.stores > stores || c.env.mark().hazards > mark.hazards {
		c.refuseChangedOperands(earlier, started)
	}
	if len(c.guards) > 0 {
		c.prover.Facts = facts
		c.noteGuardedSymbols(results, firstSymbol)
	}
	for i, v := range results {
		results[i].at = call.Span
		if v.view != nil && v.view.isLocal() && v.view.rebound > started {
			results[i].view = nil // it is the function's own memory, which its next call uses again
		}
	}
	return results
}

// pass gives a parameter its operand. A function of the prelude takes a list as a sequence, as NumPy's do, and the
// list becomes an array only where it is used as one. So does a user's tuple, unless it names axes.
func (c *checker) pass(s *syntax.Assign, keepsLists bool) {
	param := s.Targets[0]
	var v value
	if list, isList := s.Values[0].(*syntax.List); isList && keepsLists {
		v = c.sequence(list)
	} else {
		v = c.operand(s.Values[0])
	}
	if keepsLists && !c.inPrelude() && syntax.AsWritten(param.Text) != "axis" {
		v.option = tuplesAsLists(v.option)
	}
	c.bindOperand(param, v, c.sharedBy(s, []value{v})[0])
}

// bindOperand is rebind for a name that needs no copy of a variable, which no function can assign.
func (c *checker) bindOperand(name *syntax.Name, v value, shared []string) {
	if _, isVar := v.expr.(*ir.Var); !isVar || v.shape != nil {
		c.rebind(name, v, shared)
		return
	}
	c.reshare(name.Text, shared)
	v.sources = nil
	c.env.set(name.Text, binding{value: v})
}

// unbindLocals ends a call's scope, so that the paths of its caller have none of its names to merge.
func (c *checker) unbindLocals(call *syntax.Inlined, mark envMark) {
	changed := c.env.since(mark.bindings)
	c.env.undo(mark.bindings)
	for name, b := range changed {
		if !strings.HasSuffix(name, call.Suffix) {
			c.env.set(name, b)
		}
	}
}

// refuseChangedOperands refuses x + f(x) where f changes x. An array expression is computed after all its parts are
// checked, so it could not tell the old elements from the new.
func (c *checker) refuseChangedOperands(earlier []reading, started int) {
	for _, r := range earlier {
		c.refuseHazards(r.name)
		if slices.ContainsFunc(reads(r.expr), func(s *storage) bool { return s.written > started }) {
			panic(syntax.Problemf(r.name.Span, "a call later in this statement changes %q", r.name.Text).
				Hintf("give the call a statement of its own"))
		}
	}
}

// noteGuardedSymbols marks the integers of a call's results that were computed only if the call was reached.
func (c *checker) noteGuardedSymbols(results []value, first int) {
	var note func(sizes ...ir.Affine)
	note = func(sizes ...ir.Affine) {
		for _, size := range sizes {
			for _, t := range size.Terms {
				if t.Var == nil {
					note(t.A, t.B)
				} else if t.ID >= first {
					c.guardsOf[t.Symbol] = len(c.guards)
				}
			}
		}
	}
	for _, v := range results {
		note(v.shape...)
		if x, isInteger := v.expr.(*ir.Integer); isInteger {
			note(x.Affine)
		}
	}
}

// severalValues checks the one expression on the right of a, b = ..., which has some names on its left.
func (c *checker) severalValues(e syntax.Expr, names int) []value {
	call, isCall := e.(*syntax.Inlined)
	if !isCall {
		return c.unpacked(c.operand(e), names)
	}
	values := c.inline(call)
	if len(values) == 1 {
		return c.unpacked(values[0], names)
	}
	return values
}

// refuseAsRow sends a body to the path of gufuncs, if a function needs that. choosePath cannot see it in the syntax,
// since the operands decide which of a function's statements count.
func (c *checker) refuseAsRow(e syntax.Expr) {
	if !c.Rowwise() || !c.inFunction() {
		return
	}
	if call, ok := e.(*syntax.Call); ok && reductionOf(call) != nil {
		e = c.withoutDefaults(call)
	}
	if !c.suitsRows(e, c.loop != nil) {
		panic(needsAxes(e.Pos()))
	}
}

func needsAxes(at syntax.Span) syntax.Problem {
	return syntax.Problemf(at, "a row hides the axes that this needs").Because(errNeedsAxes)
}

// withoutDefaults leaves out a reduction's named operands that are None, and a keepdims that is false.
func (c *checker) withoutDefaults(call *syntax.Call) *syntax.Call {
	inOrder := len(call.Args) - len(call.Keywords)
	short := *call
	short.Args, short.Keywords = slices.Clone(call.Args[:inOrder]), nil
	for i, keyword := range call.Keywords {
		arg := call.Args[inOrder+i]
		if name, isName := arg.(*syntax.Name); isName {
			v := c.peek(name)
			if v.isNone || keyword.Text == "keepdims" && v.isConst() && v.number() == 0 {
				continue
			}
		}
		short.Args, short.Keywords = append(short.Args, arg), append(short.Keywords, keyword)
	}
	return &short
}

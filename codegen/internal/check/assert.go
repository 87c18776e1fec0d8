package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// assertStmt makes a fault of a condition that is false, unless the checker or the host can tell.
func (c *checker) assertStmt(s *syntax.Assert) {
	v := c.conditionValue(s.Cond)
	truth, isDecided := c.decided(v)
	if isDecided && truth {
		return
	}
	problem := syntax.Problemf(c.placeOfAssert(s), "%s", c.assertMessage(s))
	if isDecided && c.isCertain() {
		if strings.Contains(c.textOf(s.Cond), "dtype") {
			problem = problem.Because(ErrType)
		}
		panic(problem)
	}
	cond := c.truth(v)
	if c.inPrelude() && c.ensuresAll(cond, problem) {
		return
	}
	c.block.Add(&ir.Assert{Cond: cond, Fault: c.fault(problem)})
	if c.Storage == Lazy {
		c.addFacts(cond, true)
	} else {
		c.assumeOnHost(cond, problem)
	}
}

// assumeOnHost adds only those of an assert's facts that the host can test, since later stages run even if it fails.
func (c *checker) assumeOnHost(cond ir.Expr, problem syntax.Problem) {
	if logic, ok := cond.(*ir.Logic); ok && logic.And {
		for _, arg := range logic.Args {
			c.assumeOnHost(arg, problem)
		}
	}
	for _, fact := range c.implications[cond].ifTrue {
		if need := (Need{Holds: fact, Problem: worded(problem)}); c.hoist(&need) {
			c.program.Asserted = append(c.program.Asserted, need)
			c.prover.Assume(fact)
		}
	}
}

// placeOfAssert is where its failure is shown. In the prelude, a condition on just one name is about that name,
// so that the caret goes to the user's operand.
func (c *checker) placeOfAssert(s *syntax.Assert) syntax.Span {
	if !c.inPrelude() {
		return s.Span
	}
	places := map[string]syntax.Span{}
	note := func(name *syntax.Name, _ *syntax.Assign) { places[name.Text] = name.Span }
	syntax.Visitor{Read: note}.Walk([]syntax.Stmt{s})
	if spans := slices.Collect(maps.Values(places)); len(spans) == 1 {
		return spans[0]
	}
	return s.Span
}

// ensuresAll leaves a comparison of sizes to the host, so that a wrong shape is an error of the call.
func (c *checker) ensuresAll(cond ir.Expr, problem syntax.Problem) bool {
	if logic, ok := cond.(*ir.Logic); ok && logic.And {
		return !slices.ContainsFunc(logic.Args, func(arg ir.Expr) bool { return !c.ensuresAll(arg, problem) })
	}
	facts := c.implications[cond].ifTrue
	return facts != nil && !slices.ContainsFunc(facts, func(fact ir.Affine) bool {
		return !c.ensures(Need{Holds: fact, Problem: worded(problem)})
	})
}

func (c *checker) assertMessage(s *syntax.Assert) string {
	words := []string{cmp.Or(s.Message, "assertion failed")}
	for _, e := range s.Shown {
		words = append(words, c.spelling(c.operand(e)))
	}
	return strings.Join(words, " ")
}

// spelling returns a constant or a static value as text.
func (c *checker) spelling(v value) string {
	switch e := v.option.(type) {
	case *syntax.String:
		return "'" + e.Text + "'"
	case *staticType:
		return e.String()
	case *syntax.List, *unknownWord:
		return c.textOf(e)
	}
	switch {
	case v.isNone:
		return "None"
	case !v.isConst() && c.inPrelude():
		return "the value of this operand"
	case !v.isConst():
		panic(syntax.Problemf(v.at, "a message can show only constants, words and types"))
	case v.DType == dtype.Bool:
		return fmt.Sprint(v.number() != 0)
	case v.integer != nil:
		return v.integer.String()
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v.float), "+"))
}

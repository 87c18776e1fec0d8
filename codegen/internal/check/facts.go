package check

import (
	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

// This file tells the prover what a body's conditions say about its integers.

// implication is the facts that a condition gives where it is false, and where it is true.
type implication struct{ ifFalse, ifTrue []ir.Affine }

// addFacts adds those that a condition's truth gives.
func (c *checker) addFacts(cond ir.Expr, truth bool) {
	if logic, ok := cond.(*ir.Logic); ok && logic.And == truth {
		for _, arg := range logic.Args {
			c.addFacts(arg, truth)
		}
	} else if truth {
		c.prover.Assume(c.implications[cond].ifTrue...)
	} else {
		c.prover.Assume(c.implications[cond].ifFalse...)
	}
}

// noteImplication records what a comparison says about its operands.
func (c *checker) noteImplication(f *builtin.Function, args []value, cond ir.Expr) {
	a, b, ok := affines(args)
	if !ok || f.Rule != builtin.Comparison {
		return
	}
	less, more := prove.Below(a, b), prove.Below(b, a)
	atMost, atLeast := b.Minus(a), a.Minus(b)
	equal := []ir.Affine{atMost, atLeast}
	var unequal []ir.Affine
	if c.prover.Proves(atMost) {
		unequal = []ir.Affine{less}
	} else if c.prover.Proves(atLeast) {
		unequal = []ir.Affine{more}
	}
	c.implications[cond] = map[string]implication{
		"<":  {[]ir.Affine{atLeast}, []ir.Affine{less}},
		"<=": {[]ir.Affine{more}, []ir.Affine{atMost}},
		">":  {[]ir.Affine{atMost}, []ir.Affine{more}},
		">=": {[]ir.Affine{less}, []ir.Affine{atLeast}},
		"==": {unequal, equal},
		"!=": {equal, unequal},
	}[f.Operator]
}

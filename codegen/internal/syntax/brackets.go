package syntax

import "slices"

// As in Python, & | and ^ bind tighter than a comparison, so a > 1 & b < 3 is a > (1 & b) < 3.
// Nobody means that, and on integers it would run.

// checkBrackets refuses such an operator between two comparisons. It marks one that is beside a single
// comparison, which is right in flags & 1 == 0, so that the checker can judge it by its types.
func checkBrackets(comparisons *Chain) {
	for i, operand := range comparisons.Operands {
		if markCompared(operand) && i > 0 && i < len(comparisons.Ops) {
			panic(MissingBrackets(operand.(*Chain).Ops[0]))
		}
	}
}

func markCompared(x Expr) bool {
	chain, ok := x.(*Chain)
	if !ok || chain.Bracketed || !slices.Contains([]string{"&", "|", "^"}, chain.Ops[0].Text) {
		return false
	}
	chain.Compared = true
	for _, operand := range chain.Operands {
		markCompared(operand)
	}
	return true
}

// MissingBrackets describes an operator that was meant to join the results of comparisons.
func MissingBrackets(op Operator) Problem {
	return Problemf(op.Span, "%s binds tighter than a comparison, so this needs brackets", op.Text).
		Hintf("put them round each comparison, as in (a > 1) %s (b < 3)", op.Text)
}

package check

import (
	"errors"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file is about a name whose sizes on two paths are equal in a call, though not for every size:
// pad(u[1:-1], 1) has the size of u only if that is at least 2. The host can check that. It does so only for a
// body that would otherwise be refused, since a name that is not used again may have any shape.

// errNotKept is the cause of the problem that a name's array was lost where paths met.
var errNotKept = errors.New("an array was not kept")

func wasNotKept(err error) bool {
	problem, isProblem := errors.AsType[*syntax.Error](err)
	return isProblem && errors.Is(problem.Cause, errNotKept)
}

// keepsShape reports whether a name can be taken to have one shape where it has the other.
func (c *checker) keepsShape(name string, a, b shape, at syntax.Span) bool {
	if len(a) != len(b) {
		return false
	}
	var needs []Need
	for axis := range a {
		switch sizes := [2]ir.Affine{a[axis], b[axis]}; {
		case c.areAlike(sizes[0], sizes[1]):
		case c.checksPathSizes && c.mayBeEqual(sizes[0], sizes[1]):
			problem := worded(syntax.Problemf(at, "%q has size %s on one path, and %s on another",
				name, firstDetail, secondDetail).Hintf(notKeptHint))
			needs = append(needs,
				Need{Holds: sizes[0].Minus(sizes[1]), Details: sizes, Problem: problem},
				Need{Holds: sizes[1].Minus(sizes[0]), Details: sizes, Problem: problem})
		default:
			return false
		}
	}
	c.program.Needs = append(c.program.Needs, needs...)
	return true
}

// mayBeEqual reports whether two sizes that the host knows could be equal for more than tiny arrays.
func (c *checker) mayBeEqual(a, b ir.Affine) bool {
	if !a.Uniform() || !b.Uniform() || dimName(a) != "" && dimName(b) != "" {
		return false
	}
	facts := c.prover.Facts
	defer func() { c.prover.Facts = facts }()
	if !isAtMostOne(a) && !isAtMostOne(b) {
		c.prover.Assume(a.Shift(-2), b.Shift(-2))
	}
	return !c.prover.Less(a, b) && !c.prover.Less(b, a)
}

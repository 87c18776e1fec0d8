package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
)

// A dry run has no data to decide a call's later parts, so it follows several paths through them.
// On the first, each condition is true twice and then false, again and again. That ends a loop whichever
// answer leaves it. Each condition then gets a path that reaches it, and gives it the opposite answers.

// Past these a dry run gives up. The generic variants stand in for any that it has not met.
const (
	maxPaths     = 32
	maxPathParts = 256
	maxPathSteps = 1 << 14 // after which it skips the rest of each counted loop
)

// eachPart follows a dry run. It calls visit while each part is the call's plan, with the number
// of its path. It reports whether it left out some of any path.
func (c *call) eachPart(visit func(path int) error) (isCut bool, err error) {
	search := pathSearch{paths: []path{nil}, isMet: map[codegen.Span]bool{}}
	for i := 0; i < len(search.paths) && i < maxPaths; i++ { // following one adds others
		if i > 0 {
			if err := c.makePlan(); err != nil {
				return false, err
			}
		}
		visitPart := func() error {
			if err := c.refuseHugeTemporaries(); err != nil {
				return err
			}
			return visit(i)
		}
		if err := search.follow(&c.plan, search.paths[i], visitPart); err != nil {
			return false, err
		}
	}
	return search.isCut, nil
}

// path lists the conditions that get the opposite answers.
type path []codegen.Span

// pathSearch is the state of eachPart.
type pathSearch struct {
	paths []path
	isMet map[codegen.Span]bool // the conditions so far
	isCut bool
}

// follow takes a plan from its first part to its last.
func (s *pathSearch) follow(plan *codegen.Plan, opposite path, visit func() error) error {
	asked := map[codegen.Span]int{}
	steps := 0
	for range maxPathParts {
		if err := visit(); err != nil || plan.Rest == nil {
			return err
		}
		steps += len(plan.Steps)
		var err error
		switch rest := *plan.Rest; {
		case rest.Waits:
			s.meet(rest.At, opposite)
			asked[rest.At]++
			answer := asked[rest.At]%3 != 0
			err = rest.Plan(answer != slices.Contains(opposite, rest.At))
		case steps < maxPathSteps:
			err = rest.Plan(false)
		case rest.Skip != nil:
			s.isCut = true
			err = rest.Skip()
		default:
			s.isCut = true
			return nil
		}
		if err != nil {
			return err
		}
	}
	s.isCut = true
	return nil
}

// meet adds the path for a condition, the first time that another reaches it.
func (s *pathSearch) meet(condition codegen.Span, on path) {
	if !s.isMet[condition] {
		s.isMet[condition] = true
		s.paths = append(s.paths, append(slices.Clip(on), condition))
	}
}

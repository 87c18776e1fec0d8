package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Need is a condition on the sizes of the core dimensions, which the host checks before it launches.
type Need struct {
	Holds   ir.Affine   // it must not be negative
	Trips   []ir.Affine // unless one of these is less than 1, as a loop around it then has no iterations
	Details [2]ir.Affine
	Problem func() syntax.Problem // worded only if it comes to that
}

func worded(problem syntax.Problem) func() syntax.Problem {
	return func() syntax.Problem { return problem }
}

// replaces reports whether a need implies another, as that of y[9] does y[8]'s.
func (n *Need) replaces(other *Need) bool {
	return n.Trips == nil && slices.Equal(n.Holds.Terms, other.Holds.Terms) && n.Holds.Const <= other.Holds.Const
}

// These stand for the two details in the message of a Need or a fault.
const firstDetail, unsignedDetail, secondDetail = "\x00\x01", "\x00\x02", "\x00\x03"

// WithDetails fills in the numbers that a problem's message left open.
func WithDetails(p syntax.Problem, first, second int64) syntax.Problem {
	p.Message = strings.NewReplacer(
		firstDetail, strconv.FormatInt(first, 10),
		unsignedDetail, strconv.FormatUint(uint64(first), 10),
		secondDetail, strconv.FormatInt(second, 10),
	).Replace(p.Message)
	return p
}

// Unmet returns the first of the body's needs that the sizes do not meet, or nil.
func (p *Program) Unmet(dims []int64) *syntax.Problem { return Unmet(p.Needs, dims) }

// Unmet is [Program.Unmet] for any needs.
func Unmet(needs []Need, dims []int64) *syntax.Problem {
	for i := range needs {
		need := &needs[i]
		if need.Holds.Value(dims) < 0 && areReached(need.Trips, dims) {
			return new(WithDetails(need.Problem(), need.Details[0].Value(dims), need.Details[1].Value(dims)))
		}
	}
	return nil
}

// areReached reports whether each of some loops has an iteration.
func areReached(trips []ir.Affine, dims []int64) bool {
	return !slices.ContainsFunc(trips, func(n ir.Affine) bool { return n.Value(dims) < 1 })
}

// ensures reports whether a need is proved, or can be left to the host. That takes a place that
// every core reaches, in loops whose iterations the sizes decide.
func (c *checker) ensures(need Need) bool {
	fact := need.Holds
	if c.prover.Proves(fact) {
		return true
	}
	if !c.hoist(&need) {
		return false
	}
	alwaysFails := need.Holds.IsConst() && need.Holds.Const < 0 && need.Trips == nil
	if alwaysFails && need.Details[0].IsConst() && need.Details[1].IsConst() {
		panic(WithDetails(need.Problem(), need.Details[0].Const, need.Details[1].Const))
	}
	if last := len(c.program.Needs) - 1; last >= 0 && need.replaces(&c.program.Needs[last]) {
		c.program.Needs[last] = need
	} else {
		c.program.Needs = append(c.program.Needs, need)
	}
	c.prover.Assume(fact)
	return true
}

// hoist makes a need that of the worst iteration of the loops around it, and reports whether the host can test that.
func (c *checker) hoist(need *Need) bool {
	if c.conditional != len(c.wholeLoops) {
		return false
	}
	for _, counter := range slices.Backward(c.wholeLoops) {
		worst := counter.A
		if need.Holds.Times(counter) < 0 {
			worst = counter.B.Shift(-1)
		}
		for _, a := range []*ir.Affine{&need.Holds, &need.Details[0], &need.Details[1]} {
			if !a.Modest() || !worst.Modest() {
				return false
			}
			*a = a.Replace(counter, worst)
		}
		if !counter.Trips().Uniform() {
			return false
		}
		need.Trips = append(need.Trips, counter.Trips())
	}
	return need.Holds.Uniform() && need.Details[0].Uniform() && need.Details[1].Uniform()
}

// ensureOrFault is ensures, with a fault on the device as the last resort. The body goes on after that.
func (c *checker) ensureOrFault(problem syntax.Problem, first, second ir.Affine, holds ...ir.Affine) (ensured bool) {
	details := [2]ir.Affine{first, second}
	holds = slices.DeleteFunc(holds, func(a ir.Affine) bool {
		return c.ensures(Need{Holds: a, Details: details, Problem: worded(problem)})
	})
	if len(holds) > 0 {
		c.guarded(func() { c.block.Add(&ir.Check{Holds: holds, Details: details, Fault: c.fault(problem)}) })
	}
	return len(holds) == 0
}

// guarded adds statements for a part of an expression, which run only if that part is evaluated.
func (c *checker) guarded(add func()) {
	guards := c.guards
	if len(guards) == 0 {
		add()
		return
	}
	c.guards = nil
	then := c.within(add)
	c.guards = guards
	if len(then.Stmts) > 0 {
		c.block.Add(&ir.If{Cond: allOf(guards), Then: then, Else: &ir.Block{}})
	}
}

func allOf(conds []ir.Expr) ir.Expr {
	if len(conds) == 1 {
		return conds[0]
	}
	return &ir.Logic{Typed: typed(strongBool.DType), And: true, Args: slices.Clone(conds)}
}

package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// An output starts as zeros, which suits totals such as a histogram's. But a read that can find
// nothing else, as in y = a @ x + 3*y, is meant for the values of the array that was passed.

// refuseIgnoredValues is for an output that a call passes.
func (c *checker) refuseIgnoredValues(a *ir.Array) {
	accesses := accessesOf(a, c.program.Body, nil, nil)
	stores := slices.DeleteFunc(slices.Clone(accesses), func(x access) bool { return !x.stores })
	for _, load := range accesses {
		if load.stores {
			return
		}
		if !slices.ContainsFunc(stores, load.mayFollow) {
			name := a.Var.Name
			panic(syntax.Problemf(c.uses.named(name).first.Span,
				"output %q is read before it is assigned, so the array that is passed for it would be ignored", name).
				Hintf(zeroOrKeep, name).Because(ErrArgs))
		}
	}
}

type access struct {
	*ir.Access
	stores bool
	loops  []ir.Stmt // around it, from the outermost
}

// accessesOf adds those to an array in a statement, in their order.
func accessesOf(a *ir.Array, stmt ir.Stmt, loops []ir.Stmt, list []access) []access {
	switch stmt.(type) {
	case *ir.Loop, *ir.Range:
		loops = append(slices.Clip(loops), stmt)
	}
	ir.OwnAccesses(stmt, func(x *ir.Access, stores bool) {
		if x.Array == a {
			list = append(list, access{x, stores, loops})
		}
	})
	for _, inner := range ir.Inner(stmt) {
		list = accessesOf(a, inner, loops, list)
	}
	return list
}

// mayFollow reports whether a load may find what a later store left in an earlier iteration of a loop.
func (load access) mayFollow(store access) bool {
	for i, loop := range load.loops {
		if i < len(store.loops) && store.loops[i] == loop && !iterationsKeepApart(loop, load, store) {
			return true
		}
	}
	return false
}

// iterationsKeepApart reports whether each iteration of a loop gives two accesses a place of its own along some axis.
func iterationsKeepApart(loop ir.Stmt, a, b access) bool {
	counted, isCounted := loop.(*ir.Range)
	for axis := 0; isCounted && axis < len(a.Index); axis++ {
		times, _, isInvariant := counted.Step(a.Index[axis])
		if times != 0 && isInvariant && a.Index[axis].Equal(b.Index[axis]) {
			return true
		}
	}
	return false
}

package raise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// This file judges statements by their loops, with no sizes at hand.

const maxCheapNests = 8

// nests shows visit the extents of the loops around each innermost statement of an array expression.
func (r *raiser) nests(stmt ir.Stmt, outer []ir.Affine, visit func(extents []ir.Affine)) {
	if loop, isRange := stmt.(*ir.Range); isRange && !isUsersLoop(loop) {
		outer = append(outer[:len(outer):len(outer)], loop.Counter.Trips())
		if !ir.Contains[*ir.Range](&loop.Body) {
			visit(outer)
		}
	}
	for _, inner := range ir.Inner(stmt) {
		r.nests(inner, outer, visit)
	}
}

// hasLargeArrays reports whether a statement has an array expression that is worth several threads.
func (r *raiser) hasLargeArrays(stmt ir.Stmt) bool {
	return r.largeNests(stmt) > 0 || ir.Contains[*ir.OrderRows](stmt)
}

func (r *raiser) largeNests(stmt ir.Stmt) (count int) {
	r.nests(stmt, nil, func(extents []ir.Affine) {
		if check.IsLarge(extents) {
			count++
		}
	})
	return count
}

// isInThread reports whether an array is one that each thread of a gufunc keeps for itself.
func isInThread(array *ir.Array) bool {
	return array.Arg < 0 && check.IsSmall(array.Shape)
}

// degreeOf returns the power of the sizes that a statement's work grows as.
func (r *raiser) degreeOf(stmt ir.Stmt) (degree int) {
	r.nests(stmt, nil, func(extents []ir.Affine) {
		own := 0
		for _, extent := range extents {
			if !extent.IsConst() {
				own++
			}
		}
		degree = max(degree, own)
	})
	return degree
}

// unconditionalDegree is degreeOf, without what is under an if.
func (r *raiser) unconditionalDegree(stmt ir.Stmt) (degree int) {
	if _, isIf := stmt.(*ir.If); isIf {
		return 0
	}
	if _, isBlock := stmt.(*ir.Block); !isBlock && !isUsersLoop(stmt) {
		return r.degreeOf(stmt)
	}
	for _, inner := range ir.Inner(stmt) {
		degree = max(degree, r.unconditionalDegree(inner))
	}
	return degree
}

// isCheap reports whether computing both sides of an if adds little to what the body does anyway.
func (r *raiser) isCheap(s *ir.If) bool {
	hasLoop := false
	ir.Walk(s, func(stmt ir.Stmt) bool {
		hasLoop = hasLoop || isUsersLoop(stmt)
		return !hasLoop
	})
	reduces := ir.Contains[*ir.Start](s)
	return !hasLoop && r.largeNests(s) <= maxCheapNests && (!reduces || r.degreeOf(s) <= r.degree)
}

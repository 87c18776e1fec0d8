package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// An output starts as zeros. Storing them all first would be another pass over memory, so
// each part is zeroed just before the body first needs it, and not at all if that is a store.

// slab is the part of an array that has one place on some axes.
type slab struct {
	*ir.Array
	index []ir.Affine
	free  []int                 // the other axes
	done  func(*ir.Access) bool // whether an access is sure to miss it, or to find it zeroed
}

func (c *checker) startAsZeros(a *ir.Array) {
	c.prover.Facts = nil // which may not hold yet where the body starts
	for _, need := range c.program.Needs {
		if need.Trips == nil {
			c.prover.Assume(need.Holds)
		}
	}
	whole := slab{a, make([]ir.Affine, len(a.Shape)), allAxes(len(a.Shape)), func(*ir.Access) bool { return false }}
	c.program.Body.Stmts = c.cover(c.program.Body.Flat(), whole)
}

func (s slab) at(axis int, place ir.Affine, done func(*ir.Access) bool) slab {
	s.index, s.done = slices.Clone(s.index), done
	s.index[axis], s.free = place, slices.DeleteFunc(slices.Clone(s.free), func(free int) bool { return free == axis })
	return s
}

// pending returns the accesses that may need the slab's zeros.
func (s slab) pending(stmt ir.Stmt) (accesses []*ir.Access) {
	ir.Accesses(stmt, func(a *ir.Access, _ bool) {
		if a.Array == s.Array && !s.done(a) {
			accesses = append(accesses, a)
		}
	})
	return accesses
}

// cover returns statements that do the same as the given ones would if the slab began as zeros.
func (c *checker) cover(stmts []ir.Stmt, s slab) []ir.Stmt {
	first := slices.IndexFunc(stmts, func(stmt ir.Stmt) bool { return s.pending(stmt) != nil })
	if first < 0 {
		return slices.Concat(stmts, c.zeros(s))
	}
	switch stmt := stmts[first].(type) {
	case *ir.If:
		if s.pending(&ir.Assert{Cond: stmt.Cond}) == nil {
			stmt.Then, stmt.Else = &ir.Block{Stmts: c.cover(stmt.Then.Flat(), s)}, &ir.Block{Stmts: c.cover(stmt.Else.Flat(), s)}
			return stmts
		}
	case *ir.Store:
		if len(s.free) > 0 {
			return c.coverAlong(stmts, s, s.free[0])
		}
		accesses := s.pending(stmt)
		if len(accesses) == 1 && accesses[0] == &stmt.Access && shape(stmt.Index).equal(s.index) {
			return stmts
		}
	case *ir.Range:
		for _, axis := range s.free {
			if _, ok := c.walks(stmt, s, axis); ok {
				return c.coverAlong(stmts, s, axis)
			}
		}
	}
	return slices.Concat(stmts[:first], c.zeros(s), stmts[first:])
}

// coverAlong works inwards from both ends of an axis, for as long as each statement takes the next places.
func (c *checker) coverAlong(stmts []ir.Stmt, s slab, axis int) (covered []ir.Stmt) {
	low, high := zero, s.Shape[axis]
	outer := s.done
	s.done = func(a *ir.Access) bool {
		place := a.Index[axis]
		return outer(a) || a.CheckedSymbols() == nil && (c.prover.Less(place, low) || c.prover.AtMost(high, place))
	}
	for i, stmt := range stmts {
		pending := s.pending(stmt)
		if pending == nil {
			covered = append(covered, stmt)
			continue
		}
		from, to, ok := c.span(stmt, pending, s, axis)
		isInside := ok && c.prover.AtMost(low, from) &&
			(to.Equal(high) || high.Equal(s.Shape[axis]) || c.prover.AtMost(to, high))
		if !isInside {
			return slices.Concat(covered, c.zerosBetween(s, axis, low, high), stmts[i:])
		}
		// An iteration may touch the places behind it, so those that a loop starts past are zeroed first.
		behind := c.looksBehind(stmt, s, axis)
		atEnd := to.Equal(high) && behind <= 0
		if !atEnd && !from.Equal(low) {
			covered = append(covered, c.zerosBetween(s, axis, low, c.prover.Min(from, high))...)
		}
		if behind < 0 {
			covered = append(covered, c.zerosBetween(s, axis, c.prover.Max(to, from), high)...)
		}
		if loop, isLoop := stmt.(*ir.Range); isLoop {
			covered = append(covered, c.coverIterations(loop, s, axis))
		} else {
			covered = append(covered, c.cover([]ir.Stmt{stmt}, s.at(axis, from, s.done))...)
		}
		switch {
		case atEnd:
			high = c.prover.Min(from, high)
		case behind < 0:
			low = high
		default:
			low = c.prover.Max(to, from)
		}
		if low.Size()+high.Size() > maxSymbols {
			return slices.Concat(covered, c.zerosBetween(s, axis, low, high), stmts[i+1:])
		}
	}
	return append(covered, c.zerosBetween(s, axis, low, high)...)
}

// span returns the places along an axis that a statement takes in turn, and that are in range.
func (c *checker) span(stmt ir.Stmt, pending []*ir.Access, s slab, axis int) (from, to ir.Affine, ok bool) {
	switch stmt := stmt.(type) {
	case *ir.Store:
		own := stmt.Index[axis]
		return own, own.Shift(1), stmt.Array == s.Array && stmt.CheckedSymbols() == nil &&
			!slices.ContainsFunc(pending, func(a *ir.Access) bool { return !a.Index[axis].Equal(own) })
	case *ir.Range:
		own, ok := c.walks(stmt, s, axis)
		from, to = own.Replace(stmt.Counter, stmt.Counter.A), own.Replace(stmt.Counter, stmt.Counter.B.Shift(-1))
		if own.Times(stmt.Counter) < 0 {
			from, to = to, from
		}
		return from, to.Shift(1), ok
	}
	return zero, zero, false
}

// walks returns the place that each iteration of a loop takes along an axis, if the iteration touches only that
// and earlier ones.
func (c *checker) walks(loop *ir.Range, s slab, axis int) (own ir.Affine, ok bool) {
	var stored *ir.Access
	ir.Accesses(loop, func(a *ir.Access, stores bool) {
		if stores && stored == nil && a.Array == s.Array {
			stored = a
		}
	})
	if stored == nil || ir.Leaves(&loop.Body) || s.pending(&loop.Post) != nil {
		return zero, false
	}
	own = stored.Index[axis]
	times, _, invariant := loop.Step(own)
	isSure := loop.Elements || slices.ContainsFunc(loop.Body.Flat(), func(stmt ir.Stmt) bool {
		store, isStore := stmt.(*ir.Store)
		return isStore && &store.Access == stored
	})
	if !invariant || times*times != 1 || stored.CheckedSymbols() != nil {
		return zero, false
	}
	if !isSure && (!c.prover.Proves(own) || !c.prover.Less(own, s.Shape[axis])) {
		return zero, false
	}
	return own, !slices.ContainsFunc(s.pending(loop), func(a *ir.Access) bool {
		return !c.prover.Proves(own.Minus(a.Index[axis]).Scale(times * loop.Direction()))
	})
}

// looksBehind returns the direction in which a loop walks an axis if an iteration touches an earlier one's
// place, and otherwise 0.
func (c *checker) looksBehind(stmt ir.Stmt, s slab, axis int) int64 {
	loop, isLoop := stmt.(*ir.Range)
	if !isLoop {
		return 0
	}
	own, _ := c.walks(loop, s, axis)
	if !slices.ContainsFunc(s.pending(loop), func(a *ir.Access) bool { return !a.Index[axis].Equal(own) }) {
		return 0
	}
	return own.Times(loop.Counter) * loop.Direction()
}

// coverIterations has each iteration of a loop cover its own place.
func (c *checker) coverIterations(loop *ir.Range, s slab, axis int) *ir.Range {
	own, _ := c.walks(loop, s, axis)
	direction := own.Times(loop.Counter) * loop.Direction()
	loop.Body.Stmts = c.cover(loop.Body.Flat(), s.at(axis, own, func(a *ir.Access) bool {
		return s.done(a) || c.prover.Proves(own.Minus(a.Index[axis]).Scale(direction).Shift(-1))
	}))
	return loop
}

func (c *checker) zerosBetween(s slab, axis int, from, to ir.Affine) []ir.Stmt {
	if c.prover.Proves(from.Minus(to)) {
		return nil
	}
	loop := &ir.Range{Counter: c.prover.Symbol(ir.Counter, "i", from, to)}
	loop.Body.Stmts = c.zeros(s.at(axis, loop.Counter.Affine(), nil))
	return []ir.Stmt{loop}
}

func (c *checker) zeros(s slab) []ir.Stmt {
	if len(s.free) > 0 {
		return c.zerosBetween(s, s.free[0], zero, s.Shape[s.free[0]])
	}
	return []ir.Stmt{&ir.Store{Access: ir.Access{Array: s.Array, Index: s.index}, X: &ir.Const{Typed: s.Var.Typed}}}
}

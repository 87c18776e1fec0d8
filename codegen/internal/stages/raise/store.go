package raise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// A store to a part of an array makes a new array in one of two ways. A patch chooses between the old
// and the new element at each place, so it fuses with other work but goes over the whole array. An
// update writes just the part, in the old array's memory.

// patch describes an array that is one.
type patch struct {
	before *graph.Array // nil if the rest has no value
	depth  int          // how many patches it is made of
	// These are set if it always stores one element, at a constant place.
	place []ir.Affine
	x     *graph.Node
}

const (
	maxPatches = 32 // one on another
	maxMargin  = 64 // of a part that counts as most of its axis
)

func (r *raiser) zeros(array *ir.Array) *graph.Array {
	return r.define(graph.Array{
		Name: array.Var.Name, Memory: memoryOf(array),
		X: r.g.Rounded(r.g.Zero(array.Var.DType)), Counters: r.g.CountersOf(r.shapeOf(array)),
	})
}

func (r *raiser) store(s *ir.Store) {
	x := r.expr(s.X)
	if x.DType != s.Array.Var.DType {
		x = r.g.Apply(&ir.Convert{Typed: s.Array.Var.Typed}, x)
	}
	if s.Array.Arg >= 0 {
		x = r.g.Rounded(x)
	}
	r.makesOwn(s.Array)
	st := &store{
		raiser: r, array: s.Array, shape: r.shapeOf(s.Array), before: r.get(s.Array.Var).array,
		place: r.placeOf(s.Access), x: x, where: r.g.And(r.conds...),
	}
	require(!slices.ContainsFunc(r.counters[len(r.batchCounters):], st.where.Counters.Has))
	if slices.ContainsFunc(r.batchCounters, st.where.Counters.Has) {
		st.storeEverywhere(s.Access)
	}
	r.set(s.Array.Var, value{array: st.result(), of: s.Array})
}

// store is one that is being raised. It is inside the loops of the raiser's counters.
type store struct {
	*raiser
	array    *ir.Array
	shape    []ir.Affine
	before   *graph.Array
	place    []ir.Affine
	x, where *graph.Node
}

// storeEverywhere has it store the old element where its condition does not hold.
func (s *store) storeEverywhere(a ir.Access) {
	isWithin := func(index, size ir.Affine) bool { return prove.Always(index) && prove.Always(prove.Below(index, size)) }
	require(a.CheckedSymbols() == nil && slices.EqualFunc(a.Index, a.Array.Shape, isWithin))
	if s.before != nil {
		s.x = s.g.Select(s.where, s.x, s.g.Read(s.before, s.place, true))
	}
	s.where = s.g.Bool(true)
}

// span is the places along one axis that a store takes.
type span struct {
	start   ir.Affine
	step    int64
	counter *ir.Symbol // nil for one place
}

func (s *store) result() *graph.Array {
	spans := s.spans()
	switch {
	case spans == nil:
	case s.covers(spans, 0):
		return s.whole(spans)
	case s.covers(spans, maxMargin) && (!s.isBeforeInMemory() || s.readsOtherPlaces()):
		return s.patched(spans)
	case s.before == nil:
		return s.patched(spans)
	case !s.isBeforeInMemory() && s.patchDepth() < maxPatches && (isConst(s.shape) || !s.readsOtherPlaces()):
		return s.patched(spans)
	}
	return s.updated()
}

// spans returns one for each axis, or nil if the store's places are not a box.
func (s *store) spans() []span {
	spans := make([]span, len(s.place))
	unused := graph.Counters(slices.DeleteFunc(slices.Clone(s.counters), func(c *ir.Symbol) bool { return c.B.Is(1) }))
	for axis, index := range s.place {
		spans[axis].start = index
		for _, counter := range unused {
			if step := index.Times(counter); step != 0 {
				spans[axis] = span{index.Replace(counter, ir.Affine{}), step, counter}
			}
		}
		unused = unused.Without(spans[axis].counter)
		if slices.ContainsFunc(s.counters, s.g.CountersIn(spans[axis].start).Has) {
			return nil
		}
	}
	if len(unused) > 0 {
		return nil
	}
	return spans
}

// covers reports whether the spans leave out no more than a margin along each axis.
func (s *store) covers(spans []span, margin int64) bool {
	for axis, p := range spans {
		extent := ir.Fixed(1)
		if p.counter != nil {
			extent = p.counter.B
		}
		isDense := p.step*p.step <= 1 && (p.counter != nil || s.shape[axis].Is(1) && p.start.Is(0))
		if !isDense || !extent.Equal(s.shape[axis]) && !s.g.AtMost(s.shape[axis], extent.Shift(margin)) {
			return false
		}
	}
	return true
}

// isBeforeInMemory reports whether the old elements will be stored anyway, where they can be overwritten.
func (s *store) isBeforeInMemory() bool {
	return s.before != nil && !s.before.IsElementwise() && !s.readOnly[s.before]
}

func (s *store) patchDepth() int {
	if p := s.patches[s.before]; p != nil {
		return p.depth
	}
	return 0
}

// readsOtherPlaces reports whether the value may need old elements besides those that it replaces.
func (s *store) readsOtherPlaces() bool {
	seen := map[*graph.Array]bool{}
	var needsBefore func(a *graph.Array) bool
	needsBefore = func(a *graph.Array) bool {
		if a.ID <= s.before.ID || seen[a] || !a.IsElementwise() {
			return a == s.before
		}
		seen[a] = true
		return slices.ContainsFunc(a.Operands(), needsBefore)
	}
	return slices.ContainsFunc(graph.Reads(s.x), func(read *graph.Node) bool {
		if read.Array == s.before {
			return !graph.SameIndex(read.Index, s.place)
		}
		return needsBefore(read.Array)
	})
}

// elementAt returns the new element for a place, if the place is one of the store's, and whether it is.
func (s *store) elementAt(spans []span, place []ir.Affine, isWhole bool) (x, isInside *graph.Node) {
	g := s.g
	index, conds := make([]ir.Affine, len(s.counters)), []*graph.Node{}
	for axis, p := range spans {
		offset := place[axis].Minus(p.start)
		if p.counter == nil {
			conds = append(conds, g.IsZero(offset))
			continue
		}
		if p.step < 0 {
			offset = offset.Scale(-1)
		}
		step := ir.Fixed(max(p.step, -p.step))
		i := g.Derive(ir.Quotient, offset, step)
		index[slices.Index(s.counters, p.counter)] = i
		conds = append(conds, g.IsZero(offset.Minus(i.Scale(step.Const))))
		conds = append(conds, g.Holds(offset), g.Holds(p.counter.B.Minus(i).Shift(-1)))
	}
	if isWhole {
		return g.Substitute(s.counters, index).Node(s.x), g.Bool(true)
	}
	return g.Read(s.part(), index, false), g.And(conds...)
}

// part returns the array of the elements that are stored.
func (s *store) part() *graph.Array {
	return s.define(graph.Array{Name: s.array.Var.Name, Memory: memoryOf(s.array), X: s.x, Counters: s.counters})
}

func (s *store) whole(spans []span) *graph.Array {
	counters := s.g.CountersOf(s.shape)
	x, isInside := s.elementAt(spans, graph.Places(counters), true)
	return s.over(counters, x, isInside)
}

func (s *store) patched(spans []span) *graph.Array {
	counters := s.g.CountersOf(s.shape)
	x, isInside := s.elementAt(spans, graph.Places(counters), false)
	result := s.over(counters, x, isInside)
	if result != s.before && s.patches[result] == nil {
		p := &patch{before: s.before, depth: s.patchDepth() + 1}
		if s.where.Is(true) && len(s.counters) == 0 && isConst(s.place) {
			p.place, p.x = s.place, x
			if s.x.IsConst() {
				p.x = s.x
			}
		}
		s.patches[result] = p
	}
	return result
}

// over returns the array that has x inside the store, and any old element elsewhere.
func (s *store) over(counters []*ir.Symbol, x, isInside *graph.Node) *graph.Array {
	if s.before != nil {
		x = s.g.Select(s.g.And(s.where, isInside), x, s.g.Read(s.before, graph.Places(counters), true))
	}
	return s.define(graph.Array{Name: s.array.Var.Name, Memory: memoryOf(s.array), X: x, Counters: counters})
}

func (s *store) updated() *graph.Array {
	g, before := s.g, s.before
	if before == nil {
		before = s.zeros(s.array)
	}
	for axis, index := range s.place {
		_, _, isView := g.Linear(index, s.counters)
		require(isView && (s.where.Is(true) || g.IsWithin(index, s.shape[axis])))
	}
	s.x = g.Select(s.where, s.x, g.Read(before, s.place, true))
	return g.Add(graph.Array{
		Name: s.array.Var.Name, At: s.at, DType: before.DType, Memory: before.Memory, Shape: before.Shape,
		X: g.Read(s.part(), graph.Places(s.counters), true), Counters: slices.Clone(s.counters), Place: s.place,
		Updates: before,
	})
}

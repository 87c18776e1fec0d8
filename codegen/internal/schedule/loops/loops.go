// Package loops finds what a gufunc's loops allow: which can be shared among threads, which
// walk along their arrays, and what each costs. The planner chooses from that, and the
// emitter follows it.
package loops

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// Body is what is known of a gufunc's.
type Body struct {
	*ir.Gufunc
	Work    *Work
	Nests   map[*ir.Range]*ParallelNest
	Windows map[*ir.Range][]Window
	Stages  Stages
	// Hazards are the arrays in which one of a group may touch what another has written.
	Hazards map[*ir.Array]bool
	// ReadByAll are those of them that a whole group, or a whole warp, may load outside a parallel nest.
	ReadByAll map[*ir.Array]bool
	// Counted has a bit for each dimension that may decide how many iterations a loop has.
	Counted uint32
}

// ParallelNest is a nest of loops whose iterations can be shared out among a group of threads.
// Outside such nests, all of a group run the same statements and have the same values.
type ParallelNest struct {
	Loops []*ir.Range // from the outermost, each the whole body of the one before
	// Bit is set if the nest has others inside, so that it may give each iteration to a warp, or to
	// several blocks. It is then the nest's in a mask of those that do.
	Bit uint32
}

// Inside returns the statements of an iteration.
func (s *ParallelNest) Inside() *ir.Block { return &s.Loops[len(s.Loops)-1].Body }

// Of analyses a gufunc.
func Of(p *ir.Program) *Body {
	b := &Body{Gufunc: p.Gufunc, Nests: map[*ir.Range]*ParallelNest{}}
	finder := nestFinder{Body: b, serial: map[*ir.Fold]bool{}, nextBit: 1}
	finder.find(p.Body, nil)
	b.Work, b.Windows = &Work{}, findWindows(p.Body)
	b.Hazards = b.hazards(p.Body)
	b.ReadByAll = map[*ir.Array]bool{}
	b.findReadByAll(p.Body)
	if b.waits(p.Body) > maxWaits {
		clear(b.Nests)
	}
	b.measure(p.Body, b.Work)
	if !slices.ContainsFunc(p.Args, func(arg ir.Arg) bool { return arg.In && arg.Out && !arg.Array }) {
		b.Stages = b.stages(p.Body)
	}
	return b
}

type nestFinder struct {
	*Body
	serial  map[*ir.Fold]bool // those whose outermost loop is not parallel
	nextBit uint32
}

func (f *nestFinder) find(stmt ir.Stmt, outer *ParallelNest) {
	ir.Walk(stmt, func(s ir.Stmt) bool {
		loop, isRange := s.(*ir.Range)
		if !isRange {
			return true
		}
		if !isIndependent(loop) || f.serial[loop.Fold] {
			if loop.Fold != nil && (outer == nil || outer.Loops[0].Fold != loop.Fold) {
				f.serial[loop.Fold] = true
			}
			return true
		}
		nest := &ParallelNest{Loops: rectangularLoops(loop)}
		f.Nests[loop] = nest
		if outer == nil {
			f.find(nest.Inside(), nest)
			return false
		}
		if outer.Bit == 0 {
			outer.Bit, f.nextBit = f.nextBit, f.nextBit<<1
		}
		return false
	})
}

// rectangularLoops returns a loop and those inside it whose iterations form a rectangle with its own.
func rectangularLoops(outer *ir.Range) []*ir.Range {
	loops := []*ir.Range{outer}
	for {
		stmts := loops[len(loops)-1].Body.Flat()
		if len(stmts) != 1 {
			return loops
		}
		inner, isRange := stmts[0].(*ir.Range)
		if !isRange || inner.Fold != outer.Fold {
			return loops
		}
		boundsLevel := max(inner.Counter.A.Level(), inner.Counter.B.Level())
		if boundsLevel >= outer.Counter.Level || !isIndependent(inner) {
			return loops
		}
		loops = append(loops, inner)
	}
}

func isIndependent(loop *ir.Range) bool {
	return IsIndependent(loop, func(a *ir.Array) bool { return a.Arg >= 0 })
}

// IsIndependent reports whether a loop's iterations may run in any order, or together,
// given which arrays threads share.
func IsIndependent(loop *ir.Range, isShared func(*ir.Array) bool) bool {
	return !ir.Contains[*ir.Assert](loop) && HasNoDependence(loop, isShared)
}

// HasNoDependence reports whether no iteration of a loop uses what another computes.
func HasNoDependence(loop *ir.Range, isShared func(*ir.Array) bool) bool {
	if loop.Carries {
		return false
	}
	accesses, stored := map[*ir.Array][]*ir.Access{}, map[*ir.Array]bool{}
	ir.Accesses(loop, func(a *ir.Access, stores bool) {
		accesses[a.Array], stored[a.Array] = append(accesses[a.Array], a), stored[a.Array] || stores && isShared(a.Array)
	})
	for array, list := range accesses {
		if stored[array] && !hasDisjointAccesses(loop, list) {
			return false
		}
	}
	return true
}

// hasDisjointAccesses reports whether each iteration has places of its own along some axis.
func hasDisjointAccesses(loop *ir.Range, accesses []*ir.Access) bool {
	for axis, own := range accesses[0].Index {
		times, _, invariant := loop.Step(own)
		low, high := own.Const, own.Const
		for _, a := range accesses {
			index := a.Index[axis]
			invariant = invariant && slices.Equal(index.Terms, own.Terms)
			low, high = min(low, index.Const), max(high, index.Const)
		}
		if invariant && high-low < max(times, -times) {
			return true
		}
	}
	return false
}

// pieces shows visit the outermost nests, and the other statements that are outside them.
func (b *Body) pieces(stmt ir.Stmt, visit func(stmt ir.Stmt, nest *ParallelNest)) {
	ir.Walk(stmt, func(s ir.Stmt) bool {
		loop, _ := s.(*ir.Range)
		visit(s, b.Nests[loop])
		return b.Nests[loop] == nil
	})
}

// maxWaits is the most stores that a group may have to wait for. More take minutes to compile, and leave it idle.
const maxWaits = 128

func (b *Body) waits(body *ir.Block) (n int) {
	b.pieces(body, func(stmt ir.Stmt, _ *ParallelNest) {
		if store, isStore := stmt.(*ir.Store); isStore && b.ReadByAll[store.Array] {
			n++
		}
	})
	return n
}

func (b *Body) findReadByAll(block *ir.Block) {
	b.pieces(block, func(stmt ir.Stmt, nest *ParallelNest) {
		ir.OwnAccesses(stmt, func(a *ir.Access, stores bool) {
			b.ReadByAll[a.Array] = b.ReadByAll[a.Array] || !stores && b.Hazards[a.Array]
		})
		if nest != nil && nest.Bit != 0 {
			b.findReadByAll(nest.Inside())
		}
	})
}

// hazards finds the arrays that are written, unless by just one store and never read.
func (b *Body) hazards(body *ir.Block) map[*ir.Array]bool {
	uses, hazards := map[*ir.Array]int{}, map[*ir.Array]bool{}
	note := func(a *ir.Access, _ bool) { uses[a.Array]++ }
	ir.Accesses(body, note)
	// A nest in a loop may give a place to one thread in one iteration, and to another in the next.
	ir.Walk(body, func(s ir.Stmt) bool {
		loop, isRange := s.(*ir.Range)
		_, isLoop := s.(*ir.Loop)
		if isLoop || isRange && b.Nests[loop] == nil {
			b.pieces(s, func(inner ir.Stmt, nest *ParallelNest) {
				if nest != nil {
					ir.Accesses(inner, note)
				}
			})
		}
		return true
	})
	ir.Accesses(body, func(a *ir.Access, stores bool) {
		hazards[a.Array] = hazards[a.Array] || stores && a.Array.Arg >= 0 && uses[a.Array] > 1
	})
	return hazards
}

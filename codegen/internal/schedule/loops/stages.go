package loops

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

const maxStages = 16

// Stages cuts a body into launches, so that several blocks can share a core: a launch's end
// is the only barrier that they have. Each launch runs the statements outside nests again.
// The zero Stages says that the body cannot be cut.
type Stages struct {
	List []Stage
	// Of has the stage of each nest, and of each store outside them.
	Of map[ir.Stmt]int
	// First has the nests whose iterations can each be cut in the same way, for when they are too few
	// to give every block one. Such a nest has the stages from this one to its own.
	First map[ir.Stmt]int
}

// Stage is one launch.
type Stage struct {
	Shared bool          // it has a nest, so that it has work for many blocks
	Within *ParallelNest // it is of that nest's iterations, if set
}

// cutter is the state of making Stages.
type cutter struct {
	*Body
	Stages
	accessed, written map[*ir.Array]bool // in the last stage
}

func (b *Body) stages(body *ir.Block) Stages {
	c := cutter{Body: b, Stages: Stages{Of: map[ir.Stmt]int{}, First: map[ir.Stmt]int{}}}
	if len(b.Nests) == 0 || !b.canCut(body) {
		return Stages{}
	}
	c.next(nil)
	c.cut(body, nil)
	if len(c.List) > maxStages {
		return Stages{}
	}
	return c.Stages
}

// next begins a stage.
func (c *cutter) next(within *ParallelNest) {
	c.List = append(c.List, Stage{Within: within})
	c.accessed, c.written = map[*ir.Array]bool{}, map[*ir.Array]bool{}
}

func (c *cutter) cut(block *ir.Block, within *ParallelNest) {
	c.pieces(block, func(stmt ir.Stmt, nest *ParallelNest) {
		if store, isStore := stmt.(*ir.Store); nest == nil && (!isStore || store.Array.Arg < 0) {
			return
		}
		last, conflicts := &c.List[len(c.List)-1], false
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			conflicts = conflicts || c.written[a.Array] || stores && c.accessed[a.Array]
		})
		if nest != nil && c.canCutIterations(nest) {
			if last.Shared || len(c.accessed) > 0 || last.Within != nil {
				c.next(nil)
			}
			c.First[stmt], c.List[len(c.List)-1].Within = len(c.List)-1, nest
			c.cut(nest.Inside(), nest)
			c.Of[stmt] = len(c.List) - 1
			return
		}
		if last.Within != within || conflicts && (nest != nil || last.Shared) {
			c.next(within)
		}
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			if a.Array.Arg >= 0 {
				c.accessed[a.Array], c.written[a.Array] = true, c.written[a.Array] || stores
			}
		})
		c.Of[stmt] = len(c.List) - 1
		if nest == nil {
			return
		}
		c.List[len(c.List)-1].Shared = true
		if nest.Loops[0].Fold != nil {
			c.next(within)
		}
	})
}

func (b *Body) canCutIterations(nest *ParallelNest) bool {
	for _, loop := range nest.Loops {
		if !loop.Counter.Trips().Uniform() {
			return false
		}
	}
	return nest.Bit != 0 && nest.Loops[0].Fold == nil && !ir.Continues(nest.Inside()) && b.canCut(nest.Inside())
}

// canCut reports whether the statements outside a block's nests do the same in every stage.
func (b *Body) canCut(block *ir.Block) bool {
	can := true
	b.pieces(block, func(stmt ir.Stmt, nest *ParallelNest) {
		if nest != nil {
			return
		}
		ir.OwnAccesses(stmt, func(a *ir.Access, stores bool) { can = can && (stores || !b.Hazards[a.Array]) })
		switch stmt.(type) {
		case *ir.Loop, *ir.Range:
			b.pieces(stmt, func(inner ir.Stmt, nest *ParallelNest) {
				store, isStore := inner.(*ir.Store)
				can = can && nest == nil && (!isStore || store.Array.Arg < 0)
			})
		}
	})
	return can
}

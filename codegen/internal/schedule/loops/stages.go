package loops

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

const maxStages = 16

// Stages cuts a body into launches, so that several blocks can share a core: a launch's end
// is the only barrier that they have. Each launch runs the statements outside sites again.
// The zero Stages says that the body cannot be cut.
type Stages struct {
	List []Stage
	// Of has the stage of each site, and of each store outside them.
	Of map[ir.Stmt]int
	// First has the sites whose iterations can each be cut in the same way, for when they are too few
	// to give every block one. Such a site has the stages from this one to its own.
	First map[ir.Stmt]int
}

// Stage is one launch.
type Stage struct {
	Shared bool  // it has a site, so that it has work for many blocks
	Within *Site // it is of that site's iterations, if set
}

// cutter is the state of making Stages.
type cutter struct {
	*Body
	Stages
	touched, written map[*ir.Array]bool // in the last stage
}

func (b *Body) stages(body *ir.Block) Stages {
	c := cutter{Body: b, Stages: Stages{Of: map[ir.Stmt]int{}, First: map[ir.Stmt]int{}}}
	if len(b.Sites) == 0 || !b.canCut(body) {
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
func (c *cutter) next(within *Site) {
	c.List = append(c.List, Stage{Within: within})
	c.touched, c.written = map[*ir.Array]bool{}, map[*ir.Array]bool{}
}

func (c *cutter) cut(block *ir.Block, within *Site) {
	c.pieces(block, func(stmt ir.Stmt, site *Site) {
		if store, isStore := stmt.(*ir.Store); site == nil && (!isStore || store.Array.Arg < 0) {
			return
		}
		last, conflicts := &c.List[len(c.List)-1], false
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			conflicts = conflicts || c.written[a.Array] || stores && c.touched[a.Array]
		})
		if site != nil && c.canCutIterations(site) {
			if last.Shared || len(c.touched) > 0 || last.Within != nil {
				c.next(nil)
			}
			c.First[stmt], c.List[len(c.List)-1].Within = len(c.List)-1, site
			c.cut(site.Inside(), site)
			c.Of[stmt] = len(c.List) - 1
			return
		}
		if last.Within != within || conflicts && (site != nil || last.Shared) {
			c.next(within)
		}
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			if a.Array.Arg >= 0 {
				c.touched[a.Array], c.written[a.Array] = true, c.written[a.Array] || stores
			}
		})
		c.Of[stmt] = len(c.List) - 1
		if site == nil {
			return
		}
		c.List[len(c.List)-1].Shared = true
		if site.Nest[0].Fold != nil {
			c.next(within)
		}
	})
}

func (b *Body) canCutIterations(site *Site) bool {
	for _, loop := range site.Nest {
		if !loop.Counter.Trips().Uniform() {
			return false
		}
	}
	return site.Bit != 0 && site.Nest[0].Fold == nil && !ir.Continues(site.Inside()) && b.canCut(site.Inside())
}

// canCut reports whether the statements outside a block's sites do the same in every stage.
func (b *Body) canCut(block *ir.Block) bool {
	can := true
	b.pieces(block, func(stmt ir.Stmt, site *Site) {
		if site != nil {
			return
		}
		ir.OwnAccesses(stmt, func(a *ir.Access, stores bool) { can = can && (stores || !b.Hazards[a.Array]) })
		switch stmt.(type) {
		case *ir.Loop, *ir.Range:
			b.pieces(stmt, func(inner ir.Stmt, site *Site) {
				store, isStore := inner.(*ir.Store)
				can = can && site == nil && (!isStore || store.Array.Arg < 0)
			})
		}
	})
	return can
}

package loops

import "github.com/gpuelem/gpuelem/codegen/internal/ir"

const maxStages = 8

// Stages cuts a body into launches, so that several blocks can share a core: a launch's end
// is the only barrier that they have. Each launch runs the statements outside sites again.
// The zero Stages says that the body cannot be cut.
type Stages struct {
	Of     map[ir.Stmt]int // that of each outermost site, and of each store outside them
	Shared []bool          // for each stage, whether it has a site
}

func (b *Body) stages(body *ir.Block) Stages {
	s, possible := Stages{map[ir.Stmt]int{}, []bool{false}}, len(b.Sites) > 0
	touched, written := map[*ir.Array]bool{}, map[*ir.Array]bool{} // in the current stage
	next := func() {
		s.Shared = append(s.Shared, false)
		clear(touched)
		clear(written)
	}
	b.pieces(body, func(stmt ir.Stmt, site *Site) {
		if store, isStore := stmt.(*ir.Store); site == nil {
			if possible = possible && b.canRepeat(stmt); !isStore || store.Array.Arg < 0 {
				return
			}
		}
		conflicts := false
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			conflicts = conflicts || written[a.Array] || stores && touched[a.Array]
		})
		if conflicts && (site != nil || s.Shared[len(s.Shared)-1]) {
			next()
		}
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			touched[a.Array], written[a.Array] = a.Array.Arg >= 0, written[a.Array] || stores && a.Array.Arg >= 0
		})
		stage := len(s.Shared) - 1
		if s.Of[stmt], s.Shared[stage] = stage, s.Shared[stage] || site != nil; site != nil && site.Nest[0].Fold != nil {
			next()
		}
	})
	if !possible || len(s.Shared) > maxStages {
		return Stages{}
	}
	return s
}

// canRepeat reports whether a statement outside sites does the same in every stage.
func (b *Body) canRepeat(stmt ir.Stmt) bool {
	can := true
	ir.OwnAccesses(stmt, func(a *ir.Access, stores bool) { can = can && (stores || !b.Hazards[a.Array]) })
	switch stmt.(type) {
	case *ir.Loop, *ir.Range:
		b.pieces(stmt, func(inner ir.Stmt, site *Site) {
			store, isStore := inner.(*ir.Store)
			can = can && site == nil && (!isStore || store.Array.Arg < 0)
		})
	}
	return can
}

package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/loops"
)

// This file spells a gufunc's counted loops, for one thread or shared among a crew.

// maxUnrolled is the most operations that a nest of constant loops is written out to.
const maxUnrolled = 2048

func (w *bodyWriter) counter(loop *ir.Range) string {
	w.declared[loop.Counter.Var] = true
	return w.names.local(loop.Counter.Var)
}

func (w *bodyWriter) counted(loop *ir.Range) {
	g := w.gufunc
	if site := g.kernel.Loops.Sites[loop]; site != nil && g.crew != "" {
		w.site(site)
		return
	}
	i, first := w.counter(loop), w.affine(loop.First()).text
	cond, step := i+" < "+w.affine(loop.Counter.B).text, i+"++"
	if loop.Down {
		cond, step = i+" >= "+w.affine(loop.Counter.A).text, i+"--"
	}
	if g.unrolled(loop) <= maxUnrolled {
		w.text.WriteString("#pragma unroll\n")
	}
	if isEmpty(&loop.Done) {
		w.line("for (i64 %s = %s; %s; %s) {", i, first, cond, step)
	} else {
		w.line("for (i64 %s = %s;; %s) {", i, first, step)
		w.line("  if (!(%s)) {", cond)
		w.indented(func() { w.nested(&ir.Block{Stmts: []ir.Stmt{&loop.Done, &ir.Branch{Break: true}}}) })
		w.line("  }")
	}
	w.turn(&loop.Body, &loop.Post)
	w.line("}")
}

// unrolled returns how many operations a statement has once its loops are written out, or too many if they cannot be.
func (g *gufuncWriter) unrolled(stmt ir.Stmt) (ops int64) {
	ir.InspectOwn(stmt, func(x ir.Expr) bool {
		ops += int64(loops.Weight(x))
		return true
	})
	for _, inner := range ir.Inner(stmt) {
		ops += g.unrolled(inner)
	}
	switch s := stmt.(type) {
	case *ir.Loop:
		ops += maxUnrolled
	case *ir.Range:
		trips := s.Counter.Trips()
		if slices.ContainsFunc(trips.Terms, func(t ir.Term) bool { return t.Kind != ir.Dimension || g.sizes[t.ID] == 0 }) {
			return maxUnrolled + 1
		}
		ops = (ops + 1) * max(0, min(trips.Value(g.sizes), maxUnrolled+1))
	}
	return min(ops, maxUnrolled+1)
}

// isStaged reports whether the statement being written is one that blocks share, in one stage of several.
func (g *gufuncWriter) isStaged() bool { return g.Split && g.crew == "crew" }

// apart has the crew wait before a statement that may touch what others do, and after it when the result is called.
func (w *bodyWriter) apart(stmt ir.Stmt) (end func()) {
	g, waits := w.gufunc, false
	if store, isStore := stmt.(*ir.Store); isStore {
		waits = g.kernel.Loops.ReadByAll[store.Array]
	} else {
		ir.Accesses(stmt, func(a *ir.Access, _ bool) { waits = waits || g.kernel.Loops.Hazards[a.Array] })
	}
	wait := func() {
		sync := g.crew + ".sync();"
		if waits && g.crew != "" && !g.isStaged() && !strings.HasSuffix(w.text.String(), strings.Repeat("  ", w.depth+1)+sync+"\n") {
			w.line("%s", sync)
		}
	}
	wait()
	return wait
}

func (w *bodyWriter) site(site *loops.Site) {
	g, outer := w.gufunc, site.Nest[0]
	fold, stage := outer.Fold, g.kernel.Loops.Stages.Of[outer]
	joins := fold != nil && !g.open[fold]
	defer w.apart(outer)()
	spread := func() {
		if joins {
			g.open[fold] = true
			defer delete(g.open, fold)
		}
		w.spread(site)
	}
	switch {
	case g.isStaged() && joins:
		w.line("if (crew.stage < %d) return;", stage)
		w.line("if (crew.stage == %d) {", stage)
		w.indented(spread)
		w.line("  return crew.publish(%s);", g.tallies[fold])
		w.line("}")
		w.line("crew.collect(%s, %d);", g.tallies[fold], stage)
	case g.isStaged():
		w.line("if (crew.stage == %d) {", stage)
		w.indented(spread)
		w.line("}")
	default:
		if spread(); joins {
			w.line("%s.join(%s);", g.crew, g.tallies[fold])
		}
	}
}

// spread shares a site's turns among the crew's threads, or among its warps.
func (w *bodyWriter) spread(site *loops.Site) {
	g, crew := w.gufunc, w.gufunc.crew
	turns, share := w.counter(site.Nest[0])+"_turns", crew+".member(), "+crew+".size()"
	if g.crew = ""; g.ByWarps&site.Bit != 0 {
		g.crew, share = "crew.warp()", "crew.member() / 32, crew.size() / 32"
	}
	var trips []string
	for _, loop := range site.Nest {
		trips = append(trips, w.affine(loop.Counter.Trips()).text)
	}
	if !ir.Contains[*ir.Range](site.Inside()) && !g.IsGeneric {
		w.text.WriteString("#pragma unroll 4\n")
	}
	w.line("for (Turns<%d> %s({%s}, %s); %[2]s.left > 0; %[2]s.next()) {", len(trips), turns, strings.Join(trips, ", "), share)
	for level, loop := range site.Nest {
		at := fmt.Sprintf("%s.at[%d]", turns, level)
		if !loop.Counter.A.Is(0) {
			at = w.affine(loop.Counter.A).text + " + " + at
		}
		w.line("  const i64 %s = %s;", w.counter(loop), at)
	}
	w.turn(site.Inside(), &ir.Block{})
	w.line("}")
	g.crew = crew
}

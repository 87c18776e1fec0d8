package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// This file spells a gufunc's counted loops, for one thread or shared among a crew.

const (
	maxUnrolled = 2048 // the most operations that a nest of constant loops is written out to
	maxBatch    = 8
	batchOps    = 192
)

func (w *bodyWriter) counter(loop *ir.Range) string {
	w.declared[loop.Counter.Var] = true
	return w.names.local(loop.Counter.Var)
}

func (w *bodyWriter) counted(loop *ir.Range) {
	g := w.gufunc
	if site := g.Loops.Nests[loop]; site != nil && g.crew != "" {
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
	} else if batch := g.batch(&loop.Body); batch > 1 && g.crew == "" && !ir.Breaks(&loop.Body) && !ir.Contains[*ir.Assert](loop) {
		w.line("in_batches<%d, %t>(%s, %s, [&](i64 %s) {", batch, loop.Down, w.affine(loop.Counter.A).text, w.affine(loop.Counter.B).text, i)
		w.lambdaTurn(&loop.Body, &loop.Post)
		w.stmt(&loop.Done)
		return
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
		if slices.ContainsFunc(trips.Terms, func(t ir.Term) bool { return t.Kind != ir.Dimension || g.Sizes[t.ID] == 0 }) {
			return maxUnrolled + 1
		}
		ops = (ops + 1) * max(0, min(trips.Value(g.Sizes), maxUnrolled+1))
	}
	return min(ops, maxUnrolled+1)
}

// batch returns how many turns of a loop to write out together.
func (g *gufuncWriter) batch(body *ir.Block) int64 {
	loads := false
	ir.Accesses(body, func(a *ir.Access, stores bool) { loads = loads || !stores && a.Array.Arg >= 0 })
	batch, ops := int64(maxBatch), g.unrolled(body)
	for batch > 1 && (batch*ops > batchOps || g.IsGeneric || !loads) {
		batch /= 2
	}
	return batch
}

// isStaged reports whether the statement being written is one that blocks share, in one stage of several.
func (g *gufuncWriter) isStaged() bool { return g.Split && (g.crew == "crew" || g.crew == "inner") }

// apart has the crew wait before a statement that may touch what others do, and after it when the result is called.
func (w *bodyWriter) apart(stmt ir.Stmt) (end func()) {
	g, waits := w.gufunc, false
	if store, isStore := stmt.(*ir.Store); isStore {
		waits = g.Loops.ReadByAll[store.Array]
	} else {
		ir.Accesses(stmt, func(a *ir.Access, _ bool) { waits = waits || g.Loops.Hazards[a.Array] })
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

func (w *bodyWriter) site(site *loops.ParallelNest) {
	g, outer := w.gufunc, site.Loops[0]
	fold, stage := outer.Fold, g.Loops.Stages.Of[outer]
	joins := fold != nil && !g.open[fold]
	defer w.apart(outer)()
	// Only one thread would hear of a failure in here, and it must not leave a loop that its crew stays in.
	failed := w.failed
	w.failed = nil
	defer func() { w.failed = failed }()
	spread := func() {
		if joins {
			g.open[fold] = true
			defer delete(g.open, fold)
		}
		w.spread(site)
	}
	switch {
	case g.isStaged() && g.ByBlocks&site.Bit != 0:
		w.amongBlocks(site)
	case g.isStaged() && joins:
		w.line("if (crew.stage < %d) return;", stage)
		w.line("if (crew.stage == %d) {", stage)
		w.indented(spread)
		w.line("  return %s.publish(%s);", g.crew, g.tallies[fold])
		w.line("}")
		w.line("%s.collect(%s, %d);", g.crew, g.tallies[fold], stage)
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
func (w *bodyWriter) spread(site *loops.ParallelNest) {
	g, crew := w.gufunc, w.gufunc.crew
	share, batch := crew+".member(), "+crew+".size()", g.batch(site.Inside())
	if g.crew = ""; g.ByWarps&site.Bit != 0 {
		g.crew, share, batch = "crew.warp()", "crew.member() / 32, crew.size() / 32", 1
	}
	w.line("%s.each<%d>([&](const i64* at) {", w.turns(site, share), batch)
	w.counters(site, "at")
	w.lambdaTurn(site.Inside(), &ir.Block{})
	g.crew = crew
}

// amongBlocks gives each of a site's turns to several blocks, which go through its stages together.
func (w *bodyWriter) amongBlocks(site *loops.ParallelNest) {
	g, outer := w.gufunc, site.Loops[0]
	var factors []string
	for _, loop := range site.Loops {
		factors = append(factors, w.affine(loop.Counter.Trips()).within(product))
	}
	count, stages := strings.Join(factors, " * "), &g.Loops.Stages
	w.line("if (crew.stage >= %d && crew.stage <= %d) {", stages.First[outer], stages.Of[outer])
	w.line("  if (!crew.has_turn(%s)) return;", count)
	w.line("  const Crew inner = crew.for_turn(%s);", count)
	w.line("  const auto own_turn = %s;", w.turns(site, fmt.Sprintf("crew.part %% u32(%s), 1", count)))
	w.counters(site, "own_turn.at")
	g.crew = "inner"
	w.nested(site.Inside())
	g.crew = "crew"
	w.line("}")
}

func (w *bodyWriter) turns(site *loops.ParallelNest, share string) string {
	var trips []string
	for _, loop := range site.Loops {
		trips = append(trips, w.affine(loop.Counter.Trips()).text)
	}
	return fmt.Sprintf("Turns<%d>({%s}, %s)", len(trips), strings.Join(trips, ", "), share)
}

func (w *bodyWriter) counters(site *loops.ParallelNest, turn string) {
	for level, loop := range site.Loops {
		at := fmt.Sprintf("%s[%d]", turn, level)
		if !loop.Counter.A.Is(0) {
			at = w.affine(loop.Counter.A).text + " + " + at
		}
		w.line("  const i64 %s = %s;", w.counter(loop), at)
	}
}

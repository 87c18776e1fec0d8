package emit

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// withWindows spells a body that has loops.Windows. A thread that has no core helps to move them, and does no more.
func (w *bodyWriter) withWindows(program *ir.Program) {
	g, rest := w.gufunc, &ir.Block{}
	flush := func() {
		if !isEmpty(rest) {
			w.line("if (rows.has_mine()) {")
			w.nested(rest)
			w.line("}")
		}
		rest = &ir.Block{}
	}
	for _, stmt := range program.Body.Flat() {
		loop, _ := stmt.(*ir.Range)
		if g.eachWindow(loop, func(loops.Tile) {}) == 0 {
			rest.Add(stmt)
			continue
		}
		flush()
		w.windowed(loop)
		rest.Add(&loop.Done)
	}
	flush()
}

// eachWindow is loops.Tiles for the windows that a loop has in this variant.
func (g *gufuncWriter) eachWindow(loop *ir.Range, visit func(loops.Tile)) (bytes int) {
	return loops.Tiles(loop, g.Loops.Windows[loop], g.IsWindowed, visit)
}

func (w *bodyWriter) windowed(loop *ir.Range) {
	g, i := w.gufunc, w.counter(loop)
	var tiles []loops.Tile
	g.eachWindow(loop, func(t loops.Tile) { tiles = append(tiles, t) })
	// Stores suffer most from covering parts of lines.
	lead := tiles[max(0, slices.IndexFunc(tiles, func(t loops.Tile) bool { return t.Stores }))]
	sign, rest, _ := loop.Step(lead.Own)
	lap := fmt.Sprintf("%d, %t", lead.Width, loop.Down)
	w.line("for (Lap<%s> lap(%s, %s, %s, %s, %d); lap.goes_on(); lap.next()) {",
		lap, w.affine(loop.Counter.A).text, w.affine(loop.Counter.B).text, w.names.local(lead.Var), w.affine(rest).text, sign)
	g.windows = map[*ir.Array]string{}
	for _, t := range tiles {
		sign, rest, _ := loop.Step(t.Own)
		g.windows[t.Array] = w.names.stem(t.Var) + "_window"
		w.line("  const Window<%s, %d, %d, %d, %d, %s> %s(lap, rows, %d, %s, %s, %s);", g.args[t.Arg].CType, sign, t.Below, t.Above, t.Pitch, lap,
			g.windows[t.Array], t.Offset, w.names.local(t.Var), w.affine(rest).text, w.affine(t.Shape[0]).text)
	}
	each := func(method string, needs func(loops.Tile) bool) {
		for _, t := range tiles {
			if needs(t) {
				w.line("  %s.%s();", g.windows[t.Array], method)
			}
		}
	}
	hasHalo := func(t loops.Tile) bool { return t.Below+t.Above > 0 }
	each("keep_halo", hasHalo)
	w.line("  sync_warp();")
	each("copy_in", func(t loops.Tile) bool { return !t.Fills })
	each("copy_halo", hasHalo)
	w.line("  finish_copies();")
	w.indented(func() {
		w.line("if (rows.has_mine()) lap.each<%d>([&](i64 %s) {", g.batch(&loop.Body), i)
		w.lambdaTurn(&loop.Body, &loop.Post)
	})
	w.line("  sync_warp();")
	each("copy_out", func(t loops.Tile) bool { return t.Stores })
	w.line("}")
	w.line("sync_warp();")
	g.windows = nil
}

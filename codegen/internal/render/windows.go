package render

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/loops"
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
		if g.EachWindow(g.kernel, loop, func(*loops.Window, int) {}) == 0 {
			rest.Add(stmt)
			continue
		}
		flush()
		w.windowed(loop)
		rest.Add(&loop.Done)
	}
	flush()
}

func (w *bodyWriter) windowed(loop *ir.Range) {
	g, i := w.gufunc, w.counter(loop)
	g.windows = map[*ir.Array]string{}
	defer func() { g.windows = nil }()
	w.line("for (Lap %s_lap(%s, %s, %t); %[1]s_lap.turns > 0; %[1]s_lap.next()) {", i, w.affine(loop.Counter.A).text, w.affine(loop.Counter.B).text, loop.Down)
	w.line("  sync_warp();")
	var stores []string
	g.EachWindow(g.kernel, loop, func(window *loops.Window, offset int) {
		name, array := w.names.stem(window.Var)+"_window", w.names.local(window.Var)
		times, rest, _ := loop.Step(window.Own)
		first := fmt.Sprintf("%s_lap.lowest", i)
		if times < 0 {
			first = fmt.Sprintf("-%s_lap.highest()", i)
		}
		if !rest.Is(0) {
			first = w.affine(rest).text + " + " + first
		}
		w.line("  const Window<%s, %d, %d, %d> %s(rows, %d, %s, %s, %s_lap.turns, %s);", g.Args[window.Arg].CType,
			window.Below, window.Above, window.Pitch(), name, offset, array, first, i, w.affine(window.Shape[0]).text)
		if g.windows[window.Array] = name; !window.Fills {
			w.line("  %s.copy_in();", name)
		}
		if window.Below+window.Above > 0 {
			w.line("  %s.copy_halo();", name)
		}
		if window.Stores {
			stores = append(stores, name)
		}
	})
	w.line("  sync_warp();")
	w.text.WriteString("#pragma unroll 8\n")
	w.indented(func() {
		w.line("for (int turn = 0, turns = rows.has_mine() ? %s_lap.turns : 0; turn < turns; turn++) {", i)
		w.line("  const i64 %s = %[1]s_lap.counter(turn);", i)
		w.turn(&loop.Body, &loop.Post)
		w.line("}")
	})
	if stores == nil {
		w.line("}")
		return
	}
	w.line("  sync_warp();")
	for _, name := range stores {
		w.line("  %s.copy_out();", name)
	}
	w.line("}")
	w.line("sync_warp();")
}

package gufunc

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// windowedBody is the [emit.Strategy] of threads that each walk along their own rows, while
// their warp moves those through shared memory. See [loops.Window].
type windowedBody struct{ threadBody }

func (b *windowedBody) Params() []string { return []string{"const WarpRows& rows"} }

// WriteBody lets a thread that has no core help to move the windows, and do no more.
func (b *windowedBody) WriteBody(body *ir.Block) {
	var pending []ir.Stmt
	for _, stmt := range body.Flat() {
		loop, _ := stmt.(*ir.Range)
		tiles := b.tiles(loop)
		if len(tiles) == 0 {
			pending = append(pending, stmt)
			continue
		}
		b.ifHasCore(pending)
		b.windowedLoop(loop, tiles)
		pending = loop.Done.Flat()
	}
	b.ifHasCore(pending)
}

func (b *windowedBody) ifHasCore(stmts []ir.Stmt) {
	if len(stmts) > 0 {
		b.Braces("if (rows.has_own())", func() { b.Block(&ir.Block{Stmts: stmts}) })
	}
}

// tiles lists those of the windows that a loop has in this variant.
func (b *windowedBody) tiles(loop *ir.Range) (tiles []loops.Tile) {
	loops.Tiles(loop, b.loops.Windows[loop], b.variant.isWindowed, func(t loops.Tile) { tiles = append(tiles, t) })
	return tiles
}

func (b *windowedBody) windowedLoop(loop *ir.Range, tiles []loops.Tile) {
	i := b.Counter(loop)
	// Chunks are aligned for one array. Stores suffer most from covering parts of lines.
	aligned := tiles[max(0, slices.IndexFunc(tiles, stores))]
	sign, rest, _ := loop.Step(aligned.Own)
	chunkArgs := fmt.Sprintf("%d, %t", aligned.Width, loop.Down)
	first := fmt.Sprintf("chunk(%s, %s, %s, %d)", b.bounds(loop), b.Arg(aligned.Array).Field, b.Integer(rest), sign)

	b.Braces(fmt.Sprintf("for (WindowChunk<%s> %s; chunk.is_valid(); chunk.next())", chunkArgs, first), func() {
		for _, tile := range tiles {
			b.declareWindow(loop, tile, chunkArgs)
		}
		b.call("keep_halo", tiles, hasHalo)
		b.Line("sync_warp();")
		b.call("copy_in", tiles, loads)
		b.call("copy_halo", tiles, hasHalo)
		b.Line("wait_for_warp_copies();")
		b.Line("if (rows.has_own()) chunk.for_each<%d>([&](i64 %s) {", b.batch(&loop.Body), i)
		b.Lambda(&loop.Body, &loop.Post)
		b.Line("sync_warp();")
		b.call("copy_out", tiles, stores)
	})
	b.Line("sync_warp();")
	clear(b.Aliases)
}

// declareWindow also has the body reach the array through it.
func (b *windowedBody) declareWindow(loop *ir.Range, t loops.Tile, chunkArgs string) {
	arg := b.Arg(t.Array)
	sign, rest, _ := loop.Step(t.Own)
	b.Aliases[t.Array] = arg.Stem + "_window"
	cType := fmt.Sprintf("Window<%s, %d, %d, %d, %d, %s>", arg.CType, sign, t.Below, t.Above, t.Pitch, chunkArgs)
	b.Line("const %s %s(chunk, rows, %d, %s, %s, %s);",
		cType, b.Aliases[t.Array], t.Offset, arg.Field, b.Integer(rest), b.Integer(t.Shape[0]))
}

// call calls a method of each window that needs it.
func (b *windowedBody) call(method string, tiles []loops.Tile, needs func(loops.Tile) bool) {
	for _, t := range tiles {
		if needs(t) {
			b.Line("%s.%s();", b.Aliases[t.Array], method)
		}
	}
}

func loads(t loops.Tile) bool   { return !t.Fills }
func stores(t loops.Tile) bool  { return t.Stores }
func hasHalo(t loops.Tile) bool { return t.Below+t.Above > 0 }

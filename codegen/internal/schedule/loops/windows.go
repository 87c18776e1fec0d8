package loops

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// Where a thread walks along its own row, its neighbours' accesses are far apart. Such a loop
// goes a window chunk of iterations at a time, and the warp moves those places of all its rows
// to and from shared memory together.

const (
	warpSize  = 32
	lineBytes = 128
	maxHalo   = 8
)

// Window is how a loop walks along an array of one axis.
type Window struct {
	*ir.Array
	Own          ir.Affine // the place of an iteration, which has the counter once
	Below, Above int       // how far from that an iteration reads
	Stores       bool
	Fills        bool // each iteration stores its place before anything reads it

	own, last int // the statement of the body that stores Own, and the last that touches the array
}

// findWindows looks at the loops that every thread of a warp reaches and finishes.
func findWindows(body *ir.Block) map[*ir.Range][]Window {
	windows := map[*ir.Range][]Window{}
	if ir.Contains[*ir.Assert](body) {
		return windows
	}
	for _, stmt := range body.Flat() {
		loop, isRange := stmt.(*ir.Range)
		if !isRange || !loop.Counter.A.Uniform() || !loop.Counter.B.Uniform() || ir.Breaks(&loop.Body) {
			continue
		}
		var arrays []*ir.Array
		ir.Accesses(loop, func(a *ir.Access, _ bool) {
			if a.Array.Arg >= 0 && len(a.Index) == 1 && !slices.Contains(arrays, a.Array) {
				arrays = append(arrays, a.Array)
			}
		})
		for _, array := range arrays {
			if w, ok := windowOf(loop, array); ok && w.Stores {
				windows[loop] = append(windows[loop], w)
			} else if ok {
				windows[loop] = slices.Insert(windows[loop], 0, w) // before any that may take its tile
			}
		}
	}
	return windows
}

func windowOf(loop *ir.Range, array *ir.Array) (w Window, ok bool) {
	type access struct {
		index  ir.Affine
		stores bool
		stmt   int
	}
	var all []access
	stmts := append(loop.Body.Flat(), &loop.Post)
	for i, stmt := range stmts {
		ir.Accesses(stmt, func(a *ir.Access, stores bool) {
			if a.Array == array {
				all = append(all, access{a.Index[0], stores, i})
			}
		})
	}
	if all == nil {
		return w, false
	}
	store := slices.IndexFunc(all, func(a access) bool { return a.stores })
	own := all[max(store, 0)]
	_, isPlain := stmts[own.stmt].(*ir.Store)
	w = Window{Array: array, Own: own.index, Stores: store >= 0, own: own.stmt, last: all[len(all)-1].stmt}
	w.Fills = w.Stores && isPlain && !ir.Leaves(&loop.Body)
	times, rest, _ := loop.Step(w.Own)
	for i, a := range all {
		offset := a.index.Const - w.Own.Const
		if !slices.Equal(a.index.Terms, w.Own.Terms) || max(offset, -offset) > maxHalo || a.stores && offset != 0 {
			return w, false
		}
		w.Below, w.Above = max(w.Below, int(-offset)), max(w.Above, int(offset))
		ahead := offset * times * loop.Direction()
		w.Fills = w.Fills && (ahead < 0 || ahead == 0 && i >= store)
	}
	return w, times*times == 1 && rest.Uniform()
}

// Tile is a window's place in a warp's shared memory.
type Tile struct {
	*Window
	Offset int // of the first row's first place, in bytes
	Width  int // the iterations in a window chunk
	Pitch  int // how many elements apart its rows are
}

// Pitch returns the room that n elements of a size take when each thread has as many in shared
// memory. An odd number of words keeps the threads in different banks.
func Pitch(n, size int) int {
	perWord := max(1, 4/size)
	return ((n+perWord-1)/perWord | 1) * perWord
}

// Tiles places those of a loop's windows that are used in a warp's shared memory. It shows each
// to visit, and returns the bytes. An output takes the tile of an input that an iteration is done with.
func Tiles(loop *ir.Range, windows []Window, used func(arg int) bool, visit func(Tile)) (bytes int) {
	width := lineBytes
	var below, above int
	for i := range windows {
		if used(windows[i].Arg) {
			width = min(width, max(warpSize, lineBytes/windows[i].Var.DType.Size()))
			below, above = max(below, windows[i].Below), max(above, windows[i].Above)
		}
	}
	var offsets [64]int
	var taken uint64
	for i := range windows {
		w := &windows[i]
		if !used(w.Arg) {
			continue
		}
		offsets[i] = bytes
		for j := range windows[:i] {
			if in := &windows[j]; offsets[i] == bytes && used(in.Arg) && taken>>j&1 == 0 && w.canReplace(in, loop) {
				offsets[i], taken = offsets[j], taken|1<<j
			}
		}
		size := w.Var.DType.Size()
		tile := Tile{w, offsets[i] + below*size, width, Pitch(below+width+above, size)}
		visit(tile)
		if offsets[i] == bytes {
			bytes += warpSize * tile.Pitch * size
		}
	}
	return bytes
}

func (w *Window) canReplace(in *Window, loop *ir.Range) bool {
	return w.Fills && !in.Stores && in.Below+in.Above == 0 && in.last <= w.own &&
		w.Var.DType == in.Var.DType && w.Own.Times(loop.Counter) == in.Own.Times(loop.Counter)
}

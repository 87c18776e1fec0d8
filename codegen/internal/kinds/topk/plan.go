package topk

import (
	"fmt"
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// This file plans TopK and BottomK, whose arguments are the rows, the values and the indices.

const (
	keyBytes = 32 << 10 // of a block's shared memory

	// A round has about this many threads before any takes more than smallShare elements.
	enoughThreads = 1 << 17
	smallShare    = 16
	wholeShare    = 64 // up to which one round is quicker than two, however few the rows
	columnMembers = 16 // which leaves a block as many columns, and so whole sectors

	// Sorting more lots than this takes a block longer than it takes to merge what the first round left.
	// A row of 2^27 is the exception, where merging costs up to 5%.
	mostLaterLots = 1024

	// Fewer lots are quicker to rank, and leave more to read again. These match the kernel's each_best and sift.
	fewLots, rereadAtOnce = 64, 4
)

// keySlots returns how many keys a block holds for each of its threads, for elements of some size.
func keySlots(size int) int { return keyBytes / gpu.BlockSize / (2 * max(size, 4)) }

// mostSifted returns the largest k for which a block has room for lots enough that most are no winners.
func mostSifted(size int) int { return keySlots(size) * gpu.BlockSize / 4 }

// vectorLanes returns how many elements of some size one load can take.
func vectorLanes(size int) int { return gpu.VectorBytes / size }

// rowsOf is the device's RowsOf.
type rowsOf struct {
	address   uint64
	inScratch bool
	across    layout.Layout
	stride    int
}

// round is the device's Round, less what all have in common.
type round struct {
	n, chunk                 int
	merges, isColumns        bool
	team, lots, width, share int
}

// topK is the state of planning one.
type topK struct{ rows, k, size int }

// planner's loop runs over the rows.
type planner struct {
	kind.Iterator
	shapes   shapes.Dims
	function kind.Function
	round    int // of the step that is being added
}

func (pl *planner) Resolve(c *kind.Call) error { return pl.shapes.Resolve(c) }

func (pl *planner) OutputLayout(out int) layout.Layout { return pl.shapes.OutputLayout(out) }

func (pl *planner) params() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Round* rounds", kind.TableMemory)
	ps.Pointer("char* scratch", kind.ScratchMemory)
	ps.Int("u32 number", func() int { return pl.round })
	return ps
}

// Plan picks k of the n elements of each row.
func (pl *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	n, k := pl.shapes.Core[0], pl.shapes.Core[1]
	if k > n {
		return fmt.Errorf("%w: k is %d, but the axis has only %d elements", kind.ErrShape, k, n)
	}
	if err := pl.Start(pl.shapes.Shape, pl.shapes.Split()); err != nil || pl.Count == 0 || k == 0 {
		return err
	}
	pl.Coalesce(pl.shapes.Shape, 0)
	p := topK{pl.Count, k, pl.Args[0].Size}
	var args [3]rowsOf
	for i, o := range pl.Operands {
		args[i] = rowsOf{pl.Addresses[i], false, pl.Loop.Layout(i), o.Along.Strides[0]}
	}

	across := intmath.Abs(pl.Loop.Stride(0, 0))
	rounds := []round{p.pick(n, args[0], p.rows > 1 && across != 0 && across < intmath.Abs(args[0].stride))}
	for last := rounds[0]; last.chunk < last.n; rounds = append(rounds, last) {
		if n := p.left(last); 3*k <= mostLaterLots {
			last = p.pick(n, p.scratch(0, n), false)
		} else {
			last = round{n: n, chunk: 2 * min(k, last.chunk), merges: true}
		}
	}

	t, from := kind.TableWriter{Words: plan.Table}, [2]rowsOf{args[0]}
	var halves [2]int // of the scratch memory, which rounds write to in turn
	for i, r := range rounds {
		to := [2]rowsOf{args[1], args[2]}
		if n := p.left(r); i < len(rounds)-1 {
			indices := intmath.RoundUp(p.rows*n*p.size, gpu.VectorBytes)
			if i < len(halves) {
				halves[i] = plan.Scratch
				plan.Scratch += indices + intmath.RoundUp(p.rows*n*8, gpu.VectorBytes)
			}
			to = [2]rowsOf{p.scratch(halves[i%2], n), p.scratch(halves[i%2]+indices, n)}
		}
		t.Axis(p.rows)
		t.Axis(r.n)
		t.Add(k, r.chunk, bit(r.merges), bits.TrailingZeros(uint(max(r.team, 1))), bit(r.isColumns), r.lots, r.width, r.share, len(rounds)-i)
		for _, side := range [...]rowsOf{from[0], from[1], to[0], to[1]} {
			t.Add(int(side.address), bit(side.inScratch))
			t.Walk(side.across, 0, len(side.across.Shape))
			t.Add(side.stride)
		}
		threads := p.rows * r.n
		if !r.merges {
			threads = p.rows * intmath.CeilDiv(r.n, r.chunk) * r.team
		}
		if from = to; gpu.BlocksFor(threads) > gpu.MaxBlocks {
			return kind.TooMany("rows")
		}
		pl.round = i
		plan.Launch(&pl.function, gpu.BlocksFor(threads), gpu.BlockSize)
	}
	plan.Table = t.Finish()
	return nil
}

// left returns how many elements of each row a round leaves.
func (p topK) left(r round) int { return r.n/r.chunk*min(p.k, r.chunk) + min(p.k, r.n%r.chunk) }

func (p topK) scratch(offset, n int) rowsOf {
	return rowsOf{uint64(offset), true, layout.Layout{Shape: []int{p.rows}, Strides: []int{n}}, 1}
}

// pick plans a round that takes rows in any order.
func (p topK) pick(n int, from rowsOf, isColumns bool) round {
	r, slots := round{n: n, isColumns: isColumns, width: 1}, keySlots(p.size)
	if p.k > mostSifted(p.size) || n <= max(4*p.k, slots) {
		r.team = min(gpu.BlockSize, max(intmath.CeilPow2(intmath.CeilDiv(n, slots)), intmath.FloorPow2(min(n/2, enoughThreads/p.rows))))
		r.chunk = min(n, r.team*slots)
		return r
	}

	r.team = intmath.FloorPow2(min(n/smallShare, enoughThreads/p.rows))
	if isColumns {
		r.team = min(max(r.team, intmath.FloorPow2(n/wholeShare)), max(columnMembers, gpu.BlockSize/intmath.CeilPow2(p.rows)))
	} else {
		r.team = max(r.team, intmath.FloorPow2(n/wholeShare))
	}
	r.lots = max(min(gpu.BlockSize, r.team), intmath.CeilPow2(3*p.k))
	r.team = min(gpu.BlockSize, r.lots)
	r.share = slots * r.team / p.k // since all the winners' elements may have to be kept

	slack := 0 // for vectors that start before a chunk
	if lanes := vectorLanes(p.size); from.stride == 1 && n >= r.lots*lanes && r.share >= 2*lanes {
		if r.width = lanes; !from.isAligned(p.size) {
			slack = lanes
		}
	}
	if n+slack > r.lots*min(r.share, wholeShare) {
		r.share = min(r.share, max(smallShare, n*p.rows/enoughThreads))
	}
	chunks := intmath.CeilDiv(n, r.lots*(r.share/r.width*r.width)-slack)
	r.chunk = intmath.RoundUp(intmath.CeilDiv(n, chunks), r.width)
	r.share = intmath.RoundUp(intmath.CeilDiv(r.chunk+slack, r.lots), r.width)
	for r.lots > fewLots && r.lots >= 6*p.k && 2*r.share*p.k <= rereadAtOnce*r.team {
		r.lots, r.share = r.lots/2, 2*r.share
	}
	return r
}

func (r rowsOf) isAligned(size int) bool {
	offsets := int(r.address)
	for axis, n := range r.across.Shape {
		offsets |= min(n-1, 1) * r.across.Strides[axis] * size
	}
	return offsets%gpu.VectorBytes == 0
}

func bit(is bool) int {
	if is {
		return 1
	}
	return 0
}

package plan

import (
	"math/bits"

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

// KeySlots returns how many keys a block holds for each of its threads, for elements of some size.
func KeySlots(size int) int { return keyBytes / Threads / (2 * max(size, 4)) }

// MostSifted returns the largest k for which a block has room for lots enough that most are no winners.
func MostSifted(size int) int { return KeySlots(size) * Threads / 4 }

// VectorLanes returns how many elements of some size one load can take.
func VectorLanes(size int) int { return vectorBytes / size }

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

// PlanTopK plans a call that picks k of the n elements of each row, where the rows are arranged in the shape kept.
func (l *Launch) PlanTopK(kernel *Kernel, kept []int, n, k int, operands []Operand) error {
	l.reset()
	p := topK{layout.Size(kept), k, kernel.Args[0].Size}
	if p.rows == 0 || k == 0 {
		return nil
	}
	for _, o := range operands {
		l.layouts = append(l.layouts, o.Layout)
	}
	l.loop.Coalesce(kept, l.layouts, 0)
	var args [3]rowsOf
	for i, o := range operands {
		args[i] = rowsOf{o.Base + uint64(l.loop.Offsets[i]*kernel.Args[i].Size), false, l.loop.Layout(i), o.Along.Strides[0]}
	}

	across := abs(l.loop.Stride(0, 0))
	rounds := []round{p.pick(n, args[0], p.rows > 1 && across != 0 && across < abs(args[0].stride))}
	for last := rounds[0]; last.chunk < last.n; rounds = append(rounds, last) {
		if n := p.left(last); 3*k <= mostLaterLots {
			last = p.pick(n, p.scratch(0, n), false)
		} else {
			last = round{n: n, chunk: 2 * min(k, last.chunk), merges: true}
		}
	}

	t, from := tableWriter{words: l.Table}, [2]rowsOf{args[0]}
	var halves [2]int // of the scratch memory, which rounds write to in turn
	for i, r := range rounds {
		to := [2]rowsOf{args[1], args[2]}
		if n := p.left(r); i < len(rounds)-1 {
			indices := roundUp(p.rows*n*p.size, vectorBytes)
			if i < len(halves) {
				halves[i] = l.Scratch
				l.Scratch += indices + roundUp(p.rows*n*8, vectorBytes)
			}
			to = [2]rowsOf{p.scratch(halves[i%2], n), p.scratch(halves[i%2]+indices, n)}
		}
		t.words = appendAxis(appendAxis(t.words, p.rows), r.n)
		t.add(k, r.chunk, bit(r.merges), bits.TrailingZeros(uint(max(r.team, 1))), bit(r.isColumns), r.lots, r.width, r.share, len(rounds)-i)
		for _, side := range [...]rowsOf{from[0], from[1], to[0], to[1]} {
			t.add(int(side.address), bit(side.inScratch))
			t.walk(side.across, 0, len(side.across.Shape))
			t.add(side.stride)
		}
		threads := p.rows * r.n
		if !r.merges {
			threads = p.rows * ceilDivide(r.n, r.chunk) * r.team
		}
		if from = to; blocksFor(threads) > maxBlocks {
			return tooMany("rows")
		}
		l.Stages = append(l.Stages, Stage{blocksFor(threads), uint64(i)})
	}
	t.words = append(t.words, t.steps...)
	l.Table, l.Params, l.Blocks = t.words, append(l.Params, 0, 0, 0), l.Stages[0].Blocks
	return nil
}

// left returns how many elements of each row a round leaves.
func (p topK) left(r round) int { return r.n/r.chunk*min(p.k, r.chunk) + min(p.k, r.n%r.chunk) }

func (p topK) scratch(offset, n int) rowsOf {
	return rowsOf{uint64(offset), true, layout.Layout{Shape: []int{p.rows}, Strides: []int{n}}, 1}
}

// pick plans a round that takes rows in any order.
func (p topK) pick(n int, from rowsOf, isColumns bool) round {
	r, slots := round{n: n, isColumns: isColumns, width: 1}, KeySlots(p.size)
	if p.k > MostSifted(p.size) || n <= max(4*p.k, slots) {
		r.team = min(Threads, max(powerOfTwo(ceilDivide(n, slots)), powerOfTwoIn(min(n/2, enoughThreads/p.rows))))
		r.chunk = min(n, r.team*slots)
		return r
	}

	r.team = powerOfTwoIn(min(n/smallShare, enoughThreads/p.rows))
	if isColumns {
		r.team = min(max(r.team, powerOfTwoIn(n/wholeShare)), max(columnMembers, Threads/powerOfTwo(p.rows)))
	} else {
		r.team = max(r.team, powerOfTwoIn(n/wholeShare))
	}
	r.lots = max(min(Threads, r.team), powerOfTwo(3*p.k))
	r.team = min(Threads, r.lots)
	r.share = slots * r.team / p.k // since all the winners' elements may have to be kept

	slack := 0 // for vectors that start before a chunk
	if lanes := VectorLanes(p.size); from.stride == 1 && n >= r.lots*lanes && r.share >= 2*lanes {
		if r.width = lanes; !from.isAligned(p.size) {
			slack = lanes
		}
	}
	if n+slack > r.lots*min(r.share, wholeShare) {
		r.share = min(r.share, max(smallShare, n*p.rows/enoughThreads))
	}
	chunks := ceilDivide(n, r.lots*(r.share/r.width*r.width)-slack)
	r.chunk = roundUp(ceilDivide(n, chunks), r.width)
	r.share = roundUp(ceilDivide(r.chunk+slack, r.lots), r.width)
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
	return offsets%vectorBytes == 0
}

func bit(is bool) int {
	if is {
		return 1
	}
	return 0
}

func roundUp(n, multiple int) int { return ceilDivide(n, multiple) * multiple }

package plan

import (
	"math"
	"math/bits"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// Index is an operand that picks places along one axis of a target.
type Index struct {
	Operand
	Size   int // of an element, in bytes
	Signed bool
}

// Stage is one of several launches of a kernel, which differ in one parameter.
type Stage struct {
	Blocks int
	Word   uint64
}

// The steps of at.cu.tmpl.
const (
	makeKeys = iota
	countDigits
	sumGroups
	scanGroups
	moveKeys
	applyRuns
)

// DigitBits is how much of a key one pass of the sort orders.
const DigitBits = 4

const (
	// A thread sorts at least this many keys, so that its counts are a small part of its work.
	leastChunk = 64
	// With more threads, the ends of all their runs would not stay in the L2 cache.
	mostSorters = 1 << 16
)

// PlanAt plans a call that updates the places which indices pick, along the first axes of
// the lead operand. The shape is that of the indices, and then of the lead's other axes.
func (l *Launch) PlanAt(k *Kernel, shape []int, operands []Operand, indices []Index) error {
	l.reset()
	target := operands[k.Lead].Layout
	indexed := layout.Layout{Shape: target.Shape[:len(indices)], Strides: target.Strides[:len(indices)]}
	split := len(shape) - (len(target.Shape) - len(indices))
	count, inner, places := layout.Size(shape[:split]), layout.Size(shape[split:]), layout.Size(indexed.Shape)
	if count == 0 {
		return nil
	}
	// A key is a place, or places itself for a bad index, and then a position among the indices.
	placeBits, positionBits := bits.Len(uint(places)), bits.Len(uint(count-1))
	if placeBits+positionBits > 63 || blocksFor(count*max(inner, 1)) > maxBlocks {
		return tooMany("indices")
	}

	chunk := max(leastChunk, ceilDivide(count, mostSorters))
	sorters := ceilDivide(count, chunk)
	counts := sorters << DigitBits
	group := int(math.Sqrt(float64(counts))) / 4 // a thread scans a group, after summing those before it, which is cheaper
	groups := ceilDivide(counts, group)
	l.Scratch = 8 * (2*count + counts + groups)

	t := tableWriter{words: l.Table}
	t.add(count, places, positionBits, chunk, sorters, group, len(indices))
	t.words = appendAxis(t.words, inner)
	for i, o := range operands {
		t.operand(o, k.Args[i].Size)
		if k.IsTarget(i) {
			t.walk(indexed, 0, len(indices))
			t.walk(*target, len(indices), len(target.Shape))
			continue
		}
		stretched, _ := o.Layout.BroadcastTo(shape) // the caller has checked
		t.walk(stretched, 0, split)
		t.walk(stretched, split, len(shape))
	}
	for axis, index := range indices {
		stretched, _ := index.Layout.BroadcastTo(shape[:split])
		t.operand(index.Operand, index.Size)
		t.walk(stretched, 0, split)
		if index.Signed {
			index.Size = -index.Size
		}
		t.add(index.Size, target.Shape[axis])
	}
	t.words = append(t.words, t.steps...)
	l.Table, l.Params = t.words, append(l.Params, 0, 0, 0, 0)

	passes := 0
	stage := func(step, threads int) {
		if threads > 0 {
			l.Stages = append(l.Stages, Stage{blocksFor(threads), uint64(step) | uint64(passes)<<8})
		}
	}
	stage(makeKeys, count)
	for ; passes*DigitBits < placeBits && count > 1; passes++ {
		stage(countDigits, sorters)
		stage(sumGroups, groups)
		stage(scanGroups, groups)
		stage(moveKeys, sorters)
	}
	stage(applyRuns, count*inner)
	l.Blocks = l.Stages[0].Blocks
	return nil
}

// IsTarget reports whether an argument is the array that At updates, as its input or its output.
func (k *Kernel) IsTarget(arg int) bool { return k.At && (arg == k.Lead || arg == k.Target) }

// Batch returns how many updates of one place have their operands loaded together. The
// body is copied for each.
func (k *Kernel) Batch() int { return max(1, min(16, maxInlinedOps/8/max(k.Weight, len(k.Args)))) }

func ceilDivide(a, b int) int { return (a + b - 1) / b }

func blocksFor(threads int) int { return ceilDivide(threads, Threads) }

// tableWriter lays out the Table of at.cu.tmpl, and then the steps of all its walks.
type tableWriter struct{ words, steps []uint64 }

func (t *tableWriter) add(values ...int) {
	for _, v := range values {
		t.words = append(t.words, uint64(v))
	}
}

func (t *tableWriter) operand(o Operand, size int) {
	t.words = appendOperand(t.words, o, o.Base+uint64(o.Layout.Offset*size))
}

// walk adds a Walk over some of l's axes, in C order.
func (t *tableWriter) walk(l layout.Layout, from, to int) {
	var sizes, strides []int
	for axis := to - 1; axis >= from; axis-- {
		switch size, last := l.Shape[axis], len(sizes)-1; {
		case size <= 1:
		case last >= 0 && l.Strides[axis] == strides[last]*sizes[last]:
			sizes[last] *= size
		default:
			sizes, strides = append(sizes, size), append(strides, l.Strides[axis])
		}
	}
	slowest := len(sizes) - 1
	if slowest < 0 {
		t.add(0, 0)
		return
	}
	t.add(len(t.steps)/stepWords|slowest<<32, strides[slowest])
	for i, size := range sizes[:slowest] {
		t.steps = append(appendAxis(t.steps, size), uint64(strides[i]))
	}
}

const stepWords = 4

package scatter

import (
	"math"
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// The steps of scatter.cu.tmpl.
const (
	makeKeys = iota
	countDigits
	sumGroups
	scanGroups
	moveKeys
	applyRuns
)

// digitBits is how much of a key one pass of the sort orders.
const digitBits = 4

const (
	// A thread sorts at least this many keys, so that its counts are a small part of its work.
	leastChunk = 64
	// With more threads, the ends of all their runs would not stay in the L2 cache.
	mostSorters = 1 << 16
)

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	shape, indices := p.shapes.Shape, p.indices()
	if err := p.Start(shape, p.shapes.Call.Operands); err != nil {
		return err
	}
	target := &p.Operands[p.Lead].Layout
	split := len(shape) - (len(target.Shape) - len(indices)) // the indices' axes come first
	count, inner := layout.Size(shape[:split]), layout.Size(shape[split:])
	places := layout.Size(target.Shape[:len(indices)])
	if count == 0 {
		return nil
	}
	// A key is a place, or places itself for a bad index, and then a position among the indices.
	placeBits, positionBits := bits.Len(uint(places)), bits.Len(uint(count-1))
	if placeBits+positionBits > 63 || gpu.BlocksFor(count*max(inner, 1)) > gpu.MaxBlocks {
		return kind.TooMany("indices")
	}

	chunk := max(leastChunk, intmath.CeilDiv(count, mostSorters))
	sorters := intmath.CeilDiv(count, chunk)
	counts := sorters << digitBits
	group := int(math.Sqrt(float64(counts))) / 4 // a thread scans a group, after summing those before it, which is cheaper
	groups := intmath.CeilDiv(counts, group)
	plan.Scratch = 8 * (2*count + counts + groups)

	t := kind.TableWriter{Words: plan.Table}
	t.Add(count, places, positionBits, chunk, sorters, group, len(indices))
	t.Axis(inner)
	for i := range p.Operands {
		o := &p.Operands[i]
		t.Operand(o, o.Base+uint64(o.Layout.Offset*p.Args[i].Size))
		if p.isTarget(i) {
			t.Walk(*target, 0, len(indices))
			t.Walk(*target, len(indices), len(target.Shape))
			continue
		}
		stretched, _ := o.Layout.BroadcastTo(shape) // Resolve has checked
		t.Walk(stretched, 0, split)
		t.Walk(stretched, split, len(shape))
	}
	for axis := range indices {
		index := &indices[axis]
		stretched, _ := index.Layout.BroadcastTo(shape[:split])
		size := index.DType.Size()
		t.Operand(index, index.Base+uint64(index.Layout.Offset*size))
		t.Walk(stretched, 0, split)
		if index.DType.Kind() == dtype.Signed {
			size = -size
		}
		t.Add(size, target.Shape[axis])
	}
	plan.Table = t.Finish()

	passes := 0
	launch := func(step, threads int) {
		if threads > 0 {
			p.stage = step | passes<<8
			plan.Launch(&p.function, gpu.BlocksFor(threads), gpu.BlockSize)
		}
	}
	launch(makeKeys, count)
	for ; passes*digitBits < placeBits && count > 1; passes++ {
		launch(countDigits, sorters)
		launch(sumGroups, groups)
		launch(scanGroups, groups)
		launch(moveKeys, sorters)
	}
	launch(applyRuns, count*inner)
	return nil
}

func (p *planner) params() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	ps.Pointer("u64* scratch", kind.ScratchMemory)
	ps.Int("u32 stage", func() int { return p.stage })
	p.AddStatus(ps)
	return ps
}

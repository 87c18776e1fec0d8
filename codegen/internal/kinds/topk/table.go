package topk

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// appendTable lays out a Round of topk.cu.tmpl for each round.
func (p *planner) appendTable(words []uint64) []uint64 {
	t := kind.TableWriter{Words: words}
	for i, r := range p.rounds {
		t.Axis(p.rows)
		t.Axis(r.n)
		t.Add(p.k, r.chunk, bit(r.merges), bits.TrailingZeros(uint(max(r.group, 1))), bit(r.isColumns))
		t.Add(r.buckets, r.vec, r.bucketSize, len(p.rounds)-i)
		for _, b := range [...]buffer{r.from.values, r.from.indices, r.to.values, r.to.indices} {
			var rows layout.Layout
			if b.isOperand {
				rows = p.Loop.Layout(b.arg)
			} else if b.inScratch {
				rows = layout.Layout{Shape: []int{p.rows}, Strides: []int{b.rowLength}}
			}
			t.Add(int(b.address), bit(b.inScratch))
			t.Walk(rows, 0, len(rows.Shape))
			t.Add(b.stride)
		}
	}
	return t.Finish()
}

func bit(is bool) int {
	if is {
		return 1
	}
	return 0
}

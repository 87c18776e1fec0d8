package scatter

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
)

// appendTable lays out the Table of scatter.cu.tmpl.
func (p *planner) appendTable(words []uint64) []uint64 {
	shape, indices := p.shapes.Shape, p.indices()
	target := p.Operands[p.Lead].Layout
	t := kind.TableWriter{Words: words}
	t.Add(p.positions, p.places, p.positionBits, p.sort.chunk, p.sort.sorters, p.sort.segment, len(indices))
	t.Axis(p.placeSize)
	for i := range p.Operands {
		o := &p.Operands[i]
		t.Operand(o, o.Base+uint64(o.Layout.Offset*p.Args[i].Size))
		if p.program.isTarget(i) {
			t.Walk(target, 0, len(indices))
			t.Walk(target, len(indices), len(target.Shape))
			continue
		}
		stretched, _ := o.Layout.BroadcastTo(shape) // Resolve has checked
		t.Walk(stretched, 0, p.indexRank)
		t.Walk(stretched, p.indexRank, len(shape))
	}
	for axis := range indices {
		index := &indices[axis]
		stretched, _ := index.Layout.BroadcastTo(shape[:p.indexRank])
		size := index.DType.Size()
		t.Operand(index, index.Base+uint64(index.Layout.Offset*size))
		t.Walk(stretched, 0, p.indexRank)
		if index.DType.Kind() == dtype.Signed {
			size = -size
		}
		t.Add(size, target.Shape[axis])
	}
	return t.Finish()
}

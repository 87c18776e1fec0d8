package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// genericVariant describes the kernel that is right for any layout, which it reads from a table.
func (p *program) genericVariant() directVariant {
	v := directVariant{traits: traits{Wide: true, Columns: true, Unroll: uint8(min(8, p.maxItems))}, Vec: 1, Cores: 1}
	for i := range p.Args {
		v.Access[i] = Strided
	}
	v.Scope = p.widestScope(&v)
	v.Split = v.Scope != kind.ThreadScope
	return v
}

// planGeneric takes how many segments ReduceAt cuts the core dimension into, or 1.
func (p *directPlanner) planGeneric(plan *kind.Plan, segments int) error {
	p.variant = p.prog.genericVariant()
	p.arrange(intmath.CeilDiv(p.n, segments))
	plan.Table = p.appendTable(plan.Table, segments)
	return p.addLaunches(plan, &p.generic)
}

func (p *directPlanner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	ps.Pointer("char* memory", kind.ScratchMemory)
	ps.Word("u32 word", func() uint64 { return p.config })
	p.AddStatus(ps)
	return ps
}

// appendTable lays out the skeleton's Table.
func (p *directPlanner) appendTable(words []uint64, segments int) []uint64 {
	position := p.position()
	t := kind.TableWriter{Words: words}
	t.Add(p.Count, p.n, p.iters, p.chunks, p.blocksPerChunk(p.group), p.Loop.Offsets[position]+p.along.Offsets[position])
	t.Add(segments, p.indexStride())
	for i := range position + 1 {
		if i < position {
			t.Operand(&p.Operands[i], p.Addresses[i])
		} else {
			t.Operand(&kind.Operand{}, 0)
		}
		for _, loop := range [...]*layout.Loop{&p.Loop, &p.along} {
			t.Walk(loop.Layout(i), 0, len(loop.Shape))
		}
	}
	return t.Finish()
}

// indexStride returns that of ReduceAt's indices, or 0 if there are not several.
func (p *problem) indexStride() int {
	indices := &p.Operands[p.prog.indices].Layout
	axis := slices.IndexFunc(indices.Shape, func(size int) bool { return size > 1 })
	if !p.prog.isReduceAt() || axis < 0 {
		return 0
	}
	return indices.Strides[axis]
}

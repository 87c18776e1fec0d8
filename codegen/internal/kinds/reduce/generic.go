package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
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
	p.segments = segments
	plan.WriteTable(p.table())
	return p.addLaunches(plan, &p.generic)
}

func (p *directPlanner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	if v := p.prog.genericVariant(); v.Split {
		p.addConfig(ps)
		if len(p.schedule.Steps) > 0 {
			addScratch(ps)
		}
	}
	p.AddStatus(ps)
	return ps
}

func (p *directPlanner) newTable() *kind.Table {
	position := p.position()
	t := kind.NewTable("Table")
	t.Int("u64 count", func() int { return p.Count })
	t.Int("u64 n", func() int { return p.n })
	t.Int("u64 iters", func() int { return p.iters })
	t.Int("u64 chunks", func() int { return p.chunks })
	t.Int("u64 blocks_per_chunk", func() int { return p.blocksPerChunk(p.group) })
	t.Int("i64 position_first", func() int { return p.Loop.Offsets[position] + p.along.Offsets[position] })
	t.Int("u64 segments", func() int { return p.segments })
	t.Comment("for ReduceAt, how many indices there are")
	t.Int("i64 index_stride", p.indexStride)
	t.Array("TableArg", "args", position+1, func(arg *kind.Record, i int) {
		if i < position {
			p.AddOperand(arg, "operand", i)
		} else {
			arg.Operand("operand", func() (scalar [2]uint64, address uint64) { return scalar, 0 })
		}
		arg.OffsetCalc("across", func(o *kind.OffsetCalc) { o.AddLoop(&p.Loop, i) })
		arg.OffsetCalc("along", func(o *kind.OffsetCalc) { o.AddLoop(&p.along, i) })
	})
	t.Comment("the last is the position; the OffsetCalcAxis records follow")
	return t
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

package scatter

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

func (p *planner) newTable() *kind.Table {
	indexedAxes := func() int { return len(p.indices()) }
	t := kind.NewTable("Table")
	t.Int("u64 positions", func() int { return p.positions })
	t.Int("u64 places", func() int { return p.places })
	t.Int("u64 indexed_axes", indexedAxes)
	t.Comment("an Index for each follows the table, and then the OffsetCalcAxis records")
	t.FastDivmod("place_size", func() int { return p.placeSize })
	t.Array("TableArg", "args", len(p.Args), p.declareArg)
	t.Follow("Index", indexedAxes, p.declareIndex)
	return t
}

func (p *planner) declareArg(r *kind.Record, arg int) {
	// axes returns the argument's layout, the shape that it broadcasts to, and the first axis within a place.
	axes := func() (*layout.Layout, []int, int) {
		if p.program.isTarget(arg) {
			return &p.Operands[p.Lead].Layout, p.targetShape(), len(p.indices())
		}
		return &p.Operands[arg].Layout, p.shapes.Shape, p.indexRank
	}
	r.Operand("operand", func() ([2]uint64, uint64) { return locate(&p.Operands[arg], p.Args[arg].Size) })
	r.OffsetCalc("outer", func(o *kind.OffsetCalc) {
		l, shape, split := axes()
		addAxes(o, l, shape, 0, split)
	})
	r.Comment("over the target's places, or else over the positions")
	r.OffsetCalc("inner", func(o *kind.OffsetCalc) {
		l, shape, split := axes()
		addAxes(o, l, shape, split, len(shape))
	})
	r.Comment("within a place")
}

func (p *planner) declareIndex(r *kind.Record, axis func() int) {
	index := func() *kind.Operand { return &p.indices()[axis()] }
	r.Operand("operand", func() ([2]uint64, uint64) { return locate(index(), index().DType.Size()) })
	r.OffsetCalc("positions", func(o *kind.OffsetCalc) {
		addAxes(o, &index().Layout, p.shapes.Shape[:p.indexRank], 0, p.indexRank)
	})
	r.Int("i64 bytes", func() int {
		t := index().DType
		if t.Kind() == dtype.Signed {
			return -t.Size()
		}
		return t.Size()
	})
	r.Comment("of an element; negative for a signed type")
	r.Int("u64 size", func() int { return p.targetShape()[axis()] })
	r.Comment("of the axis")
}

// locate returns a scalar's bits, or the address of an array's first element, given the size of one.
func locate(o *kind.Operand, size int) (scalar [2]uint64, address uint64) {
	return o.Bits, o.Base + uint64(o.Layout.Offset*size)
}

// addAxes adds a range of a shape's axes, with the strides that l has when it is broadcast to that shape.
func addAxes(o *kind.OffsetCalc, l *layout.Layout, shape []int, from, to int) {
	for axis := to - 1; axis >= from; axis-- {
		o.AddAxis(shape[axis], l.StrideAlong(axis, len(shape)))
	}
}

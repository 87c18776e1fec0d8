package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

func (p *planner) planGeneric(plan *kind.Plan) (function *kind.Function, blocks int) {
	plan.WriteTable(p.table())
	return &p.generic, gpu.BlocksFor(p.Count)
}

func (p *planner) newTable() *kind.Table {
	rank := func() int { return len(p.Loop.Shape) }
	t := kind.NewTable("Table")
	t.Int("u64 n", func() int { return p.Count })
	t.Int("u64 rank", rank)
	t.Comment("a LoopAxis for each axis follows the table, from the fastest")
	t.Array("TableArg", "args", len(p.Args), func(arg *kind.Record, i int) { p.AddOperand(arg, "operand", i) })
	t.Follow("LoopAxis", rank, func(r *kind.Record, axis func() int) {
		r.FastDivmod("divisor", func() int { return p.Loop.Shape[axis()] })
		r.Ints("i64 stride", len(p.Args), func(i int) int { return p.Loop.Stride(axis(), i) })
	})
	return t
}

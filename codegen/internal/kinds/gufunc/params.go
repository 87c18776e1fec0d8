package gufunc

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// As in NumPy, a step goes from one core to the next, along an axis of the loop. A stride is inside a core.
func stepName(stem string, axis int) string   { return fmt.Sprint(stem, "_step", axis) }
func strideName(stem string, axis int) string { return fmt.Sprint(stem, "_stride", axis) }
func dimName(dim int) string                  { return fmt.Sprint("dim", dim) }

func (p *planner) params(v variant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("index_t count", func() int { return p.Count })
	if v.Split {
		ps.Pointer("char* scratch", kind.ScratchMemory)
		ps.Word("u32 config", func() uint64 { return p.config })
		ps.Int("index_t max_blocks", func() int { return p.blocksPerCore })
	}
	for _, dim := range p.usedDims(&v) {
		if !v.isConstant(dim) {
			ps.Int("i64 "+dimName(dim), func() int { return int(p.dims[dim]) })
		}
	}
	ps.NewLine()
	for axis := range int(v.Rank) - 1 {
		ps.Divisor(axis, true, func() int { return p.Loop.Shape[axis] })
	}
	for i := range p.Args {
		p.addOperandParams(ps, i, &v)
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

func (p *planner) addOperandParams(ps *kind.Params, i int, v *variant) {
	arg, access := &p.Args[i], v.Access[i]
	p.AddArg(ps, i, kind.ArgParams{Scalar: access == Scalar, Restrict: !arg.Out})
	if access == Scalar && !arg.IsCoordinate {
		return
	}
	for axis := range access.steps(int(v.Rank)) {
		ps.Int("offset_t "+stepName(arg.Stem, axis), func() int { return p.Loop.Stride(axis, i) })
	}
	if array := p.loops.Arrays[i]; array != nil {
		for axis := range access.strides(len(array.Shape)) {
			ps.Int("offset_t "+strideName(arg.Stem, axis), func() int { return p.Operands[i].Along.Strides[axis] })
		}
	}
}

// usedDims lists the dimensions whose sizes a variant's body needs.
func (p *planner) usedDims(v *variant) (dims []int) {
	isUsed := map[*ir.Var]bool{}
	ir.Variables(p.Body.Body, func(used *ir.Var) { isUsed[used] = true })
	var ofWindows ir.DimSet
	for i, array := range p.loops.Arrays {
		if v.isWindowed(i) {
			ofWindows |= array.Shape[0].Dims()
		}
	}
	for dim, symbol := range p.loops.Dims {
		if isUsed[symbol.Var] || ofWindows.Has(dim) {
			dims = append(dims, dim)
		}
	}
	return dims
}

// tableRanks returns how many dimensions the table has room for, and how many
// strides for each operand. Both are even, which keeps it free of padding.
func tableRanks(body *loops.Body) (dims, strides int) {
	for _, array := range body.Arrays {
		if array != nil {
			strides = max(strides, len(array.Shape))
		}
	}
	return len(body.Dims)/2*2 + 2, (strides + 1) / 2 * 2
}

func (p *planner) newTable() *kind.Table {
	dims, strides := tableRanks(p.loops)
	t := kind.NewTable("Table")
	t.Int("u64 count", func() int { return p.Count })
	t.Int("u64 group_threads", func() int { return p.groupThreads })
	t.Ints("i64 dims", dims, func(dim int) int { return atOrZero(p.dims, dim) })
	t.Array("TableArg", "args", len(p.Args), func(arg *kind.Record, i int) {
		p.AddOperand(arg, "operand", i)
		arg.OffsetCalc("across", func(o *kind.OffsetCalc) { o.AddLoop(&p.Loop, i) })
		arg.Ints("i64 strides", strides, func(axis int) int { return atOrZero(p.Operands[i].Along.Strides, axis) })
	})
	t.Comment("the OffsetCalcAxis records follow")
	return t
}

func atOrZero[T int | int64](list []T, i int) int {
	if i >= len(list) {
		return 0
	}
	return int(list[i])
}

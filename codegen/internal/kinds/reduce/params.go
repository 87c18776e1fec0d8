package reduce

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// params lists those of a tuned variant. The axes along a core are numbered after those over the cores.
func (p *planner) params(v variant) *kind.Params {
	ps, across, rank := &kind.Params{}, int(v.Rank), int(v.Rank+v.CoreRank)
	locate := func(axis int) (*layout.Loop, int) {
		if axis < across {
			return &p.Loop, axis
		}
		return &p.along, axis - across
	}
	stridesOf := func(operand int) func(axis int) int {
		return func(axis int) int {
			loop, axis := locate(axis)
			return loop.Stride(axis, operand)
		}
	}

	p.addCoreParams(ps, func() int { return p.Count }, func() int { return p.groups(&v, p.team) }, p.ahead)
	ps.NewLine()
	for axis := range rank - 1 {
		if loop, own := locate(axis); axis != across-1 {
			ps.Divisor(axis, v.Wide, func() int { return loop.Shape[own] })
		}
	}
	for i, arg := range p.Args {
		how := kind.ArgParams{Scalar: v.Access[i] == Scalar, Strides: across, Stride: stridesOf(i)}
		if arg.Array {
			how.Strides = rank
		}
		p.AddArg(ps, i, how)
	}
	p.addPositionParams(ps, across, rank, stridesOf(len(p.Args)))
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

// addCoreParams adds those that every tuned variant starts with.
func (p *planner) addCoreParams(ps *kind.Params, count, groups, ahead func() int) {
	ps.NewLine()
	ps.Int("index_t count", count)
	ps.Pointer("char* memory", kind.ScratchMemory)
	ps.Word("u32 word", func() uint64 { return p.config })
	ps.Int("index_t n", func() int { return p.n })
	ps.Int("index_t turns", func() int { return p.turns })
	ps.Int("index_t chunks", func() int { return p.chunks })
	ps.Int("index_t groups", groups)
	ps.Int("index_t ahead", ahead)
}

// addPositionParams is for a body that reads the position. No argument's stem ends in
// an underscore, so none can clash with these.
func (p *planner) addPositionParams(ps *kind.Params, firstAxis, rank int, stride func(axis int) int) {
	if !p.passes.Position {
		return
	}
	ps.NewLine()
	ps.Int("offset_t position__first", func() int { return p.along.Offsets[len(p.Args)] })
	for axis := firstAxis; axis < rank; axis++ {
		ps.Int(fmt.Sprint("offset_t position__stride", axis), func() int { return stride(axis) })
	}
}

func (p *planner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	ps.Pointer("char* memory", kind.ScratchMemory)
	ps.Word("u32 word", func() uint64 { return p.config })
	p.AddStatus(ps)
	return ps
}

// appendTable lays out the Table of core.cu.tmpl.
func (p *planner) appendTable(words []uint64, v *variant, runs int) []uint64 {
	position := len(p.Operands)
	t := kind.TableWriter{Words: words}
	t.Add(p.Count, p.n, p.turns, p.chunks, p.groups(v, p.team), p.Loop.Offsets[position]+p.along.Offsets[position])
	t.Add(runs, p.indexStride())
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
func (p *planner) indexStride() int {
	indices := &p.Operands[p.indices].Layout
	axis := slices.IndexFunc(indices.Shape, func(size int) bool { return size > 1 })
	if p.indices == 0 || axis < 0 {
		return 0
	}
	return indices.Strides[axis]
}

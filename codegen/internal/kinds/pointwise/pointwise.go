// Package pointwise is the kind of kernel whose body takes one element of each operand, as a ufunc does.
package pointwise

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind takes the kernels that have no core dimension.
var Kind = kind.Kind{
	Name:  "pointwise",
	Takes: func(k *check.Kernel, _ kind.CheckOptions) bool { return !k.HasCore() },
	Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
		checked, err := kind.Check(k, operands, options)
		return &program{checked}, err
	},
}

type program struct{ *kind.Checked }

func (p *program) InPlace(_, _ int, in, out layout.Layout) bool { return layout.InStep(in, out) }

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}}
	pl.shapes.Kernel = p.Kernel
	pl.tiles = tile.NewPlanner(&pl.Iterator, pl)
	pl.generic = kind.Function{Variant: kind.Generic{}, Params: pl.genericParams()}
	return pl
}

type planner struct {
	kind.Iterator
	shapes shapes.Broadcast
	tiles  *tile.Planner

	vector vectorVariant
	tiled  tiledVariant

	generic         kind.Function
	vectorFunctions kind.Functions[vectorVariant]
	tiledFunctions  kind.Functions[tiledVariant]
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	call, shape := p.shapes.Call, p.shapes.Shape
	if err := p.Start(shape, call.Operands); err != nil || p.Count == 0 {
		return err
	}
	p.Coalesce(shape, p.Lead)

	var function *kind.Function
	var blocks int
	switch rank := len(p.Loop.Shape); {
	case call.Generic || rank > kind.MaxRank || rank > 1 && rank*len(p.Operands) > kind.MaxStrides:
		function, blocks = &p.generic, gpu.BlocksFor(p.Count)
		plan.Table = p.appendTable(plan.Table)
	case p.choose():
		function, blocks = p.tiledFunctions.Of(p.tiled, p.tiledParams), p.tiles.CountTiles(tile.AllAxes)
		p.tiles.Rasterize(0)
		plan.Alignment = p.tiles.Alignment()
	default:
		threads := (p.Count-1)>>bits.TrailingZeros8(p.vector.Vec*p.vector.Unroll) + 1
		function, blocks = p.vectorFunctions.Of(p.vector, p.vectorParams), gpu.BlocksFor(threads)
		plan.Alignment = gpu.VectorBytes
	}
	if blocks > gpu.MaxBlocks {
		return kind.TooMany("elements")
	}
	plan.Launch(function, blocks, gpu.BlockSize)
	return nil
}

func (p *planner) vectorParams(v vectorVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	ps.Int("index_t n", func() int { return p.Count })
	for axis := range int(v.Rank) - 1 {
		ps.Divisor(axis, v.Wide, func() int { return p.Loop.Shape[axis] })
	}
	for i, arg := range p.Args {
		how := kind.ArgParams{Scalar: v.Access[i] == Scalar, Stride: func(axis int) int { return p.Loop.Stride(axis, i) }}
		if v.Access[i].IsView() || arg.IsCoordinate {
			how.Strides = int(v.Rank)
		}
		p.AddArg(ps, i, how)
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

func (p *planner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	p.AddStatus(ps)
	return ps
}

// appendTable lays out the Table of generic.cu.tmpl.
func (p *planner) appendTable(words []uint64) []uint64 {
	t := kind.TableWriter{Words: words}
	t.Add(p.Count, len(p.Loop.Shape))
	for i := range p.Operands {
		t.Operand(&p.Operands[i], p.Addresses[i])
	}
	for axis, size := range p.Loop.Shape {
		t.Axis(size)
		for i := range p.Operands {
			t.Add(p.Loop.Stride(axis, i))
		}
	}
	return t.Finish()
}

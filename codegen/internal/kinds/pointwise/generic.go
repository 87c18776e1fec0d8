package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// planGeneric lays out the Table of generic.cu.tmpl.
func (p *planner) planGeneric(plan *kind.Plan) (function *kind.Function, blocks int) {
	t := kind.TableWriter{Words: plan.Table}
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
	plan.Table = t.Finish()
	return &p.generic, gpu.BlocksFor(p.Count)
}

func (p *planner) genericParams() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	p.AddStatus(ps)
	return ps
}

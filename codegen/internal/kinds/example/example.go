// Package example is the kind that docs/extending.md shows. Only a test adds it to the list.
//
// Its primitive, share, divides each row by its sum. That takes two steps with a kernel
// each: the first leaves the sums in scratch memory, and the second divides by them.
package example

import (
	"embed"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind brings the primitive.
var Kind = kind.Kind{
	Name: "example",
	Primitives: []kind.Primitive{{
		Name:      "share",
		Group:     "Examples",
		Doc:       "each element's share of its row's sum",
		Signature: "x[n] -> out[n]",
		Types:     []dtype.Type{dtype.Float32, dtype.Float64},
		Hint:      "write x / sum(x)",
	}},
	Check: newProgram,
}

type program struct{ *kind.Checked }

func newProgram(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
	if err := k.RefuseMaskAndDType(options); err != nil {
		return nil, err
	}
	t := operands[0].DType
	if t != dtype.Float32 && t != dtype.Float64 {
		return nil, fmt.Errorf("%w: share takes float32 or float64, not %s", kind.ErrType, t)
	}
	checked, err := kind.Declare(k, operands, t, t)
	return program{checked}, err
}

// variant names one of the two kernels. Both are right for any layout.
type variant string

const sum, divide variant = "sum", "divide"

func (v variant) String() string { return string(v) }

func (p program) GenericVariants() []kind.Variant { return []kind.Variant{sum, divide} }

// planner's loop runs over the rows.
type planner struct {
	kind.Iterator
	shapes shapes.Dims
	params kind.Params
	table  *kind.Table
}

func (p program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}}
	pl.shapes.Kernel = p.Kernel

	pl.params.Pointer("const Table* table", kind.TableMemory)
	pl.params.Pointer("T* sums", kind.ScratchMemory)

	pl.table = kind.NewTable("Table")
	pl.table.Int("u64 rows", func() int { return pl.Count })
	pl.table.Int("u64 n", func() int { return pl.shapes.Core[0] })
	pl.table.Array("TableArg", "args", len(p.Args), func(arg *kind.Record, i int) {
		pl.AddOperand(arg, "operand", i)
		arg.OffsetCalc("across", func(o *kind.OffsetCalc) { o.AddLoop(&pl.Loop, i) })
		arg.Int("i64 stride", func() int { return pl.Operands[i].Along.Strides[0] })
	})
	return pl
}

func (p *planner) Resolve(c *kind.Call) error { return p.shapes.Resolve(c) }

func (p *planner) OutputLayout(out int) layout.Layout { return p.shapes.OutputLayout(out) }

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	if err := p.Start(p.shapes.Shape, p.shapes.Split()); err != nil {
		return err
	}
	rows, elements := p.Count, p.Count*p.shapes.Core[0]
	if elements == 0 {
		return nil
	}
	if gpu.BlocksFor(elements) > gpu.MaxBlocks {
		return kind.TooMany("elements")
	}
	p.Coalesce(p.shapes.Shape, 0)

	plan.WriteTable(p.table)
	plan.TakeScratch(rows * p.Args[0].Size)
	plan.Launch(&kind.Function{Variant: sum, Params: &p.params}, gpu.BlocksFor(rows), gpu.BlockSize)
	plan.Launch(&kind.Function{Variant: divide, Params: &p.params}, gpu.BlocksFor(elements), gpu.BlockSize)
	return nil
}

//go:embed example.cu.tmpl
var files embed.FS

var skeleton = emit.NewSkeleton(files, "example.cu.tmpl")

func (p program) Source(v kind.Variant) (string, error) {
	planner := p.newPlanner()
	data := struct {
		kind.Data
		Sums bool
	}{p.NewData(&planner.params, gpu.BlockSize, nil), v == sum}
	data.Table = planner.table
	return p.NewSource().Assemble(skeleton, "", data)
}

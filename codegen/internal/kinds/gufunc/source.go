package gufunc

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

//go:embed gufunc.cu.tmpl
var template string

var skeleton = emit.NewSkeleton(template)

func (p *program) Source(chosen kind.Variant) (string, error) {
	d, source := p.newData(chosen), p.NewSource()
	writer := source.NewGufuncWriter()
	thread := threadBody{writer, p.loops, &d.variant, d.IsGeneric}
	var body emit.Strategy = &thread
	switch {
	case d.Crew != "":
		body = newGroupBody(thread)
	case d.WindowBytes > 0:
		body = &windowedBody{thread}
	}
	return source.Assemble(skeleton, writer.Function(body), d)
}

// gufuncData is what gufunc.cu.tmpl sees.
type gufuncData struct {
	kind.Data
	variant
	Operands  []operandData
	Dims      []string // the value of each
	Crew      string   // how many of a block's threads share a core, or "" if each has its own
	IsGeneric bool

	LastStage, WindowBytes int
}

type operandData struct {
	kind.ArgData
	Rank            int
	Strides         string // along its core
	Elements, Pitch int    // of a core that is staged
}

// InTile reports whether the block moves the operand's cores through shared memory.
func (o operandData) InTile() bool { return o.Is("Staged") || o.Is("Copied") }

// Threads picks between two that are embedded.
func (d *gufuncData) Threads() int { return d.Data.Threads }

// AxesAcross lists the divisors of the loop over the cores.
func (d *gufuncData) AxesAcross() string { return kind.Divisors(0, int(d.Rank)) }

func (d *gufuncData) HasTiles() bool { return slices.ContainsFunc(d.Operands, operandData.InTile) }

// Across spells an operand's Strides over the cores.
func (d *gufuncData) Across(stem string) string {
	across := "across"
	if d.Rank == 1 {
		across = "nullptr"
	}
	strides := emit.Numbered(stem+"_stride%d", 0, int(d.Rank))
	return fmt.Sprintf("offset_of<%d>(core, %s, {%s})", d.Rank, across, strides)
}

func (p *program) newData(chosen kind.Variant) *gufuncData {
	planner, program := p.newPlanner(), p.Body
	v, isTuned := chosen.(variant)
	params := planner.generic.Params
	if isTuned {
		params = planner.params(v)
	} else {
		v = variant{Wide: true, Warps: gpu.BlockSize / gpu.WarpSize}
		for i := range p.Args {
			v.Access[i] = Strided
		}
	}
	d := &gufuncData{variant: v, IsGeneric: !isTuned}
	d.LastStage = len(p.loops.Stages.List) - 1
	d.WindowBytes = v.windowBytes(p.loops)
	d.Data = p.NewData(params, v.Threads(), func(arg int) string { return v.Access[arg].String() })
	d.Table = planner.table
	switch {
	case d.IsGeneric && len(p.loops.Nests) > 0:
		d.Crew = "table->crew"
	case v.Scope != kind.ThreadScope:
		d.Crew = fmt.Sprint(v.Scope.MaxThreads(v.Threads()))
	}
	for dim, size := range v.Sizes[:len(p.loops.Dims)] {
		switch {
		case d.IsGeneric:
			d.Dims = append(d.Dims, fmt.Sprintf("table->dims[%d]", dim))
		case size > 0:
			d.Dims = append(d.Dims, fmt.Sprint(size))
		default:
			d.Dims = append(d.Dims, fmt.Sprint("dim", dim))
		}
	}
	for i, array := range program.Gufunc.Arrays {
		o := operandData{ArgData: d.Args[i]}
		if array != nil {
			d.describeCore(&o, array)
		}
		d.Operands = append(d.Operands, o)
	}
	return d
}

func (d *gufuncData) describeCore(o *operandData, array *ir.Array) {
	o.Rank, o.Elements = len(array.Shape), 1
	strides := make([]string, o.Rank)
	for axis, size := range slices.Backward(array.Shape) {
		switch {
		case d.IsGeneric:
			strides[axis] = fmt.Sprintf("table->args[%d].strides[%d]", o.Number, axis)
		case o.Is("Staged") || axis == o.Rank-1 && (o.Is("Unit") || o.Is("Windowed")):
			strides[axis] = fmt.Sprint(o.Elements)
		default:
			strides[axis] = fmt.Sprint(o.Stem, "_stride", int(d.Rank)+axis)
		}
		o.Elements *= int(d.constant(size))
	}
	o.Strides, o.Pitch = strings.Join(strides, ", "), loops.Pitch(o.Elements, array.Var.DType.Size())
}

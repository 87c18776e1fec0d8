package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// gufuncData is what gufunc.cu.tmpl sees.
type gufuncData struct {
	skeletonData
	Operands  []operandData
	Dims      []string // the value of each
	Crew      string   // how many of a block's threads share a core, or "" if each has its own
	IsGeneric bool

	TableDims, TableStrides int
	LastStage, WindowBytes  int
}

type operandData struct {
	argData
	Number, Rank    int
	Strides         string // along its core
	Elements, Pitch int    // of a core that is staged
}

// InTile reports whether the block moves the operand's cores through shared memory.
func (o operandData) InTile() bool { return o.Access == plan.Staged || o.Access == plan.Copied }

func (d *gufuncData) HasTiles() bool { return slices.ContainsFunc(d.Operands, operandData.InTile) }

// Across spells an operand's Strides over the cores.
func (d *gufuncData) Across(stem string) string {
	across := "across"
	if d.Rank == 1 {
		across = "nullptr"
	}
	return fmt.Sprintf("offset_of<%d>(core, %s, {%s})", d.Rank, across, numbered(stem+"_stride%d", 0, int(d.Rank)))
}

func newGufuncData(program *ir.Program, kernel *plan.Kernel, variant plan.Variant, names *names) *gufuncData {
	d := &gufuncData{IsGeneric: variant.Generic(), LastStage: len(kernel.Loops.Stages.List) - 1, WindowBytes: variant.WindowBytes(kernel)}
	d.TableDims, d.TableStrides = kernel.TableRanks()
	switch {
	case d.IsGeneric && len(kernel.Loops.Sites) > 0:
		d.Crew = "table->crew"
	case variant.Sharing != plan.Alone:
		d.Crew = fmt.Sprint(variant.MostMembers())
	}
	for i := 0; d.IsGeneric && i < len(program.Args); i++ {
		variant.Wide, variant.Access[i] = true, plan.Strided
	}
	d.skeletonData = newSkeletonData(program, kernel, variant, names)
	sizes := constantSizes(program.Gufunc, &variant)
	for dim, size := range sizes {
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
		o := operandData{argData: d.Args[i], Number: i}
		if array != nil {
			d.describeCore(&o, array, sizes)
		}
		d.Operands = append(d.Operands, o)
	}
	return d
}

func constantSizes(g *ir.Gufunc, variant *plan.Variant) []int64 {
	sizes := make([]int64, len(g.Dims))
	for dim := range sizes {
		sizes[dim] = int64(variant.Sizes[dim])
	}
	return sizes
}

func (d *gufuncData) describeCore(o *operandData, array *ir.Array, sizes []int64) {
	o.Rank, o.Elements = len(array.Shape), 1
	strides := make([]string, o.Rank)
	for axis, size := range slices.Backward(array.Shape) {
		switch {
		case d.IsGeneric:
			strides[axis] = fmt.Sprintf("table->args[%d].strides[%d]", o.Number, axis)
		case o.Access == plan.Staged || axis == o.Rank-1 && (o.Access == plan.Unit || o.Access == plan.Windowed):
			strides[axis] = fmt.Sprint(o.Elements)
		default:
			strides[axis] = fmt.Sprint(o.Stem, "_stride", int(d.Rank)+axis)
		}
		o.Elements *= int(size.Value(sizes))
	}
	o.Strides, o.Pitch = strings.Join(strides, ", "), loops.Pitch(o.Elements, array.Var.DType.Size())
}

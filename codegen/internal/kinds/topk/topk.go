// Package topk is the kind of kernel that picks the k largest or smallest elements of each row. It has no body,
// and one variant for each type. It goes in rounds: each cuts the rows into chunks and keeps
// the best k of each, until one chunk is left.
package topk

import (
	"embed"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
)

// Kind brings two primitives.
var Kind = kind.Kind{
	Name:       "topk",
	Primitives: []kind.Primitive{primitive("topk", "largest"), primitive("bottomk", "smallest")},
	Check:      newProgram,
}

func primitive(name, best string) kind.Primitive {
	return kind.Primitive{
		Name:      name,
		Group:     "Picking elements",
		Doc:       "the k " + best + " elements along an axis, in order, and their indices; k is a core dimension",
		Signature: "x[n] -> values[k], indices[k]",
		Types:     slices.DeleteFunc(dtype.All(), func(t dtype.Type) bool { return t.Kind() == dtype.Complex }),
		Hint:      "a body cannot rank: call TopK or BottomK on its result",
	}
}

type program struct{ *kind.Checked }

func newProgram(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
	if err := k.RefuseMaskAndDType(options); err != nil {
		return nil, err
	}
	t := operands[inputArg].DType
	if t.Kind() == dtype.Complex {
		return nil, fmt.Errorf("%w: %s does not rank complex numbers: rank their abs or their real parts",
			kind.ErrType, k.Primitive.Name)
	}
	checked, err := kind.Declare(k, operands, t, t, dtype.Int64)
	return &program{checked}, err
}

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}}
	pl.shapes.Kernel = p.Kernel
	pl.function = kind.Function{Variant: kind.Generic{}, Params: pl.params()}
	pl.table = pl.newTable()
	return pl
}

//go:embed topk.cu.tmpl
var files embed.FS

var skeleton = emit.NewSkeleton(files, "topk.cu.tmpl")

// data is what topk.cu.tmpl sees.
type data struct {
	kind.Data
	Slots, Vec, MaxSelected  int
	FewBuckets, RereadBatch  int
	Bits, Key                string // unsigned C types
	Infinity                 string // its bits, for a float type
	Signed, IsBool, Smallest bool
}

var infinities = map[dtype.Type]string{
	dtype.Float16:  "0x7c00",
	dtype.BFloat16: "0x7f80",
	dtype.Float32:  "0x7f800000",
	dtype.Float64:  "0x7ff0000000000000",
}

func (p *program) Source(kind.Variant) (string, error) {
	t, planner := p.Type(inputArg), p.newPlanner()
	d := data{
		Data:        p.NewData(planner.function.Params, gpu.BlockSize, nil),
		RereadBatch: rereadBatch,
		FewBuckets:  fewBuckets,
		Slots:       slotsPerThread(t.Size()),
		Vec:         vectorLength(t.Size()),
		MaxSelected: maxSelected(t.Size()),
		Bits:        fmt.Sprint("u", 8*t.Size()),
		Key:         fmt.Sprint("u", 8*max(t.Size(), 4)),
		Infinity:    infinities[t],
		Signed:      t.Kind() == dtype.Signed,
		IsBool:      t == dtype.Bool,
		Smallest:    p.Kernel.Primitive.Name == "bottomk",
	}
	d.Table = planner.table
	return p.NewSource().Assemble(skeleton, "", d)
}

package scatter

import (
	"embed"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

//go:embed scatter.cu.tmpl
var files embed.FS

var skeleton = emit.NewSkeleton(files, "scatter.cu.tmpl")

// data is what scatter.cu.tmpl sees.
type data struct {
	kind.Data

	Output  kind.ArgData
	Inputs  []kind.ArgData // all but the target, with any mask
	Located []kind.ArgData // the output and those inputs, in the kernel's order
	Mask    *kind.ArgData

	Place           string // its C type
	FirstIndexFault int
	Batch           int // updates of one place whose operands are loaded together

	isTarget func(arg int) bool
}

// BodyArgs spells the body's arguments. A # in input stands for the argument's stem.
func (d data) BodyArgs(target, input string) string {
	args := make([]string, len(d.Args))
	for i, arg := range d.Args {
		if d.isTarget(i) {
			args[i] = target
		} else {
			args[i] = strings.ReplaceAll(input, "#", arg.Stem)
		}
	}
	return strings.Join(args, ", ")
}

func (p *program) Source(v kind.Variant) (string, error) {
	sort, place := p.sort, "unsigned long long"
	if n, isNarrow := v.(narrow); isNarrow {
		v, sort, place = n.Variant, p.narrowSort, "unsigned int"
	}
	if v != (kind.Generic{}) {
		return sort.Source(v)
	}

	planner := p.newPlanner()
	weight := max(p.Body.Weight, len(p.Args))
	d := data{
		Data:            p.NewData(planner.function.Params, gpu.BlockSize, nil),
		Place:           place,
		FirstIndexFault: p.indexFault,
		Batch:           max(1, min(16, kind.MaxInlinedOps/8/weight)), // since the body is copied for each
		isTarget:        p.isTarget,
	}
	d.Table = planner.table
	d.Output = d.Args[p.Lead]
	if p.Body.Masked {
		d.Mask = &d.Args[len(d.Args)-1]
	}
	for i, arg := range d.Args {
		if !p.isTarget(i) {
			d.Inputs = append(d.Inputs, arg)
		}
		if !p.isTarget(i) || i == p.Lead {
			d.Located = append(d.Located, arg)
		}
	}
	source := p.NewSource()
	return source.Assemble(skeleton, source.ElementBody(), d)
}

// Package scatter is the kind of kernel that updates an array in place at some indices, as NumPy's
// ufunc.at does. It sorts the indices and uses no atomics, so any elementwise body works, and
// float results never vary. Its own kernel reads all layouts and index types from a table. Its others are the sort's.
package scatter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/kinds/order"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind takes the calls that have indices.
var Kind = kind.Kind{
	Name:  "scatter",
	Takes: func(_ *check.Kernel, options kind.CheckOptions) bool { return options.Indexed },
	Check: newProgram,
}

// Target returns the index of the input that is updated: the one that is also the
// output, or else the first. A call gives the output the same operand.
func Target(k *check.Kernel) (int, error) {
	const needs = "updating an array at indices needs "
	first := slices.IndexFunc(k.Args, func(arg check.Arg) bool { return arg.In })
	switch {
	case k.HasCore():
		return 0, errors.New(needs + "an elementwise kernel, and this one has a core dimension")
	case k.UsesIndex:
		return 0, errors.New(needs + "a body with no index(...): pass the indices as an operand too")
	case first < 0 || len(k.Outputs) > 1:
		return 0, errors.New(needs + "a kernel with an input and just one output")
	case k.Args[k.Outputs[0]].In:
		return k.Outputs[0], nil
	}
	return first, nil
}

type program struct {
	*kind.Checked
	sort, narrowSort kind.StageProgram
	target           int // the input that the output is written back to
	indexFault       int // the number of the fault for a bad index on axis 0, which the other axes' follow
}

// narrow is a variant whose places have 32 bits, which halves the sort's time and memory.
type narrow struct{ kind.Variant }

func (v narrow) String() string {
	if v.Variant == (kind.Generic{}) {
		return "narrow"
	}
	return v.Variant.String()
}

func newProgram(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
	target, err := Target(k.Kernel)
	if err != nil {
		return nil, err
	}
	checked, err := kind.Check(k, operands, options)
	if err != nil {
		return nil, err
	}
	p := &program{Checked: checked, target: target}
	p.sort, p.narrowSort = order.Plain(dtype.Uint64, false), order.Plain(dtype.Uint32, false)
	p.Args[p.Lead].In = true // the elements that no index picks stay as they are
	for axis := range layout.MaxRank {
		number := p.AddFault(fmt.Sprintf("an index is out of range for axis %d of the array that At updates", axis))
		p.indexFault = number - axis
	}
	return p, nil
}

// isTarget reports whether an argument is the array that is updated, as the input or the output.
func (p *program) isTarget(arg int) bool { return arg == p.Lead || arg == p.target }

func (p *program) InPlace(in, _ int, inLayout, outLayout layout.Layout) bool {
	return in == p.target && layout.InStep(inLayout, outLayout)
}

func (p *program) GenericVariants() []kind.Variant {
	return append(p.Checked.GenericVariants(), p.sort.GenericVariants()...)
}

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}, program: p}
	pl.sort, pl.narrowSort = p.sort.NewStagePlanner(), p.narrowSort.NewStagePlanner()
	pl.shapes.Kernel = p.Kernel
	pl.function = kind.Function{Variant: kind.Generic{}, Params: pl.params()}
	pl.narrowFunction = kind.Function{Variant: narrow{kind.Generic{}}, Params: pl.function.Params}
	pl.table = pl.newTable()
	return pl
}

// Package gufunc is the kind of kernel whose body is that of a whole core, with loops and
// indices, as a generalized ufunc's is. Package loops says what those loops allow.
package gufunc

import (
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
)

// Kind takes the kernels with core dimensions that do not just take whole rows.
var Kind = kind.Kind{
	Name:  "gufunc",
	Takes: func(k *check.Kernel, _ kind.CheckOptions) bool { return k.Gufunc },
	Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
		checked, err := kind.Check(k, operands, options)
		if err != nil {
			return nil, err
		}
		return newProgram(checked), nil
	},
	Stage: func(checked *kind.Checked) kind.StageProgram { return newProgram(checked) },
}

func newProgram(checked *kind.Checked) *program {
	return &program{checked, loops.Of(&checked.Body.Program)}
}

type program struct {
	*kind.Checked
	loops *loops.Body
}

func (p *program) NewPlanner() kind.Planner { return p.newPlanner() }

func (p *program) NewStagePlanner() kind.StagePlanner { return p.newPlanner() }

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}, loops: p.loops}
	pl.compilable = compilableDims(p.Body)
	pl.shapes = shapes.NewDims(p.Checked)
	pl.generic = kind.Function{Variant: kind.Generic{}, Params: pl.TableParams()}
	pl.table = sync.OnceValue(pl.newTable)
	return pl
}

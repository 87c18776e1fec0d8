// Package reduce is the kind of kernel that takes whole rows, and reduces or scans them. Its body is
// still that of one element, which package passes has cut into the passes that a row needs.
//
// A row is called a core, as in NumPy, and the threads that share one are a group. There are two
// families of variants. In a direct one, threads load vectors from global memory into registers. In a
// tiled one, which is for layouts that have no whole vectors, blocks copy tiles to shared memory first.
// A stage of a longer body may also fold some outputs across its cores, as in the sums of a matrix's columns.
package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kind takes the kernels whose arrays all have one core shape, and are used only whole.
var Kind = kind.Kind{
	Name:  "reduce",
	Takes: func(k *check.Kernel, _ kind.CheckOptions) bool { return k.Rowwise() },
	Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
		checked, err := kind.Check(k, operands, options)
		if err != nil {
			return nil, err
		}
		return newProgram(checked), nil
	},
	Stage: func(checked *kind.Checked) kind.StageProgram { return newProgram(checked) },
}

// program is a checked body, with what planning and rendering need to know of it.
type program struct {
	*kind.Checked
	schedule *passes.Schedule

	arrays       int    // how many arguments have the core dimension, and are no coordinates
	rereads      []bool // for each argument, whether several passes load it
	rereadArrays int    // how many of those there are
	maxItems     int    // elements that a thread may work on at once, as the body is copied for each

	fetches     bool // the body has pointers, which it loads from by itself
	fetchesEach bool // for each element, and not just for each core

	maxStateBytes, allStateBytes int // of the largest step's state, and of them all
	maxScanBytes                 int // of the largest scan's
	elementWork, coreWork        int // the operations, loads and stores for each element in all passes, and for each core

	indices    int // the argument that has ReduceAt's, or 0
	indexFault int // the number of the fault for one that is out of range
}

func newProgram(checked *kind.Checked) *program {
	body := checked.Body
	p := &program{Checked: checked, schedule: body.Passes, indices: body.Core.Indices}
	p.maxItems = min(64, intmath.FloorPow2(2*kind.MaxInlinedOps/max(p.copiedWeight(), len(p.Args))))
	for _, arg := range body.Args {
		isArray := arg.Array && !arg.Coordinate
		isReread := isArray && p.schedule.Readers(arg.Var) > 1
		p.rereads = append(p.rereads, isReread)
		p.fetches = p.fetches || arg.Pointer
		p.fetchesEach = p.fetchesEach || arg.Pointer && p.schedule.Readers(arg.Var) > 0
		if isArray {
			p.arrays++
		}
		if isReread {
			p.rereadArrays++
		}
	}
	p.countWork()
	for _, step := range p.schedule.Steps {
		p.maxStateBytes = max(p.maxStateBytes, step.Bytes)
		p.allStateBytes += step.Bytes
		if step.Folds[0].Scan {
			p.maxScanBytes = max(p.maxScanBytes, step.Bytes)
		}
	}
	if p.isReduceAt() {
		p.indexFault = checked.AddFault("an index of ReduceAt is out of range")
	}
	return p
}

// copiedWeight is that of the code for one item. It allows for a few passes that each repeat all of the body.
func (p *program) copiedWeight() int {
	const usualPasses = 4
	all := 0
	for _, pass := range p.schedule.Passes {
		all += pass.Weight
	}
	return max(p.Body.Weight, all/usualPasses)
}

func (p *program) countWork() {
	for _, pass := range p.schedule.Passes {
		p.elementWork += pass.Weight
	}
	if p.schedule.Finish != nil {
		p.coreWork += p.schedule.Finish.Weight
	}
	for _, arg := range p.Body.Args {
		switch {
		case !arg.Array:
			p.coreWork++
		case arg.Out:
			p.elementWork += p.schedule.Readers(arg.Var) + 1
		default:
			p.elementWork += p.schedule.Readers(arg.Var)
		}
	}
}

// InPlace holds for whole rows, since each element is read before the one in its place is written.
func (p *program) InPlace(in, out int, inLayout, outLayout layout.Layout) bool {
	isRow := func(arg int) bool { return arg >= len(p.Kernel.Args) || p.Args[arg].Array }
	return isRow(in) && isRow(out) && slices.Equal(inLayout.Shape, outLayout.Shape) && layout.InStep(inLayout, outLayout)
}

func (p *program) NewPlanner() kind.Planner { return newPlanner(p) }

func (p *program) NewStagePlanner() kind.StagePlanner { return newPlanner(p) }

// GenericVariants has none for a body that folds across its cores, which runs as several stages instead.
func (p *program) GenericVariants() []kind.Variant {
	if p.foldsAcross() {
		return nil
	}
	return p.Checked.GenericVariants()
}

// foldsAcross reports whether some outputs are folded across the cores, and isAcross whether an argument is one.
func (p *program) foldsAcross() bool     { return len(p.schedule.Across) > 0 }
func (p *program) isAcross(arg int) bool { return p.Body.Args[arg].Across != nil }

// firstAcross returns the first such output, or -1.
func (p *program) firstAcross() int {
	return slices.IndexFunc(p.Body.Args, func(a ir.Arg) bool { return a.Across != nil })
}

func (p *program) isReduceAt() bool { return p.indices > 0 }

func (p *program) isMultiPass() bool { return len(p.schedule.Passes) > 1 }

// needsOrder reports whether the result depends on the order of a core's elements, other than by rounding.
func (p *program) needsOrder() bool { return p.schedule.HasScans || p.schedule.Order != ir.AnyOrder }

// emits reports whether the last pass stores arrays.
func (p *program) emits() bool {
	all := p.schedule.Passes
	return len(all) > 0 && all[len(all)-1].Emit != nil
}

// firstOutputArray returns the first output that has an element for each of a core's, or -1.
func (p *program) firstOutputArray() int {
	return slices.IndexFunc(p.Body.Args, func(a ir.Arg) bool { return a.Out && a.Array && a.Across == nil })
}

// widestElements returns the sizes of the widest that are loaded along a core, and that are stored, or 0 if none is.
func (p *program) widestElements() (loaded, stored int) {
	loaded = 1
	for _, arg := range p.Args {
		if arg.Array && arg.In {
			loaded = max(loaded, arg.Size)
		}
		if arg.Array && arg.Out {
			stored = max(stored, arg.Size)
		}
	}
	return loaded, stored
}

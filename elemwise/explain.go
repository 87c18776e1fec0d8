package elemwise

import (
	"math"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// Explanation says how a call would run. It is for people to read: any release may run it otherwise.
type Explanation struct {
	Kind  string       // of kernel, such as "pointwise" or "reduce"
	Types []dtype.Type // of the arguments, in the order of [Kernel.Args]
	IR    string       // the body with its types, from which the CUDA C is made

	Kernels      []ExplainedKernel // no two the same; the generic ones, if the call has no elements
	Stages       []ExplainedStage  // of a body that has them, each once, in order
	ScratchBytes int               // with the arrays that stages pass on

	// Launches are in order. Where the call waits for a condition, they are those of one way
	// through the body, on which the condition is true twice and then false.
	Launches []ExplainedLaunch
	// Work counts the operations, loads and stores of those launches, roughly.
	Work float64
	// IsCut says that a loop is too long to follow, so that Launches, Work and each stage's Runs fall short.
	IsCut bool
}

// ExplainedKernel is one __global__ function.
type ExplainedKernel struct {
	Variant string // the class of layouts that it is for, as logs name it
	Source  string // its CUDA C
}

// ExplainedLaunch is one launch of Kernels[Kernel].
type ExplainedLaunch struct{ Kernel, Blocks, Threads int }

// Explain returns what [Kernel.CallAll] would do with these operands, which may
// be made with [Placeholder]. It needs no device and no compiler.
func (k *Kernel) Explain(args ...any) (*Explanation, error) {
	c := newCall(k, false)
	defer c.end()
	if err := c.dryRun(args); err != nil {
		return nil, err
	}
	e, err := c.explain()
	if err != nil {
		return nil, err
	}
	e.Kind, e.IR = c.program.Kind(), c.program.IR()
	e.Types = c.program.Types()[:len(k.args)]
	return e, nil
}

// Source returns the CUDA C that [Kernel.CallAll] would run for these operands: that
// of each kernel which [Kernel.Explain] finds, one after another.
func (k *Kernel) Source(args ...any) (string, error) {
	c := newCall(k, false)
	defer c.end()
	if err := c.dryRun(args); err != nil {
		return "", err
	}
	e, err := c.explain()
	if err != nil {
		return "", err
	}
	sources := make([]string, len(e.Kernels))
	for i, kernel := range e.Kernels {
		sources[i] = kernel.Source
	}
	return strings.Join(sources, "\n"), nil
}

// explain describes the plan of a dry run.
func (c *call) explain() (*Explanation, error) {
	e := new(Explanation)
	kernels := kernelList{program: c.program, byVariant: map[codegen.Variant]int{}, bySource: map[string]int{}}
	stages := stageList{program: c.program, byKey: map[string]*ExplainedStage{}}
	var err error
	e.IsCut, err = c.eachPart(func(path int) error {
		launches, err := kernels.launches(c.plan.Steps)
		if err != nil {
			return err
		}
		stages.add(&c.plan, launches, path)
		e.ScratchBytes = max(e.ScratchBytes, scratchBytes(&c.plan))
		if path == 0 {
			e.Launches = append(e.Launches, launches...)
			e.Work += c.plan.Work
		}
		return nil
	})
	if err == nil && len(kernels.list) == 0 {
		err = kernels.add(c.program.GenericVariants()...)
	}
	e.Kernels, e.Stages = kernels.list, stages.finish(e.IsCut)
	return e, err
}

// scratchBytes counts a plan's scratch memory and temporaries, as far as the largest int.
func scratchBytes(plan *codegen.Plan) int {
	bytes := plan.Scratch
	for _, temporary := range plan.Temporaries {
		bytes += min(temporary.Bytes, math.MaxInt-bytes)
	}
	return bytes
}

// kernelList collects the distinct sources of a program's variants. Its maps have places in the list.
type kernelList struct {
	program   *program
	list      []ExplainedKernel
	byVariant map[codegen.Variant]int
	bySource  map[string]int
}

func (kl *kernelList) add(variants ...codegen.Variant) error {
	for _, v := range variants {
		if _, isListed := kl.byVariant[v]; isListed {
			continue
		}
		source, err := kl.program.Source(v)
		if err != nil {
			return err
		}
		if _, isListed := kl.bySource[source]; !isListed {
			kl.bySource[source] = len(kl.list)
			kl.list = append(kl.list, ExplainedKernel{v.String(), source})
		}
		kl.byVariant[v] = kl.bySource[source]
	}
	return nil
}

// launches describes some steps, and adds their variants.
func (kl *kernelList) launches(steps []codegen.Step) ([]ExplainedLaunch, error) {
	launches := make([]ExplainedLaunch, len(steps))
	for i, step := range steps {
		if err := kl.add(step.Variant); err != nil {
			return nil, err
		}
		launches[i] = ExplainedLaunch{kl.byVariant[step.Variant], step.Blocks, step.Threads}
	}
	return launches, nil
}

package elemwise

import (
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// Explanation says how a call would run. It is for people to read: any release may run it otherwise.
type Explanation struct {
	Kind  string       // of kernel, such as "pointwise" or "reduce"
	Types []dtype.Type // of the arguments, in the order of [Kernel.Args]
	IR    string       // the body with its types, from which the CUDA C is made

	Kernels      []ExplainedKernel // the generic ones, if the call has no elements
	Launches     []ExplainedLaunch // in order
	ScratchBytes int
	// Work counts the operations, loads and stores of the launches, roughly. It is 0 where they are not counted.
	Work float64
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
	e := &Explanation{Kind: c.program.Kind(), IR: c.program.IR(), ScratchBytes: c.plan.Scratch, Work: c.plan.Work}
	for _, temporary := range c.plan.Temporaries {
		e.ScratchBytes += temporary.Bytes
	}
	e.Types = c.program.Types()[:len(k.args)]
	variants := c.variants()
	for _, step := range c.plan.Steps {
		launch := ExplainedLaunch{slices.Index(variants, step.Variant), step.Blocks, step.Threads}
		e.Launches = append(e.Launches, launch)
	}
	sources, err := c.sources(variants)
	if err != nil {
		return nil, err
	}
	for i, v := range variants {
		e.Kernels = append(e.Kernels, ExplainedKernel{v.String(), sources[i]})
	}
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
	sources, err := c.sources(c.variants())
	return strings.Join(sources, "\n"), err
}

func (c *call) sources(variants []codegen.Variant) (sources []string, err error) {
	sources = make([]string, len(variants))
	for i, v := range variants {
		if sources[i], err = c.program.Source(v); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// variants lists those of the plan's steps, once each. With no steps, it lists the generic ones.
func (c *call) variants() (list []codegen.Variant) {
	if len(c.plan.Steps) == 0 {
		return c.program.GenericVariants()
	}
	for _, step := range c.plan.Steps {
		if !slices.Contains(list, step.Variant) {
			list = append(list, step.Variant)
		}
	}
	return list
}

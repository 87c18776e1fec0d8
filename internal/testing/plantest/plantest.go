// Package plantest plans calls with no device, so that a test can see their variants, grids and
// scratch memory at any size.
package plantest

import (
	"github.com/gpuelem/gpuelem/codegen"
)

// Call is one that has been planned.
type Call struct {
	codegen.Call
	codegen.Plan
	codegen.Step // the first, if there is any

	Program *codegen.Program
	planner codegen.Planner
}

// New checks and plans a call. It has an operand for each argument and any mask, which is zero for a new output.
func New(k *codegen.Kernel, options codegen.Options, operands ...codegen.Operand) (*Call, error) {
	program, err := k.Check(operands[:len(k.Args())], options.ForCheck(false))
	if err != nil {
		return nil, err
	}
	return Of(k, program, options, operands...)
}

// Of is New for a kernel that has been checked.
func Of(k *codegen.Kernel, p *codegen.Program, options codegen.Options, operands ...codegen.Operand) (*Call, error) {
	c := &Call{Call: codegen.Call{Options: options, Args: k.Args()}, Program: p}
	if options.Masked {
		c.Args = append(c.Args, codegen.Arg{Name: codegen.MaskName, In: true})
	}
	c.planner = c.Program.NewPlanner()
	return c, c.Again(operands...)
}

// Again plans the call for other operands of the same types. It allocates only the layouts of new outputs.
func (c *Call) Again(operands ...codegen.Operand) error {
	c.Operands = append(c.Operands[:0], operands...)
	if err := c.planner.Resolve(&c.Call); err != nil {
		return err
	}
	for i, arg := range c.Args {
		if o := &c.Operands[i]; arg.Out && o.DType == 0 {
			o.Layout = c.planner.OutputLayout(i)
			o.DType = c.Program.Type(i)
		}
	}
	if err := c.planner.Plan(&c.Plan); err != nil {
		return err
	}
	if len(c.Steps) > 0 {
		c.Step = c.Steps[0]
	} else {
		c.Step = codegen.Step{Variant: c.Program.GenericVariants()[0]}
	}
	return nil
}

// Source returns that of the first step, or the generic one if there is none.
func (c *Call) Source() (string, error) { return c.Program.Source(c.Variant) }

// Along returns the options of a call that names some axes.
func Along(axes ...int) codegen.Options {
	return codegen.Options{Axes: codegen.Axes{Given: true, List: codegen.IntsOf(axes...)}}
}

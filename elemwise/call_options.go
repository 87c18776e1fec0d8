package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// bindEntry takes the operands and options of a kernel file's entry.
func (c *call) bindEntry(entry kernelfile.Call) {
	entry.Generic = c.Generic // which no entry has
	c.Options = entry.Options
	for i, arg := range c.Args {
		c.values[i] = entry.Operands[arg.Name]
	}
	c.given.mask = entry.Operands[codegen.MaskName]
	for axis := range entry.Indices {
		c.given.indices = append(c.given.indices, entry.Operands[codegen.IndexName(axis)])
	}
}

// bindOptions adds an argument for each operand that an option brought.
func (c *call) bindOptions() error {
	if err := c.bindInitial(); err != nil {
		return err
	}
	if c.Masked {
		c.addInput(codegen.MaskName, c.given.mask)
	}
	if c.Indices == 0 {
		return nil
	}
	for axis, index := range c.given.indices {
		c.addInput(codegen.IndexName(axis), index)
	}
	return c.bindTarget()
}

func (c *call) addInput(name string, value any) {
	c.Args = append(c.Args, codegen.Arg{Name: name, In: true})
	c.Operands = append(c.Operands, codegen.Operand{})
	c.values = append(c.values, value)
	c.arrays = append(c.arrays, nil)
}

// bindInitial gives the values of Initial to the optional arguments that are for them.
func (c *call) bindInitial() error {
	values, wanted := c.given.initial, c.kernel.initials
	if values == nil {
		return nil
	}
	for _, i := range wanted {
		if c.values[i] != nil {
			return errs.Newf(ErrArgs, "argument %q is given twice", c.Args[i].Name)
		}
	}
	switch {
	case len(wanted) == 0:
		return errs.Newf(ErrArgs, "only Reduce, Sum, Prod, Min and Max take an initial value")
	case len(wanted) != len(values):
		return errs.Newf(ErrArgs, "Initial needs a value for each of the kernel's outputs, which is %d, not %d",
			len(wanted), len(values))
	}
	for place, i := range wanted {
		c.values[i] = values[place]
	}
	return nil
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// bindEntry takes the operands and options of a kernel file's entry.
func (c *call) bindEntry(entry kernelfile.Call) (err error) {
	for i, arg := range c.args {
		c.values[i] = entry.Operands[arg.Name]
	}
	c.mask, c.masked = entry.Operands[kernelfile.MaskName]
	for axis := range entry.Indices {
		c.indices = append(c.indices, entry.Operands[kernelfile.IndexName(axis)])
	}
	c.dtype, c.casting = entry.DType, entry.Casting
	c.order, err = ParseOrder(entry.Order)
	return err
}

// bindOptions adds an argument for each operand that an option brought.
func (c *call) bindOptions() error {
	add := func(name string, value any) {
		c.args, c.values = append(c.args, codegen.Arg{Name: name, In: true}), append(c.values, value)
		c.arrays, c.operands = append(c.arrays, nil), append(c.operands, codegen.Operand{})
	}
	if c.masked {
		add(kernelfile.MaskName, c.mask)
	}
	if c.indices == nil {
		return nil
	}
	for axis, index := range c.indices {
		add(kernelfile.IndexName(axis), index)
	}
	return c.bindTarget()
}

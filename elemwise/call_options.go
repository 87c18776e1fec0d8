package elemwise

import (
	"maps"
	"slices"
	"strings"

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
	c.axes, c.keepDims, c.least = entry.Axes, entry.KeepDims, entry.Shape
	if len(entry.Dims) > 0 { // since sorting even none would allocate
		for _, name := range slices.Sorted(maps.Keys(entry.Dims)) {
			Dim(name, entry.Dims[name]).apply(&c.options)
		}
	}
	c.order, err = ParseOrder(entry.Order)
	return err
}

// bindOptions adds an argument for each operand that an option brought.
func (c *call) bindOptions() error {
	add := func(name string, value any) {
		c.args, c.values = append(c.args, codegen.Arg{Name: name, In: true}), append(c.values, value)
		c.arrays, c.operands = append(c.arrays, nil), append(c.operands, codegen.Operand{})
	}
	if (c.axes.Given || c.keepDims) && !c.kernel.hasCore() {
		return errorf(ErrArgs, `an elementwise kernel takes no axis and no keepdims: declare a core dimension, as in "a[n] -> out", or use Reduce`)
	}
	if c.axes.Given && c.kernel.ufunc == "take" { // where it would not mean what NumPy's does
		return errorf(ErrArgs, "the kernel take picks a matrix's rows, and takes no axis: transpose x, or use Array.Take")
	}
	if len(c.least) > 0 && (c.indices != nil || c.kernel.isReduction()) {
		return errorf(ErrArgs, "At, the folds and the ready reductions take no shape: to repeat an operand, use BroadcastTo")
	}
	if err := c.bindInitial(); err != nil {
		return err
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

// bindInitial gives the values of Initial to the optional arguments that are for them.
func (c *call) bindInitial() error {
	if c.initial == nil {
		return nil
	}
	wanted := 0
	for i, arg := range c.args {
		if !arg.Optional || !strings.HasPrefix(arg.Name, "initial") {
			continue
		}
		if c.values[i] != nil {
			return errorf(ErrArgs, "argument %q is given twice", arg.Name)
		}
		if wanted++; wanted <= len(c.initial) {
			c.values[i] = c.initial[wanted-1]
		}
	}
	switch {
	case wanted == 0:
		return errorf(ErrArgs, "only Reduce, Sum, Prod, Min and Max take an initial value")
	case wanted != len(c.initial):
		return errorf(ErrArgs, "Initial needs a value for each of the kernel's outputs, which is %d, not %d", wanted, len(c.initial))
	}
	return nil
}

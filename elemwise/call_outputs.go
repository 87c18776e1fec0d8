package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// addOutputs allocates the outputs that were not given, or with no device, describes them.
func (c *call) addOutputs() error {
	for _, i := range c.kernel.outputs {
		if c.arrays[i] != nil {
			continue
		}
		if err := c.addOutput(i, c.planner.OutputLayout(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) addOutput(i int, l layout.Layout) error {
	if c.stream == nil {
		c.setArray(i, &Array{dtype: c.program.Type(i), layout: l})
		return nil
	}
	a, err := c.allocate(c.stream, c.program.Type(i), l)
	if err != nil {
		return err
	}
	c.owned = append(c.owned, a)
	c.setArray(i, a)
	return nil
}

// result hands the kernel's i-th output over to the caller.
func (c *call) result(i int) *Array {
	a := c.arrays[c.kernel.outputs[i]]
	if n := slices.Index(c.owned, a); n >= 0 {
		c.owned = slices.Delete(c.owned, n, n+1)
		c.handOver(a)
	}
	return a
}

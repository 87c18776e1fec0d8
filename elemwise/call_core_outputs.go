package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// outputAxes returns those of an output that stand for the core dimension, or where it was.
func (c *call) outputAxes(i, rank int) layout.AxisSet {
	switch {
	case c.args[i].Dims == nil && !c.keepDims:
		return 0
	case c.kernel.hasAxisForEachDim():
		set, _ := c.coreAxes(i, ones[:rank]) // which is checked before or after this
		return set
	case c.axes.All:
		return layout.LastAxes(min(len(c.core), rank), rank)
	}
	set, _ := c.resolve(i, ones[:rank]) // an output that has too few axes is refused for its shape
	return set
}

var ones = slices.Repeat([]int{1}, 2*layout.MaxRank)

// coreOutputShape puts the shape that an output must have in c.whole.
func (c *call) coreOutputShape(i int) {
	core := c.core
	switch {
	case c.kernel.hasAxisForEachDim():
		c.dimsOutputShape(i)
		return
	case c.flat:
		c.whole, c.picked[i] = append(c.whole[:0], layout.Size(core)), 1
		return
	case c.args[i].Dims != nil:
	case c.keepDims:
		core = ones[:len(core)]
	default:
		core = nil
	}
	c.picked[i] = c.outputAxes(i, len(c.shape)+len(core))
	c.whole = c.picked[i].Merge(c.whole[:0], core, c.shape)
}

// checkCoreOutputs lets the outputs that were given widen the call's shape, and then holds them to it.
func (c *call) checkCoreOutputs() error {
	for _, i := range c.kernel.outputs {
		if a := c.arrays[i]; a != nil && !c.kernel.isReduction() {
			c.picked[i] = c.outputAxes(i, len(a.layout.Shape))
			if err := c.broadcastKept(i); err != nil && c.args[i].In {
				return err
			}
		}
	}
	if c.whole = append(c.whole[:0], c.shape...); c.kernel.parsed.TakesRows() {
		c.whole = append(c.whole, c.core...)
	}
	if err := checkBroadcast(c.whole); err != nil {
		return err
	}
	for _, i := range c.kernel.outputs {
		if c.kernel.hasAxisForEachDim() {
			if err := c.checkDimOutput(i); err != nil {
				return err
			}
		}
		if c.arrays[i] == nil {
			continue
		}
		if c.coreOutputShape(i); !slices.Equal(c.arrays[i].layout.Shape, c.whole) {
			return errorf(ErrShape, "output %q has shape %s, but its result has %s",
				c.args[i].Name, layout.Format(c.arrays[i].layout.Shape), layout.Format(c.whole))
		}
	}
	return nil
}

// coreOutputLayout lays a new output out. Under OrderK, the arrays that have its dimensions and as many axes decide.
func (c *call) coreOutputLayout(out int) layout.Layout {
	c.coreOutputShape(out)
	c.inputs, c.ints = c.inputs[:0], c.ints[:0]
	for i, a := range c.arrays {
		if a == nil || !c.args[i].In || !c.isArray(i) || c.isArray(out) && !slices.Equal(c.args[i].Dims, c.args[out].Dims) {
			continue
		}
		l := a.layout
		if c.args[out].Dims == nil && !c.keepDims && c.kernel.method != codegen.ReduceAt {
			l = c.part(l, ^c.picked[i])
		}
		if len(l.Shape) == len(c.whole) {
			c.inputs = append(c.inputs, l)
		}
	}
	return c.outputLayout(c.whole)
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// A loop usually calls a kernel with the same options, on operands of the same types and
// shapes. Checking and planning those again can take as long as a small launch, so such a
// call reuses what the last one left behind: its program, shapes and plan. There are two
// ways to do so. reusePlan follows bind, and so serves any call. fastPath skips bind too.

// planAndRemember plans a call that was given args, and notes it for the next.
func (c *call) planAndRemember(args []any) error {
	if err := c.makePlan(); err != nil {
		return err
	}
	c.last.remember(&c.binding, args, len(c.owned))
	return nil
}

// changesSizes reports whether a call that matches the last has another value for a scalar that a size comes from.
func (c *call) changesSizes() bool {
	for i := range c.last.operands {
		if c.Operands[i].Bits != c.last.operands[i].Bits && c.program.SizesFrom(i) {
			return true
		}
	}
	return false
}

// reusePlan prepares a call that matches the last. It plans again only for another scalar or alignment.
func (c *call) reusePlan(args []any) error {
	if err := c.addOutputsLikeLast(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if c.Operands[i].Bits != c.last.operands[i].Bits || a != nil && !c.last.move(&c.plan, i, a) {
			return c.planAndRemember(args)
		}
	}
	return nil
}

// fastPath makes a call ready to queue if, like the last, it has only operands in order, and they differ
// in no more than their addresses. Otherwise it reports false: every error is the slow path's to find.
func (c *call) fastPath(args []any) bool {
	last, device := &c.last, c.loaded.device
	if len(args) != len(last.inOrder) || len(args) == 0 || c.givesAll != last.givesAll {
		return false
	}
	if device == nil || c.given.on != nil && c.given.on.device != device {
		return false
	}
	for position, i := range last.inOrder {
		was := &last.operands[i]
		a, isArray := args[position].(*Array)
		if !isArray {
			if v, _ := scalar.From(args[position]); v.DType == 0 || v != was.scalar {
				return false
			}
			continue
		}
		if a == nil || a.buffer == nil || a.buffer.device != device {
			return false
		}
		if was.Scalar || a.dtype != was.DType || !was.hasShapeOf(&a.layout) {
			return false
		}
		if !last.move(&c.plan, i, a) || !a.buffer.users.acquire() {
			return false
		}
		c.arrays[i] = a
		c.retained = append(c.retained, a.buffer)
	}
	if c.hasOverlap() || len(c.retained) == 0 && c.given.on == nil {
		return false
	}
	if c.enterPlace() != nil || c.addOutputsLikeLast() != nil {
		return false
	}
	for _, i := range c.kernel.outputs {
		if last.operands[i].isNew && !last.move(&c.plan, i, c.arrays[i]) {
			return false
		}
	}
	return true
}

func (c *call) addOutputsLikeLast() error {
	for _, i := range c.kernel.outputs {
		if was := &c.last.operands[i]; was.isNew {
			if err := c.addOutput(i, was.Layout); err != nil {
				return err
			}
		}
	}
	return nil
}

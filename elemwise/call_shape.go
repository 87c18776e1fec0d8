package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// broadcast finds the shape of the call. Outputs take part, but are never stretched.
func (c *call) broadcast() error {
	stretched := false
	for i, a := range c.arrays {
		if a == nil {
			continue
		}
		if !c.givesAll && c.args[i].In {
			c.inputs = append(c.inputs, a.layout)
		}
		if slices.Equal(c.shape, a.layout.Shape) {
			continue
		}
		stretched = stretched || len(c.shape) > 0
		var ok bool
		if c.shape, ok = layout.Broadcast(c.shape, a.layout.Shape); !ok {
			return c.mismatch(i, func(int) bool { return true })
		}
	}
	if err := c.broadcastLeast(); err != nil {
		return err
	}
	if stretched || len(c.least) > 0 {
		if err := checkBroadcast(c.shape); err != nil {
			return err
		}
	}
	for _, i := range c.kernel.outputs {
		if a := c.arrays[i]; a != nil && !slices.Equal(a.layout.Shape, c.shape) {
			return errorf(ErrShape, "output %q has shape %s, but the operands broadcast to %s",
				c.args[i].Name, layout.Format(a.layout.Shape), layout.Format(c.shape))
		}
	}
	return nil
}

// broadcastLeast widens the call's shape to cover that of the option Shape.
func (c *call) broadcastLeast() error {
	if len(c.least) == 0 {
		return nil
	}
	if err := layout.CheckShape(c.least); err != nil {
		return errorf(ErrShape, "the call's shape is not valid: %w", err)
	}
	if !c.widen(c.least) {
		return errorf(ErrShape, "the call is given the shape %s, which does not broadcast with the operands' %s: from the last axis back, sizes must be equal or 1",
			layout.Format(c.least), layout.Format(c.shape))
	}
	return nil
}

// widen broadcasts the call's shape with another. If it cannot, it leaves the shape as it was, for the error.
func (c *call) widen(shape []int) (ok bool) {
	if c.ints, ok = layout.Broadcast(append(c.ints[:0], c.shape...), shape); ok {
		c.shape = append(c.shape[:0], c.ints...)
	}
	return ok
}

// checkBroadcast holds a shape that operands broadcast to against the limits.
func checkBroadcast(shape []int) error {
	if err := layout.CheckShape(shape); err != nil {
		return errorf(ErrShape, "the operands broadcast too far: %w", err)
	}
	return nil
}

// mismatch names an earlier array, of those that count, that array i does not broadcast with.
func (c *call) mismatch(i int, counts func(int) bool) error {
	shape, other := c.arrays[i].layout.Shape, 0
	for ; other < i; other++ {
		if _, ok := layout.Broadcast(c.arrays[other].Shape(), shape); !ok && counts(other) {
			break
		}
	}
	return errorf(ErrShape, "%q of shape %s and %q of shape %s do not broadcast: from the last axis back, sizes must be equal or 1",
		c.args[other].Name, layout.Format(c.arrays[other].layout.Shape), c.args[i].Name, layout.Format(shape))
}

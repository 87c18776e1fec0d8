package elemwise

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// cores is what a call has besides if its kernel has a core dimension. The call's shape is
// then that of the axes which are kept.
type cores struct {
	core   []int            // see codegen.Call
	picked []layout.AxisSet // each operand's core axes
	flat   bool             // an array output has one axis in the place of them all
	runs   int              // the axis that ReduceAt's indices lie along

	whole []int // a shape that is being worked out
	split []codegen.Operand
	ints  []int // the memory of split's layouts
}

// broadcastCores finds the call's shape and that of a core, and checks the outputs against them.
func (c *call) broadcastCores() error {
	k := c.kernel
	switch {
	case c.keepDims && (k.method == codegen.ReduceAt || !slices.ContainsFunc(k.args, func(arg codegen.Arg) bool { return arg.Out && arg.Dims == nil })):
		return errorf(ErrArgs, "KeepDims needs an output that the core dimension is reduced out of, and this call has none")
	case c.outer:
		return errorf(ErrArgs, "Outer needs an elementwise kernel: give the operands axes of size 1 instead")
	}
	c.picked = append(c.picked[:0], make([]layout.AxisSet, len(c.args))...)
	c.core, c.flat = c.core[:0], false
	pick := c.pickOnEach
	if k.isReduction() {
		pick = c.pickOnAll
	} else if k.hasAxisForEachDim() {
		pick = c.pickDims
	}
	if err := pick(); err != nil {
		return err
	}
	if err := c.checkDimSizes(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if a != nil && c.args[i].In && !c.args[i].Out {
			if err := c.broadcastKept(i); err != nil {
				return err
			}
		}
	}
	if err := c.broadcastLeast(); err != nil {
		return err
	}
	return c.checkCoreOutputs()
}

// isArray reports whether an argument, or a mask, has the core dimension.
func (c *call) isArray(i int) bool { return i >= len(c.kernel.args) || c.args[i].Dims != nil }

// broadcastKept widens the call's shape to cover an operand's axes that are not core.
func (c *call) broadcastKept(i int) error {
	if c.kernel.method == codegen.ReduceAt {
		return nil
	}
	shape := c.arrays[i].layout.Shape
	if c.whole = (^c.picked[i]).Pick(c.whole[:0], shape); !c.widen(c.whole) {
		return errorf(ErrShape, "%q of shape %s does not broadcast with the other operands: without the core dimension, it has %s and they have %s",
			c.args[i].Name, layout.Format(shape), layout.Format(c.whole), layout.Format(c.shape))
	}
	return nil
}

// planCores plans the call. If its cores must not be empty and are, the error says which operand's.
func (c *call) planCores() error {
	err := c.program.Plan(codegen.Call{Shape: c.shape, Core: c.core, Runs: c.runs, Operands: c.splitOperands(), Generic: c.generic}, &c.launch)
	if !errors.Is(err, ErrShape) || !c.kernel.parsed.TakesRows() {
		return err
	}
	i := slices.IndexFunc(c.split, func(o codegen.Operand) bool { return slices.Contains(o.Along.Shape, 0) })
	if i < 0 {
		return err
	}
	return fmt.Errorf("%q of shape %s is empty along axis %d: %w", c.args[i].Name, layout.Format(c.operands[i].Layout.Shape), c.emptyAxis(i), err)
}

func (c *call) emptyAxis(i int) (axis int) {
	for !c.picked[i].Has(axis) || c.operands[i].Layout.Shape[axis] != 0 {
		axis++
	}
	return axis
}

// part returns some axes of a layout, in memory that lasts until c.ints is emptied.
func (c *call) part(l layout.Layout, axes layout.AxisSet) layout.Layout {
	pick := func(from []int) []int {
		start := len(c.ints)
		c.ints = axes.Pick(c.ints, from)
		return slices.Clip(c.ints[start:])
	}
	return layout.Layout{Shape: pick(l.Shape), Strides: pick(l.Strides), Offset: l.Offset}
}

// splitOperands returns the operands with their core axes apart from the others.
func (c *call) splitOperands() []codegen.Operand {
	c.split, c.ints = append(c.split[:0], c.operands...), c.ints[:0]
	for i := range c.split {
		o, picked := &c.split[i], c.picked[i]
		whole := layout.Layout(o.Layout)
		kept, along := c.part(whole, ^picked), c.part(whole, picked)
		switch isOut := c.args[i].Out; {
		case c.kernel.method == codegen.ReduceAt && !isOut:
			kept = c.besideRuns(i, whole)
		case isOut && c.flat && layout.Size(c.core) > 0:
			along, _ = along.Reshape(c.core) // which one axis always allows
		case isOut && (c.flat || !c.isArray(i)):
			along = layout.Layout{}
		case c.axes.Given && c.kernel.hasAxisForEachDim():
			c.inDimOrder(i, whole, along)
		}
		along.Offset = 0
		o.Layout, o.Along = codegen.Layout(kept), codegen.Layout(along)
	}
	return c.split
}

// besideRuns returns an input's layout over the shape of ReduceAt's result.
func (c *call) besideRuns(i int, l layout.Layout) layout.Layout {
	if !c.isArray(i) {
		after := ones[:len(c.shape)-1-c.runs]
		return layout.Layout{Shape: slices.Concat(l.Shape, after), Strides: slices.Concat(l.Strides, after), Offset: l.Offset}
	}
	if l = c.part(l, ^layout.AxisSet(0)); c.picked[i] != 0 {
		l.Shape[c.picked[i].First()] = 1
	}
	return l
}

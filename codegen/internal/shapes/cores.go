package shapes

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// CoreRule is a rule for a kernel that has core dimensions.
type CoreRule interface {
	Resolve(c *kind.Call) error
	OutputLayout(out int) layout.Layout
	// Split returns the operands with their core axes in Along, and the others in Layout.
	Split() []kind.Operand
	Found() *Cores
}

// Cores is what all those rules find, and the steps that they share.
type Cores struct {
	Base
	// Core has the size of each named dimension, or the shape of the axes that stand together for one.
	Core     []int
	CoreAxes []layout.AxisSet // of each operand

	// Whole is a shape that is being worked out.
	Whole []int
	axes  []int
	split []kind.Operand
	parts []int // the memory of split's layouts
}

// Ones is the shape of one element, with more axes than any rule asks for.
var Ones = slices.Repeat([]int{1}, 2*layout.MaxRank)

// Found returns c.
func (c *Cores) Found() *Cores { return c }

// Start begins on a call. If its outputs have an axis in the place of those reduced, it takes no KeepDims.
func (c *Cores) Start(call *kind.Call, keepsAxes bool) error {
	if err := c.Base.Start(call); err != nil {
		return err
	}
	isReduced := func(arg kind.Arg) bool { return arg.Out && arg.Dims == nil }
	if call.KeepDims && (keepsAxes || !slices.ContainsFunc(call.Args, isReduced)) {
		return errs.Newf(kind.ErrArgs,
			"KeepDims needs an output that the core dimension is reduced out of, and this call has none")
	}
	if call.Outer {
		return errs.Newf(kind.ErrArgs, "Outer needs an elementwise kernel: give the operands axes of size 1 instead")
	}
	c.CoreAxes = append(c.CoreAxes[:0], make([]layout.AxisSet, len(call.Args))...)
	c.Core = c.Core[:0]
	return nil
}

// HasCore reports whether an argument, or a mask, has core dimensions.
func (c *Cores) HasCore(i int) bool { return i >= len(c.Kernel.Args) || c.Call.Args[i].Dims != nil }

// IsCoreInput reports whether it is also an input.
func (c *Cores) IsCoreInput(i int) bool { return c.HasCore(i) && c.Call.Args[i].In }

// NamedAxes returns the axes that the call lists, or else the usual one.
func (c *Cores) NamedAxes(usual int) []int {
	if c.Call.Axes.Given {
		c.axes = c.Call.Axes.List.AppendTo(c.axes[:0])
	} else {
		c.axes = append(c.axes[:0], usual)
	}
	return c.axes
}

// ResolveAxes returns the axes of operand i's shape that the call names, or else the usual one.
func (c *Cores) ResolveAxes(i int, shape []int, usual int) (layout.AxisSet, error) {
	if c.Call.Axes.All {
		return layout.LastAxes(len(shape), len(shape)), nil
	}
	set, err := layout.ResolveAxes(c.NamedAxes(usual), shape)
	if err != nil {
		return 0, c.Call.About(i, errs.Mark(err, kind.ErrShape))
	}
	return set, nil
}

// UnequalSizes is the error of two operands that give a dimension different sizes.
func (c *Cores) UnequalSizes(dim, size string, first int, otherSize string, other int) error {
	return Errorf("core dimension %s is %s in %s, but %s in %s: core sizes must be equal, and do not broadcast",
		dim, size, c.Call.Describe(first), otherSize, c.Call.Describe(other))
}

// CheckGivenSizes holds the sizes among the call's options to those that its operands have.
func (c *Cores) CheckGivenSizes(sizeOf func(dim string) int) error {
	for dim, given := range c.Call.Dims.All() {
		if size := sizeOf(dim); size != given {
			return Errorf("core dimension %s is given as %d, but is %d in %s",
				dim, given, size, c.Call.Describe(c.sizedBy(dim)))
		}
	}
	return nil
}

// sizedBy returns the argument that gave a dimension its size.
func (c *Cores) sizedBy(dim string) int {
	first := -1
	for i, arg := range c.Call.Args {
		isEarlier := first < 0 || arg.In && !c.Call.Args[first].In
		if isEarlier && c.Call.Operands[i].IsArray() && slices.Contains(arg.Dims, dim) {
			first = i
		}
	}
	return first
}

// BroadcastInputs widens the call's shape to cover the inputs' axes that are not core, and any MinShape.
func (c *Cores) BroadcastInputs() error {
	for i, arg := range c.Call.Args {
		if c.Call.Operands[i].IsArray() && arg.In && !arg.Out {
			if err := c.broadcastKept(i); err != nil {
				return err
			}
		}
	}
	return c.widenToMinShape()
}

// BroadcastOutputs does the same for the outputs that were given, whose core axes coreAxes finds.
func (c *Cores) BroadcastOutputs(coreAxes func(out, rank int) layout.AxisSet) error {
	for _, i := range c.Kernel.Outputs {
		if o := &c.Call.Operands[i]; o.IsArray() {
			c.CoreAxes[i] = coreAxes(i, len(o.Layout.Shape))
			// CheckOutput has a clearer message for one that is not read.
			if err := c.broadcastKept(i); err != nil && c.Call.Args[i].In {
				return err
			}
		}
	}
	return nil
}

func (c *Cores) broadcastKept(i int) error {
	c.Whole = (^c.CoreAxes[i]).Pick(c.Whole[:0], c.Call.Operands[i].Layout.Shape)
	if !c.widen(c.Whole) {
		return Errorf("%s does not broadcast with the other operands: "+
			"without the core dimension, it has %s and they have %s",
			c.Call.Describe(i), layout.Format(c.Whole), layout.Format(c.Shape))
	}
	return nil
}

// CheckCount holds the call's shape to the limits. Where a body takes whole rows, their elements count too.
func (c *Cores) CheckCount() error {
	c.Whole = append(c.Whole[:0], c.Shape...)
	if c.Kernel.Rowwise() {
		c.Whole = append(c.Whole, c.Core...)
	}
	return CheckLimits(c.Whole)
}

// CheckOutput holds an output that was given to the shape of its result.
func (c *Cores) CheckOutput(out int, shape []int) error { return checkOutput(c.Call, out, shape) }

func checkOutput(c *kind.Call, out int, shape []int) error {
	if o := &c.Operands[out]; o.IsArray() && !slices.Equal(o.Layout.Shape, shape) {
		return Errorf("output %q has shape %s, but its result has %s",
			c.Args[out].Name, layout.Format(o.Layout.Shape), layout.Format(shape))
	}
	return nil
}

// NewOutput lays out one of the given shape. Under OrderK, the inputs that have its dimensions and
// as many axes decide. Unless keepsAxes, a reduced output lacks their core axes.
func (c *Cores) NewOutput(out int, shape []int, keepsAxes bool) layout.Layout {
	args := c.Call.Args
	c.inputs, c.parts = c.inputs[:0], c.parts[:0]
	for i, o := range c.Call.Operands {
		if !o.IsArray() || !c.IsCoreInput(i) || c.HasCore(out) && !slices.Equal(args[i].Dims, args[out].Dims) {
			continue
		}
		l := o.Layout
		if !c.HasCore(out) && !c.Call.KeepDims && !keepsAxes {
			l = c.Part(l, ^c.CoreAxes[i])
		}
		if len(l.Shape) == len(shape) {
			c.inputs = append(c.inputs, l)
		}
	}
	return c.Call.Order.Layout(shape, c.inputs)
}

// Part returns some axes of a layout, in memory that lasts until the next Split or NewOutput.
func (c *Cores) Part(l layout.Layout, axes layout.AxisSet) layout.Layout {
	pick := func(from []int) []int {
		start := len(c.parts)
		c.parts = axes.Pick(c.parts, from)
		return slices.Clip(c.parts[start:])
	}
	return layout.Layout{Shape: pick(l.Shape), Strides: pick(l.Strides), Offset: l.Offset}
}

// Split returns the operands with their core axes in Along, and the others in Layout.
func (c *Cores) Split() []kind.Operand {
	c.split, c.parts = append(c.split[:0], c.Call.Operands...), c.parts[:0]
	for i := range c.split {
		o := &c.split[i]
		if c.HasCore(i) {
			o.Along = c.Part(o.Layout, c.CoreAxes[i])
			o.Along.Offset = 0
		}
		o.Layout = c.Part(o.Layout, ^c.CoreAxes[i])
	}
	return c.split
}

package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// cores is what a call has besides if its kernel has a core dimension. The call's shape is
// then that of the axes which are kept.
type cores struct {
	core   []int            // the sizes of the axes that stand for the dimension
	picked []layout.AxisSet // which those are, for each operand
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
	}
	if err := pick(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if a != nil && c.args[i].In && !c.args[i].Out {
			if err := c.broadcastKept(i); err != nil {
				return err
			}
		}
	}
	return c.checkCoreOutputs()
}

// isArray reports whether an argument, or a mask, has the core dimension.
func (c *call) isArray(i int) bool { return i >= len(c.kernel.args) || c.args[i].Dims != nil }

// resolve returns the axes that the call names, or else the default ones, of an operand's shape.
func (c *call) resolve(i int, shape []int) (layout.AxisSet, error) {
	k, rank := c.kernel, len(shape)
	named := c.axes.List
	switch {
	case c.axes.All || !c.axes.Given && k.method == 0 && k.isReduction():
		return layout.LastAxes(rank, rank), nil
	case c.axes.Given:
	case k.method != 0:
		named = []int{0}
	default:
		named = []int{-1}
	}
	// NumPy lets a reduction take a 0-d array for one of a single element.
	if rank == 0 && k.isReduction() && k.method <= codegen.Reduce && len(named) == 1 && (named[0] == 0 || named[0] == -1) {
		return 0, nil
	}
	set, err := layout.ResolveAxes(named, shape)
	if err != nil {
		return 0, c.about(i, kindError{err, ErrShape})
	}
	return set, nil
}

// pickOnEach finds the core axes of each array input. One that has only as many axes as the
// call names, beside another that has more, is all core.
func (c *call) pickOnEach() (err error) {
	deepest, first := 0, -1
	for i := range c.args {
		if c.isArray(i) && c.args[i].In {
			deepest = max(deepest, len(c.operands[i].Layout.Shape))
		}
	}
	for i, arg := range c.args {
		if !c.isArray(i) || !arg.In {
			continue
		}
		switch shape := c.operands[i].Layout.Shape; {
		case c.arrays[i] == nil || len(shape) == 0 && !c.axes.Given:
			return errorf(ErrShape, "%q is declared %[1]s[%s], so it needs an array with at least one axis", arg.Name, arg.Dims[0])
		case c.axes.Given && len(shape) == len(c.axes.List) && len(shape) < deepest:
			c.picked[i] = layout.LastAxes(len(shape), len(shape))
		default:
			if c.picked[i], err = c.resolve(i, shape); err != nil {
				return err
			}
		}
		if c.whole = c.picked[i].Pick(c.whole[:0], c.operands[i].Layout.Shape); first < 0 {
			first, c.core = i, append(c.core, c.whole...)
		} else if !slices.Equal(c.whole, c.core) {
			return errorf(ErrShape, "core dimension %s is %s in %q of shape %s, but %s in %q of shape %s: core sizes must be equal, and do not broadcast",
				arg.Dims[0], formatSize(c.core), c.args[first].Name, layout.Format(c.operands[first].Layout.Shape),
				formatSize(c.whole), arg.Name, layout.Format(c.operands[i].Layout.Shape))
		}
	}
	return nil
}

func formatSize(core []int) string {
	if text := layout.Format(core); len(core) == 1 {
		return text[1 : len(text)-2]
	}
	return layout.Format(core)
}

// pickOnAll finds the core axes of the shape that the arrays broadcast to.
func (c *call) pickOnAll() error {
	c.whole = c.whole[:0]
	lead := 0
	for i, a := range c.arrays {
		if a == nil || !c.isArray(i) || !c.args[i].In {
			continue
		}
		if len(a.layout.Shape) > len(c.whole) {
			lead = i
		}
		var ok bool
		if c.whole, ok = layout.Broadcast(c.whole, a.layout.Shape); !ok {
			return c.mismatch(i, func(j int) bool { return c.isArray(j) && c.args[j].In })
		}
	}
	if err := layout.CheckShape(c.whole); err != nil {
		return errorf(ErrShape, "the operands broadcast too far: %w", err)
	}
	picked, err := c.resolve(lead, c.whole)
	if err != nil {
		return err
	}
	k := c.kernel
	c.core = picked.Pick(c.core, c.whole)
	isScan := k.args[k.outputs[0]].Dims != nil
	c.flat = isScan && k.method == 0 && (c.axes.All || !c.axes.Given || len(c.whole) == 0)
	switch {
	case k.method > codegen.Reduce && len(c.core) != 1:
		return errorf(ErrShape, "Accumulate and ReduceAt work along one axis, not %d", len(c.core))
	case k.parsed.FromLeft() && len(c.core) > 1:
		return errorf(ErrShape, "the kernel is not declared associative, so it can reduce only one axis, not %d", len(c.core))
	}
	for i, o := range c.operands {
		if c.isArray(i) && c.args[i].In {
			c.picked[i] = picked >> (len(c.whole) - len(o.Layout.Shape))
		}
	}
	if k.method == codegen.ReduceAt {
		return c.addRuns(picked)
	}
	c.shape = (^picked).Pick(c.shape, c.whole)
	return nil
}

// addRuns makes the call's shape that of ReduceAt's result.
func (c *call) addRuns(picked layout.AxisSet) error {
	i := len(c.kernel.outputs)
	indices := c.operands[i].Layout.Shape
	if len(indices) != 1 {
		return c.about(i, errorf(ErrShape, "ReduceAt needs indices with one axis, not of shape %s", layout.Format(indices)))
	}
	c.runs, c.shape = picked.First(), append(c.shape, c.whole...)
	c.shape[c.runs] = indices[0]
	if err := layout.CheckShape(c.shape); err != nil {
		return errorf(ErrShape, "the indices pick too much: %w", err)
	}
	return checkHostIndex(c.values[i], c.runs, 0, c.core[0])
}

// broadcastKept widens the call's shape to cover an operand's axes that are not core.
func (c *call) broadcastKept(i int) error {
	if c.kernel.method == codegen.ReduceAt {
		return nil
	}
	shape := c.arrays[i].layout.Shape
	c.whole = (^c.picked[i]).Pick(c.whole[:0], shape)
	if _, ok := layout.Broadcast(append(c.ints[:0], c.shape...), c.whole); !ok {
		return errorf(ErrShape, "%q of shape %s does not broadcast with the other operands: without the core dimension, it has %s and they have %s",
			c.args[i].Name, layout.Format(shape), layout.Format(c.whole), layout.Format(c.shape))
	}
	c.shape, _ = layout.Broadcast(c.shape, c.whole)
	return nil
}

// outputAxes returns those of an output that stand for the core dimension, or where it was.
func (c *call) outputAxes(i, rank int) layout.AxisSet {
	switch {
	case c.args[i].Dims == nil && !c.keepDims || c.kernel.method == codegen.ReduceAt:
		return 0
	case c.flat:
		return 1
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
	if err := layout.CheckShape(append(append(c.whole[:0], c.shape...), c.core...)); err != nil {
		return errorf(ErrShape, "the operands broadcast too far: %w", err)
	}
	for _, i := range c.kernel.outputs {
		if c.coreOutputShape(i); c.arrays[i] != nil && !slices.Equal(c.arrays[i].layout.Shape, c.whole) {
			return errorf(ErrShape, "output %q has shape %s, but its result has %s",
				c.args[i].Name, layout.Format(c.arrays[i].layout.Shape), layout.Format(c.whole))
		}
	}
	return nil
}

// coreOutputLayout lays a new output out. Under OrderK, the arrays that have as many axes decide.
func (c *call) coreOutputLayout(out int) layout.Layout {
	c.coreOutputShape(out)
	c.inputs, c.ints = c.inputs[:0], c.ints[:0]
	for i, a := range c.arrays {
		if a == nil || !c.args[i].In || !c.isArray(i) {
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

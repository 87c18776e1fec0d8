package elemwise

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
)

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
			return c.errCoreSizes(arg.Dims[0], formatSize(c.core), first, formatSize(c.whole), i)
		}
	}
	return nil
}

func (c *call) errCoreSizes(dim, size string, first int, otherSize string, other int) error {
	return errorf(ErrShape, "core dimension %s is %s in %q of shape %s, but %s in %q of shape %s: core sizes must be equal, and do not broadcast",
		dim, size, c.args[first].Name, layout.Format(c.operands[first].Layout.Shape), otherSize, c.args[other].Name, layout.Format(c.operands[other].Layout.Shape))
}

func formatSize(core []int) string {
	if len(core) == 1 {
		return strconv.Itoa(core[0])
	}
	return layout.Format(core)
}

// pickOnAll finds the core axes of the shape that the arrays broadcast to.
func (c *call) pickOnAll() error {
	c.whole = c.whole[:0]
	lead := 0
	for i, a := range c.arrays[:len(c.kernel.args)] {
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
	if err := cmp.Or(checkBroadcast(c.whole), c.checkMask()); err != nil {
		return err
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

// checkMask keeps a mask from stretching the arrays, whose elements would then count more than once.
func (c *call) checkMask() error {
	if !c.masked {
		return nil
	}
	if shape := c.operands[len(c.kernel.args)].Layout.Shape; !layout.Broadcasts(shape, c.whole) {
		return errorf(ErrShape, "the mask of shape %s does not broadcast to %s, the shape that is reduced", layout.Format(shape), layout.Format(c.whole))
	}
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

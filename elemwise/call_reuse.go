package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// A loop usually calls a kernel with the same options, on operands of the same types and
// shapes. Checking and planning those again can take as long as a small launch, so such a
// call reuses what the last one left behind: its program, shapes and plan. There are two
// short paths. reusePlan follows bind, and so serves any call. fastPath skips bind too.

// lastCall is all that checking and planning depended on. It holds no array, since those
// must stay collectable.
type lastCall struct {
	operands []seen // empty if its plan cannot be reused
	inOrder  []int  // the argument that each operand went to; empty if it cannot take the fast path
	options  codegen.Options
	givesAll bool
}

// seen is an operand of the last call.
type seen struct {
	codegen.Operand
	isNew  bool         // an output that the call allocated
	scalar scalar.Value // as it was given
}

func (s *seen) hasShapeOf(l *codegen.Layout) bool {
	return slices.Equal(l.Shape, s.Layout.Shape) && slices.Equal(l.Strides, s.Layout.Strides)
}

func (c *call) forget() { c.last.operands, c.last.inOrder = c.last.operands[:0], c.last.inOrder[:0] }

// planAndRemember plans a call that was given args, and notes it for the next.
func (c *call) planAndRemember(args []any) error {
	if err := c.makePlan(); err != nil {
		return err
	}
	last, outputs := &c.last, 0
	last.operands = slices.Grow(last.operands, len(c.Operands))[:len(c.Operands)]
	for i, value := range c.values {
		was := &last.operands[i]
		was.Operand, was.isNew, was.scalar = c.Operands[i], value == nil && c.arrays[i] != nil, scalar.Value{}
		if was.isNew {
			outputs++
		} else if value != nil {
			last.inOrder = append(last.inOrder, i)
			was.scalar, _ = scalar.From(value)
		}
	}
	last.options, last.givesAll = c.Options, c.givesAll
	switch {
	case len(c.owned) > outputs: // the others stand in for what the caller gave
		c.forget()
	case len(args) != len(last.inOrder) || slices.ContainsFunc(args, isNamedOrOption) || c.kernel.onlyCopies:
		last.inOrder = last.inOrder[:0]
	}
	return nil
}

// isLikeLast reports whether a bound call differs from the last in no more than its
// addresses and the values of its scalars.
func (c *call) isLikeLast() bool {
	last := &c.last
	if len(last.operands) != len(c.Operands) || last.options != c.Options || last.givesAll != c.givesAll {
		return false
	}
	for i := range last.operands {
		was, now, a := &last.operands[i], &c.Operands[i], c.arrays[i]
		if was.isNew && c.values[i] == nil {
			continue
		}
		isSlice := a != nil && a.buffer == nil
		if was.isNew || isSlice || now.DType != was.DType || now.Scalar != was.Scalar || now.Weak != was.Weak || !was.hasShapeOf(&now.Layout) {
			return false
		}
	}
	_, _, overlaps := c.findOverlap()
	return !overlaps
}

// reusePlan prepares a call that is like the last. It plans again only for another scalar or alignment.
func (c *call) reusePlan(args []any) error {
	if err := c.addOutputsLikeLast(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if c.Operands[i].Bits != c.last.operands[i].Bits || a != nil && !c.move(i, a) {
			return c.planAndRemember(args)
		}
	}
	return nil
}

// takePlace returns a call's arguments without an On at their end, so that it can still take the fast path.
func (c *call) takePlace(args []any) []any {
	if last := len(args) - 1; last >= 0 {
		if on, ok := args[last].(*execContext); ok {
			c.given.on = on
			return args[:last]
		}
	}
	return args
}

// fastPath makes a call ready to queue if, like the last, it has only operands in order, and they
// differ in no more than their addresses. Otherwise it reports false: every error is the long path's to find.
func (c *call) fastPath(args []any) bool {
	last, device := &c.last, c.loaded.device
	if len(args) != len(last.inOrder) || len(args) == 0 || c.givesAll != last.givesAll || device == nil || c.given.on != nil && c.given.on.device != device {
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
		if a == nil || a.buffer == nil || a.buffer.device != device || was.Scalar || a.dtype != was.DType ||
			!was.hasShapeOf(&a.layout) || !c.move(i, a) || !a.buffer.users.acquire() {
			return false
		}
		c.arrays[i], c.retained = a, append(c.retained, a.buffer)
	}
	if _, _, overlaps := c.findOverlap(); overlaps || len(c.retained) == 0 && c.given.on == nil || c.enterPlace() != nil || c.addOutputsLikeLast() != nil {
		return false
	}
	for _, i := range c.kernel.outputs {
		if last.operands[i].isNew && !c.move(i, c.arrays[i]) {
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

// move points the last plan at a for argument i. It reports false if that needs another plan.
func (c *call) move(i int, a *Array) bool {
	was, base, offset := &c.last.operands[i], a.buffer.base, a.layout.Offset
	if base == was.Base && offset == was.Layout.Offset {
		return true
	}
	if !c.plan.Move(i, int(base-was.Base)+(offset-was.Layout.Offset)*a.dtype.Size()) {
		return false
	}
	was.Base, was.Layout.Offset = base, offset
	return true
}

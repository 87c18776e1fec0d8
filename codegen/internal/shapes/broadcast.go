// Package shapes has the rules that find a call's shapes from those of its operands: NumPy's
// broadcasting, and the binding of core dimensions to axes. A kind's planner embeds the one it follows.
package shapes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Base is what all the rules have.
type Base struct {
	Kernel *kind.Kernel
	Call   *kind.Call
	Shape  []int // that the operands broadcast to, without any core axes

	inputs           []layout.Layout // that a new output's order of axes follows
	widened, minimum []int
}

// Start begins on a call.
func (b *Base) Start(c *kind.Call) error {
	b.Call, b.Shape = c, b.Shape[:0]
	b.inputs = b.inputs[:0]
	for name, size := range c.Dims.All() {
		if !slices.Contains(b.Kernel.Dims, name) {
			known := cmp.Or(strings.Join(b.Kernel.Dims, ", "), "none")
			return errs.Newf(kind.ErrArgs, "the kernel has no core dimension %q (it has %s)", name, known)
		}
		if size < 0 {
			return Errorf("core dimension %s cannot have size %d", name, size)
		}
	}
	return nil
}

// RefuseAxes is for a kernel that has no core dimension.
func RefuseAxes(c *kind.Call) error {
	if c.Axes.Given || c.KeepDims {
		return errs.Newf(kind.ErrArgs, "an elementwise kernel takes no axis and no keepdims: "+
			`declare a core dimension, as in "a[n] -> out", or use Reduce`)
	}
	return nil
}

// RefuseMinShape is for a kernel whose operands alone say how often each element counts.
func RefuseMinShape(c *kind.Call) error {
	if c.MinShape.Len() > 0 {
		return errs.Newf(kind.ErrArgs, "At, the folds and the ready reductions take no shape: "+
			"to repeat an operand, use BroadcastTo")
	}
	return nil
}

// Errorf returns a [kind.ErrShape].
func Errorf(format string, args ...any) error { return errs.Newf(kind.ErrShape, format, args...) }

const broadcastRule = "from the last axis back, sizes must be equal or 1"

// widen broadcasts the call's shape with another. If it cannot, it leaves the shape as it was, for the error.
func (b *Base) widen(shape []int) (ok bool) {
	b.widened, ok = layout.Broadcast(append(b.widened[:0], b.Shape...), shape)
	if ok {
		b.Shape = append(b.Shape[:0], b.widened...)
	}
	return ok
}

// widenToMinShape widens the call's shape to cover the one among its options.
func (b *Base) widenToMinShape() error {
	if b.Call.MinShape.Len() == 0 {
		return nil
	}
	b.minimum = b.Call.MinShape.AppendTo(b.minimum[:0])
	if err := layout.CheckShape(b.minimum); err != nil {
		return Errorf("the call's shape is not valid: %w", err)
	}
	if !b.widen(b.minimum) {
		return Errorf("the call is given the shape %s, which does not broadcast with the operands' %s: "+broadcastRule,
			layout.Format(b.minimum), layout.Format(b.Shape))
	}
	return nil
}

// CheckLimits holds a shape that operands broadcast to against what an array can have.
func CheckLimits(shape []int) error {
	if err := layout.CheckShape(shape); err != nil {
		return Errorf("the operands broadcast too far: %w", err)
	}
	return nil
}

// Mismatch names an earlier operand, of those that count, that operand i does not broadcast with.
func (b *Base) Mismatch(i int, counts func(int) bool) error {
	c, other := b.Call, 0
	for ; other < i; other++ {
		_, ok := layout.Broadcast(slices.Clone(c.Operands[other].Layout.Shape), c.Operands[i].Layout.Shape)
		if !ok && counts(other) {
			break
		}
	}
	return Errorf("%s and %s do not broadcast: "+broadcastRule, c.Describe(other), c.Describe(i))
}

// Broadcast is the rule for an elementwise kernel. Outputs take part, but are never stretched.
type Broadcast struct {
	Base
	output layout.Layout // of all the new outputs, once one has been asked for
}

// Resolve finds the call's shape.
func (b *Broadcast) Resolve(c *kind.Call) error {
	if err := cmp.Or(RefuseAxes(c), b.Start(c)); err != nil {
		return err
	}
	b.output = layout.Layout{}
	stretched := c.MinShape.Len() > 0
	for i := range c.Operands {
		o := &c.Operands[i]
		if o.IsArray() && c.Args[i].In {
			b.inputs = append(b.inputs, o.Layout)
		}
		if !o.IsArray() || slices.Equal(b.Shape, o.Layout.Shape) {
			continue
		}
		stretched = stretched || len(b.Shape) > 0
		var ok bool
		if b.Shape, ok = layout.Broadcast(b.Shape, o.Layout.Shape); !ok {
			return b.Mismatch(i, func(int) bool { return true })
		}
	}
	if err := b.widenToMinShape(); err != nil {
		return err
	}
	if stretched {
		if err := CheckLimits(b.Shape); err != nil {
			return err
		}
	}
	for _, i := range b.Kernel.Outputs {
		if o := &c.Operands[i]; o.IsArray() && !slices.Equal(o.Layout.Shape, b.Shape) {
			return Errorf("output %q has shape %s, but the operands broadcast to %s",
				c.Args[i].Name, layout.Format(o.Layout.Shape), layout.Format(b.Shape))
		}
	}
	return nil
}

// OutputLayout returns that of a new output.
func (b *Broadcast) OutputLayout(int) layout.Layout {
	if b.output.Shape == nil {
		b.output = b.Call.Order.Layout(b.Shape, b.inputs)
	}
	return b.output
}

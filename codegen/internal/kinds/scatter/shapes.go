package scatter

import (
	"cmp"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// indices returns the call's, which follow its other operands.
func (p *planner) indices() []kind.Operand { return p.shapes.Call.Operands[p.Given():] }

// Resolve makes the call's shape that of target[indices].
func (p *planner) Resolve(c *kind.Call) error {
	s := &p.shapes
	if err := cmp.Or(shapes.RefuseAxes(c), shapes.RefuseMinShape(c), s.Start(c)); err != nil {
		return err
	}
	target := c.Operands[p.program.target].Layout.Shape
	if c.Indices > len(target) {
		return shapes.Errorf("At was given an index for %d axes, but %q has shape %s",
			c.Indices, c.Args[p.program.target].Name, layout.Format(target))
	}
	for i := p.Given(); i < len(c.Operands); i++ {
		if err := checkIndexType(c.Operands[i].DType); err != nil {
			return c.About(i, err)
		}
		shape, ok := layout.Broadcast(s.Shape, c.Operands[i].Layout.Shape)
		if !ok {
			return shapes.Errorf("%s does not broadcast with the indices before it", c.Describe(i))
		}
		s.Shape = shape
	}
	s.Shape = append(s.Shape, target[c.Indices:]...)
	if err := layout.CheckShape(s.Shape); err != nil {
		return shapes.Errorf("the indices pick too much: %w", err)
	}
	for i := range p.Given() {
		if !p.program.isTarget(i) && !layout.Broadcasts(c.Operands[i].Layout.Shape, s.Shape) {
			return shapes.Errorf("%s does not broadcast to %s, which is the shape that the indices pick",
				c.Describe(i), layout.Format(s.Shape))
		}
	}
	return nil
}

func checkIndexType(t dtype.Type) error {
	switch {
	case t == dtype.Bool:
		return errs.Newf(kind.ErrType,
			"an index must be of integers: to update the elements that a mask picks, use Run with Where")
	case !scalar.IsInteger(t):
		return errs.Newf(kind.ErrType, "an index must be of integers, not %s", t)
	}
	return nil
}

// OutputLayout is that of the target, which a call gives for the output too.
func (p *planner) OutputLayout(int) layout.Layout {
	return p.shapes.Call.Operands[p.program.target].Layout
}

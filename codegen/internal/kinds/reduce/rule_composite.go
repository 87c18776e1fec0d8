package reduce

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/dtype"
)

// compositeRule is what builtinRule adds for the ready kernels of the prelude's reductions. It is zero for any other.
type compositeRule struct {
	*check.Composite
	second  int  // the argument that is a second array, or -1
	differs bool // it is given, its shape is not the first's, and the two do not broadcast
}

func newCompositeRule(k *kind.Kernel) compositeRule {
	if k.Composite == nil {
		return compositeRule{Composite: &check.Composite{}, second: -1}
	}
	return compositeRule{Composite: k.Composite, second: argNamed(k, k.Composite.Second)}
}

func argNamed(k *kind.Kernel, name string) int {
	return slices.IndexFunc(k.Args, func(arg check.Arg) bool { return arg.Name == name })
}

func (r *compositeRule) start(c *kind.Call) {
	r.differs = r.SecondShape != check.Broadcasts && c.Operands[r.second].DType != 0 &&
		!slices.Equal(c.Operands[0].Layout.Shape, c.Operands[r.second].Layout.Shape)
}

// isUnequal reports whether the call compares two arrays that have different shapes.
func (r *compositeRule) isUnequal() bool { return r.differs && r.SecondShape == check.Compared }

// isAllCore reports whether an operand has no part in the shape that the arrays broadcast to.
func (r *compositeRule) isAllCore(i int) bool {
	return r.differs && i == r.second || r.isUnequal() && i == 0
}

// checkCore holds the operands to the core that has been found.
func (r *compositeRule) checkCore(c *shapes.Cores) error {
	if r.differs && r.SecondShape == check.Weighs {
		alongAxis := c.Call.Axes.Given && len(c.Core) == 1 && slices.Equal(c.Call.Operands[r.second].Layout.Shape, c.Core)
		if !alongAxis {
			return shapes.Errorf("%s must have the shape of %s, or lie along the one axis that the call names",
				c.Call.Describe(r.second), c.Call.Describe(0))
		}
	}
	if i := argNamed(c.Kernel, r.OneAxisWith); i >= 0 && c.Call.Operands[i].DType != 0 && len(c.Core) != 1 {
		return shapes.Errorf("with %s, the kernel takes one axis, not %d: name one, or for a matrix call it in a body",
			r.OneAxisWith, len(c.Core))
	}
	return nil
}

// makeUnequal puts two different numbers in the place of arrays whose shapes differ, so that no element is read.
func (r *compositeRule) makeUnequal(operands []kind.Operand) {
	other := [2]uint64{^uint64(0), ^uint64(0)}
	if operands[r.second].DType == dtype.Bool {
		other = [2]uint64{1}
	}
	operands[0] = kind.Operand{DType: operands[0].DType, Scalar: true}
	operands[r.second] = kind.Operand{DType: operands[r.second].DType, Scalar: true, Bits: other}
}

package reduce

import (
	"slices"
	"strconv"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// rowsRule is for a user's body with one core dimension, which several axes may stand for together.
type rowsRule struct{ shapes.Cores }

func (r *rowsRule) Resolve(c *kind.Call) error {
	if err := r.Start(c, false); err != nil {
		return err
	}
	if err := r.findCore(); err != nil {
		return err
	}
	if err := r.CheckGivenSizes(func(string) int { return layout.Size(r.Core) }); err != nil {
		return err
	}
	if err := r.BroadcastInputs(); err != nil {
		return err
	}
	if err := r.BroadcastOutputs(r.outputAxes); err != nil {
		return err
	}
	return checkOutputs(&r.Cores, r.outputShape)
}

func (r *rowsRule) OutputLayout(out int) layout.Layout {
	return r.NewOutput(out, r.outputShape(out), false)
}

// findCore finds the core axes of each array input. One that has only as many axes as the
// call names, beside another that has more, is all core.
func (r *rowsRule) findCore() (err error) {
	c := r.Call
	maxRank, first := 0, -1
	for i := range c.Args {
		if r.IsCoreInput(i) {
			maxRank = max(maxRank, len(c.Operands[i].Layout.Shape))
		}
	}
	for i, arg := range c.Args {
		if !r.IsCoreInput(i) {
			continue
		}
		shape := c.Operands[i].Layout.Shape
		rank := len(shape)
		switch {
		case !c.Operands[i].IsArray() || rank == 0 && !c.Axes.Given:
			return shapes.Errorf("%q is declared %[1]s[%s], so it needs an array with at least one axis",
				arg.Name, arg.Dims[0])
		case c.Axes.Given && rank == c.Axes.List.Len() && rank < maxRank:
			r.CoreAxes[i] = layout.LastAxes(rank, rank)
		default:
			r.CoreAxes[i], err = r.ResolveAxes(i, shape, -1)
			if err != nil {
				return err
			}
		}
		r.Whole = r.CoreAxes[i].Pick(r.Whole[:0], shape)
		if first < 0 {
			first, r.Core = i, append(r.Core, r.Whole...)
		} else if !slices.Equal(r.Whole, r.Core) {
			return r.UnequalSizes(arg.Dims[0], formatSize(r.Core), first, formatSize(r.Whole), i)
		}
	}
	return nil
}

func formatSize(core []int) string {
	if len(core) == 1 {
		return strconv.Itoa(core[0])
	}
	return layout.Format(core)
}

func (r *rowsRule) outputAxes(out, rank int) layout.AxisSet {
	return outputAxes(&r.Cores, out, rank, r.Call.Axes.All, -1)
}

func (r *rowsRule) outputShape(out int) []int { return outputShape(&r.Cores, out, r.outputAxes) }

// outputAxes returns those of an output that stand for the core dimension, or for where it was. Unless the
// core takes all the inputs' axes, they are those that the call names, or else the usual one.
func outputAxes(c *shapes.Cores, out, rank int, takesAll bool, usual int) layout.AxisSet {
	switch {
	case !c.HasCore(out) && !c.Call.KeepDims, len(c.Core) == 0:
		return 0
	case takesAll:
		return layout.LastAxes(min(len(c.Core), rank), rank)
	}
	set, _ := c.ResolveAxes(out, shapes.Ones[:rank], usual) // an output that has too few axes is refused for its shape
	return set
}

// outputShape finds an output's core axes, and returns the shape that it must have.
func outputShape(c *shapes.Cores, out int, axes func(out, rank int) layout.AxisSet) []int {
	var core []int
	if c.HasCore(out) {
		core = c.Core
	} else if c.Call.KeepDims {
		core = shapes.Ones[:len(c.Core)]
	}
	c.CoreAxes[out] = axes(out, len(c.Shape)+len(core))
	c.Whole = c.CoreAxes[out].Merge(c.Whole[:0], core, c.Shape)
	return c.Whole
}

func checkOutputs(c *shapes.Cores, shapeOf func(out int) []int) error {
	if err := c.CheckCount(); err != nil {
		return err
	}
	for _, out := range c.Kernel.Outputs {
		if err := c.CheckOutput(out, shapeOf(out)); err != nil {
			return err
		}
	}
	return nil
}

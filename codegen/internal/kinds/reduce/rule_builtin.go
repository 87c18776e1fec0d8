package reduce

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// builtinRule is the shape rule for NumPy's own reductions and scans, such as sum, and for a ufunc's
// reduce, accumulate and reduceat. Their arrays broadcast together before the axes are picked.
type builtinRule struct {
	shapes.Cores
	method    check.Method // zero for sum and its kin
	composite compositeRule

	flat        bool // the output of a scan has one axis in the place of them all
	segmentAxis int  // the axis of Shape that ReduceAt's indices lie along
}

func (b *builtinRule) Resolve(c *kind.Call) error {
	if err := cmp.Or(shapes.RefuseMinShape(c), b.Start(c, b.method == check.ReduceAt)); err != nil {
		return err
	}
	axes, err := b.findCore()
	if err != nil {
		return err
	}
	if b.method == check.ReduceAt {
		err = b.addIndices(axes)
	} else {
		b.Shape = (^axes).Pick(b.Shape, b.Whole)
		err = b.BroadcastInputs()
	}
	if err != nil {
		return err
	}
	return checkOutputs(&b.Cores, b.outputShape)
}

func (b *builtinRule) OutputLayout(out int) layout.Layout {
	return b.NewOutput(out, b.outputShape(out), b.method == check.ReduceAt)
}

// findCore leaves the shape that the arrays broadcast to in Whole, and returns its core axes.
func (b *builtinRule) findCore() (layout.AxisSet, error) {
	c := b.Call
	b.composite.start(c)
	lead, err := b.broadcastArrays()
	if err != nil {
		return 0, err
	}
	axes, err := b.resolveAxes(lead, b.Whole)
	if err != nil {
		return 0, err
	}
	b.Core = axes.Pick(b.Core, b.Whole)
	isScan := b.HasCore(b.Kernel.Outputs[0])
	b.flat = isScan && !b.composite.KeepsShape && b.method == 0 && (c.Axes.All || !c.Axes.Given || len(b.Whole) == 0)
	n := len(b.Core)
	switch {
	case b.method > check.Reduce && n != 1:
		return 0, shapes.Errorf("Accumulate and ReduceAt work along one axis, not %d", n)
	case b.Kernel.FromLeft() && n > 1:
		return 0, shapes.Errorf("the kernel is not declared associative, so it can reduce only one axis, not %d", n)
	}
	for i := range c.Operands {
		switch rank := len(c.Operands[i].Layout.Shape); {
		case b.composite.isAllCore(i):
			b.CoreAxes[i] = layout.LastAxes(rank, rank)
		case b.IsCoreInput(i):
			b.CoreAxes[i] = axes >> (len(b.Whole) - rank)
		}
	}
	return axes, b.composite.checkCore(&b.Cores)
}

// broadcastArrays puts their shape in Whole, and returns the first that has all its axes.
func (b *builtinRule) broadcastArrays() (lead int, err error) {
	c, given := b.Call, len(b.Kernel.Args)
	b.Whole = b.Whole[:0]
	for i := range given {
		o := &c.Operands[i]
		if !o.IsArray() || !b.IsCoreInput(i) || b.composite.isAllCore(i) {
			continue
		}
		if len(o.Layout.Shape) > len(b.Whole) {
			lead = i
		}
		var ok bool
		b.Whole, ok = layout.Broadcast(b.Whole, o.Layout.Shape)
		if !ok {
			return 0, b.Mismatch(i, b.IsCoreInput)
		}
	}
	if err := shapes.CheckLimits(b.Whole); err != nil {
		return 0, err
	}
	// A mask must not stretch the arrays, whose elements would then count more than once.
	if c.Masked && !layout.Broadcasts(c.Operands[given].Layout.Shape, b.Whole) {
		return 0, shapes.Errorf("the mask of shape %s does not broadcast to %s, the shape that is reduced",
			layout.Format(c.Operands[given].Layout.Shape), layout.Format(b.Whole))
	}
	return lead, nil
}

// takesAllAxes holds by default for sum and its kin, as in NumPy. A method takes the first.
func (b *builtinRule) takesAllAxes() bool {
	return b.Call.Axes.All || !b.Call.Axes.Given && b.method == 0
}

// resolveAxes returns the core axes of the inputs' shape.
func (b *builtinRule) resolveAxes(i int, shape []int) (layout.AxisSet, error) {
	if b.takesAllAxes() {
		return layout.LastAxes(len(shape), len(shape)), nil
	}
	// NumPy lets a reduction take a 0-d array for one of a single element.
	if len(shape) == 0 && b.method <= check.Reduce {
		if named := b.NamedAxes(0); len(named) == 1 && (named[0] == 0 || named[0] == -1) {
			return 0, nil
		}
	}
	return b.ResolveAxes(i, shape, 0)
}

// addIndices makes the call's shape that of ReduceAt's result.
func (b *builtinRule) addIndices(axes layout.AxisSet) error {
	i := len(b.Kernel.Outputs)
	indices := &b.Call.Operands[i]
	if shape := indices.Layout.Shape; len(shape) != 1 {
		err := shapes.Errorf("ReduceAt needs indices with one axis, not of shape %s", layout.Format(shape))
		return b.Call.About(i, err)
	}
	b.segmentAxis = axes.First()
	b.Shape = append(b.Shape, b.Whole...)
	b.Shape[b.segmentAxis] = indices.Layout.Shape[0]
	if err := layout.CheckShape(b.Shape); err != nil {
		return shapes.Errorf("the indices pick too much: %w", err)
	}
	if err := scalar.CheckIndices(indices.DType, indices.Host, b.segmentAxis, 0, b.Core[0]); err != nil {
		return shapes.Errorf("%w", err)
	}
	return nil
}

func (b *builtinRule) outputAxes(out, rank int) layout.AxisSet {
	return outputAxes(&b.Cores, out, rank, b.takesAllAxes(), 0)
}

func (b *builtinRule) outputShape(out int) []int {
	if !b.flat {
		return outputShape(&b.Cores, out, b.outputAxes)
	}
	b.CoreAxes[out] = 1
	b.Whole = append(b.Whole[:0], layout.Size(b.Core))
	return b.Whole
}

func (b *builtinRule) Split() []kind.Operand {
	operands := b.Cores.Split()
	if b.composite.isUnequal() {
		b.composite.makeUnequal(operands)
	}
	for i := range operands {
		o, isOutput := &operands[i], b.Call.Args[i].Out
		switch {
		case !isOutput && b.method == check.ReduceAt:
			o.Layout = b.overResult(i)
		case isOutput && b.flat && layout.Size(b.Core) > 0:
			o.Along, _ = o.Along.Reshape(b.Core) // which one axis always allows
		case isOutput && b.flat:
			o.Along = layout.Layout{}
		}
	}
	return operands
}

// overResult returns an input's layout over the shape of ReduceAt's result.
func (b *builtinRule) overResult(i int) layout.Layout {
	l := b.Call.Operands[i].Layout
	if !b.HasCore(i) {
		after := shapes.Ones[:len(b.Shape)-1-b.segmentAxis]
		l.Shape, l.Strides = slices.Concat(l.Shape, after), slices.Concat(l.Strides, after)
		return l
	}
	l = b.Part(l, ^layout.AxisSet(0))
	if b.CoreAxes[i] != 0 {
		l.Shape[b.CoreAxes[i].First()] = 1
	}
	return l
}

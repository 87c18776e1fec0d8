package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/layout"
)

// separate makes the call's result independent of the order of its threads. It
// copies each input that an output would overwrite before it is read.
func (c *call) separate() error {
	args := c.args
	for _, o := range c.kernel.outputs {
		if out := c.arrays[o]; out != nil && out.layout.MayRepeat() {
			return errorf(ErrOverlap, "output %q is a broadcast or strided view whose elements may overlap: pass a copy", c.name(o))
		}
	}
	for {
		o, i, found := c.findOverlap()
		if !found {
			return nil
		}
		if args[i].Out {
			return errorf(ErrOverlap, "outputs %q and %q overlap: give each its own memory", args[o].Name, args[i].Name)
		}
		if err := c.copyInput(i); err != nil {
			return c.about(i, err)
		}
	}
}

// findOverlap finds an output, and another argument that writing it would spoil.
func (c *call) findOverlap() (output, other int, found bool) {
	for _, o := range c.kernel.outputs {
		out := c.arrays[o]
		for i, a := range c.arrays {
			if out == nil || a == nil || i == o {
				continue
			}
			if a.buffer == out.buffer && !c.inStep(i, o) && layout.MayOverlap(a.layout, out.layout) || a.buffer != out.buffer && mayAlias(a, out) {
				return o, i, true
			}
		}
	}
	return 0, 0, false
}

// mayAlias reports whether arrays of two buffers may share an element, as they can if either is wrapped.
func mayAlias(a, b *Array) bool {
	if a.buffer == nil || b.buffer == nil || a.buffer.external == nil && b.buffer.external == nil {
		return false
	}
	inBytes := func(a *Array) layout.Layout {
		l := layout.Layout{Shape: append(a.Shape(), a.dtype.Size()), Strides: append(a.Strides(), 1), Offset: int(a.address())}
		for axis := range a.layout.Strides {
			l.Strides[axis] *= a.dtype.Size()
		}
		return l
	}
	firstA, endA := a.span()
	firstB, endB := b.span()
	return firstA < endB && firstB < endA && layout.MayOverlap(inBytes(a), inBytes(b))
}

// inStep reports whether each element of an input is read only by the thread that then writes it to an output.
func (c *call) inStep(i, o int) bool {
	in, out := c.arrays[i].layout, c.arrays[o].layout
	switch {
	case c.args[i].Out, c.indices != nil && i != c.target:
		return false
	case c.kernel.hasCore() && (!c.kernel.parsed.TakesRows() || !c.isArray(i) || !c.isArray(o) || !slices.Equal(in.Shape, out.Shape)):
		return false
	}
	return layout.InStep(in, out)
}

func (c *call) copyInput(i int) error {
	copied, err := c.arrays[i].view(func(l layout.Layout) (layout.Layout, error) { return l.Unbroadcast(), nil }).Copy(c.forTemporaries())
	if err != nil {
		return err
	}
	c.owned = append(c.owned, copied)
	if c.kernel.hasCore() && !c.kernel.isReduction() {
		copied = copied.BroadcastTo(c.arrays[i].layout.Shape...) // since core dimensions do not broadcast
	}
	c.setArray(i, copied)
	return nil
}

package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// resolveOverlaps makes the call's result independent of the order of its threads. It
// copies each input that an output would overwrite before it is read.
func (c *call) resolveOverlaps() error {
	args := c.Args
	for _, o := range c.kernel.outputs {
		if out := c.arrays[o]; out != nil && out.layout.MayRepeat() {
			return errs.Newf(ErrOverlap, "output %q is a broadcast or strided view whose elements may overlap: pass a copy",
				c.name(o))
		}
	}
	for {
		o, i, found := c.findOverlap()
		if !found {
			return nil
		}
		if args[i].Out {
			return errs.Newf(ErrOverlap, "outputs %q and %q overlap: give each its own memory", args[o].Name, args[i].Name)
		}
		if err := c.copyInput(i); err != nil {
			return c.about(i, err)
		}
	}
}

// findOverlap finds an output, and another argument that writing it would change.
func (c *call) findOverlap() (output, other int, found bool) {
	for _, o := range c.kernel.outputs {
		out := c.arrays[o]
		for i, a := range c.arrays {
			if out == nil || a == nil || i == o {
				continue
			}
			if a.buffer != out.buffer {
				found = mayAlias(a, out)
			} else {
				found = !c.inPlace(i, o) && layout.MayOverlap(a.layout, out.layout)
			}
			if found {
				return o, i, true
			}
		}
	}
	return 0, 0, false
}

func (c *call) hasOverlap() bool {
	_, _, found := c.findOverlap()
	return found
}

// mayAlias reports whether arrays of two buffers may share an element, as they can if either is wrapped.
func mayAlias(a, b *Array) bool {
	if a.buffer == nil || b.buffer == nil || a.buffer.external == nil && b.buffer.external == nil {
		return false
	}
	inBytes := func(a *Array) layout.Layout {
		l := layout.Layout{
			Shape:   append(a.Shape(), a.dtype.Size()),
			Strides: append(a.Strides(), 1),
			Offset:  int(a.address()),
		}
		for axis := range a.layout.Strides {
			l.Strides[axis] *= a.dtype.Size()
		}
		return l
	}
	firstA, endA := a.span()
	firstB, endB := b.span()
	return firstA < endB && firstB < endA && layout.MayOverlap(inBytes(a), inBytes(b))
}

// inPlace reports whether an argument may share elements with an output that is in its buffer.
func (c *call) inPlace(i, out int) bool {
	return !c.Args[i].Out && c.program.InPlace(i, out, c.arrays[i].layout, c.arrays[out].layout)
}

func (c *call) copyInput(i int) error {
	distinct := c.arrays[i].view(func(l layout.Layout) (layout.Layout, error) { return l.Unbroadcast(), nil })
	copied, err := distinct.Copy(c.forTemporaries())
	if err != nil {
		return err
	}
	c.owned = append(c.owned, copied)
	c.setArray(i, copied.BroadcastTo(c.arrays[i].layout.Shape...))
	return nil
}

// copyForPlanner swaps an input for a copy, if the planner cannot take its layout.
func (c *call) copyForPlanner() error {
	copier, isCopier := c.planner.(codegen.Copier)
	if !isCopier {
		return nil
	}
	i, to, isNeeded := copier.CopyFirst()
	if !isNeeded {
		return nil
	}
	from := c.arrays[i]
	if c.stream == nil {
		c.setArray(i, &Array{dtype: from.dtype, layout: to})
		c.skippedCopy = []any{from, Named("dst", c.arrays[i]), genericIfSmall(from.Size())}
		return nil
	}
	copied, err := c.allocate(c.stream, from.dtype, to)
	if err != nil {
		return c.about(i, err)
	}
	c.owned = append(c.owned, copied)
	c.setArray(i, copied)
	return copyKernel().Run(from, copied, genericIfSmall(from.Size()), c.forTemporaries())
}

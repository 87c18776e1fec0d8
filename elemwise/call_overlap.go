package elemwise

import "github.com/gpuelem/gpuelem/internal/layout"

// separate makes the call's result independent of the order of its threads. It
// copies each input that an output would overwrite before it is read.
func (c *call) separate() error {
	for _, o := range c.kernel.outputs {
		out := c.arrays[o]
		if out == nil {
			continue
		}
		if out.layout.RepeatsElements() {
			return errorf(ErrOverlap, "output %q is a broadcast view, so its elements overlap: pass a copy", c.kernel.args[o].Name)
		}
		for i, a := range c.arrays {
			if i == o || a == nil || a.buffer != out.buffer {
				continue
			}
			arg := &c.kernel.args[i]
			// In step, each thread reads the element that it then writes.
			if !arg.Out && layout.InStep(a.layout, out.layout) || !layout.MayOverlap(a.layout, out.layout) {
				continue
			}
			if arg.Out {
				return errorf(ErrOverlap, "outputs %q and %q overlap: give each its own memory", c.kernel.args[o].Name, arg.Name)
			}
			if err := c.copyInput(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) copyInput(i int) error {
	a := c.arrays[i]
	copied, err := a.view(func(l layout.Layout) (layout.Layout, error) { return l.Unbroadcast(), nil }).Copy()
	if err != nil {
		return c.about(i, err)
	}
	c.owned = append(c.owned, copied)
	c.setArray(i, copied)
	return nil
}

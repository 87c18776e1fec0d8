package elemwise

import "github.com/gpuelem/gpuelem/internal/errs"

// enterDevice finds the call's place, and keeps its device and the arrays open until the call ends.
func (c *call) enterDevice() error {
	named := -1 // the argument that gave the device
	if c.given.on != nil {
		c.device = c.given.on.device
	}
	for i, value := range c.values {
		a, ok := value.(*Array)
		if pinned, isPinned := value.(hostOperand); isPinned {
			a = pinned.host().pinned
		} else if !ok {
			continue
		}
		if err := a.acquire(); err != nil {
			return c.about(i, err)
		}
		c.retained = append(c.retained, a.buffer)
		switch d := a.buffer.device; {
		case c.device == nil:
			c.device, named = d, i
		case d != c.device && named < 0:
			return errs.Newf(ErrArgs, "%q is not on the device that On names", c.Args[i].Name)
		case d != c.device && !ok:
			return c.about(i, errPinnedElsewhere)
		case d != c.device:
			return errs.Newf(ErrArgs, "%q and %q are on separately opened devices (%s and %s): "+
				"bring one across with Copy(On(dev))",
				c.Args[named].Name, c.Args[i].Name, c.device.info.ID, d.info.ID)
		}
	}
	if c.device == nil {
		return errs.Newf(ErrArgs, "no operand is an Array, so the call has no device: pass On(dev)")
	}
	return c.enterPlace()
}

// enterPlace is for a call that has retained its arrays, which are all on the device of any place that it names.
func (c *call) enterPlace() error {
	c.follow(c.given.on, c.retained)
	if err := c.given.on.check(); err != nil {
		return err
	}
	if err := c.device.enter(); err != nil {
		return err
	}
	c.stream = c.pickStream(c.retained...)
	return nil
}

// leaveToCollector is for operands that came with a nil error, as in f(k.Call(x)), so that the caller
// cannot close them. Nor can the call, since f(y, nil) looks the same. Unless a scope closes them the
// collector will, and they are no leak.
func (c *call) leaveToCollector(args []any) {
	if c.Outer {
		args = args[:len(args)-1] // the option that Outer adds
	}
	if len(args) == 0 || args[len(args)-1] != nil {
		return
	}
	for _, b := range c.retained {
		if b.block != nil {
			c.device.pool.IgnoreLeak(b.block)
		}
	}
}

// uploadHostData gives memory to the placeholders that stand for the host's.
func (c *call) uploadHostData() error {
	for i, a := range c.arrays {
		if a == nil || a.buffer != nil {
			continue
		}
		uploaded, err := c.allocate(c.stream, a.dtype, a.layout)
		if err != nil {
			return c.about(i, err)
		}
		c.owned = append(c.owned, uploaded)
		if h := asHost(c.values[i]); h.pinned != nil {
			err = h.uploadTo(&c.execContext, c.stream, uploaded)
		} else {
			err = h.uploadNow(c.stream, uploaded) // even for a graph, which never writes it
		}
		if err != nil {
			return c.about(i, err)
		}
		c.setArray(i, uploaded)
	}
	return nil
}

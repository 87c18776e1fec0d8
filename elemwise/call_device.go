package elemwise

// enterDevice finds the call's device, and keeps it and the arrays open until the call ends.
func (c *call) enterDevice() error {
	named := -1 // the argument that gave the device
	for i, value := range c.values {
		a, ok := value.(*Array)
		if !ok {
			continue
		}
		if err := a.acquire(); err != nil {
			return c.about(i, err)
		}
		c.held = append(c.held, a.buffer)
		switch d := a.buffer.device; {
		case c.device == nil:
			c.device, named = d, i
		case d != c.device && named < 0:
			return errorf(ErrArgs, "%q is not on the device that On names", c.args[i].Name)
		case d != c.device:
			return errorf(ErrArgs, "%q and %q are on separately opened devices (%s and %s): copy one across through the host",
				c.args[named].Name, c.args[i].Name, c.device.info.ID, d.info.ID)
		}
	}
	if c.device == nil {
		return errorf(ErrArgs, "no operand is an Array, so the call has no device: pass On(dev)")
	}
	err := c.device.enter()
	c.entered = err == nil
	return err
}

// uploadSlices gives memory to the placeholders that stand for Go slices.
func (c *call) uploadSlices() error {
	for i, a := range c.arrays {
		if a == nil || a.buffer != nil {
			continue
		}
		uploaded, err := FromBytes(c.device, a.dtype, asHostSlice(c.values[i]).data, OrderC, a.layout.Shape)
		if err != nil {
			return c.about(i, err)
		}
		c.owned = append(c.owned, uploaded)
		c.setArray(i, uploaded)
	}
	return nil
}

// queue loads the planned variant, and launches it.
func (c *call) queue() error {
	if c.launch.Blocks == 0 {
		return nil
	}
	if !c.isPlainCopy() {
		if err := c.load(); err != nil {
			return err
		}
	}
	if table := bytesOf(c.launch.Table); len(table) > 0 {
		block, err := c.device.pool.Get(len(table))
		if err != nil {
			return err
		}
		defer c.device.pool.Put(block)
		if err := c.device.driver.Upload(block.Addr, table); err != nil {
			return err
		}
		c.launch.Params[0] = block.Addr
	}

	if c.launch.Scratch > 0 {
		block, err := c.device.pool.Get(c.launch.Scratch)
		if err != nil {
			return err
		}
		defer c.device.pool.Put(block)
		if c.launch.Params[1] = block.Addr; c.launch.Clear {
			if err := c.device.driver.Zero(block.Addr, c.launch.Scratch); err != nil {
				return err
			}
		}
	}

	tracked := c.program.CanFault()
	for _, b := range c.held {
		tracked = tracked || b.ticket.Load() != nil
	}
	if !tracked {
		return c.start()
	}
	var outputs []*buffer
	for _, i := range c.kernel.outputs {
		outputs = append(outputs, c.arrays[i].buffer)
	}
	return c.device.faults.record(c.program, c.held, outputs, func(status uint64) error {
		if c.program.CanFault() {
			c.launch.Params[len(c.launch.Params)-1] = status
		}
		return c.start()
	})
}

// isPlainCopy reports whether the driver can do the call's work with no kernel.
func (c *call) isPlainCopy() bool {
	return c.kernel.onlyCopies && !c.generic && !c.masked && c.arrays[0] != nil && c.arrays[0].isDenseLike(c.arrays[1]) &&
		c.arrays[0].address() != c.arrays[1].address()
}

func (c *call) start() error {
	if c.isPlainCopy() {
		src, dst := c.arrays[0], c.arrays[1]
		return c.device.driver.Copy(dst.address(), src.address(), src.Size()*src.dtype.Size())
	}
	l := &c.launch
	if len(l.Stages) == 0 {
		return c.device.driver.Launch(c.function.handle, l.Blocks, l.Threads, l.Params)
	}
	for _, stage := range l.Stages {
		l.Params[2] = stage.Word
		if err := c.device.driver.Launch(c.function.handle, stage.Blocks, l.Threads, l.Params); err != nil {
			return err
		}
	}
	return nil
}

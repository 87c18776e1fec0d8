package elemwise

import (
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
)

// enterDevice finds the call's place, and keeps its device and the arrays open until the call ends.
func (c *call) enterDevice() error {
	named := -1 // the argument that gave the device
	if c.on != nil {
		c.device = c.on.device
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
		c.held = append(c.held, a.buffer)
		switch d := a.buffer.device; {
		case c.device == nil:
			c.device, named = d, i
		case d != c.device && named < 0:
			return errorf(ErrArgs, "%q is not on the device that On names", c.args[i].Name)
		case d != c.device && !ok:
			return c.about(i, errPinnedElsewhere)
		case d != c.device:
			return errorf(ErrArgs, "%q and %q are on separately opened devices (%s and %s): bring one across with Copy(On(dev))",
				c.args[named].Name, c.args[i].Name, c.device.info.ID, d.info.ID)
		}
	}
	if c.device == nil {
		return errorf(ErrArgs, "no operand is an Array, so the call has no device: pass On(dev)")
	}
	return c.enterPlace()
}

// enterPlace is for a call that holds its arrays, which are all on the device of any place that it names.
func (c *call) enterPlace() error {
	c.follow(c.on, c.held)
	if err := c.on.check(); err != nil {
		return err
	}
	if err := c.device.enter(); err != nil {
		return err
	}
	c.lane = c.site.lane(c.held...)
	return nil
}

// uploadHostData gives memory to the placeholders that stand for the host's.
func (c *call) uploadHostData() error {
	for i, a := range c.arrays {
		if a == nil || a.buffer != nil {
			continue
		}
		uploaded, err := c.allocate(c.lane, a.dtype, a.layout)
		if err != nil {
			return c.about(i, err)
		}
		c.owned = append(c.owned, uploaded)
		if h := asHost(c.values[i]); h.pinned != nil {
			err = h.uploadTo(&c.site, c.lane, uploaded)
		} else {
			err = h.uploadNow(c.lane, uploaded) // even for a graph, which never writes it
		}
		if err != nil {
			return c.about(i, err)
		}
		c.setArray(i, uploaded)
	}
	return nil
}

// queue loads the planned variant, and submits it.
func (c *call) queue() error {
	if c.launch.Blocks == 0 {
		return nil
	}
	t := &c.task
	if c.isPlainCopy() {
		t.addCopy(c.arrays[1], c.arrays[0])
	} else if err := c.addLaunches(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if a != nil && !c.args[i].Out {
			t.touches = append(t.touches, touch{a, true, false})
		}
	}
	keepsSome := c.masked || c.indices != nil
	for _, i := range c.kernel.outputs {
		t.touches = append(t.touches, touch{c.arrays[i], c.args[i].In || keepsSome, true})
	}
	return c.submit(c.lane, t)
}

// isPlainCopy reports whether the driver can do the call's work with no kernel.
func (c *call) isPlainCopy() bool {
	return c.kernel.onlyCopies && !c.generic && !c.masked && c.arrays[0] != nil && c.arrays[0].isDenseLike(c.arrays[1]) &&
		c.arrays[0].address() != c.arrays[1].address()
}

func (c *call) addLaunches() error {
	if err := c.load(); err != nil {
		return err
	}
	t, l := &c.task, &c.launch
	if len(l.Table) > 0 || l.Scratch > 0 {
		if err := c.addBlocks(); err != nil {
			return err
		}
	}
	if c.program.CanFault() {
		t.checks = append(t.checks, faults.Check{Program: c.program.Program})
	}
	op := driver.Op{Function: c.function.handle, Blocks: l.Blocks, Threads: l.Threads, Params: l.Params}
	if len(l.Stages) == 0 {
		t.ops = append(t.ops, op)
	}
	c.stageParams = c.stageParams[:0]
	for _, stage := range l.Stages {
		first := len(c.stageParams)
		l.Params[2] = stage.Word
		c.stageParams = append(c.stageParams, l.Params...)
		op.Blocks, op.Params = stage.Blocks, c.stageParams[first:]
		t.ops = append(t.ops, op)
	}
	return nil
}

// addBlocks gives the launch its table and its scratch memory.
func (c *call) addBlocks() error {
	t, l := &c.task, &c.launch
	if table := bytesOf(l.Table); len(table) > 0 {
		block, err := c.device.pool.Get(len(table), c.lane)
		if err != nil {
			return err
		}
		t.blocks, l.Params[0] = append(t.blocks, block), block.Addr
		if err := c.lane.Upload(block.Addr, block.History, table); err != nil {
			return err
		}
	}
	if l.Scratch > 0 {
		block, err := c.device.pool.Get(l.Scratch, c.lane)
		if err != nil {
			return err
		}
		if t.blocks, l.Params[1] = append(t.blocks, block), block.Addr; l.Clear {
			t.ops = append(t.ops, driver.Op{Kind: driver.Zero, Dst: block.Addr, Size: l.Scratch})
		}
	}
	return nil
}

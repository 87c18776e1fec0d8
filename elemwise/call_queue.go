package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
)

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
	for _, i := range c.kernel.outputs {
		t.touches = append(t.touches, touch{c.arrays[i], c.keepsSome(i), true})
	}
	return c.submit(c.lane, t)
}

// keepsSome reports whether anything of an output's old elements may be in its new ones.
// A reduction sets them all, whatever its mask.
func (c *call) keepsSome(i int) bool {
	return c.args[i].In || c.indices != nil || c.masked && !c.kernel.hasCore() && !slices.Contains(c.owned, c.arrays[i])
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
	t.program = c.program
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

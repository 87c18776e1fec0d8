package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
)

// queue loads the plan's variants, and submits its steps.
func (c *call) queue() error {
	if len(c.plan.Steps) == 0 {
		return nil
	}
	t := &c.task
	if c.isPlainCopy() {
		t.addCopy(c.arrays[1], c.arrays[0])
	} else if err := c.addLaunches(); err != nil {
		return err
	}
	for i, a := range c.arrays {
		if a != nil && !c.Args[i].Out {
			t.accesses = append(t.accesses, access{Array: a, reads: true})
		}
	}
	for _, i := range c.kernel.outputs {
		t.accesses = append(t.accesses, access{Array: c.arrays[i], reads: c.program.Reads(i), writes: true})
	}
	return c.submit(c.stream, t)
}

// isPlainCopy reports whether the driver can do the call's work with no kernel.
func (c *call) isPlainCopy() bool {
	return c.kernel.onlyCopies && !c.Generic && !c.Masked && c.arrays[0] != nil && c.arrays[0].isDenseLike(c.arrays[1]) &&
		c.arrays[0].address() != c.arrays[1].address()
}

// addLaunches gets the code and the memory that the steps need, and makes an operation of each.
func (c *call) addLaunches() error {
	if err := c.load(); err != nil {
		return err
	}
	t := &c.task
	t.program, t.plan = c.program, &c.plan
	if err := c.addTable(); err != nil {
		return err
	}
	if err := c.addScratch(); err != nil {
		return err
	}
	if c.program.CanFault() {
		t.checks = append(t.checks, faults.Check{Program: c.program.Program})
	}
	for i := range c.plan.Steps {
		step, function := &c.plan.Steps[i], c.loaded.steps[i].function
		t.ops = append(t.ops, driver.Op{Function: function, Blocks: step.Blocks, Threads: step.Threads, Params: step.Params})
	}
	return nil
}

func (c *call) addTable() error {
	if len(c.plan.Table) == 0 {
		return nil
	}
	table := bytesOf(c.plan.Table)
	block, err := c.device.pool.Get(len(table), c.stream)
	if err != nil {
		return err
	}
	c.task.blocks = append(c.task.blocks, block)
	c.plan.Relocate(codegen.TableMemory, block.Addr)
	return c.stream.Upload(block.Addr, block.History, table)
}

func (c *call) addScratch() error {
	if c.plan.Scratch == 0 {
		return nil
	}
	block, err := c.device.pool.Get(c.plan.Scratch, c.stream)
	if err != nil {
		return err
	}
	c.task.blocks = append(c.task.blocks, block)
	c.plan.Relocate(codegen.ScratchMemory, block.Addr)
	if c.plan.ZeroScratch {
		c.task.ops = append(c.task.ops, driver.Op{Kind: driver.Zero, Dst: block.Addr, Size: c.plan.Scratch})
	}
	return nil
}

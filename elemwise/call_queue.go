package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/faults"
)

// queue loads the plan's variants, and submits its steps.
func (c *call) queue() error {
	if len(c.plan.Steps) == 0 && c.plan.Rest == nil {
		return c.refuseHugeTemporaries() // at which planning stops
	}
	if c.isPlainCopy() {
		c.task.addCopy(c.arrays[1], c.arrays[0])
	} else {
		if err := c.load(c.makePlan); err != nil {
			return err
		}
		if c.plan.Rest != nil {
			return c.queueParts()
		}
		if err := c.addLaunches(); err != nil {
			return err
		}
	}
	c.addAccesses(false)
	return c.submit(c.stream, &c.task)
}

// addAccesses says how the task uses the operands. A later part reads the outputs, so that
// they keep the faults of the parts before it.
func (c *call) addAccesses(isLaterPart bool) {
	t := &c.task
	for i, a := range c.arrays {
		if a != nil && !c.Args[i].Out {
			t.accesses = append(t.accesses, access{Array: a, reads: true})
		}
	}
	for _, a := range c.given.alsoReads {
		t.accesses = append(t.accesses, access{Array: a, reads: true})
	}
	for _, i := range c.kernel.outputs {
		t.accesses = append(t.accesses, access{Array: c.arrays[i], reads: isLaterPart || c.program.Reads(i), writes: true})
	}
}

// isPlainCopy reports whether the driver can do the call's work with no kernel.
func (c *call) isPlainCopy() bool {
	return c.kernel.onlyCopies && !c.Generic && !c.Masked && c.arrays[0] != nil && c.arrays[0].isDenseLike(c.arrays[1]) &&
		c.arrays[0].address() != c.arrays[1].address()
}

// addLaunches gets the memory that the loaded steps need, and makes an operation of each.
func (c *call) addLaunches() error {
	if err := c.addTemporaries(); err != nil {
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
		if step.ZeroBytes > 0 {
			t.ops = append(t.ops, driver.Op{Kind: driver.Zero, Dst: c.temporaries[step.Zero.Temporary()], Size: step.ZeroBytes})
		}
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
		c.task.ops = append(c.task.ops, driver.Op{Kind: driver.Zero, Dst: block.Addr, Size: c.plan.ZeroBytes()})
	}
	return nil
}

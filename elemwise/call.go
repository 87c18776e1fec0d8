package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// call is the state of one use of a kernel. Each kernel pools its calls, with their
// slices, which is what lets Run allocate nothing.
type call struct {
	binding

	execContext
	stream   *queue.Stream // nil until the call has entered its device
	retained []*buffer     // to release at the end
	owned    []*Array      // to close at the end

	task        task
	temporaries []uint64 // their addresses. The first of the task's blocks are theirs
	skippedCopy []any    // in a dry run, the operands of any copy that the planner asked for

	// These outlast the call, since the next one is likely to need the same.
	program  *program
	planner  codegen.Planner // the program's
	planners map[*program]codegen.Planner
	plan     codegen.Plan
	loaded   loadedPlan
	last     lastCall
}

func newCall(k *Kernel, givesAll bool) *call {
	k = k.self()
	c, ok := k.calls.Get().(*call)
	if !ok {
		c = &call{planners: map[*program]codegen.Planner{}}
		c.setKernel(k)
	}
	c.givesAll = givesAll
	return c
}

// run is a call's whole path, from operands to queued work. docs/architecture.md follows it step by step.
func (c *call) run(args []any) error {
	operands := c.takePlace(args)
	if c.fastPath(operands) {
		return c.queue()
	}
	c.release() // whatever the fast path took before it gave up
	if err := c.bind(args); err != nil {
		return err
	}
	if err := c.enterDevice(); err != nil {
		return err
	}
	c.leaveToCollector(args)
	if err := c.prepare(operands); err != nil {
		return err
	}
	return c.queue()
}

// prepare checks a call, and gives it its outputs and its plan.
func (c *call) prepare(args []any) error {
	if c.last.matches(&c.binding) && !c.changesSizes() && !c.hasOverlap() {
		return c.reusePlan(args)
	}
	if err := c.check(); err != nil {
		return err
	}
	if err := c.uploadHostData(); err != nil {
		return err
	}
	if err := c.resolveOverlaps(); err != nil {
		return err
	}
	if err := c.addOutputs(); err != nil {
		return err
	}
	if err := c.copyForPlanner(); err != nil {
		return err
	}
	return c.planAndRemember(args)
}

// dryRun is run, without the steps that need a device.
func (c *call) dryRun(args []any) error {
	if err := c.bind(args); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	if err := c.addOutputs(); err != nil {
		return err
	}
	if err := c.copyForPlanner(); err != nil {
		return err
	}
	return c.makePlan()
}

// check finds the call's types and shapes.
func (c *call) check() error {
	c.last.forget()
	operands, options := c.Operands[:len(c.kernel.args)], c.ForCheck(c.kernel.fastMath)
	if c.program == nil || !c.program.takes(operands, options) {
		p, err := c.kernel.program(operands, options)
		if err != nil {
			return err
		}
		if c.planners[p] == nil {
			c.planners[p] = p.NewPlanner()
		}
		c.program, c.planner = p, c.planners[p]
	}
	err := c.planner.Resolve(&c.Call)
	c.dropHostData()
	return err
}

func (c *call) makePlan() error {
	c.last.forget()
	if err := c.planner.Plan(&c.plan); err != nil {
		return err
	}
	if c.plan.Rest != nil && c.recording != nil {
		return c.joinParts()
	}
	return nil
}

func (c *call) end() {
	c.release()
	c.dropOptions()
	c.kernel.calls.Put(c)
}

// release lets go of the device and the arrays. The call's work is queued by now, so
// memory that is freed here is reused only after that work.
func (c *call) release() {
	for _, b := range c.retained {
		b.release()
	}
	for _, a := range c.owned {
		a.buffer.discard()
	}
	for _, block := range c.task.blocks {
		c.device.pool.Put(block)
	}
	if c.stream != nil {
		c.device.leave()
	}
	clear(c.values)
	clear(c.arrays)
	c.task.reset()
	c.temporaries, c.skippedCopy = c.temporaries[:0], nil
	c.retained, c.owned = emptied(c.retained), emptied(c.owned)
	c.execContext, c.stream = execContext{}, nil
}

// emptied keeps a slice's memory, but not what it pointed to.
func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

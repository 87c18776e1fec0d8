package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// call is the state of one use of a kernel. Each kernel pools its calls, with their
// slices, which is what lets Run allocate nothing.
type call struct {
	kernel *Kernel
	codegen.Call
	given    options // which sets the Options of Call
	givesAll bool    // the operands with no name include the outputs
	target   int     // the argument that At updates

	// One for each of Args.
	values []any
	arrays []*Array // nil for a scalar, and for an output until it is allocated

	execContext
	stream   *queue.Stream // nil until the call has entered its device
	retained []*buffer     // to release at the end
	owned    []*Array      // to close at the end

	task task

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
	if n := len(k.args); !ok {
		c = &call{kernel: k, values: make([]any, n), arrays: make([]*Array, n), planners: map[*program]codegen.Planner{}}
		c.Args, c.Operands = slices.Clip(k.args), make([]codegen.Operand, n)
		c.given.Options = &c.Call.Options
	}
	c.givesAll = givesAll
	return c
}

// run is a call's whole path, from operands to queued work.
func (c *call) run(args []any) error {
	operands := c.takePlace(args)
	if c.fastPath(operands) {
		return c.queue()
	}
	c.release()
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

// prepare gives a call its outputs and its plan.
func (c *call) prepare(args []any) error {
	if c.isLikeLast() {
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
	return c.makePlan()
}

// check finds the call's types and shapes.
func (c *call) check() error {
	c.forget()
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
	return c.planner.Resolve(&c.Call)
}

func (c *call) makePlan() error {
	c.forget()
	return c.planner.Plan(&c.plan)
}

func (c *call) end() {
	c.release()
	if n := len(c.kernel.args); len(c.Args) > n {
		c.Args, c.Operands = c.Args[:n], c.Operands[:n]
		c.values, c.arrays = c.values[:n], c.arrays[:n]
	}
	c.Options, c.given = codegen.Options{}, options{Options: &c.Options}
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
	t := &c.task
	for _, block := range t.blocks {
		c.device.pool.Put(block)
	}
	if c.stream != nil {
		c.device.leave()
	}
	clear(c.values)
	clear(c.arrays)
	t.ops, t.accesses, t.blocks, t.checks = t.ops[:0], emptied(t.accesses), emptied(t.blocks), t.checks[:0]
	c.retained, c.owned, c.execContext, c.stream = emptied(c.retained), emptied(c.owned), execContext{}, nil
}

// emptied keeps a slice's memory, but not what it pointed to.
func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// call is the state of one use of a kernel. Each kernel pools its calls, with their
// slices, which is what lets Run allocate nothing.
type call struct {
	kernel *Kernel
	options

	target int // the argument that At updates

	// One for each of the kernel's arguments, then for any mask, and then for each of At's indices.
	args     []codegen.Arg
	values   []any
	arrays   []*Array // nil for a scalar, and for an output until it is allocated
	operands []codegen.Operand

	site
	lane  *queue.Stream // nil until the call has entered its device
	held  []*buffer     // to release at the end
	owned []*Array      // to close at the end

	shape  []int
	inputs []layout.Layout
	launch codegen.Launch
	cores

	task        task
	stageParams []uint64

	// These outlast the call, since the next one is likely to need the same.
	program  *program
	function loadedFunction
	last     lastCall
}

func newCall(k *Kernel, givesAll bool) *call {
	k = k.self()
	c, ok := k.calls.Get().(*call)
	if n := len(k.args); !ok {
		c = &call{kernel: k, args: slices.Clip(k.args), values: make([]any, n), arrays: make([]*Array, n), operands: make([]codegen.Operand, n)}
	}
	c.givesAll = givesAll
	return c
}

// run is a call's whole path, from operands to queued work.
func (c *call) run(args []any) error {
	operands := c.takePlace(args)
	if c.replay(operands) {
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
		return c.repeat(args)
	}
	if err := c.check(); err != nil {
		return err
	}
	if err := c.uploadHostData(); err != nil {
		return err
	}
	if err := c.separate(); err != nil {
		return err
	}
	if err := c.addOutputs(); err != nil {
		return err
	}
	return c.planAndRemember(args)
}

// rehearse is run, without the steps that need a device.
func (c *call) rehearse(args []any) error {
	if err := c.bind(args); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	if err := c.addOutputs(); err != nil {
		return err
	}
	return c.plan()
}

// check finds the call's types and shape.
func (c *call) check() (err error) {
	c.forget()
	operands := c.operands[:len(c.kernel.args)]
	options := codegen.Options{DType: c.dtype, Casting: c.casting, Masked: c.masked, At: c.indices != nil, FastMath: c.kernel.fastMath}
	if c.program == nil || !c.program.takes(operands, options) {
		if c.program, err = c.kernel.program(operands, options); err != nil {
			return err
		}
	}
	if err := c.checkDimNames(); err != nil {
		return err
	}
	switch c.shape = c.shape[:0]; {
	case options.At:
		return c.broadcastAt()
	case c.kernel.hasCore():
		return c.broadcastCores()
	}
	return c.broadcast()
}

func (c *call) plan() error {
	c.forget()
	if c.kernel.hasCore() {
		return c.planCores()
	}
	n := len(c.operands) - len(c.indices)
	return c.program.Plan(codegen.Call{Shape: c.shape, Operands: c.operands[:n], Indices: c.operands[n:], Generic: c.generic}, &c.launch)
}

func (c *call) end() {
	c.release()
	if n := len(c.kernel.args); len(c.args) > n {
		c.args, c.values, c.arrays, c.operands = c.args[:n], c.values[:n], c.arrays[:n], c.operands[:n]
	}
	c.options, c.inputs = options{}, c.inputs[:0]
	c.kernel.calls.Put(c)
}

// release lets go of the device and the arrays. The call's work is queued by now, so
// memory that is freed here is reused only after that work.
func (c *call) release() {
	for _, b := range c.held {
		b.release()
	}
	for _, a := range c.owned {
		a.buffer.discard()
	}
	t := &c.task
	for _, block := range t.blocks {
		c.device.pool.Put(block)
	}
	if c.lane != nil {
		c.device.leave()
	}
	clear(c.values)
	clear(c.arrays)
	t.ops, t.touches, t.blocks, t.checks = t.ops[:0], emptied(t.touches), emptied(t.blocks), t.checks[:0]
	c.held, c.owned, c.site, c.lane = emptied(c.held), emptied(c.owned), site{}, nil
}

// emptied keeps a slice's memory, but not what it pointed to.
func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

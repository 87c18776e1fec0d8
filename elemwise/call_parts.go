package elemwise

import (
	"context"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// A plan that has a Rest is the first of its call's parts. The next is planned once it is
// submitted, and if that depends on the data, once it has run.

// queueParts submits such a plan, which is loaded, and all its later parts.
func (c *call) queueParts() error {
	c.last.forget() // as the later parts take the plan's place
	p := parts{call: c, flag: &Array{dtype: dtype.Bool, buffer: &buffer{device: c.device}}}
	for {
		if err := p.submit(); err != nil || c.plan.Rest == nil {
			return err
		}
		if err := p.planNext(); err != nil {
			return err
		}
	}
}

// parts is the state of a call that has several.
type parts struct {
	call     *call
	flag     *Array     // the bool that it waits for. Being an array, it gets the faults of the steps
	isLater  bool       // some part has been submitted
	previous queue.Mark // of the last that did not wait
}

// submit queues the present part, and gives its table back.
func (p *parts) submit() error {
	c, t := p.call, &p.call.task
	if err := c.addLaunches(); err != nil {
		return err
	}
	c.addAccesses(p.isLater)
	if rest := c.plan.Rest; rest != nil && rest.Waits {
		block := t.blocks[rest.Flag.Temporary()]
		p.flag.buffer.base, p.flag.buffer.history = block.Addr, block.History
		t.accesses = append(t.accesses, access{Array: p.flag, writes: true})
	}
	if err := c.submit(c.stream, t); err != nil {
		return err
	}
	p.isLater = true
	held := len(c.temporaries)
	for _, block := range t.blocks[held:] {
		c.device.pool.Put(block)
	}
	clear(t.blocks[held:])
	t.blocks = t.blocks[:held]
	t.resetWork()
	return nil
}

// planNext plans and loads the part after the one that was submitted.
func (p *parts) planNext() (err error) {
	c, rest := p.call, *p.call.plan.Rest
	isSet := false
	if rest.Waits {
		isSet, err = p.readFlag()
	} else {
		err = p.waitForPrevious()
	}
	if err != nil {
		return err
	}
	if err := c.checkStillOpen(); err != nil {
		return err
	}
	if err := rest.Plan(isSet); err != nil {
		return err
	}
	return c.load(rest.Again)
}

// readFlag waits for the present part. It returns any fault of the parts so far, or of their inputs.
func (p *parts) readFlag() (bool, error) {
	var flag [1]byte
	c, b := p.call, p.flag.buffer
	ctx := context.Background()
	err := c.device.faults.Download(ctx, &b.faults, p.flag.elements(), c.stream, flag[:], b.base, b.history)
	return flag[0] != 0, err
}

// waitForPrevious keeps two parts on the stream at most. Its own limit counts submissions, whatever their size.
func (p *parts) waitForPrevious() error {
	previous := p.previous
	p.previous = p.call.task.work
	if err := p.previous.Fence(); err != nil {
		return err
	}
	return previous.Wait(context.Background())
}

// checkStillOpen lets a Close end a loop that might never end by itself.
func (c *call) checkStillOpen() error {
	if c.device.calls.isClosed() {
		return errs.Newf(ErrClosed, "the device was closed while the call ran")
	}
	if c.scope != nil && c.scope.closed.Load() {
		return errs.Newf(ErrClosed, "the scope was closed while the call ran")
	}
	return c.given.on.check()
}

// maxRecordedLaunches is the most that a call in parts may have in a graph, which holds them all.
const maxRecordedLaunches = 1 << 18

var (
	errWaitsInGraph = errs.Newf(ErrArgs, "this depends on the data, so the call has to wait for it, "+
		"which a graph cannot: give a loop a fixed count of iterations, or name both results and then choose between them")
	errLongInGraph = errs.Newf(ErrArgs, "this loop takes the call past the %d launches that it may have in a graph: "+
		"record fewer iterations, and replay them several times", maxRecordedLaunches)
)

// joinParts makes one plan of all the parts, so that a graph gets the whole call or none of it.
func (c *call) joinParts() error {
	var whole codegen.Plan
	for {
		whole.Join(&c.plan)
		rest := c.plan.Rest
		switch {
		case rest == nil:
			c.plan = whole
			return nil
		case rest.Waits:
			return c.program.ErrorAt(rest.At, errWaitsInGraph)
		case len(whole.Steps) > maxRecordedLaunches:
			return c.program.ErrorAt(rest.At, errLongInGraph)
		}
		if err := rest.Plan(false); err != nil {
			return err
		}
	}
}

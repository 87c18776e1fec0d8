package elemwise

import (
	"log/slog"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// A loop usually runs a kernel on operands that are laid out as they were the last
// time. Checking and planning them again would add a fifth to the cost of a small
// launch, so Run first tries the short path in this file. It only ever launches or
// declines: every error is the long path's to report.

// seen is an operand of the last run.
type seen struct {
	array   Array // without its buffer, which must stay collectable
	address uint64
	scalar  scalar.Value
}

// remember notes the operands of a run that has just been queued, if its launch
// would serve again with no more than its addresses changed.
func (c *call) remember(args []any) {
	if slices.ContainsFunc(args, isNamedOrOption) || len(args) != len(c.arrays) || len(c.owned) > 0 || c.kernel.onlyCopies ||
		c.launch.Variant == (codegen.Variant{}) || c.program.CanFault() || len(c.launch.Stages) > 0 {
		return
	}
	for i, a := range c.arrays {
		if a != nil {
			c.last = append(c.last, seen{array: Array{dtype: a.dtype, layout: a.layout}, address: a.address()})
		} else {
			v, _ := scalar.From(args[i])
			c.last = append(c.last, seen{scalar: v})
		}
	}
}

// repeat launches the last plan on args, and reports false if it does not fit them.
func (c *call) repeat(args []any) (fits bool, err error) {
	if len(args) != len(c.last) || len(args) == 0 {
		return false, nil
	}
	device := c.function.device
	for i, arg := range args {
		was := &c.last[i]
		a, isArray := arg.(*Array)
		if !isArray {
			if v, _ := scalar.From(arg); v.DType == 0 || v != was.scalar {
				return false, nil
			}
			continue
		}
		if a == nil || a.buffer == nil || a.buffer.device != device || a.buffer.ticket.Load() != nil ||
			a.dtype != was.array.dtype || !slices.Equal(a.layout.Shape, was.array.layout.Shape) ||
			!slices.Equal(a.layout.Strides, was.array.layout.Strides) {
			return false, nil
		}
		if address := a.address(); address != was.address {
			if !c.launch.Move(i, int(address-was.address)) {
				return false, nil
			}
			was.address = address
		}
		if !a.buffer.users.acquire() {
			return false, nil
		}
		c.arrays[i], c.held = a, append(c.held, a.buffer)
	}
	if _, _, found := c.findOverlap(); found || !device.calls.acquire() {
		return false, nil
	}
	c.device, c.entered = device, true
	device.modules.store.note(memoryHit, slog.LevelDebug, &c.function.unit)
	return true, device.driver.Launch(c.function.handle, c.launch.Blocks, c.launch.Threads, c.launch.Params)
}

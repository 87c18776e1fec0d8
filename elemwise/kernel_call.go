package elemwise

import (
	"strings"

	"github.com/gpuelem/gpuelem/internal/errs"
)

// Run queues the kernel with an operand for every argument, outputs included. An
// output that overlaps an input gets what it would in memory of its own.
//
// With array operands it allocates nothing, but in the cases that docs/performance.md lists.
func (k *Kernel) Run(args ...any) error {
	c := newCall(k, true)
	defer c.end()
	return c.run(args)
}

// Call queues a kernel that has one output, with an operand for each input, and
// returns the output. See [Kernel.CallAll].
func (k *Kernel) Call(args ...any) (*Array, error) {
	if len(k.self().outputs) > 1 {
		return nil, k.errOutputs("CallAll")
	}
	c := newCall(k, false)
	defer c.end()
	if err := c.run(args); err != nil {
		return nil, err
	}
	return c.result(0), nil
}

func (k *Kernel) errOutputs(remedy string) error {
	return errs.Newf(ErrArgs, "the kernel has %d outputs (%s): use %s",
		len(k.outputs), strings.Join(k.Outputs(), ", "), remedy)
}

// CallAll queues the kernel with an operand for each input, and returns its outputs.
// They are new arrays of the broadcast shape, for the caller to close, but for those
// that were passed in: in/out arguments, and outputs given with [Named].
func (k *Kernel) CallAll(args ...any) ([]*Array, error) {
	c := newCall(k, false)
	defer c.end()
	if err := c.run(args); err != nil {
		return nil, err
	}
	results := make([]*Array, len(k.outputs))
	for i := range results {
		results[i] = c.result(i)
	}
	return results, nil
}

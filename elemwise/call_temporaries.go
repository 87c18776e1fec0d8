package elemwise

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen"
)

// refuseHugeTemporaries refuses those that no device could hold.
func (c *call) refuseHugeTemporaries() error {
	for i := len(c.temporaries); i < len(c.plan.Temporaries); i++ {
		if bytes := c.plan.Temporaries[i].Bytes; bytes < 0 || bytes > codegen.MaxTemporaryBytes {
			return c.errNoRoom(i, fmt.Errorf("%w: no device has so much: work in smaller pieces", ErrOutOfMemory))
		}
	}
	return nil
}

// addTemporaries gets those of the plan's that the call lacks, and points the plan at them all.
func (c *call) addTemporaries() error {
	if len(c.plan.Temporaries) == 0 {
		return nil
	}
	for i := len(c.temporaries); i < len(c.plan.Temporaries); i++ {
		block, err := c.device.pool.Get(max(c.plan.Temporaries[i].Bytes, 1), c.stream)
		if errors.Is(err, ErrOutOfMemory) {
			return c.errNoRoom(i, err)
		}
		if err != nil {
			return err
		}
		c.task.blocks = append(c.task.blocks, block)
		c.temporaries = append(c.temporaries, block.Addr)
	}
	c.plan.RelocateTemporaries(c.temporaries)
	return nil
}

// errNoRoom points at the text whose array a temporary is for.
func (c *call) errNoRoom(i int, cause error) error {
	temporary := c.plan.Temporaries[i]
	return c.program.ErrorAt(temporary.For, fmt.Errorf("storing this takes %d bytes: %w", temporary.Bytes, cause))
}

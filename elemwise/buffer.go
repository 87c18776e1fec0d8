package elemwise

import (
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/pool"
)

// buffer is the memory that an array and its views share.
type buffer struct {
	device *Device
	base   uint64      // the block's address, which may be read without a lease
	block  *pool.Block // nil if there are no elements, and once freed
	users  lease
	ticket atomic.Pointer[ticket] // see faultLog
}

// acquire keeps the memory from being reused until release.
func (b *buffer) acquire() error {
	if !b.users.acquire() {
		return errArrayClosed
	}
	return nil
}

var errArrayClosed = errorf(ErrClosed, "the array, or the one that it is a view of, is closed")

func (b *buffer) release() {
	if b.users.release() {
		b.free()
	}
}

func (b *buffer) close() {
	if b.users.close() {
		b.free()
	}
}

func (b *buffer) free() {
	if b.block != nil {
		b.device.pool.Put(b.block)
		b.block = nil // or this would keep it from being collected, should its next user drop it
	}
}

package elemwise

import (
	"runtime"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/pool"
)

// buffer is the memory that an array and its views share.
type buffer struct {
	device *Device
	block  pool.Block // zero if there are no elements
	users  lease
	ticket atomic.Pointer[ticket] // see faultLog

	// The collector cannot see device memory fill up, so this is only a backstop for Close.
	cleanup runtime.Cleanup
}

func (d *Device) newBuffer(size int) (*buffer, error) {
	b := &buffer{device: d}
	if size == 0 {
		return b, nil
	}
	var err error
	if b.block, err = d.pool.Get(size); err != nil {
		return nil, err
	}
	b.cleanup = runtime.AddCleanup(b, d.pool.Put, b.block)
	return b, nil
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
	if b.block.Addr != 0 {
		b.cleanup.Stop()
		b.device.pool.Put(b.block)
		runtime.KeepAlive(b) // or the cleanup could be queued before Stop
	}
}

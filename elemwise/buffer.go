package elemwise

import (
	"cmp"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/pool"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// buffer is the memory that an array and its views share.
type buffer struct {
	device  *Device
	base    uint64 // its address, which may be read without acquiring it
	history *queue.History
	users   refCount
	faults  faults.Taints

	block    *pool.Block            // nil if there are no elements, and once freed
	external *resource              // in place of a block, for pinned or foreign memory
	extent   atomic.Pointer[extent] // nil unless others know its address

	userStream *Stream // that it was made on; nil for the device's own
	scope      atomic.Pointer[Scope]
	recording  atomic.Pointer[recording] // one that writes it, and has not ended
}

// acquire keeps the memory from being reused until release.
func (b *buffer) acquire() error {
	if !b.users.acquire() {
		return errArrayClosed
	}
	return nil
}

var errArrayClosed = errs.Newf(ErrClosed, "the array, or the one that it is a view of, is closed")

// release ends a call's use. Freeing external memory waits for its work, which no call or cancelled wait should.
func (b *buffer) release() {
	switch isLast := b.users.release(); {
	case isLast && b.external != nil:
		go func() { b.device.reportLater(b.free()) }()
	case isLast:
		b.device.reportLater(b.free())
	}
}

// releaseAndWait is for the Close of something that held the buffer.
func (b *buffer) releaseAndWait() {
	if b.users.release() {
		b.device.reportLater(b.free())
	}
}

func (b *buffer) close() (fault error) {
	wasOpen, isUnused := b.users.close()
	if s := b.scope.Load(); s != nil {
		s.remove(b)
	}
	if wasOpen && b.external != nil {
		fault = b.device.reportClosing(b.extent.Load().sink)
	}
	if isUnused {
		return cmp.Or(b.free(), fault)
	}
	return fault
}

// discard closes a buffer that the caller never saw.
func (b *buffer) discard() { b.device.reportLater(b.close()) }

func (b *buffer) free() error {
	if b.block != nil {
		if e := b.extent.Load(); e != nil {
			e.withdraw()
		}
		b.device.pool.Put(b.block)
		b.block = nil // or this would keep it from being collected, should its next user drop it
	}
	return b.external.close()
}

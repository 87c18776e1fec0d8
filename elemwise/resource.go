package elemwise

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/gpuelem/gpuelem/internal/pool"
)

// resource is something of the driver's that is not the pool's. It is freed once: when it
// is closed, when its handle is collected, or with its device.
type resource struct {
	device    *Device
	size      int // the bytes that it keeps outside Go's heap
	free      func() error
	cleanup   runtime.Cleanup
	isDropped func() bool
	freed     chan struct{} // made only if a sweep waits for it
	isClosing bool
}

// resources is those that a device has not freed.
type resources struct {
	pacer      pool.Pacer
	hasDropped atomic.Bool // since the last sweep

	mu   sync.Mutex // also guards each one's freed and isClosing
	open map[*resource]bool
	size int
}

// newResource is for a caller who has entered the device. free must not refer to the handle.
func newResource[T any](d *Device, handle *T, size int, free func() error) *resource {
	all, pointer := &d.resources, weak.Make(handle)
	r := &resource{device: d, size: size, free: free, isDropped: func() bool { return pointer.Value() == nil }}
	all.mu.Lock()
	all.open[r] = true
	r.cleanup = runtime.AddCleanup(handle, (*resource).closeLater, r)
	isDue := size > 0 && all.pacer.IsDue(all.size)
	all.size += size
	all.mu.Unlock()
	if isDue {
		d.pool.Collect()
	}
	return r
}

// closeLater is for one that was dropped. Freeing may wait for the device, which must not hold up the process's other cleanups.
func (r *resource) closeLater() {
	r.device.resources.hasDropped.Store(true)
	go func() { r.device.reportLater(r.close()) }()
}

func (r *resource) close() error {
	if r == nil || !r.device.calls.acquire() {
		return nil // the device frees it
	}
	defer r.device.leave()
	all := &r.device.resources
	all.mu.Lock()
	wasClosing := r.isClosing
	r.isClosing = true
	all.mu.Unlock()
	if wasClosing {
		return nil
	}
	defer all.remove(r)
	r.cleanup.Stop()
	return r.free()
}

func (all *resources) remove(r *resource) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.open, r)
	if all.size -= r.size; r.freed != nil {
		close(r.freed)
	}
}

// sweepPatience bounds a sweep. Freeing can wait for a long kernel, or for a release function that wants a lock of the caller's.
const sweepPatience = time.Second

// sweep frees those that a collection has just found dropped, and reports whether there were any.
func (all *resources) sweep() bool {
	var pending []chan struct{}
	all.mu.Lock()
	live := all.size
	for r := range all.open {
		if !r.isDropped() {
			continue
		}
		if live -= r.size; r.freed == nil {
			r.freed = make(chan struct{})
			r.closeLater()
		}
		pending = append(pending, r.freed)
	}
	all.pacer.Collected(live)
	all.mu.Unlock()

	deadline := time.After(sweepPatience)
	for _, freed := range pending {
		select {
		case <-freed:
		case <-deadline:
			return true
		}
	}
	return all.hasDropped.Swap(false) || len(pending) > 0
}

// close is for when the device has no calls left.
func (all *resources) close() (err error) {
	for r := range all.open {
		r.cleanup.Stop()
		err = cmp.Or(err, r.free())
	}
	clear(all.open)
	return err
}

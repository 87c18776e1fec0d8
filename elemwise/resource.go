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
	isDropped func() bool   // may be nil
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
	return addResource(&resource{device: d, size: size, free: free}, handle)
}

// newMemoryResource is newResource for one that an allocation may be short of. A sweep can
// tell that it was dropped, which would cost a request's stream too much.
func newMemoryResource[T any](d *Device, handle *T, size int, free func() error) *resource {
	pointer := weak.Make(handle)
	isDropped := func() bool { return pointer.Value() == nil }
	return addResource(&resource{device: d, size: size, free: free, isDropped: isDropped}, handle)
}

func addResource[T any](r *resource, handle *T) *resource {
	all := &r.device.resources
	all.mu.Lock()
	all.open[r] = true
	r.cleanup = runtime.AddCleanup(handle, (*resource).closeLater, r)
	isDue := r.size > 0 && all.pacer.IsDue(all.size)
	all.size += r.size
	all.mu.Unlock()
	if isDue {
		r.device.pool.Collect()
	}
	return r
}

// closeLater is for one that was dropped. Freeing may wait for the device,
// which must not hold up the process's other cleanups.
func (r *resource) closeLater() {
	all := &r.device.resources
	if r.isDropped != nil {
		all.hasDropped.Store(true)
	}
	go func() {
		r.device.reportLater(r.close())
		if r.size > 0 {
			all.mu.Lock()
			defer all.mu.Unlock()
			all.pacer.Lower(all.size)
		}
	}()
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
	all.size -= r.size
	if r.freed != nil {
		close(r.freed)
	}
}

// sweepTimeout bounds a sweep. Freeing can wait for a long kernel,
// or for a release function that wants a lock of the caller's.
const sweepTimeout = time.Second

// sweep frees those that a collection has just found dropped, and reports whether there were any.
func (all *resources) sweep() bool {
	var pending []chan struct{}
	all.mu.Lock()
	for r := range all.open {
		if r.isDropped == nil || !r.isDropped() {
			continue
		}
		if r.freed == nil {
			r.freed = make(chan struct{})
			r.closeLater()
		}
		pending = append(pending, r.freed)
	}
	all.pacer.Collected(all.size) // which falls as they are freed
	all.mu.Unlock()

	deadline := time.After(sweepTimeout)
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

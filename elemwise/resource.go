package elemwise

import (
	"cmp"
	"runtime"
	"sync"
)

// resource is something of the driver's that is not the pool's. It is freed once: when it
// is closed, when its handle is collected, or with its device.
type resource struct {
	device  *Device
	free    func() error
	cleanup runtime.Cleanup
}

// resources is those that a device has not freed.
type resources struct {
	mu   sync.Mutex
	open map[*resource]bool
}

// newResource is for a caller who has entered the device. free must not refer to the handle.
func newResource[T any](d *Device, handle *T, free func() error) *resource {
	r := &resource{device: d, free: free}
	d.resources.mu.Lock()
	defer d.resources.mu.Unlock()
	d.resources.open[r] = true
	// Freeing may wait for the device, which must not hold up the process's other cleanups.
	r.cleanup = runtime.AddCleanup(handle, func(r *resource) { go func() { r.device.reportLater(r.close()) }() }, r)
	return r
}

func (r *resource) close() error {
	if r == nil || !r.device.calls.acquire() {
		return nil // the device frees it
	}
	defer r.device.leave()
	all := &r.device.resources
	all.mu.Lock()
	wasOpen := all.open[r]
	delete(all.open, r)
	all.mu.Unlock()
	if !wasOpen {
		return nil
	}
	r.cleanup.Stop()
	return r.free()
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

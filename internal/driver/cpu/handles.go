package cpu

import "sync"

// handles numbers the objects of one kind. They serve all devices, so that one can
// use another's stream, as on a GPU.
type handles[H ~uintptr, T any] struct {
	mu      sync.RWMutex
	last    H
	objects map[H]*T
}

func (h *handles[H, T]) add(object *T) H {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.objects == nil {
		h.objects = map[H]*T{}
	}
	h.last++
	h.objects[h.last] = object
	return h.last
}

// get returns nil for a handle that is not in use.
func (h *handles[H, T]) get(handle H) *T {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.objects[handle]
}

func (h *handles[H, T]) remove(handle H) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.objects, handle)
}

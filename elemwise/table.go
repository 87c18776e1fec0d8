package elemwise

import "sync"

// table is a map that calls often read and seldom write. Unlike sync.Map, it does
// not allocate to look up a large key.
type table[K comparable, V any] struct {
	mu      sync.RWMutex
	entries map[K]V
}

func (t *table[K, V]) get(key K) (V, bool) {
	t.mu.RLock()
	value, ok := t.entries[key]
	t.mu.RUnlock()
	return value, ok
}

func (t *table[K, V]) put(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	t.entries[key] = value
}

func (t *table[K, V]) delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, key)
}

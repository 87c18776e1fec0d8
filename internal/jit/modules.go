package jit

import (
	"crypto/sha256"
	"log/slog"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// ID names one variant of a program, without the cost of rendering its source.
type ID[P, V comparable] struct {
	Program P
	Variant V
}

// Modules is the code that a device has loaded. Variants that have the same source share a module,
// which stays until all their programs are released. Goroutines may share it.
type Modules[P, V comparable] struct {
	cache   *CodeCache
	load    func(code []byte) (driver.Function, error)
	loading singleflight.Group

	mu       sync.RWMutex
	programs map[P]*program[V]
	bySource map[sourceHash]*module
}

type sourceHash [sha256.Size]byte

type program[V comparable] struct {
	refs     int
	variants map[V]*module // nil for a tuned one that is in no cache, where there is no compiler
}

type module struct {
	function driver.Function
	source   sourceHash
	refs     int // the variants that have its source
}

var errUnobtainable error = driver.NoCompilerError{Err: ErrNotWarmed}

// NewModules returns an empty set, which gets code from c and gives it to the device through load.
func NewModules[P, V comparable](c *CodeCache, load func(code []byte) (driver.Function, error)) *Modules[P, V] {
	return &Modules[P, V]{cache: c, load: load, programs: map[P]*program[V]{}, bySource: map[sourceHash]*module{}}
}

// Retain keeps a program's code until a matching Release. The other methods need their program retained.
func (m *Modules[P, V]) Retain(id P) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.programs[id] == nil {
		m.programs[id] = &program[V]{variants: map[V]*module{}}
	}
	m.programs[id].refs++
}

// Release undoes one Retain, and returns the code that nothing uses then, for the caller to unload.
func (m *Modules[P, V]) Release(id P) (unused []driver.Function) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.programs[id]
	p.refs--
	if p.refs > 0 {
		return nil
	}
	delete(m.programs, id)
	for _, loaded := range p.variants {
		if loaded == nil {
			continue
		}
		loaded.refs--
		if loaded.refs == 0 {
			delete(m.bySource, loaded.source)
			unused = append(unused, loaded.function)
		}
	}
	return unused
}

// Lookup returns a variant's code if it is loaded, or an error if it has fallen back before.
// If the variant is not known, the caller must render its source for Load.
func (m *Modules[P, V]) Lookup(id ID[P, V], k Kernel) (f driver.Function, isKnown bool, err error) {
	loaded, isKnown := m.get(id)
	switch {
	case !isKnown:
		return 0, false, nil
	case loaded == nil:
		return 0, true, errUnobtainable
	}
	m.cache.NoteMemoryHit(k)
	return loaded.function, true, nil
}

func (m *Modules[P, V]) get(id ID[P, V]) (loaded *module, isKnown bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	loaded, isKnown = m.programs[id.Program].variants[id.Variant]
	return loaded, isKnown
}

// Load fetches and loads each source once, however many goroutines or programs arrive with it.
func (m *Modules[P, V]) Load(id ID[P, V], src Source) (driver.Function, error) {
	hash := sourceHash(sha256.Sum256([]byte(src.Text)))
	fetched := false
	for !m.attach(id, hash) { // again only if another program's came and went meanwhile
		_, err, _ := m.loading.Do(string(hash[:]), func() (any, error) {
			if m.attach(id, hash) {
				return nil, nil
			}
			fetched = true
			return m.cache.Fetch(src, func(e cache.Entry) error { return m.add(hash, e.Code) })
		})
		if err != nil {
			return 0, err
		}
	}
	if !fetched {
		m.cache.NoteMemoryHit(src.Kernel)
	}
	loaded, _ := m.get(id)
	return loaded.function, nil
}

func (m *Modules[P, V]) add(hash sourceHash, code []byte) error {
	f, err := m.load(code)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bySource[hash] = &module{function: f, source: hash}
	return nil
}

// attach gives a variant the module of a source, and reports false if that is not loaded.
func (m *Modules[P, V]) attach(id ID[P, V], hash sourceHash) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	loaded, variants := m.bySource[hash], m.programs[id.Program].variants
	if loaded != nil && variants[id.Variant] == nil {
		loaded.refs++
		variants[id.Variant] = loaded
	}
	return loaded != nil
}

// NoteFallback counts a launch that ran generic code in the place of a tuned variant, which
// is not looked for again. Only the first for each variant is a warning.
func (m *Modules[P, V]) NoteFallback(id ID[P, V], tuned Kernel) {
	level := slog.LevelDebug
	if m.markUnobtainable(id) {
		level = slog.LevelWarn
	}
	m.cache.note(fellBack, level, tuned)
}

// markUnobtainable reports false, and does nothing, if the variant is known already.
func (m *Modules[P, V]) markUnobtainable(id ID[P, V]) bool {
	if _, isKnown := m.get(id); isKnown {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	variants := m.programs[id.Program].variants
	_, isKnown := variants[id.Variant]
	if !isKnown {
		variants[id.Variant] = nil
	}
	return !isKnown
}

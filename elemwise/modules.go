package elemwise

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"sync"
	"unique"

	"golang.org/x/sync/singleflight"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// modules is the code that a device has loaded. Each module stays until all the
// programs that use it have been collected, which a call or a graph puts off.
type modules struct {
	device *Device
	store  *store

	bySpecialization table[specializationID, driver.Function]
	known            table[uint64, bool] // the serials of the programs that families count
	loading          singleflight.Group

	mu       sync.Mutex
	families map[unique.Handle[programID]]*family
	bySource map[sourceHash]*module
}

type sourceHash [sha256.Size]byte

// family is the programs that have one id.
type family struct {
	programs int
	variants map[codegen.Variant]*module // nil for one that is unobtainable
}

type module struct {
	function driver.Function
	source   sourceHash
	variants int // that have its source
}

// unobtainable stands in bySpecialization for a tuned variant that is in no cache, where there
// is no compiler.
const unobtainable driver.Function = 0

var errUnobtainable = error(driver.NoCompilerError{Err: ErrNotWarmed})

// keepFor keeps the code of p's family for as long as p lives. It comes before any other use of p here.
func (m *modules) keepFor(p *program) {
	if _, isKnown := m.known.get(p.serial); isKnown {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	id, serial := p.id, p.serial
	if m.families[id] == nil {
		m.families[id] = &family{variants: map[codegen.Variant]*module{}}
	}
	m.families[id].programs++
	m.known.put(serial, true)
	newResource(m.device, p, 0, func() error {
		m.known.delete(serial)
		m.unloadLater(m.leave(id))
		return nil
	})
}

// load fetches and loads each source once, however many goroutines or kernels arrive with it.
func (m *modules) load(u *specialization, source string) (driver.Function, error) {
	hash, fetched := sourceHash(sha256.Sum256([]byte(source))), false
	for !m.attach(u, hash) { // again only if another kernel's came and went meanwhile
		_, err, _ := m.loading.Do(string(hash[:]), func() (any, error) {
			if m.attach(u, hash) {
				return nil, nil
			}
			fetched = true
			return m.store.fetch(u, source, func(e cache.Entry) error { return m.add(hash, e.Code) })
		})
		if err != nil {
			return 0, err
		}
	}
	if !fetched {
		m.store.note(memoryHit, slog.LevelDebug, u)
	}
	f, _ := m.bySpecialization.get(u.id())
	return f, nil
}

func (m *modules) add(hash sourceHash, code []byte) error {
	return m.device.pool.RetryIfFull(func() error {
		f, err := m.device.driver.Load(code, codegen.Entry)
		if err != nil {
			return err
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.bySource[hash] = &module{function: f, source: hash}
		return nil
	})
}

// attach gives a specialization the module of a source, and reports false if that is not loaded.
func (m *modules) attach(u *specialization, hash sourceHash) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	loaded, variants := m.bySource[hash], m.families[u.program.id].variants
	if loaded != nil && variants[u.variant] == nil {
		loaded.variants++
		variants[u.variant] = loaded
		m.bySpecialization.put(u.id(), loaded.function)
	}
	return loaded != nil
}

// giveUp notes that a specialization is unobtainable, and reports whether that is news.
func (m *modules) giveUp(u *specialization) bool {
	if _, isKnown := m.bySpecialization.get(u.id()); isKnown {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	variants := m.families[u.program.id].variants
	_, isKnown := variants[u.variant]
	if !isKnown {
		variants[u.variant] = nil
		m.bySpecialization.put(u.id(), unobtainable)
	}
	return !isKnown
}

// leave takes a program from its family, and returns the code that nothing uses then.
func (m *modules) leave(id unique.Handle[programID]) (unused []driver.Function) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.families[id]
	if f.programs--; f.programs > 0 {
		return nil
	}
	delete(m.families, id)
	for variant, loaded := range f.variants {
		if m.bySpecialization.delete(specializationID{id, variant}); loaded == nil {
			continue
		}
		if loaded.variants--; loaded.variants == 0 {
			delete(m.bySource, loaded.source)
			unused = append(unused, loaded.function)
		}
	}
	return unused
}

// unloadLater unloads some code after all the work so far, any of which may be running it.
func (m *modules) unloadLater(unused []driver.Function) {
	d := m.device
	if len(unused) == 0 || !d.calls.acquire() {
		return // the device's Close unloads it
	}
	go func() {
		defer d.leave()
		err := d.streams.Wait(context.Background())
		for i := 0; i < len(unused) && err == nil; i++ {
			err = d.driver.Unload(unused[i])
		}
		d.reportLater(err)
	}()
}

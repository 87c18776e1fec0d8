package elemwise

import (
	"crypto/sha256"
	"sync"
	"unique"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// modules takes a device from a planned variant to a function that it can launch:
// through memory, then the disk cache, then the compiler.
type modules struct {
	driver   driver.Device
	compiler driver.Compiler
	cache    *cache.Cache

	byVariant table[variantKey, driver.Function]

	loading  sync.Mutex
	bySource map[[sha256.Size]byte]driver.Function
}

type variantKey struct {
	program unique.Handle[programID]
	variant codegen.Variant
}

func (m *modules) function(p *program, variant codegen.Variant) (driver.Function, error) {
	key := variantKey{p.id, variant}
	if f, ok := m.byVariant.get(key); ok {
		return f, nil
	}
	source, err := p.Source(variant)
	if err != nil {
		return 0, err
	}
	var f driver.Function
	_, err = m.cache.Load(
		cache.Key{Source: source, Options: m.compiler.Options(), Targets: m.compiler.Targets()},
		func() (cache.Entry, error) {
			image, err := m.compiler.Compile(source)
			return cache.Entry(image), err
		},
		func(entry cache.Entry) (err error) {
			f, err = m.load(source, entry.Code)
			return err
		})
	if err != nil {
		return 0, err
	}
	m.byVariant.put(key, f)
	return f, nil
}

// load loads each source once, however many goroutines or kernels arrive with it.
func (m *modules) load(source string, code []byte) (driver.Function, error) {
	hash := sha256.Sum256([]byte(source))
	m.loading.Lock()
	defer m.loading.Unlock()
	if f, ok := m.bySource[hash]; ok {
		return f, nil
	}
	f, err := m.driver.Load(code, codegen.Entry)
	if err != nil {
		return 0, err
	}
	if m.bySource == nil {
		m.bySource = map[[sha256.Size]byte]driver.Function{}
	}
	m.bySource[hash] = f
	return f, nil
}

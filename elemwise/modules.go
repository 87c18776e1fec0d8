package elemwise

import (
	"crypto/sha256"
	"log/slog"

	"golang.org/x/sync/singleflight"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/pool"
)

// modules is the code that a device has loaded.
type modules struct {
	driver driver.Device
	pool   *pool.Pool
	store  *store

	byUnit   table[unitID, driver.Function]
	bySource table[[sha256.Size]byte, driver.Function]
	loading  singleflight.Group
}

// unobtainable stands in byUnit for a tuned variant that is in no cache, where there
// is no compiler.
const unobtainable driver.Function = 0

var errUnobtainable = error(driver.NoCompilerError{Err: ErrNotWarmed})

// load fetches and loads each source once, however many goroutines or kernels arrive with it.
func (m *modules) load(u *unit, source string) (driver.Function, error) {
	hash := sha256.Sum256([]byte(source))
	fetched := false
	_, err, _ := m.loading.Do(string(hash[:]), func() (any, error) {
		if _, ok := m.bySource.get(hash); ok {
			return nil, nil
		}
		fetched = true
		return m.store.fetch(u, source, func(e cache.Entry) error {
			return m.pool.WithRoom(func() error {
				f, err := m.driver.Load(e.Code, codegen.Entry)
				if err == nil {
					m.bySource.put(hash, f)
				}
				return err
			})
		})
	})
	if err != nil {
		return 0, err
	}
	if !fetched {
		m.store.note(memoryHit, slog.LevelDebug, u)
	}
	f, _ := m.bySource.get(hash)
	m.byUnit.put(u.id(), f)
	return f, nil
}

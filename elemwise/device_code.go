package elemwise

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/jit"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// CacheStats counts where a device's launches have found their code. Each launch
// adds to one of the first four.
type CacheStats struct {
	MemoryHits int64 // the code was loaded already
	BundleHits int64
	DiskHits   int64
	Compiles   int64

	// GenericFallbacks counts the launches that ran a kernel's generic variant, because
	// the tuned one was not warmed and there is no compiler.
	GenericFallbacks int64
}

// CacheStats returns the counts since the device was opened.
func (d *Device) CacheStats() CacheStats {
	if d == nil || d.driver == nil {
		return CacheStats{}
	}
	return CacheStats(d.codeCache.Stats())
}

// openBundle gives the code cache the bundle that the settings name, if any.
func (d *Device) openBundle(s *settings) error {
	if s.bundleName == "" {
		return nil
	}
	r, err := s.openBundle()
	if err != nil {
		return fmt.Errorf("opening the bundle: %w", err)
	}
	defer r.Close() //nolint:errcheck // only read
	return d.codeCache.OpenBundle(s.bundleName, r, func(bundle *cache.Bundle) ([]jit.Source, error) {
		return renderBundle(s.bundleName, bundle, s.log)
	})
}

// renderBundle returns the sources that this release makes from a bundle's definitions.
func renderBundle(name string, bundle *cache.Bundle, log *slog.Logger) ([]jit.Source, error) {
	f, err := newKernelFile(kernelfile.InBundle(name, bundle))
	if err != nil {
		return nil, err
	}
	plan, err := f.plan()
	if err != nil {
		return nil, err
	}
	// An entry that this release refuses costs only its own kernel, whose calls return the same error.
	if err := errors.Join(plan.failures...); err != nil {
		log.Warn("the bundle has entries that cannot be used", "error", f.withWayToMend(err))
	}
	sources := make([]jit.Source, len(plan.sources))
	for i := range sources {
		sources[i] = plan.sources[i].forJIT()
	}
	return sources, nil
}

func (d *Device) loadCode(code []byte) (f driver.Function, err error) {
	err = d.pool.RetryIfFull(func() (err error) {
		f, err = d.driver.Load(code, codegen.Entry)
		return err
	})
	return f, err
}

// retainCode keeps p's code loaded until p is collected, which a call or a graph puts off.
// It comes before any other use of p on the device.
func (d *Device) retainCode(p *program) {
	if _, isRetained := d.programs.get(p.serial); isRetained {
		return
	}
	id, serial := p.id, p.serial
	d.modules.Retain(id)
	d.programs.put(serial, true)
	newResource(d, p, 0, func() error {
		d.programs.delete(serial)
		d.unloadLater(d.modules.Release(id))
		return nil
	})
}

// unloadLater unloads some code after all the work so far, any of which may be running it.
func (d *Device) unloadLater(unused []driver.Function) {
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

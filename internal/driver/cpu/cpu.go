// Package cpu is the back end that needs no GPU. It runs the same source as the
// others, built by the host's C++ compiler under shim.h. Each of its streams is a
// goroutine, so work goes on after it is queued, as on a GPU.
package cpu

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/native"
)

type device struct {
	strict  bool
	failure atomic.Pointer[error]

	mu        sync.Mutex
	mappings  map[uint64][]byte // by the address that Alloc returned
	libraries map[driver.Function]native.Library
}

// Open returns the CPU device and its compiler.
func Open() (driver.Device, driver.Compiler) {
	d := &device{
		strict:    driver.Strict.Load(),
		mappings:  map[uint64][]byte{},
		libraries: map[driver.Function]native.Library{},
	}
	return d, NewCompiler()
}

func (d *device) Info() driver.Info {
	return driver.Info{Name: fmt.Sprintf("CPU, %d threads", runtime.GOMAXPROCS(0)), Backend: "cpu", Arch: runtime.GOARCH}
}

func (d *device) Load(image []byte, name string) (driver.Function, error) {
	library, err := openImage(image)
	if err != nil {
		return 0, loadError(err)
	}
	entry, err := library.Symbol("entry_" + name)
	if err != nil {
		return 0, cmp.Or(err, library.Close())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.libraries[driver.Function(entry)] = library
	return driver.Function(entry), nil
}

func (d *device) Unload(f driver.Function) error {
	d.mu.Lock()
	library := d.libraries[f]
	delete(d.libraries, f)
	d.mu.Unlock()
	return library.Close()
}

func loadError(err error) error {
	return fmt.Errorf("loading a kernel on the CPU device: %w "+
		"(set TMPDIR to a folder whose files can be written and run)", err)
}

func (d *device) InContext(f func()) error {
	f()
	return nil
}

func (d *device) Close() (err error) {
	for _, library := range d.libraries {
		err = cmp.Or(err, library.Close())
	}
	return cmp.Or(err, stacks.unmapIdle())
}

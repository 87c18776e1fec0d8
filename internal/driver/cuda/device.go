package cuda

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// device is a GPU's primary context, which it shares with any other
// CUDA library in the process.
type device struct {
	api     binding
	context handle
	broken  atomic.Pointer[error] // the first error that broke the context

	info       driver.Info
	driver     version
	arch       int // 90 for compute capability 9.0
	maxBlocks  int
	maxThreads int

	pageable sync.Map // the addresses that Pin could not register

	mu      sync.Mutex
	modules map[handle]handle // by their functions
}

func openDevice(m machine, ordinal int) (*device, error) {
	api, v, count, err := m.connect()
	if err != nil {
		return nil, err
	}
	if ordinal < 0 || ordinal >= count {
		return nil, fmt.Errorf("there is no GPU %d: the driver sees %d, numbered from 0", ordinal, count)
	}
	d := &device{api: api, driver: v, modules: map[handle]handle{}}
	if err := d.identify(ordinal); err != nil {
		return nil, fmt.Errorf("querying GPU %d: %w", ordinal, err)
	}
	if err := d.start(); err != nil {
		return nil, fmt.Errorf("opening GPU %d: %w", ordinal, err)
	}
	return d, nil
}

func (d *device) identify(ordinal int) error {
	if err := d.api.selectDevice(ordinal); err != nil {
		return err
	}
	var major, minor int
	for a, value := range map[attribute]*int{
		capabilityMajor:    &major,
		capabilityMinor:    &minor,
		maxGridDimX:        &d.maxBlocks,
		maxThreadsPerBlock: &d.maxThreads,
	} {
		var err error
		if *value, err = d.api.attribute(a); err != nil {
			return err
		}
	}
	d.arch = major*10 + minor
	name, nameErr := d.api.name()
	memory, memoryErr := d.api.totalMemory()
	d.info = driver.Info{
		Name:    name,
		Backend: Backend,
		Arch:    cubinTarget(d.arch),
		Driver:  d.driver.String(),
		Memory:  memory,
	}
	return cmp.Or(nameErr, memoryErr)
}

func (d *device) start() (err error) {
	d.context, err = d.api.retainContext()
	if code := codeOf(err); code == deviceUnavailable || code == outOfMemory {
		return fmt.Errorf("%w; nvidia-smi shows which processes hold it", err)
	}
	return err
}

// do runs calls in the device's context, unless that is broken.
func (d *device) do(action string, calls func() error) error {
	if broken := d.broken.Load(); broken != nil {
		return *broken
	}
	if err := d.inContext(calls); err != nil {
		return d.fail(action, err)
	}
	return nil
}

// inContext holds the goroutine to its thread, since that is what a context is current on.
// It puts back any other that it finds there, which another library may be counting on.
func (d *device) inContext(calls func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if found := d.api.currentContext(); found != d.context {
		if err := d.api.setContext(d.context); err != nil {
			return err
		}
		if found != 0 {
			defer d.api.setContext(found) //nolint:errcheck // it fails only if its owner has destroyed it
		}
	}
	return calls()
}

func (d *device) InContext(f func()) error {
	return d.do("entering the GPU's context", func() error {
		f()
		return nil
	})
}

// fail describes a failed action, and remembers the error if it broke the context.
func (d *device) fail(action string, err error) error {
	if !codeOf(err).breaksContext() {
		return fmt.Errorf("%s: %w", action, err)
	}
	// The action is left out, as it merely came after the work that failed.
	err = fmt.Errorf("the GPU failed with %w, and %w", err, driver.ErrBroken)
	d.broken.CompareAndSwap(nil, &err)
	return *d.broken.Load()
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) Load(image []byte, name string) (driver.Function, error) {
	var function handle
	err := d.do(fmt.Sprintf("loading kernel %q", name), func() error {
		module, err := d.api.loadModule(image)
		if codeOf(err) == unsupportedPTXVersion {
			return fmt.Errorf("%w: its PTX is from %s, and the driver supports only CUDA %s; "+
				"update the driver, or use an NVRTC no newer than it", err, toolkitOf(image), d.driver)
		}
		if err != nil {
			return err
		}
		if function, err = d.api.function(module, name); err != nil {
			_ = d.api.unloadModule(module) // the first error is the one that explains
			return err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.modules[function] = module
		return nil
	})
	return driver.Function(function), err
}

func (d *device) Unload(f driver.Function) error {
	return d.do("unloading a kernel", func() error {
		d.mu.Lock()
		module := d.modules[handle(f)]
		delete(d.modules, handle(f))
		d.mu.Unlock()
		return d.api.unloadModule(module)
	})
}

var ptxRelease = regexp.MustCompile(`(?m)^//.* release (\d+\.\d+)`)

// toolkitOf reads from PTX's opening comment which NVRTC wrote it, since cached
// code may come from one that is not installed here.
func toolkitOf(ptx []byte) string {
	if match := ptxRelease.FindSubmatch(ptx); match != nil {
		return "NVRTC " + string(match[1])
	}
	return "a newer toolkit"
}

// Close gives up the context even if it is broken, and then returns what broke it.
func (d *device) Close() error {
	err := d.do("closing the GPU", func() (err error) {
		for _, module := range d.modules {
			err = cmp.Or(err, d.api.unloadModule(module))
		}
		return err
	})
	if releaseErr := d.api.releaseContext(); err == nil && releaseErr != nil {
		return d.fail("closing the GPU", releaseErr)
	}
	return err
}

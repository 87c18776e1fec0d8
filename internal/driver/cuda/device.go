package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// device is one stream in a GPU's primary context, which it shares with any other
// CUDA library in the process.
type device struct {
	api    binding
	stream handle
	broken atomic.Pointer[error] // the first error that broke the context

	info       driver.Info
	driver     version
	arch       int // 90 for compute capability 9.0
	maxBlocks  int
	maxThreads int

	mu      sync.Mutex
	modules []handle
}

func openDevice(m machine, ordinal int) (*device, error) {
	api, v, err := m.connect()
	if err != nil {
		return nil, err
	}
	count, err := api.deviceCount()
	switch {
	case err != nil:
		return nil, fmt.Errorf("counting GPUs: %w", err)
	case count == 0:
		return nil, m.explain(&driverError{code: noDevice})
	case ordinal < 0 || ordinal >= count:
		return nil, fmt.Errorf("there is no GPU %d: the driver sees %d, numbered from 0", ordinal, count)
	}
	d := &device{api: api, driver: v}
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
	d.info = driver.Info{Name: name, Backend: backend, Arch: cubinTarget(d.arch), Driver: d.driver.String(), Memory: memory}
	return cmp.Or(nameErr, memoryErr)
}

func (d *device) start() error {
	if err := d.api.retainContext(); err != nil {
		if code := codeOf(err); code == deviceUnavailable || code == outOfMemory {
			return fmt.Errorf("%w; nvidia-smi shows which processes hold it", err)
		}
		return err
	}
	err := d.do("creating a stream", func() (err error) {
		d.stream, err = d.api.createStream()
		return err
	})
	if err != nil {
		return errors.Join(err, d.api.releaseContext())
	}
	return nil
}

// do runs calls in the device's context, unless that is broken. A context is
// current on a thread, so the goroutine is held to its thread meanwhile.
func (d *device) do(action string, calls func() error) error {
	if broken := d.broken.Load(); broken != nil {
		return *broken
	}
	runtime.LockOSThread()
	err := d.api.setContext()
	if err == nil {
		err = calls()
	}
	runtime.UnlockOSThread()
	if err != nil {
		return d.fail(action, err)
	}
	return nil
}

// fail describes a failed action, and remembers the error if it broke the context.
func (d *device) fail(action string, err error) error {
	if !codeOf(err).breaksContext() {
		return fmt.Errorf("%s: %w", action, err)
	}
	// The action is left out, as it merely came after the work that failed.
	err = fmt.Errorf("the GPU failed with %w, and cannot be used again until the process restarts", err)
	d.broken.CompareAndSwap(nil, &err)
	return *d.broken.Load()
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) Alloc(size int) (addr uint64, err error) {
	err = d.do("allocating GPU memory", func() (err error) {
		if size > d.info.Memory {
			return &driverError{code: outOfMemory}
		}
		addr, err = d.api.alloc(size)
		return err
	})
	if codeOf(err) == outOfMemory {
		return 0, fmt.Errorf("%w: no room for %d bytes on a GPU with %d in all", driver.ErrOutOfMemory, size, d.info.Memory)
	}
	return addr, err
}

func (d *device) Free(addr uint64) error {
	return d.do("freeing GPU memory", func() error {
		// The driver may wait for the memory's users by itself, but does not promise to.
		if err := d.api.synchronize(d.stream); err != nil {
			return err
		}
		return d.api.free(addr)
	})
}

// Upload need not wait: the driver stages pageable memory before it returns.
func (d *device) Upload(dst uint64, src []byte) error {
	return d.do("copying to the GPU", func() error {
		if len(src) == 0 {
			return nil
		}
		return d.api.upload(dst, src, d.stream)
	})
}

func (d *device) Download(dst []byte, src uint64) error {
	return d.do("copying from the GPU", func() error {
		if len(dst) > 0 {
			if err := d.api.download(dst, src, d.stream); err != nil {
				return err
			}
		}
		return d.api.synchronize(d.stream)
	})
}

func (d *device) Copy(dst, src uint64, size int) error {
	return d.do("copying on the GPU", func() error {
		if size == 0 {
			return nil
		}
		return d.api.copy(dst, src, size, d.stream)
	})
}

func (d *device) Zero(dst uint64, size int) error {
	return d.do("clearing GPU memory", func() error {
		if size == 0 {
			return nil
		}
		return d.api.zero(dst, size, d.stream)
	})
}

func (d *device) Load(image []byte, name string) (driver.Function, error) {
	var function handle
	err := d.do(fmt.Sprintf("loading kernel %q", name), func() error {
		module, err := d.api.loadModule(image)
		if codeOf(err) == unsupportedPTXVersion {
			return fmt.Errorf("%w: its PTX is from %s, and the driver supports only CUDA %s; update the driver, or use an NVRTC no newer than it",
				err, toolkitOf(image), d.driver)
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
		d.modules = append(d.modules, module)
		return nil
	})
	return driver.Function(function), err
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

func (d *device) Launch(f driver.Function, blocks, threads int, params []uint64) error {
	launch := func() error {
		// The driver takes 32-bit counts, so it would not see one that overflowed.
		switch {
		case blocks == 0:
			return nil
		case blocks < 0 || blocks > d.maxBlocks:
			return fmt.Errorf("%d blocks, where this GPU takes up to %d", blocks, d.maxBlocks)
		case threads < 1 || threads > d.maxThreads:
			return fmt.Errorf("%d threads to a block, where this GPU takes 1 to %d", threads, d.maxThreads)
		case len(params) > maxParams:
			return fmt.Errorf("%d parameters, where a launch takes up to %d", len(params), maxParams)
		}
		return d.api.launch(handle(f), blocks, threads, params, d.stream)
	}
	// The thread usually has the context already, so a launch is first tried without setting it.
	// It names its stream, so in another context it either still goes there or is refused.
	if d.broken.Load() == nil && launch() == nil {
		return nil
	}
	return d.do("launching a kernel", launch)
}

func (d *device) Sync() error {
	return d.do("waiting for the GPU", func() error { return d.api.synchronize(d.stream) })
}

// Close gives up the context even if it is broken, and then returns what broke it.
func (d *device) Close() error {
	err := d.do("closing the GPU", func() error {
		err := d.api.synchronize(d.stream)
		for _, module := range d.modules {
			err = cmp.Or(err, d.api.unloadModule(module))
		}
		return cmp.Or(err, d.api.destroyStream(d.stream))
	})
	if releaseErr := d.api.releaseContext(); err == nil && releaseErr != nil {
		return d.fail("closing the GPU", releaseErr)
	}
	return err
}

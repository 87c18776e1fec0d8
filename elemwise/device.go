package elemwise

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/pool"
)

// Device is a GPU or the CPU, with the memory and the kernels that are on it.
type Device struct {
	info    DeviceInfo
	driver  driver.Device
	pool    *pool.Pool
	modules modules
	faults  faultLog

	calls lease
	idle  chan struct{} // closed when the last call ends after Close
	close func() error
}

// DeviceInfo describes a device.
type DeviceInfo struct {
	ID       string // the name that opens it: "cpu" or "cuda:0"
	Name     string // such as "NVIDIA H100 80GB HBM3"
	Backend  string // "cuda", "gorgonia" or "cpu"
	Arch     string // such as "sm_90"
	Driver   string // the CUDA version that the driver supports
	Memory   int    // bytes; 0 where unknown
	CacheDir string // "" if compiled kernels are kept in memory alone
	Fallback bool   // it is the CPU because "auto" found no GPU
}

// DeviceOption changes how [Open] sets a device up.
type DeviceOption func(*settings)

type settings struct{ cacheDir, nvrtc string }

// WithCacheDir keeps compiled kernels in dir, or in memory alone if dir is "".
// It overrides GPUELEM_CACHE_DIR. The default is gpuelem in [os.UserCacheDir].
func WithCacheDir(dir string) DeviceOption { return func(s *settings) { s.cacheDir = dir } }

// WithNVRTC gives the path of the NVRTC library, or "off" for none. It overrides
// GPUELEM_NVRTC. The default is to search the usual places.
func WithNVRTC(path string) DeviceOption { return func(s *settings) { s.nvrtc = path } }

// Open opens the device "cpu", "cuda:N" or "auto".
//
// "auto" and "" leave the choice to GPUELEM_DEVICE. If that is unset or "auto", they
// take the first GPU, or the CPU on a machine that has none. A GPU that is present
// but unusable is an error.
func Open(name string, options ...DeviceOption) (*Device, error) {
	s := settings{cacheDir: cmp.Or(os.Getenv("GPUELEM_CACHE_DIR"), cache.DefaultDir())}
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	from := ""
	if name == "" || name == "auto" {
		name, from = cmp.Or(os.Getenv("GPUELEM_DEVICE"), "auto"), " in GPUELEM_DEVICE"
	}

	switch ordinal, err := strconv.ParseUint(strings.TrimPrefix(name, "cuda:"), 10, 16); {
	case name == "cpu":
		return openCPU(s), nil
	case name == "cuda":
		return openCUDA(0, s)
	case err == nil && strings.HasPrefix(name, "cuda:"):
		return openCUDA(int(ordinal), s)
	case name != "auto":
		return nil, errorf(ErrDeviceName, "unknown device %q%s: write auto, cpu or cuda:N", name, from)
	}
	d, err := openCUDA(0, s)
	if errors.Is(err, ErrNoGPU) {
		d, err = openCPU(s), nil
		d.info.Fallback = true
	}
	return d, err
}

func openCPU(s settings) *Device {
	backend, compiler := cpu.Open()
	return newDevice("cpu", backend, compiler, s)
}

func openCUDA(ordinal int, s settings) (*Device, error) {
	backend, compiler, err := cuda.Open(ordinal, s.nvrtc)
	if err != nil {
		return nil, err
	}
	return newDevice("cuda:"+strconv.Itoa(ordinal), backend, compiler, s), nil
}

func newDevice(id string, backend driver.Device, compiler driver.Compiler, s settings) *Device {
	about := backend.Info()
	d := &Device{
		info: DeviceInfo{
			ID: id, Name: about.Name, Backend: about.Backend, Arch: about.Arch,
			Driver: about.Driver, Memory: about.Memory, CacheDir: s.cacheDir,
		},
		driver:  backend,
		pool:    pool.New(backend),
		modules: modules{driver: backend, compiler: compiler, cache: cache.Open(s.cacheDir)},
		idle:    make(chan struct{}),
	}
	d.faults.device = d
	d.close = sync.OnceValue(func() error {
		if !d.calls.close() {
			<-d.idle
		}
		return cmp.Or(d.pool.Close(), d.driver.Close())
	})
	return d
}

// Info describes the device.
func (d *Device) Info() DeviceInfo {
	if d == nil {
		return DeviceInfo{}
	}
	return d.info
}

// Compiler describes the compiler that builds the device's kernels, or says why
// there is none. Cached kernels run without one.
func (d *Device) Compiler() (string, error) {
	if err := d.enter(); err != nil {
		return "", err
	}
	defer d.leave()
	return d.modules.compiler.Describe()
}

// Sync waits for all the work queued on the device. A kernel's fault is not
// reported here, but by the arrays that it wrote: see [Array.Wait].
func (d *Device) Sync() error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return d.driver.Sync()
}

// Close waits for the calls in progress and the queued work, and frees all the
// device's arrays. Closing again does nothing.
func (d *Device) Close() error {
	if d == nil || d.driver == nil {
		return nil
	}
	return d.close()
}

// enter keeps the device open until leave.
func (d *Device) enter() error {
	if d == nil || d.driver == nil {
		return errorf(ErrArgs, "the device is not one that Open returned")
	}
	if !d.calls.acquire() {
		return errorf(ErrClosed, "device %s is closed", d.info.ID)
	}
	return nil
}

func (d *Device) leave() {
	if d.calls.release() {
		close(d.idle)
	}
}

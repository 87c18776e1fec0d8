package elemwise

import (
	"cmp"
	"errors"
	"sync"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/pool"
)

// Device is a GPU or the CPU, with the memory and the kernels that are on it.
type Device struct {
	info     DeviceInfo
	driver   driver.Device
	pool     *pool.Pool
	modules  modules
	faults   faultLog
	recorder *recorder // nil if nothing is recorded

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

// Open opens the device "cpu", "cuda:N" or "auto".
//
// "auto" and "" leave the choice to GPUELEM_DEVICE. If that is unset or "auto", they
// take the first GPU, or the CPU on a machine that has none. A GPU that is present
// but unusable is an error. So is a bundle that is damaged, or that is stale where
// there is no compiler: see [ErrNotWarmed].
func Open(name string, options ...DeviceOption) (*Device, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	b, err := openBackend(name, s.nvrtc)
	if err != nil {
		return nil, err
	}
	d := &Device{info: b.info, driver: b.driver, pool: pool.New(b.driver), idle: make(chan struct{})}
	d.info.CacheDir, d.faults.device = s.cacheDir, d
	d.modules.driver, d.modules.store = b.driver, &store{compiler: b.compiler, folder: s.folder(), events: events{log: s.log}}
	d.close = sync.OnceValue(func() error {
		if !d.calls.close() {
			<-d.idle
		}
		return cmp.Or(d.pool.Close(), d.driver.Close(), d.recorder.failure())
	})

	if err = d.modules.store.openBundle(s); err == nil {
		d.recorder, err = openRecorder(s.record, s.log)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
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
	name, origin, err := d.modules.store.compiler.Describe()
	if err != nil {
		return "", err
	}
	return name + ", from " + origin, nil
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
// device's arrays. Closing again does nothing. If a kernel could not be recorded,
// it returns why.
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

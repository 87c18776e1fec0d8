package elemwise

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"unique"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/jit"
	"github.com/gpuelem/gpuelem/internal/pool"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Device is a GPU or the CPU, with the memory and the kernels that are on it. As a [Place],
// it stands for its own streams, which take all the work that names no other.
type Device struct {
	info       DeviceInfo
	ec         execContext
	driver     driver.Device
	streams    *queue.Set
	pool       *pool.Pool
	faults     *faults.Tracker
	origin     *faults.Origin // of its own streams
	resources  resources
	recordings recordings

	codeCache   *jit.CodeCache
	modules     *jit.Modules[unique.Handle[programID], codegen.Variant]
	programs    table[uint64, bool] // the serials of those that modules retains
	entryWriter *entryWriter        // nil if no kernel file is being written

	neverReturned sync.Map // the buffers of exports that were dropped

	calls   refCount
	idle    chan struct{} // closed when the last call ends after Close
	close   func() error
	lateErr atomic.Pointer[error] // the first that had no caller to go to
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
	return b.open(s)
}

func (b backend) open(s *settings) (*Device, error) {
	streams, err := queue.Open(b.driver)
	if err != nil {
		return nil, errors.Join(err, streams.Close(), b.driver.Close())
	}
	d := &Device{
		info:       b.info,
		driver:     b.driver,
		streams:    streams,
		pool:       pool.New(b.driver, streams, s.memoryLimit),
		faults:     faults.NewTracker(b.driver, streams),
		origin:     &faults.Origin{Handle: streams.Main().Handle()},
		resources:  resources{open: map[*resource]bool{}},
		recordings: recordings{latest: map[string]*recording{}},
		idle:       make(chan struct{}),
	}
	d.info.CacheDir = s.cacheDir
	d.ec.device = d
	d.close = sync.OnceValue(d.shutDown)
	d.pool.Sweep = d.resources.sweep
	d.pool.Pacer.Headroom = d.info.Memory / 16
	d.codeCache = &jit.CodeCache{Compiler: b.compiler, Folder: s.folder(), Log: s.log}
	d.modules = jit.NewModules[unique.Handle[programID], codegen.Variant](d.codeCache, d.loadCode)

	if err = d.openBundle(s); err == nil {
		d.entryWriter, err = openEntryWriter(s.record, s.log)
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

// Sync waits for the work that has been queued on all the device's streams, or until ctx is
// done. It returns the fault of any elements that are exported, wrapped or pinned, since those can
// then be read without asking. Other arrays report their own: see [Array.Wait].
func (d *Device) Sync(ctx context.Context) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return d.waitAndReport(ctx, d.faults.Escapes(nil), d.streams.Wait)
}

// waitAndReport is a wait for streams, whose work may have let some faults out.
func (d *Device) waitAndReport(ctx context.Context, escapes faults.Escapes, wait func(context.Context) error) error {
	if err := wait(ctx); err != nil {
		return err
	}
	return d.faults.ReportEscapes(ctx, escapes)
}

// Check is for a service's health probe. It asks the device and its driver, and takes about 10 ms at most,
// however busy the streams are. An [ErrBroken] means that only a new process can use this GPU: some code,
// such as a body in CUDA C or another library's, used a bad address, or the hardware failed.
func (d *Device) Check(ctx context.Context) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return d.streams.Check(ctx)
}

// Close waits for the calls in progress and the queued work, and closes all the device's
// arrays, streams and graphs. Closing again does nothing. If a kernel could not be recorded, or
// something could not be freed when there was no caller to tell, it returns why. It also returns
// a fault in exported, wrapped or pinned elements that no caller has heard of.
func (d *Device) Close() error {
	if d == nil || d.driver == nil {
		return nil
	}
	return d.close()
}

func (d *Device) shutDown() error {
	if _, isUnused := d.calls.close(); !isUnused {
		<-d.idle
	}
	defer d.neverReturned.Clear()
	fault := d.faults.ReportRemaining()
	err := cmp.Or(d.resources.close(), d.streams.Close(), d.faults.Close(), d.pool.Close(), d.driver.Close())
	return cmp.Or(err, fault, d.entryWriter.failure(), *cmp.Or(d.lateErr.Load(), new(error)))
}

// reportClosing is for the Close of something that let elements out. It waits for the work that has tainted them.
func (d *Device) reportClosing(sink *faults.Sink) error {
	if !d.calls.acquire() {
		return nil // the device's Close reports it
	}
	defer d.leave()
	return d.faults.ReportSink(context.Background(), sink)
}

// reportLater keeps an error, if it is not nil, for Close.
func (d *Device) reportLater(err error) {
	if err != nil {
		d.lateErr.CompareAndSwap(nil, new(err))
	}
}

func (d *Device) place() *execContext {
	if d == nil {
		return nilExecContext
	}
	return &d.ec
}

// enter keeps the device open until leave.
func (d *Device) enter() error {
	if d == nil || d.driver == nil {
		return errs.Newf(ErrArgs, "the device is not one that Open returned")
	}
	if !d.calls.acquire() {
		return errs.Newf(ErrClosed, "device %s is closed", d.info.ID)
	}
	return nil
}

func (d *Device) leave() {
	if d.calls.release() {
		close(d.idle)
	}
}

//go:build !gorgonia

package cuda

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const backend = "cuda"

// puregoDriver calls a driver library that was loaded at run time.
type puregoDriver struct {
	device  int32
	context [1]uintptr // an array, so that it can serve as an argument list

	cuInit                    func(flags uint32) code
	cuDriverGetVersion        func(version *int32) code
	cuGetErrorName            func(c code, name **byte) code
	cuDeviceGetCount          func(count *int32) code
	cuDeviceGet               func(device *int32, ordinal int32) code
	cuDeviceGetName           func(name []byte, size, device int32) code
	cuDeviceTotalMem          func(size *uintptr, device int32) code
	cuDeviceGetAttribute      func(value *int32, a attribute, device int32) code
	cuDevicePrimaryCtxRetain  func(context *uintptr, device int32) code
	cuDevicePrimaryCtxRelease func(device int32) code
	cuStreamCreate            func(stream *handle, flags uint32) code
	cuStreamDestroy           func(stream handle) code
	cuStreamSynchronize       func(stream handle) code
	cuMemAlloc                func(addr *uint64, size uintptr) code
	cuMemFree                 func(addr uint64) code
	cuMemcpyHtoDAsync         func(dst uint64, src []byte, size uintptr, stream handle) code
	cuMemcpyDtoHAsync         func(dst []byte, src uint64, size uintptr, stream handle) code
	cuMemcpyDtoDAsync         func(dst, src uint64, size uintptr, stream handle) code
	cuMemsetD8Async           func(dst uint64, value byte, size uintptr, stream handle) code
	cuModuleLoadData          func(module *handle, image []byte) code
	cuModuleUnload            func(module handle) code
	cuModuleGetFunction       func(function *handle, module handle, name string) code

	// Every launch makes these two calls, so they go by address, without reflection.
	cuCtxSetCurrent, cuLaunchKernel uintptr
}

func newBinding(library string) (binding, error) {
	lib, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNoLibrary, err)
	}
	p := new(puregoDriver)
	// The suffixes matter: the library also keeps older forms, with other signatures.
	for _, entry := range []struct {
		name string
		fn   any
	}{
		{"cuInit", &p.cuInit},
		{"cuDriverGetVersion", &p.cuDriverGetVersion},
		{"cuGetErrorName", &p.cuGetErrorName},
		{"cuDeviceGetCount", &p.cuDeviceGetCount},
		{"cuDeviceGet", &p.cuDeviceGet},
		{"cuDeviceGetName", &p.cuDeviceGetName},
		{"cuDeviceTotalMem_v2", &p.cuDeviceTotalMem},
		{"cuDeviceGetAttribute", &p.cuDeviceGetAttribute},
		{"cuDevicePrimaryCtxRetain", &p.cuDevicePrimaryCtxRetain},
		{"cuDevicePrimaryCtxRelease_v2", &p.cuDevicePrimaryCtxRelease},
		{"cuCtxSetCurrent", &p.cuCtxSetCurrent},
		{"cuStreamCreate", &p.cuStreamCreate},
		{"cuStreamDestroy_v2", &p.cuStreamDestroy},
		{"cuStreamSynchronize", &p.cuStreamSynchronize},
		{"cuMemAlloc_v2", &p.cuMemAlloc},
		{"cuMemFree_v2", &p.cuMemFree},
		{"cuMemcpyHtoDAsync_v2", &p.cuMemcpyHtoDAsync},
		{"cuMemcpyDtoHAsync_v2", &p.cuMemcpyDtoHAsync},
		{"cuMemcpyDtoDAsync_v2", &p.cuMemcpyDtoDAsync},
		{"cuMemsetD8Async", &p.cuMemsetD8Async},
		{"cuModuleLoadData", &p.cuModuleLoadData},
		{"cuModuleUnload", &p.cuModuleUnload},
		{"cuModuleGetFunction", &p.cuModuleGetFunction},
		{"cuLaunchKernel", &p.cuLaunchKernel},
	} {
		addr, err := purego.Dlsym(lib, entry.name)
		if err != nil {
			return nil, fmt.Errorf("%w: it has no function %s", errOldLibrary, entry.name)
		}
		if raw, ok := entry.fn.(*uintptr); ok {
			*raw = addr
		} else {
			purego.RegisterFunc(entry.fn, addr)
		}
	}
	return p, nil
}

func (p *puregoDriver) check(c code) error {
	if c == 0 {
		return nil
	}
	return p.failure(c)
}

func (p *puregoDriver) failure(c code) error {
	var name *byte
	if p.cuGetErrorName(c, &name) != 0 || name == nil {
		return &driverError{code: c, name: "an unnamed error"}
	}
	return &driverError{code: c, name: unix.BytePtrToString(name)}
}

func (p *puregoDriver) initialize() error { return p.check(p.cuInit(0)) }

func (p *puregoDriver) version() (version, error) {
	var v int32
	err := p.check(p.cuDriverGetVersion(&v))
	return version(v), err
}

func (p *puregoDriver) deviceCount() (int, error) {
	var count int32
	err := p.check(p.cuDeviceGetCount(&count))
	return int(count), err
}

func (p *puregoDriver) selectDevice(ordinal int) error {
	return p.check(p.cuDeviceGet(&p.device, int32(ordinal)))
}

func (p *puregoDriver) name() (string, error) {
	name := make([]byte, 256)
	err := p.check(p.cuDeviceGetName(name, int32(len(name)), p.device))
	return unix.ByteSliceToString(name), err
}

func (p *puregoDriver) totalMemory() (int, error) {
	var size uintptr
	err := p.check(p.cuDeviceTotalMem(&size, p.device))
	return int(size), err
}

func (p *puregoDriver) attribute(a attribute) (int, error) {
	var value int32
	err := p.check(p.cuDeviceGetAttribute(&value, a, p.device))
	return int(value), err
}

func (p *puregoDriver) retainContext() error {
	return p.check(p.cuDevicePrimaryCtxRetain(&p.context[0], p.device))
}

func (p *puregoDriver) releaseContext() error {
	return p.check(p.cuDevicePrimaryCtxRelease(p.device))
}

func (p *puregoDriver) setContext() error {
	r, _, _ := purego.SyscallN(p.cuCtxSetCurrent, p.context[:]...)
	return p.check(code(r))
}

func (p *puregoDriver) createStream() (stream handle, err error) {
	const nonBlocking = 1
	err = p.check(p.cuStreamCreate(&stream, nonBlocking))
	return stream, err
}

func (p *puregoDriver) destroyStream(stream handle) error { return p.check(p.cuStreamDestroy(stream)) }

func (p *puregoDriver) synchronize(stream handle) error {
	return p.check(p.cuStreamSynchronize(stream))
}

func (p *puregoDriver) alloc(size int) (addr uint64, err error) {
	err = p.check(p.cuMemAlloc(&addr, uintptr(size)))
	return addr, err
}

func (p *puregoDriver) free(addr uint64) error { return p.check(p.cuMemFree(addr)) }

func (p *puregoDriver) upload(dst uint64, src []byte, stream handle) error {
	return p.check(p.cuMemcpyHtoDAsync(dst, src, uintptr(len(src)), stream))
}

func (p *puregoDriver) download(dst []byte, src uint64, stream handle) error {
	return p.check(p.cuMemcpyDtoHAsync(dst, src, uintptr(len(dst)), stream))
}

func (p *puregoDriver) copy(dst, src uint64, size int, stream handle) error {
	return p.check(p.cuMemcpyDtoDAsync(dst, src, uintptr(size), stream))
}

func (p *puregoDriver) zero(dst uint64, size int, stream handle) error {
	return p.check(p.cuMemsetD8Async(dst, 0, uintptr(size), stream))
}

func (p *puregoDriver) loadModule(image []byte) (module handle, err error) {
	// The driver reads PTX as a C string.
	err = p.check(p.cuModuleLoadData(&module, slices.Concat(image, []byte{0})))
	return module, err
}

func (p *puregoDriver) unloadModule(module handle) error { return p.check(p.cuModuleUnload(module)) }

func (p *puregoDriver) function(module handle, name string) (function handle, err error) {
	err = p.check(p.cuModuleGetFunction(&function, module, name))
	return function, err
}

// launchFrame is all the memory that one launch needs. Frames are on the heap,
// where nothing moves, and are reused: an argument list written out at the call
// to SyscallN would be allocated each time.
type launchFrame struct {
	args     [11]uintptr
	values   [maxParams]uint64
	pointers [maxParams]*uint64 // to each of values
}

var launchFrames = sync.Pool{New: func() any {
	frame := new(launchFrame)
	for i := range frame.pointers {
		frame.pointers[i] = &frame.values[i]
	}
	return frame
}}

func (p *puregoDriver) launch(function handle, blocks, threads int, params []uint64, stream handle) error {
	frame := launchFrames.Get().(*launchFrame)
	copy(frame.values[:], params)
	frame.args = [...]uintptr{
		uintptr(function),
		uintptr(blocks), 1, 1,
		uintptr(threads), 1, 1,
		0, // bytes of dynamic shared memory
		uintptr(stream),
		uintptr(unsafe.Pointer(&frame.pointers)),
		0, // extra options
	}
	r, _, _ := purego.SyscallN(p.cuLaunchKernel, frame.args[:]...)
	launchFrames.Put(frame)
	return p.check(code(r))
}

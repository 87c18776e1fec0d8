package cuda

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpuelem/gpuelem/internal/native"
)

// loadedDriver calls a driver library that was loaded at run time.
type loadedDriver struct {
	device int32

	cuInit                    func(flags uint32) code
	cuDriverGetVersion        func(version *int32) code
	cuGetErrorName            func(c code, name **byte) code
	cuDeviceGetCount          func(count *int32) code
	cuDeviceGet               func(device *int32, ordinal int32) code
	cuDeviceGetName           func(name []byte, size, device int32) code
	cuDeviceTotalMem          func(size *uintptr, device int32) code
	cuDeviceGetAttribute      func(value *int32, a attribute, device int32) code
	cuDevicePrimaryCtxRetain  func(context *handle, device int32) code
	cuDevicePrimaryCtxRelease func(device int32) code
	cuCtxSetCurrent           func(context handle) code
	cuStreamGetCtx            func(stream handle, context *handle) code
	cuStreamCreate            func(stream *handle, flags uint32) code
	cuStreamDestroy           func(stream handle) code
	cuStreamSynchronize       func(stream handle) code
	cuMemAlloc                func(addr *uint64, size uintptr) code
	cuMemFree                 func(addr uint64) code
	cuMemcpyHtoDAsync         func(dst uint64, src []byte, size uintptr, stream handle) code
	cuMemHostAlloc            func(memory **byte, size uintptr, flags uint32) code
	cuMemFreeHost             func(memory []byte) code
	cuMemHostRegister         func(pages []byte, size uintptr, flags uint32) code
	cuMemHostUnregister       func(pages []byte) code
	cuMemGetAddressRange      func(base *uint64, size *uintptr, addr uint64) code
	cuPointerGetAttribute     func(value *uint64, attribute int32, addr uint64) code
	cuMemcpyAsync             func(dst, src uint64, size uintptr, stream handle) code
	cuMemsetD8Async           func(dst uint64, value byte, size uintptr, stream handle) code
	cuModuleLoadData          func(module *handle, image []byte) code
	cuModuleUnload            func(module handle) code
	cuModuleGetFunction       func(function *handle, module handle, name string) code
	eventCalls
	graphCalls

	// These two are the commonest, so they go by address, without reflection.
	cuCtxGetCurrent, cuLaunchKernel uintptr
}

// entryPoint names a function of the driver's, and where to put it or its address.
type entryPoint struct {
	name string
	fn   any
}

func loadDriver(library string) (*loadedDriver, error) {
	lib, err := native.Open(library)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNoLibrary, err)
	}
	p := new(loadedDriver)
	// The suffixes matter: the library also keeps older forms, with other signatures.
	for _, entry := range slices.Concat(p.eventEntries(), p.graphEntries(), []entryPoint{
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
		{"cuCtxGetCurrent", &p.cuCtxGetCurrent},
		{"cuStreamGetCtx", &p.cuStreamGetCtx},
		{"cuStreamCreate", &p.cuStreamCreate},
		{"cuStreamDestroy_v2", &p.cuStreamDestroy},
		{"cuStreamSynchronize", &p.cuStreamSynchronize},
		{"cuMemAlloc_v2", &p.cuMemAlloc},
		{"cuMemFree_v2", &p.cuMemFree},
		{"cuMemcpyHtoDAsync_v2", &p.cuMemcpyHtoDAsync},
		{"cuMemHostAlloc", &p.cuMemHostAlloc},
		{"cuMemFreeHost", &p.cuMemFreeHost},
		{"cuMemHostRegister_v2", &p.cuMemHostRegister},
		{"cuMemHostUnregister", &p.cuMemHostUnregister},
		{"cuMemGetAddressRange_v2", &p.cuMemGetAddressRange},
		{"cuPointerGetAttribute", &p.cuPointerGetAttribute},
		{"cuMemcpyAsync", &p.cuMemcpyAsync},
		{"cuMemsetD8Async", &p.cuMemsetD8Async},
		{"cuModuleLoadData", &p.cuModuleLoadData},
		{"cuModuleUnload", &p.cuModuleUnload},
		{"cuModuleGetFunction", &p.cuModuleGetFunction},
		{"cuLaunchKernel", &p.cuLaunchKernel},
	}) {
		addr, err := lib.Symbol(entry.name)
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

func (p *loadedDriver) check(c code) error {
	if c == 0 {
		return nil
	}
	return p.failure(c)
}

func (p *loadedDriver) failure(c code) error {
	var name *byte
	if p.cuGetErrorName(c, &name) != 0 || name == nil {
		return &driverError{code: c, name: "an unnamed error"}
	}
	return &driverError{code: c, name: native.String(name)}
}

func (p *loadedDriver) initialize() error { return p.check(p.cuInit(0)) }

func (p *loadedDriver) version() (version, error) {
	var v int32
	err := p.check(p.cuDriverGetVersion(&v))
	return version(v), err
}

func (p *loadedDriver) deviceCount() (int, error) {
	var count int32
	err := p.check(p.cuDeviceGetCount(&count))
	return int(count), err
}

func (p *loadedDriver) selectDevice(ordinal int) error {
	return p.check(p.cuDeviceGet(&p.device, int32(ordinal)))
}

func (p *loadedDriver) name() (string, error) {
	name := make([]byte, 256)
	err := p.check(p.cuDeviceGetName(name, int32(len(name)-1), p.device))
	return native.String(&name[0]), err
}

func (p *loadedDriver) totalMemory() (int, error) {
	var size uintptr
	err := p.check(p.cuDeviceTotalMem(&size, p.device))
	return int(size), err
}

func (p *loadedDriver) attribute(a attribute) (int, error) {
	var value int32
	err := p.check(p.cuDeviceGetAttribute(&value, a, p.device))
	return int(value), err
}

func (p *loadedDriver) retainContext() (context handle, err error) {
	err = p.check(p.cuDevicePrimaryCtxRetain(&context, p.device))
	return context, err
}

func (p *loadedDriver) releaseContext() error {
	return p.check(p.cuDevicePrimaryCtxRelease(p.device))
}

// currentContext ignores the result, since the call fails only where the driver has not started.
func (p *loadedDriver) currentContext() handle {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	f.values[0], f.args[0] = 0, uintptr(unsafe.Pointer(&f.values[0]))
	purego.SyscallN(p.cuCtxGetCurrent, f.args[:1]...)
	return handle(f.values[0])
}

func (p *loadedDriver) setContext(context handle) error { return p.check(p.cuCtxSetCurrent(context)) }

func (p *loadedDriver) streamContext(stream handle) (context handle, err error) {
	err = p.check(p.cuStreamGetCtx(stream, &context))
	return context, err
}

func (p *loadedDriver) createStream() (stream handle, err error) {
	const nonBlocking = 1
	err = p.check(p.cuStreamCreate(&stream, nonBlocking))
	return stream, err
}

func (p *loadedDriver) destroyStream(stream handle) error { return p.check(p.cuStreamDestroy(stream)) }

func (p *loadedDriver) synchronize(stream handle) error {
	return p.check(p.cuStreamSynchronize(stream))
}

func (p *loadedDriver) alloc(size int) (addr uint64, err error) {
	err = p.check(p.cuMemAlloc(&addr, uintptr(size)))
	return addr, err
}

func (p *loadedDriver) free(addr uint64) error { return p.check(p.cuMemFree(addr)) }

func (p *loadedDriver) upload(dst uint64, src []byte, stream handle) error {
	return p.check(p.cuMemcpyHtoDAsync(dst, src, uintptr(len(src)), stream))
}

// portable makes host memory pinned for every GPU.
const portable = 1

func (p *loadedDriver) allocHost(size int) ([]byte, error) {
	var memory *byte
	if err := p.check(p.cuMemHostAlloc(&memory, uintptr(size), portable)); err != nil {
		return nil, err
	}
	return unsafe.Slice(memory, size), nil
}

func (p *loadedDriver) freeHost(memory []byte) error { return p.check(p.cuMemFreeHost(memory)) }

func (p *loadedDriver) register(pages []byte) error {
	return p.check(p.cuMemHostRegister(pages, uintptr(len(pages)), portable))
}

func (p *loadedDriver) unregister(pages []byte) error { return p.check(p.cuMemHostUnregister(pages)) }

func (p *loadedDriver) reach(addr uint64) error {
	const devicePointer = 3
	return p.check(p.cuPointerGetAttribute(new(uint64), devicePointer, addr))
}

func (p *loadedDriver) endOfAllocation(addr uint64) (uint64, error) {
	var base uint64
	var size uintptr
	err := p.check(p.cuMemGetAddressRange(&base, &size, addr))
	return base + uint64(size), err
}

func (p *loadedDriver) copy(dst, src uint64, size int, stream handle) error {
	return p.check(p.cuMemcpyAsync(dst, src, uintptr(size), stream))
}

func (p *loadedDriver) zero(dst uint64, size int, stream handle) error {
	return p.check(p.cuMemsetD8Async(dst, 0, uintptr(size), stream))
}

func (p *loadedDriver) loadModule(image []byte) (module handle, err error) {
	// The driver reads PTX as a C string.
	err = p.check(p.cuModuleLoadData(&module, slices.Concat(image, []byte{0})))
	return module, err
}

func (p *loadedDriver) unloadModule(module handle) error { return p.check(p.cuModuleUnload(module)) }

func (p *loadedDriver) function(module handle, name string) (function handle, err error) {
	err = p.check(p.cuModuleGetFunction(&function, module, name))
	return function, err
}

// frame is all the memory that one call by address needs. Frames are on the heap,
// where nothing moves, and are reused: an argument list written out at the call
// to SyscallN would be allocated each time.
type frame struct {
	args     [11]uintptr
	values   [maxParams]uint64
	pointers [maxParams]*uint64 // to each of values
}

var frames = sync.Pool{New: func() any {
	f := new(frame)
	for i := range f.pointers {
		f.pointers[i] = &f.values[i]
	}
	return f
}}

func (p *loadedDriver) launch(function handle, blocks, threads int, params []uint64, stream handle) error {
	f := frames.Get().(*frame)
	copy(f.values[:], params)
	f.args = [...]uintptr{
		uintptr(function),
		uintptr(blocks), 1, 1,
		uintptr(threads), 1, 1,
		0, // bytes of dynamic shared memory
		uintptr(stream),
		uintptr(unsafe.Pointer(&f.pointers)),
		0, // extra options
	}
	r, _, _ := purego.SyscallN(p.cuLaunchKernel, f.args[:]...)
	frames.Put(f)
	return p.check(code(r))
}

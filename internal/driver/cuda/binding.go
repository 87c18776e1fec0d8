package cuda

import (
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// handle is one of the driver's opaque pointers, such as a context, a stream or a module.
type handle uintptr

// attribute is a CUdevice_attribute.
type attribute int32

const (
	maxThreadsPerBlock attribute = 1
	maxGridDimX        attribute = 5
	capabilityMajor    attribute = 75
	capabilityMinor    attribute = 76
)

// maxParams is how many 8-byte parameters fit in a launch's 4,096 bytes.
const maxParams = 512

// binding is the part of the driver API that a device needs, one method to a call.
// Each device has its own. A call that the driver fails returns a *driverError.
type binding interface {
	initialize() error
	version() (version, error)
	deviceCount() (int, error)

	// selectDevice chooses the GPU that all the methods below work on.
	selectDevice(ordinal int) error
	name() (string, error)
	totalMemory() (int, error)
	attribute(a attribute) (int, error)
	retainContext() (handle, error)
	releaseContext() error
	// The methods below these two require that context to be current on the calling
	// thread. Without it, a launch on a stream of its own either works or queues nothing.
	currentContext() handle // 0 for none
	setContext(context handle) error

	createStream() (handle, error) // one that does not wait for the legacy stream
	destroyStream(stream handle) error
	streamContext(stream handle) (handle, error)
	synchronize(stream handle) error

	alloc(size int) (uint64, error)
	free(addr uint64) error
	allocHost(size int) ([]byte, error)
	freeHost(memory []byte) error
	register(pages []byte) error
	unregister(pages []byte) error
	reach(addr uint64) error // fails unless kernels can use the address
	endOfAllocation(addr uint64) (uint64, error)
	upload(dst uint64, src []byte, stream handle) error
	copy(dst, src uint64, size int, stream handle) error
	zero(dst uint64, size int, stream handle) error

	loadModule(image []byte) (handle, error)
	unloadModule(module handle) error
	function(module handle, name string) (handle, error)
	launch(function handle, blocks, threads int, params []uint64, stream handle) error

	createEvent(timed bool) (handle, error)
	destroyEvent(event handle) error
	recordEvent(event, stream handle) error
	awaitEvent(event, stream handle) error
	queryEvent(event handle) (done bool, err error)
	synchronizeEvent(event handle) error
	elapsed(start, end handle) (milliseconds float32, err error)

	createGraph() (handle, error)
	destroyGraph(graph handle) error
	addNode(graph handle, after []handle, op *driver.Op, context handle) (handle, error)
	instantiate(graph handle) (executable handle, err error)
	destroyExecutable(executable handle) error
	launchGraph(executable, stream handle) error
}

// toolchain is a loaded NVRTC.
type toolchain interface {
	name() string   // such as "NVRTC 12.9"
	origin() string // where it was loaded from
	// compile returns errNoTarget if it cannot build for that target.
	compile(source, target string, options nvrtc.Options) ([]byte, error)
}

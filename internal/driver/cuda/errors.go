package cuda

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/internal/driver"
)

var (
	errNoLibrary  = errors.New("the driver's library did not load")
	errOldLibrary = errors.New("the NVIDIA driver is too old")
	errNoTarget   = errors.New("NVRTC cannot build for this target")
)

// code is a CUresult. Zero means success.
type code int32

const (
	outOfMemory           code = 2
	stubLibrary           code = 34
	deviceUnavailable     code = 46
	noDevice              code = 100
	unsupportedPTXVersion code = 222
	notReady              code = 600
	systemNotReady        code = 802
	systemDriverMismatch  code = 803
	compatNotSupported    code = 804
)

const updateDriver = "update the driver to release 525 or later"

// startRemedies says what to do about each known failure of cuInit.
var startRemedies = map[code]string{
	stubLibrary: "the toolkit's link-time stub was loaded in its place: " +
		"take the stubs folder out of LD_LIBRARY_PATH",
	systemNotReady:       "start the services that it waits for, such as nvidia-fabricmanager",
	systemDriverMismatch: "its library and its kernel module are of different versions: reboot, or reinstall the driver",
	compatNotSupported: "this GPU cannot use the forward-compatibility library: " +
		"remove the cuda-compat package, or update the driver",
}

// breaksContext reports whether the GPU is lost to the process after this error.
func (c code) breaksContext() bool {
	switch c {
	case 214, 220, 226, // uncorrectable faults in memory and NVLink
		700, 702, 710, 714, 715, 716, 717, 718, 719, 721, // a kernel faulted, trapped or timed out
		709, 810, 911: // the context was ended from outside
		return true
	}
	return false
}

// driverError is a failed call to the driver.
type driverError struct {
	code code
	name string
}

func (e *driverError) Error() string { return fmt.Sprintf("%s (CUDA error %d)", e.name, e.code) }

func (e *driverError) Is(target error) bool {
	return target == driver.ErrOutOfMemory && e.code == outOfMemory
}

// codeOf returns the driver's code in err, or 0 if there is none.
func codeOf(err error) code {
	if e, ok := errors.AsType[*driverError](err); ok {
		return e.code
	}
	return 0
}

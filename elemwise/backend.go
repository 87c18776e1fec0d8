package elemwise

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/native"
)

// backend is what a device's name leads to.
type backend struct {
	info     DeviceInfo
	driver   driver.Device
	compiler driver.Compiler
}

func openBackend(name, nvrtc string) (backend, error) {
	if err := native.Supported(); err != nil {
		return backend{}, err
	}
	from := ""
	if name == "" || name == "auto" {
		name, from = cmp.Or(os.Getenv("GPUELEM_DEVICE"), "auto"), " in GPUELEM_DEVICE"
	}

	switch ordinal, err := strconv.ParseUint(strings.TrimPrefix(name, "cuda:"), 10, 16); {
	case name == "cpu":
		return openCPU(), nil
	case name == "cuda":
		return openCUDA(0, nvrtc)
	case err == nil && strings.HasPrefix(name, "cuda:"):
		return openCUDA(int(ordinal), nvrtc)
	case name != "auto":
		return backend{}, errs.Newf(ErrDeviceName, "unknown device %q%s: write auto, cpu or cuda:N", name, from)
	}
	b, err := openCUDA(0, nvrtc)
	if errors.Is(err, ErrNoGPU) {
		b, err = openCPU(), nil
		b.info.Fallback = true
	}
	return b, err
}

func openCPU() backend {
	device, compiler := cpu.Open()
	return newBackend("cpu", device, compiler)
}

func openCUDA(ordinal int, nvrtc string) (backend, error) {
	device, compiler, err := cuda.Open(ordinal, nvrtc)
	if err != nil {
		return backend{}, err
	}
	return newBackend("cuda:"+strconv.Itoa(ordinal), device, compiler), nil
}

func newBackend(id string, device driver.Device, compiler driver.Compiler) backend {
	about := device.Info()
	info := DeviceInfo{
		ID:      id,
		Name:    about.Name,
		Backend: about.Backend,
		Arch:    about.Arch,
		Driver:  about.Driver,
		Memory:  about.Memory,
	}
	return backend{info, device, compiler}
}

// Package cuda is the back end for NVIDIA GPUs: the end of the pipeline, where
// source is compiled, and code is loaded and launched.
//
// It reaches the driver and NVRTC through one of two bindings. By default both
// libraries are loaded at run time, so a program builds and starts anywhere. The
// build tag gorgonia links them through gorgonia.org/cu instead. Only the files
// named after a binding differ between the two.
package cuda

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Open returns the GPU with the given ordinal and a compiler for it. nvrtcPath is
// the Path of an nvrtc.Config. The error matches [driver.ErrNoGPU] only if there
// is no GPU, and not if there is one that cannot be used.
func Open(ordinal int, nvrtcPath string) (driver.Device, driver.Compiler, error) {
	d, err := openDevice(thisMachine(), ordinal)
	if err != nil {
		return nil, nil, err
	}
	return d, newCompiler(d.arch, d.driver, nvrtcPath), nil
}

// version is a CUDA release as the driver numbers them: 12020 is 12.2.
type version int

const oldestDriver version = 12000

func (v version) major() int { return int(v) / 1000 }

func (v version) String() string { return fmt.Sprintf("%d.%d", v.major(), v%1000/10) }

// machine is where to look for a driver and for GPUs.
type machine struct {
	library string // the driver's library
	root    fs.FS  // holds dev and sys
}

func thisMachine() machine { return machine{library: "libcuda.so.1", root: os.DirFS("/")} }

// connect starts the driver, and returns the CUDA version that it supports and how many GPUs it sees.
func (m machine) connect() (b binding, v version, count int, err error) {
	b, err = newBinding(m.library)
	if err == nil {
		err = b.initialize()
	}
	if err != nil {
		return nil, 0, 0, m.explain(err)
	}
	if v, err = b.version(); err != nil {
		return nil, 0, 0, fmt.Errorf("asking the NVIDIA driver for its version: %w", err)
	}
	if v < oldestDriver {
		return nil, 0, 0, fmt.Errorf("the NVIDIA driver supports only CUDA %s, and %s is needed; %s", v, oldestDriver, updateDriver)
	}
	switch count, err = b.deviceCount(); {
	case err != nil:
		return nil, 0, 0, fmt.Errorf("counting GPUs: %w", err)
	case count == 0:
		return nil, 0, 0, m.explain(&driverError{code: noDevice})
	}
	return b, v, count, nil
}

// explain turns a failure to start the driver into what its user should do.
func (m machine) explain(err error) error {
	const (
		useCPU  = `use the device "cpu" to run without one`
		install = "install the NVIDIA driver, or start the container with the GPU passed in (docker run --gpus all)"
	)
	code := codeOf(err)
	switch {
	case code == noDevice:
		if visible, ok := os.LookupEnv("CUDA_VISIBLE_DEVICES"); ok {
			return fmt.Errorf("%w: the driver sees none with CUDA_VISIBLE_DEVICES=%q; change that, or %s", driver.ErrNoGPU, visible, useCPU)
		}
		return fmt.Errorf("%w: the driver sees none; %s", driver.ErrNoGPU, useCPU)
	case code == stubLibrary && !m.hasGPU():
		return fmt.Errorf("%w: this machine has none, and only the toolkit's link-time stub of the driver; %s", driver.ErrNoGPU, useCPU)
	case errors.Is(err, errNoLibrary) && !m.hasGPU():
		return fmt.Errorf("%w: this machine has neither the hardware nor its driver; %s", driver.ErrNoGPU, useCPU)
	case errors.Is(err, errNoLibrary):
		return fmt.Errorf("this machine has an NVIDIA GPU, but %w; %s", err, install)
	case errors.Is(err, errOldLibrary):
		return fmt.Errorf("%w; %s", err, updateDriver)
	}
	remedy, ok := startRemedies[code]
	if !ok {
		remedy = "check that nvidia-smi works, and reinstall the driver if it does not"
	}
	return fmt.Errorf("the NVIDIA driver did not start: %w; %s", err, remedy)
}

// hasGPU looks for NVIDIA hardware without the driver's library.
func (m machine) hasGPU() bool {
	const (
		nvidia            = "0x10de"
		displayController = "0x03" // the PCI class of VGA and 3D controllers alike
	)
	// A sandbox may pass the device files in and hide the bus.
	if files, _ := fs.Glob(m.root, "dev/nvidia[0-9]*"); len(files) > 0 {
		return true
	}
	hasPrefix := func(dir, name, prefix string) bool {
		text, err := fs.ReadFile(m.root, path.Join(dir, name))
		return err == nil && strings.HasPrefix(string(text), prefix)
	}
	devices, _ := fs.Glob(m.root, "sys/bus/pci/devices/*")
	for _, dir := range devices {
		if hasPrefix(dir, "vendor", nvidia) && hasPrefix(dir, "class", displayController) {
			return true
		}
	}
	return false
}

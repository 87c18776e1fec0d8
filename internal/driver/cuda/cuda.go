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

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Open returns the GPU with the given ordinal and a compiler for it. nvrtcPath is
// the Path of an nvrtc.Config. The error matches [driver.ErrNoGPU] only if there
// is no GPU, and not if there is one that cannot be used.
func Open(ordinal int, nvrtcPath string) (driver.Device, driver.Compiler, error) {
	return thisMachine().open(ordinal, nvrtcPath)
}

func (m machine) open(ordinal int, nvrtcPath string) (driver.Device, driver.Compiler, error) {
	d, err := openDevice(m, ordinal)
	if err != nil {
		return nil, nil, err
	}
	if err := CheckArch(d.arch); err != nil {
		err = fmt.Errorf(`GPU %d, %s: %w; use a later GPU, or the device "cpu"`, ordinal, d.info.Name, err)
		return nil, nil, errors.Join(err, d.Close())
	}
	return d, deviceCompiler{newCompiler(d.arch, d.driver, nvrtcPath), d}, nil
}

// version is a CUDA release as the driver numbers them: 12020 is 12.2.
type version int

const oldestDriver version = 12000

func (v version) major() int { return int(v) / 1000 }

func (v version) String() string { return fmt.Sprintf("%d.%d", v.major(), v%1000/10) }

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
		return nil, 0, 0, fmt.Errorf("the NVIDIA driver supports only CUDA %s, and %s is needed; %s",
			v, oldestDriver, updateDriver)
	}
	switch count, err = b.deviceCount(); {
	case err != nil:
		return nil, 0, 0, fmt.Errorf("counting GPUs: %w", err)
	case count == 0:
		return nil, 0, 0, m.explain(&driverError{code: noDevice})
	}
	return b, v, count, nil
}

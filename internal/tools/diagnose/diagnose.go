// Package diagnose checks each thing that running a kernel depends on, as the environment
// sets it up, and says what to do about those that are broken. It writes no lasting file.
package diagnose

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gpuelem/gpuelem/elemwise"
)

// Status is how a part of the set-up bears on the device that would be used.
type Status string

// The statuses, as they are printed.
const (
	OK      Status = "ok"
	Unused  Status = "unused"  // it is not set or does not work, and the device has no need of it
	Warning Status = "warning" // kernels run, but not all of them, or more slowly
	Failed  Status = "FAILED"  // kernels cannot run
)

// Finding is the state of one part. If that is a problem, Text says what to do.
type Finding struct {
	Part   string
	Status Status
	Text   string
}

func found(part string, status Status, format string, args ...any) Finding {
	return Finding{part, status, fmt.Sprintf(format, args...)}
}

// Report has a finding for every part, whichever of them fail.
type Report struct {
	Findings []Finding
	Fallback bool // the device is the CPU because "auto" found no GPU
}

// Usable reports whether kernels can run on the device.
func (r Report) Usable() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Status == Failed })
}

// Run checks the set-up for the named device. Its error is only for a name that is not
// a device's, and comes with a whole report.
func Run(name string) (Report, error) {
	dev, openErr := openBare(name)
	if openErr == nil {
		defer dev.Close() //nolint:errcheck // it holds nothing of the user's
	}
	info := dev.Info()

	// The CPU device opens wherever any can, so one that does not is taken for a GPU.
	onCPU, misnamed := info.Backend == "cpu", errors.Is(openErr, elemwise.ErrDeviceName)
	onGPU := !onCPU && !misnamed
	driver, nvrtc := checkGPU(info.ID, onGPU)
	cxx := checkCXX(onCPU)
	used := &nvrtc
	if onCPU {
		used = &cxx
	}

	device := checkDevice(info, openErr)
	if device.Text == driver.Text {
		device.Text = "it does not open: see the driver"
	}
	folder, cached := checkCache(used.targets)
	bundle := checkBundle(info.ID)

	var kernel Finding
	switch {
	case openErr != nil:
		kernel = found("kernel", Failed, "none was run, as the device does not open")
	case used.missing && bundle.Status == OK:
		used.Status, kernel = Warning, checkWarmed(dev, "those in the bundle or the cache")
	case used.missing && cached > 0:
		used.Status, kernel = Warning, checkWarmed(dev, fmt.Sprintf("the %d in the cache", cached))
	case used.Status == Failed:
		kernel = found("kernel", Failed, "none was run, as none can be compiled: see %s", used.Part)
	default:
		kernel = checkKernel(dev)
	}

	findings := []Finding{device, driver, nvrtc.Finding, cxx.Finding, folder, bundle, checkRecord(), kernel}
	r := Report{findings, info.Fallback}
	if misnamed {
		return r, openErr
	}
	return r, nil
}

// openBare opens a device without the settings that have checks of their own, so that a
// fault in one hides no other, and so that every kernel is really compiled.
func openBare(name string, more ...elemwise.DeviceOption) (*elemwise.Device, error) {
	return elemwise.Open(name, append([]elemwise.DeviceOption{
		elemwise.WithCacheDir(""), elemwise.WithCacheSize(0), elemwise.WithBundleFile(""), elemwise.WithRecord(""),
	}, more...)...)
}

func checkDevice(info elemwise.DeviceInfo, openErr error) Finding {
	if openErr != nil {
		return found("device", Failed, "%v", openErr)
	}
	f := found("device", OK, "%s: %s (%s)", info.ID, info.Name, info.Arch)
	if info.Memory > 0 {
		f.Text += ", " + humanize.IBytes(uint64(info.Memory))
	}
	return f
}

// brokenIf is the status of a part that does not work.
func brokenIf(needed bool) Status {
	if needed {
		return Failed
	}
	return Unused
}

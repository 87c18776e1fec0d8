package cuda

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// machine is where to look for a driver and for GPUs.
type machine struct {
	library string // the driver's library
	root    fs.FS  // holds dev, proc and sys
}

func thisMachine() machine { return machine{library: "libcuda.so.1", root: os.DirFS("/")} }

// explain turns a failure to start the driver into what its user should do. It is an
// ErrNoGPU, for which "auto" takes the CPU, only if there is no GPU or the user has hidden them.
func (m machine) explain(err error) error {
	const (
		useCPU  = `use the device "cpu" to run without one`
		passIn  = "start the container with the GPU passed in (docker run --gpus all)"
		present = "this machine has an NVIDIA GPU, but "
	)
	code, cards := codeOf(err), m.countGPUs()
	setting, hidden := m.hidingSetting(cards)
	switch {
	case hidden && (cards > 0 || code == noDevice):
		return fmt.Errorf("%w: the driver sees none with %s; change that, or %s", driver.ErrNoGPU, setting, useCPU)
	case code == noDevice && cards == 0:
		return fmt.Errorf("%w: the driver sees none; %s", driver.ErrNoGPU, useCPU)
	case code == noDevice && !m.hasAny("proc/driver/nvidia", "sys/module/nvidia"):
		return errors.New(present + "the driver's kernel module is not loaded; run `sudo modprobe nvidia`, " +
			"reinstall the driver for the running kernel if that fails, or " + useCPU)
	case code == noDevice && setting != "":
		return fmt.Errorf(present+"the driver sees none with %s; compare that with nvidia-smi -L, or %s", setting, useCPU)
	case code == noDevice:
		return errors.New(present + "the driver sees none; check that nvidia-smi lists it, " + passIn + ", or " + useCPU)
	case code == stubLibrary && cards == 0:
		return fmt.Errorf("%w: this machine has none, and only the toolkit's link-time stub of the driver; %s",
			driver.ErrNoGPU, useCPU)
	case errors.Is(err, errNoLibrary) && cards == 0:
		return fmt.Errorf("%w: this machine has neither the hardware nor its driver; %s", driver.ErrNoGPU, useCPU)
	case errors.Is(err, errNoLibrary):
		return fmt.Errorf(present+"%w; install the NVIDIA driver, or %s", err, passIn)
	case errors.Is(err, errOldLibrary):
		return fmt.Errorf("%w; %s", err, updateDriver)
	}
	remedy, ok := startRemedies[code]
	if !ok {
		remedy = "check that nvidia-smi works, and reinstall the driver if it does not"
	}
	return fmt.Errorf("the NVIDIA driver did not start: %w; %s", err, remedy)
}

// hidingSetting returns the variable that chooses among the GPUs, if one is set, and whether it hides them all.
func (m machine) hidingSetting(cards int) (setting string, hidden bool) {
	// A container runtime may also leave "void" behind after it has passed GPUs in.
	if visible := os.Getenv("NVIDIA_VISIBLE_DEVICES"); (visible == "none" || visible == "void") && !m.hasAny(deviceFiles) {
		return fmt.Sprintf("NVIDIA_VISIBLE_DEVICES=%q", visible), true
	}
	visible, ok := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !ok {
		return "", false
	}
	// The driver reads the list up to the first item that names no GPU.
	first, _, _ := strings.Cut(strings.TrimSpace(visible), ",")
	ordinal, err := strconv.Atoi(first)
	isOrdinal := err == nil && 0 <= ordinal && ordinal < cards
	isUUID := strings.HasPrefix(first, "GPU-") || strings.HasPrefix(first, "MIG-")
	return fmt.Sprintf("CUDA_VISIBLE_DEVICES=%q", visible), !isOrdinal && !isUUID
}

const deviceFiles = "dev/nvidia[0-9]*"

func (m machine) glob(pattern string) []string {
	paths, _ := fs.Glob(m.root, pattern) // fails only for a malformed pattern
	return paths
}

func (m machine) hasAny(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return len(m.glob(pattern)) > 0 })
}

// countGPUs looks for NVIDIA hardware without the driver's library.
func (m machine) countGPUs() int {
	const (
		nvidia            = "0x10de"
		displayController = "0x03" // the PCI class of VGA and 3D controllers alike
	)
	hasPrefix := func(dir, name, prefix string) bool {
		text, err := fs.ReadFile(m.root, path.Join(dir, name))
		return err == nil && strings.HasPrefix(string(text), prefix)
	}
	onBus := 0
	for _, dir := range m.glob("sys/bus/pci/devices/*") {
		if hasPrefix(dir, "vendor", nvidia) && hasPrefix(dir, "class", displayController) {
			onBus++
		}
	}
	// A sandbox may pass the device files in and hide the bus.
	return max(onBus, len(m.glob(deviceFiles)))
}

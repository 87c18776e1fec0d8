package cuda

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// compiler builds code for one GPU. It loads NVRTC when it is first needed.
type compiler struct {
	targets []string
	load    func() (toolchain, error)
}

func newCompiler(arch int, v version, nvrtcPath string) *compiler {
	return &compiler{
		targets: targetsFor(arch),
		load: sync.OnceValues(func() (toolchain, error) {
			return newToolchain(nvrtc.Config{Path: nvrtcPath, MaxMajor: v.major()})
		}),
	}
}

func (c *compiler) Targets() []string { return slices.Clone(c.targets) }

func (c *compiler) Options() string { return nvrtc.Options }

// Compile builds for the best target that NVRTC knows.
func (c *compiler) Compile(source string) (driver.Image, error) {
	tc, err := c.load()
	if err != nil {
		return driver.Image{}, err
	}
	for _, target := range c.targets {
		code, err := tc.compile(source, target)
		if errors.Is(err, errNoTarget) {
			continue
		}
		if err != nil {
			return driver.Image{}, err
		}
		return driver.Image{Target: target, Compiler: tc.name(), Code: code}, nil
	}
	return driver.Image{}, fmt.Errorf("%s no longer compiles for this GPU (%s); install an older one, and set GPUELEM_NVRTC to its path",
		tc.name(), c.targets[0])
}

func (c *compiler) Describe() (string, error) {
	tc, err := c.load()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s (%s)", tc.name(), tc.origin()), nil
}

// portableArchs are the architectures whose code also runs on later GPUs, newest
// first. Those of Tegra chips are not among them.
var portableArchs = []int{121, 120, 103, 100, 90, 89, 86, 80, 75, 70, 61, 60, 52, 50}

// targetsFor lists what a GPU can load, best first: a cubin of its own major
// version up to its own minor, or the PTX of any architecture up to its own.
func targetsFor(arch int) []string {
	archs := []int{arch}
	if base := arch / 10 * 10; base != arch && !slices.Contains(portableArchs, base) {
		archs = append(archs, base) // a GPU that is newer than the list
	}
	for _, a := range portableArchs {
		if a < arch {
			archs = append(archs, a)
		}
	}
	var cubins, ptx []string
	for _, a := range archs {
		if a/10 == arch/10 {
			cubins = append(cubins, cubinTarget(a))
		}
		ptx = append(ptx, ptxTarget(a))
	}
	return append(cubins, ptx...)
}

func cubinTarget(arch int) string { return fmt.Sprintf("sm_%d", arch) }

func ptxTarget(arch int) string { return fmt.Sprintf("compute_%d", arch) }

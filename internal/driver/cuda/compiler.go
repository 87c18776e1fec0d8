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
	config := nvrtc.Config{Path: nvrtcPath, MaxMajor: v.major(), Archs: []int{arch}}
	return &compiler{targetsFor(arch), lazily(newToolchain, config)}
}

// Compilers returns a compiler for each target, such as "sm_90" or "compute_80". They
// need no GPU, and make cubins whichever binding the program was built with.
func Compilers(targets []string, nvrtcPath string) []driver.Compiler {
	config := nvrtc.Config{Path: nvrtcPath}
	for _, target := range targets {
		config.Archs = append(config.Archs, archOf(target))
	}
	load := lazily(loadNVRTC, config)
	compilers := make([]driver.Compiler, len(targets))
	for i, target := range targets {
		compilers[i] = &compiler{[]string{target}, load}
	}
	return compilers
}

func lazily(load func(nvrtc.Config) (toolchain, error), config nvrtc.Config) func() (toolchain, error) {
	return sync.OnceValues(func() (toolchain, error) {
		tc, err := load(config)
		if err != nil {
			return nil, driver.NoCompilerError{Err: err}
		}
		return tc, nil
	})
}

func (c *compiler) Targets() []string { return slices.Clone(c.targets) }

func (c *compiler) Options(fastMath bool) string { return string(optionsFor(fastMath)) }

func optionsFor(fastMath bool) nvrtc.Options {
	if fastMath {
		return nvrtc.FastMath
	}
	return nvrtc.Exact
}

// Compile builds for the best target that NVRTC knows.
func (c *compiler) Compile(source string, fastMath bool) (driver.Image, error) {
	tc, err := c.load()
	if err != nil {
		return driver.Image{}, err
	}
	for _, target := range c.targets {
		code, err := tc.compile(source, target, optionsFor(fastMath))
		if errors.Is(err, errNoTarget) {
			continue
		}
		if err != nil {
			return driver.Image{}, err
		}
		return driver.Image{Target: target, Compiler: tc.name(), Code: code}, nil
	}
	err = fmt.Errorf("%s does not compile for %s; install a release that does, and set GPUELEM_NVRTC to its path",
		tc.name(), c.targets[0])
	return driver.Image{}, driver.NoCompilerError{Err: err}
}

func (c *compiler) Describe() (name, origin string, err error) {
	tc, err := c.load()
	if err != nil {
		return "", "", err
	}
	return tc.name(), tc.origin(), nil
}

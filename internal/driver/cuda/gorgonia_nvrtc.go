//go:build gorgonia

package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	cunvrtc "gorgonia.org/cu/nvrtc"

	"github.com/gpuelem/gpuelem/internal/signals"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// gorgoniaNVRTC compiles with the library that gorgonia.org/cu/nvrtc is linked to.
// That package offers only PTX.
type gorgoniaNVRTC struct{ version nvrtc.Version }

// newToolchain heeds a path only if it is "off", as the linker has chosen the library.
func newToolchain(config nvrtc.Config) (toolchain, error) {
	if cmp.Or(config.Path, os.Getenv("GPUELEM_NVRTC")) == "off" {
		return nil, &nvrtc.NotFoundError{}
	}
	major, minor, err := cunvrtc.Version()
	if err != nil {
		return nil, fmt.Errorf("the linked NVRTC does not answer (%w); take the toolkit's stubs folder out of LD_LIBRARY_PATH", err)
	}
	return gorgoniaNVRTC{nvrtc.Version{Major: major, Minor: minor}}, nil
}

func (g gorgoniaNVRTC) name() string { return "NVRTC " + g.version.String() }

func (gorgoniaNVRTC) origin() string { return "linked through gorgonia.org/cu/nvrtc" }

func (g gorgoniaNVRTC) compile(source, target string, options nvrtc.Options) ([]byte, error) {
	if !strings.HasPrefix(target, "compute_") {
		return nil, errNoTarget
	}
	program, err := cunvrtc.CreateProgram(source, "kernel.cu")
	if err != nil {
		return nil, fmt.Errorf("passing the source to NVRTC: %w", err)
	}
	defer program.Destroy() //nolint:errcheck // It fails only for a program that was never made.

	signals.Preserve(func() { err = program.Compile(g.version.Flags(target, options)...) })
	if errors.Is(err, cunvrtc.InvalidOption) {
		return nil, errNoTarget // the package cannot list architectures, so this is how it tells
	}
	if err != nil {
		log, _ := program.GetLog()
		return nil, &nvrtc.CompileError{Target: target, Log: cmp.Or(strings.TrimRight(log, "\x00\n"), err.Error()), Source: source}
	}
	ptx, err := program.GetPTX()
	if err != nil {
		return nil, fmt.Errorf("fetching NVRTC's output: %w", err)
	}
	return []byte(strings.TrimRight(ptx, "\x00")), nil
}

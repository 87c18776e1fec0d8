//go:build gorgonia

package cuda

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/ebitengine/purego"
	cunvrtc "gorgonia.org/cu/nvrtc"

	"github.com/gpuelem/gpuelem/internal/nvrtccall"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// gorgoniaNVRTC compiles with the library that gorgonia.org/cu/nvrtc is linked to.
// That package offers only PTX, and its own Compile would run on the caller's stack.
type gorgoniaNVRTC struct {
	version  nvrtc.Version
	compiler nvrtccall.Compiler
}

// invalidOption is NVRTC_ERROR_INVALID_OPTION.
const invalidOption = 5

// newToolchain heeds a path only if it is "off", as the linker has chosen the library.
func newToolchain(config nvrtc.Config) (toolchain, error) {
	if cmp.Or(config.Path, os.Getenv("GPUELEM_NVRTC")) == "off" {
		return nil, &nvrtc.NotFoundError{}
	}
	major, minor, err := cunvrtc.Version()
	if err != nil {
		return nil, fmt.Errorf("the linked NVRTC does not answer (%w); "+
			"take the toolkit's stubs folder out of LD_LIBRARY_PATH", err)
	}
	compileProgram, err := purego.Dlsym(purego.RTLD_DEFAULT, "nvrtcCompileProgram")
	if err != nil {
		return nil, fmt.Errorf("finding the linked NVRTC: %w", err)
	}
	compiler, err := nvrtccall.New(compileProgram)
	return gorgoniaNVRTC{nvrtc.Version{Major: major, Minor: minor}, compiler}, err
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

	handle := reflect.ValueOf(program).Field(0).Pointer() // its nvrtcProgram, which it does not export
	switch result, err := g.compiler.Compile(handle, len(source), g.version.Flags(target, options)); {
	case err != nil:
		return nil, err
	case result == invalidOption:
		return nil, errNoTarget // the package cannot list architectures, so this is how it tells
	case result != 0:
		log, _ := program.GetLog()
		log = cmp.Or(strings.TrimRight(log, "\x00\n"), fmt.Sprint("NVRTC error ", result))
		return nil, &nvrtc.CompileError{Target: target, Log: log, Source: source}
	}
	ptx, err := program.GetPTX()
	if err != nil {
		return nil, fmt.Errorf("fetching NVRTC's output: %w", err)
	}
	return []byte(strings.TrimRight(ptx, "\x00")), nil
}

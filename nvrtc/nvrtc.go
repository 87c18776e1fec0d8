// Package nvrtc compiles CUDA C to a cubin or to PTX. It is the stage after
// rendering, and runs only when the cache has no code for a kernel.
//
// It loads NVIDIA's NVRTC library at run time, so a program builds without cgo
// or a CUDA toolkit, and compiles without a GPU or a driver. A compile leaves the
// process's signal handlers and stack limit as they are.
package nvrtc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Options are the compiler options that change a kernel's results.
type Options string

const (
	// Exact asks for IEEE arithmetic, with each operation rounded by itself.
	Exact Options = "--std=c++17 --fmad=false --ftz=false --prec-div=true --prec-sqrt=true"
	// FastMath fuses products into sums, flushes float32 subnormals to zero, and
	// approximates float32 division, roots and the commonest functions.
	FastMath Options = "--std=c++17 --use_fast_math"
)

// Version is a release of NVRTC, which has the number of its CUDA toolkit.
type Version struct{ Major, Minor int }

// String gives the version in the form "12.9".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Flags returns all the options that this version is given for a target: the given
// ones, and those that it knows of the ones that change no result.
func (v Version) Flags(target string, options Options) []string {
	// The CPU device cannot tell that __device__ is missing, so a GPU must not mind either.
	flags := append(strings.Fields(string(options)), "--gpu-architecture="+target, "-default-device")
	// By default NVRTC changes the limit for the whole process, and for any child that starts meanwhile.
	flags = append(flags, "--modify-stack-limit=false")
	if strings.HasPrefix(target, "sm_") {
		// __CUDA_ARCH__ cannot tell a cubin from PTX, which later GPUs also run.
		flags = append(flags, "-DGPUELEM_CUBIN")
	}
	if v.atLeast(12, 4) {
		// Declaring textures and the device runtime takes much of a small compile.
		flags = append(flags, "--minimal")
	}
	if v.atLeast(12, 9) {
		// NVRTC's own cache would only repeat ours, and its hits have no log.
		flags = append(flags, "--no-cache")
	}
	return flags
}

func (v Version) atLeast(major, minor int) bool {
	return v.Major > major || v.Major == major && v.Minor >= minor
}

// Library is a loaded NVRTC. It is safe for concurrent use, and stays loaded
// until the process ends.
type Library struct {
	api     *api
	path    string
	version Version
	archs   []int
}

// Path returns the file that the library was loaded from.
func (l *Library) Path() string { return l.path }

// Version returns the library's release.
func (l *Library) Version() Version { return l.version }

// Archs returns the architectures that the library compiles for, in ascending
// order. 90 stands for the targets sm_90 and compute_90.
func (l *Library) Archs() []int { return slices.Clone(l.archs) }

// CompileError reports source that NVRTC rejected.
type CompileError struct {
	Target string
	Log    string // NVRTC's messages, whose line numbers refer to Source
	Source string
}

func (e *CompileError) Error() string {
	return fmt.Sprintf("NVRTC could not compile the kernel for %s:\n%s", e.Target, e.Log)
}

// Compile returns a cubin for a target such as "sm_90", and the text of PTX for
// one such as "compute_90". A mistake in the source gives a [*CompileError].
func (l *Library) Compile(source, target string, options Options) ([]byte, error) {
	if err := l.checkTarget(target); err != nil {
		return nil, err
	}
	if strings.ContainsRune(source, 0) {
		return nil, errors.New("the source contains a NUL byte, where NVRTC would stop reading")
	}
	p, err := l.api.newProgram(source)
	if err != nil {
		return nil, err
	}
	defer p.destroy()

	r, err := l.api.compiler.Compile(p.handle, len(source), l.version.Flags(target, options))
	if err != nil {
		return nil, err
	}
	if err := l.api.check(result(r)); err != nil {
		log := p.log()
		if log == "" {
			log = err.Error()
		}
		return nil, &CompileError{Target: target, Log: log, Source: source}
	}
	if strings.HasPrefix(target, "sm_") {
		return p.cubin()
	}
	return p.ptx()
}

var targetPattern = regexp.MustCompile(`^(?:sm|compute)_([1-9]\d+)[af]?$`)

func (l *Library) checkTarget(target string) error {
	match := targetPattern.FindStringSubmatch(target)
	var supported []string
	for _, arch := range l.archs {
		number := strconv.Itoa(arch)
		if match != nil && match[1] == number {
			return nil
		}
		supported = append(supported, "sm_"+number)
	}
	return fmt.Errorf("NVRTC %s has no target %q; it has %s, and compute_ in place of sm_ for PTX",
		l.version, target, strings.Join(supported, ", "))
}

package cpu

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/native"
)

var (
	//go:embed shim.h
	shim string
	//go:embed context.h
	contextSwitch string
	//go:embed fibers.h
	fibers string
	//go:embed library.h
	library string
)

var (
	// Were a template's __shared__ array visible, all libraries would use the first one loaded, whatever its size.
	baseFlags = strings.Fields("-std=c++17 -shared -fPIC -fvisibility=hidden -w -fno-math-errno -fno-strict-aliasing")
	// Contraction would fuse a*b + c, which NumPy rounds twice.
	exactFlags = strings.Fields("-ffp-contract=off")
	// -ffast-math would go much further than CUDA does: it assumes that there is no NaN,
	// and can turn subnormals off for the whole process.
	fastMathFlags = strings.Fields("-ffp-contract=fast -freciprocal-math")
	usualFlags    = strings.Fields("-O2 -ftree-vectorize")
	// The sanitizer ends the process on what a GPU would fault on or compute differently.
	strictFlags = strings.Fields(`-O1 -DSHIM_STRICT -fsanitize-undefined-trap-on-error
		-fsanitize=alignment,signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow`)
)

type compiler struct {
	flags map[bool][]string // by whether the math is fast
	find  func() (toolchain, error)
}

type toolchain struct {
	command []string
	version string
}

// NewCompiler returns the CPU device's compiler.
func NewCompiler() driver.Compiler {
	flags := usualFlags
	if driver.Strict.Load() {
		flags = strictFlags
	}
	return &compiler{
		flags: map[bool][]string{false: slices.Concat(baseFlags, flags, exactFlags), true: slices.Concat(baseFlags, flags, fastMathFlags)},
		find:  sync.OnceValues(findToolchain),
	}
}

func findToolchain() (toolchain, error) {
	if err := native.Supported(); err != nil {
		return toolchain{}, driver.NoCompilerError{Err: err}
	}
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	out, err := exec.Command(command[0], append(command[1:], "--version")...).Output()
	if err != nil {
		err = fmt.Errorf("the CPU device needs a C++ compiler: install g++ or clang++, or set CXX to one (%w)", err)
		return toolchain{}, driver.NoCompilerError{Err: err}
	}
	version, _, _ := strings.Cut(string(out), "\n")
	return toolchain{command, version}, nil
}

const target = "cpu-" + runtime.GOOS + "-" + runtime.GOARCH

func (c *compiler) Targets() []string { return []string{target} }

// headers stands for their text, which every cache entry would otherwise repeat.
var headers = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(shim+contextSwitch+fibers+library))) })

func (c *compiler) Options(fastMath bool) string {
	return strings.Join(c.flags[fastMath], " ") + "\n" + headers()
}

func (c *compiler) Describe() (name, origin string, err error) {
	tools, err := c.find()
	return tools.version, strings.Join(tools.command, " "), err
}

var kernelName = regexp.MustCompile(`__global__ void (?:__launch_bounds__\(.*?\) )?(\w+)\(`)

// ownStart begins the part of a source that is the user's own CUDA C.
const ownStart = "\n#line "

// translationUnit puts source under the headers that it needs, and exports its kernels. The user's
// macros must come after all of that.
func translationUnit(source string) string {
	source, own, hasOwn := strings.Cut(source, ownStart)
	unit, runner := []string{shim}, "Loop"
	if strings.Contains(source, "__syncthreads") || strings.Contains(source, "__shfl") {
		unit, runner = append(unit, contextSwitch, fibers), "Fibers"
	}
	unit = append(unit, `#line 1 "kernel.cu"`, source)
	for _, match := range kernelName.FindAllStringSubmatch(source, -1) {
		unit = append(unit, "SHIM_EXPORT("+match[1]+", "+runner+")")
	}
	if hasOwn {
		unit = append(unit, `#line 1 "library.h"`, library+ownStart+own)
	}
	return strings.Join(unit, "\n")
}

func (c *compiler) Compile(source string, fastMath bool) (driver.Image, error) {
	tools, err := c.find()
	if err != nil {
		return driver.Image{}, err
	}
	dir, err := os.MkdirTemp("", "gpuelem-")
	if err != nil {
		return driver.Image{}, loadError(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover does no harm

	output := filepath.Join(dir, "kernel.so")
	args := slices.Concat(tools.command[1:], c.flags[fastMath], []string{"-o", output, "-x", "c++", "-"})
	if runtime.GOOS == "linux" && strings.Contains(source, ownStart) {
		args = append(args, "-Wl,-z,defs") // or a function that is only declared would be cached, and never load
	}
	cmd := exec.Command(tools.command[0], args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C") // for messages that codegen.Locate can read
	cmd.Stdin = strings.NewReader(translationUnit(source))
	if log, err := cmd.CombinedOutput(); err != nil {
		return driver.Image{}, fmt.Errorf("%s could not compile the kernel (%w):\n%s\nThe source was:\n%s", tools.version, err, log, source)
	}
	code, err := os.ReadFile(output)
	if err != nil {
		return driver.Image{}, fmt.Errorf("%s built no library: set CXX to a C++ compiler (%w)", tools.command[0], err)
	}
	return driver.Image{Target: target, Compiler: tools.version, Code: code}, nil
}

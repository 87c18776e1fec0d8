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

type compiler struct {
	command []string          // the words of CXX
	flags   map[bool][]string // by whether the math is fast
	version func() (string, error)
}

// NewCompiler returns the CPU device's compiler, as CXX now names it.
func NewCompiler() driver.Compiler {
	c := &compiler{command: strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++")), flags: ownFlags()}
	c.version = sync.OnceValues(c.askVersion)
	return c
}

func (c *compiler) run(args ...string) *exec.Cmd {
	return exec.Command(c.command[0], slices.Concat(c.command[1:], args)...)
}

func (c *compiler) askVersion() (string, error) {
	if err := native.Supported(); err != nil {
		return "", driver.NoCompilerError{Err: err}
	}
	out, err := c.run("--version").Output()
	if err != nil {
		err = fmt.Errorf("the CPU device needs a C++ compiler: install g++ or clang++, or set CXX to one (%w)", err)
		return "", driver.NoCompilerError{Err: err}
	}
	version, _, _ := strings.Cut(string(out), "\n")
	return version, nil
}

const target = "cpu-" + runtime.GOOS + "-" + runtime.GOARCH

func (c *compiler) Targets() []string { return []string{target} }

// headers stands for their text, which every cache entry would otherwise repeat.
var headers = sync.OnceValue(func() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(shim+contextSwitch+fibers+library)))
})

func (c *compiler) Options(fastMath bool) string {
	options := c.OptionsWithoutUserFlags(fastMath)
	if userFlags := c.command[1:]; len(userFlags) > 0 {
		options += "\nCXX " + strings.Join(userFlags, " ")
	}
	return options
}

// OptionsWithoutUserFlags is what Options would return if CXX were a single word.
func (c *compiler) OptionsWithoutUserFlags(fastMath bool) string {
	return strings.Join(c.flags[fastMath], " ") + "\n" + headers()
}

func (c *compiler) Describe() (name, origin string, err error) {
	version, err := c.version()
	return version, strings.Join(c.command, " "), err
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
	version, err := c.version()
	if err != nil {
		return driver.Image{}, err
	}
	dir, err := os.MkdirTemp("", "gpuelem-")
	if err != nil {
		return driver.Image{}, loadError(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover does no harm

	output := filepath.Join(dir, "kernel.so")
	args := slices.Concat(c.flags[fastMath], []string{"-o", output, "-x", "c++", "-"})
	if runtime.GOOS == "linux" && strings.Contains(source, ownStart) {
		args = append(args, "-Wl,-z,defs") // or a function that is only declared would be cached, and never load
	}
	cmd := c.run(args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C") // for messages that codegen.Locate can read
	cmd.Stdin = strings.NewReader(translationUnit(source))
	if log, err := cmd.CombinedOutput(); err != nil {
		return driver.Image{}, fmt.Errorf("%s could not compile the kernel (%w):\n%s\nThe source was:\n%s",
			version, err, log, source)
	}
	code, err := os.ReadFile(output)
	if err != nil {
		return driver.Image{}, fmt.Errorf("%s built no library: set CXX to a C++ compiler (%w)", c.command[0], err)
	}
	return driver.Image{Target: target, Compiler: version, Code: code}, nil
}

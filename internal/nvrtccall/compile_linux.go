//go:build amd64 || arm64

package nvrtccall

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Compiler is one library's nvrtcCompileProgram.
type Compiler struct{ address uintptr }

// New takes the address of nvrtcCompileProgram, and stops its library from setting signal handlers.
//
// Putting Go's handlers back after a compile would leave a time in which a signal is fatal, and
// no mask can cover all of Go's threads. So the library's calls of signal(3) go to a function
// that changes nothing and returns 0, which is SIG_DFL.
func New(compileProgram uintptr) (Compiler, error) {
	harmless, err := purego.Dlsym(purego.RTLD_DEFAULT, "sched_yield")
	if err == nil {
		err = libraryOf(compileProgram).rebind("signal", harmless)
	}
	if err != nil {
		return Compiler{}, fmt.Errorf("keeping NVRTC from the process's signal handlers: %w", err)
	}
	return Compiler{compileProgram}, nil
}

// A level of nesting takes NVRTC up to 2 KB of stack, and can be as short as "if(x)". Pages
// that a compile does not reach take no memory.
const minStack, stackPerSourceByte = 64 << 20, 512

// Compile returns the nvrtcResult of compiling a program, whose source is of a given length.
func (c Compiler) Compile(program uintptr, sourceBytes int, flags []string) (int32, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := make([]*byte, len(flags)+1)
	pinner.Pin(&options[0])
	for i, flag := range flags {
		options[i] = &[]byte(flag + "\x00")[0]
		pinner.Pin(options[i])
	}
	work := &call{
		function: c.address,
		args:     [3]uintptr{program, uintptr(len(flags)), uintptr(unsafe.Pointer(&options[0]))},
	}
	pinner.Pin(work)

	stack := minStack + stackPerSourceByte*sourceBytes
	result, err := work.onNewThread(stack)
	if err != nil {
		return 0, fmt.Errorf("starting a thread for NVRTC, with %d MiB of stack: %w", stack>>20, err)
	}
	return int32(result), nil
}

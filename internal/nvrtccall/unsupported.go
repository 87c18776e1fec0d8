//go:build !linux || !(amd64 || arm64)

package nvrtccall

import (
	"errors"
	"fmt"
)

// Compiler is one library's nvrtcCompileProgram.
type Compiler struct{}

var errSystem = fmt.Errorf("%w: gpuelem calls NVRTC only on Linux, on x86-64 and arm64", errors.ErrUnsupported)

// New fails, as does Compile.
func New(uintptr) (Compiler, error) { return Compiler{}, errSystem }

func (Compiler) Compile(uintptr, int, []string) (int32, error) { return 0, errSystem }

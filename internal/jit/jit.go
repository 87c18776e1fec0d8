// Package jit takes a kernel from its source to code that a device has loaded. [Modules] has what is
// loaded. For anything else it asks a [CodeCache], which tries the bundle, the disk and then the compiler.
package jit

import (
	"errors"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// ErrNotWarmed marks a kernel or a bundle that has no code for a device, where there is no compiler either.
var ErrNotWarmed = errors.New("not warmed")

// Kernel is one __global__ function. It is an interface so that a launch pays
// nothing for descriptions, which only logs, errors and new cache entries need.
type Kernel interface {
	// Name is what logs and listings call it.
	Name() string
	// Describe tells it from the others of that name.
	Describe() string
	// FastMath reports whether its source is compiled with that.
	FastMath(source string) bool
	// IsGeneric reports whether no other kernel can stand in for it.
	IsGeneric() bool
	// Locate turns the compiler's error in source into one that points at the user's text.
	Locate(err error, source string) error
}

// Source is a kernel with its CUDA C.
type Source struct {
	Kernel
	Text string
}

// IsNoCompiler reports whether err says that there is no compiler.
func IsNoCompiler(err error) bool {
	_, ok := errors.AsType[driver.NoCompilerError](err)
	return ok
}

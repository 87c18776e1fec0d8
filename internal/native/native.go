// Package native is what the back ends need of the operating system: shared libraries,
// and memory outside Go's heap. On Windows each request is an [errors.ErrUnsupported],
// so a program builds there and renders source, but opens no device.
package native

// Library is a loaded shared library.
type Library uintptr

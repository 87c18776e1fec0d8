//go:build unix

package native

import (
	"runtime"
	"structs"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Supported says why this system can run no kernel, or returns nil.
func Supported() error { return nil }

// Open loads a library from a path, or by its name on the loader's path. Its symbols
// are local, which lets several versions live in one process.
func Open(name string) (Library, error) { return open(name, purego.RTLD_LAZY) }

// OpenResolved is [Open], but fails at once if the library calls a function that is missing.
func OpenResolved(name string) (Library, error) { return open(name, purego.RTLD_NOW) }

// The loader keeps the reason for a failure with the thread, and purego asks for it in a second call.
func open(name string, mode int) (Library, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, mode|purego.RTLD_LOCAL)
	return Library(handle), err
}

// Symbol returns the address of something that the library exports.
func (l Library) Symbol(name string) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlsym(uintptr(l), name)
}

// Close unloads the library.
func (l Library) Close() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlclose(uintptr(l))
}

// FileOf returns the path of the library that has a symbol, or "" if the loader cannot tell.
func FileOf(symbol uintptr) string {
	type dlInfo struct {
		_       structs.HostLayout
		file    *byte
		_, _, _ uintptr
	}
	var dladdr func(addr uintptr, info *dlInfo) int32
	purego.RegisterLibFunc(&dladdr, purego.RTLD_DEFAULT, "dladdr")
	var info dlInfo
	if dladdr(symbol, &info) == 0 {
		return ""
	}
	return String(info.file)
}

// String copies a string of C's.
func String(text *byte) string { return unix.BytePtrToString(text) }

//go:build unix

package native

import "golang.org/x/sys/unix"

const (
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	anonymous = unix.MAP_PRIVATE | unix.MAP_ANON
)

// Map returns size bytes of zeros, which start on a page.
func Map(size int) ([]byte, error) { return unix.Mmap(-1, 0, size, readWrite, anonymous) }

// Reserve returns pages that fault, and that take no memory, until [Allow] is called on them.
func Reserve(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_NONE, anonymous|unix.MAP_NORESERVE)
}

// Unmap frees all that one [Map] or [Reserve] returned.
func Unmap(pages []byte) error { return unix.Munmap(pages) }

// Allow lets pages be read and written.
func Allow(pages []byte) error { return unix.Mprotect(pages, readWrite) }

// Forbid makes any access to pages fault.
func Forbid(pages []byte) error { return unix.Mprotect(pages, unix.PROT_NONE) }

// IsMapped reports whether the process has all of size bytes, from the start of a page.
// It asks for a flush, which does nothing but fail where they are not mapped.
func IsMapped(addr, size uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MSYNC, addr, size, unix.MS_ASYNC)
	return errno == 0
}

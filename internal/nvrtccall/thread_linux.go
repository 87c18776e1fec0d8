//go:build amd64 || arm64

package nvrtccall

import (
	"structs"
	"sync"
	"syscall"

	"github.com/ebitengine/purego"
)

// call is a C function and its arguments, as the assembly reads them.
type call struct {
	_        structs.HostLayout
	function uintptr
	args     [3]uintptr
}

// threadStart is the address of a thread's start routine, which takes a *call and jumps to its
// function. It is assembly because a callback into Go would wait for all packages' init to end.
var threadStart uintptr

// threadAttr has room for a pthread_attr_t.
type threadAttr [16]uint64

type libc struct {
	attrInit     func(*threadAttr) int32
	attrDestroy  func(*threadAttr) int32
	setStackSize func(*threadAttr, uintptr) int32
	create       func(thread *uintptr, attr *threadAttr, start uintptr, arg *call) int32
	join         func(thread uintptr, result *uintptr) int32
	dladdr       func(address uintptr, info *dlInfo) int32
}

var loadLibc = sync.OnceValue(func() *libc {
	c := new(libc)
	for name, function := range map[string]any{
		"pthread_attr_init":         &c.attrInit,
		"pthread_attr_destroy":      &c.attrDestroy,
		"pthread_attr_setstacksize": &c.setStackSize,
		"pthread_create":            &c.create,
		"pthread_join":              &c.join,
		"dladdr":                    &c.dladdr,
	} {
		purego.RegisterLibFunc(function, purego.RTLD_DEFAULT, name)
	}
	return c
})

// onNewThread makes the call, which must be pinned, and waits for its result.
func (c *call) onNewThread(stackBytes int) (result uintptr, err error) {
	lib, attr := loadLibc(), new(threadAttr)
	if code := lib.attrInit(attr); code != 0 {
		return 0, syscall.Errno(code)
	}
	defer lib.attrDestroy(attr)
	if code := lib.setStackSize(attr, uintptr(stackBytes)); code != 0 {
		return 0, syscall.Errno(code)
	}
	var thread uintptr
	if code := lib.create(&thread, attr, threadStart, c); code != 0 {
		return 0, syscall.Errno(code)
	}
	if code := lib.join(thread, &result); code != 0 {
		return 0, syscall.Errno(code)
	}
	return result, nil
}

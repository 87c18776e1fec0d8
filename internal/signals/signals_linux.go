package signals

import (
	"syscall"
	"unsafe"
)

// action is the kernel's struct sigaction, on amd64 and arm64.
type action struct{ handler, flags, restorer, mask uint64 }

const onStack = 0x08000000 // SA_ONSTACK

var touched = [...]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ}

// Preserve calls compile, and then mends the handlers that it put back badly. Calls
// may overlap: one that starts while a handler is spoilt leaves that to the other.
func Preserve(compile func()) {
	var before [len(touched)]action
	for i, signal := range touched {
		sigaction(signal, nil, &before[i])
	}
	compile()
	for i, signal := range touched {
		var now action
		sigaction(signal, nil, &now)
		if was := &before[i]; now.handler == was.handler && now.flags&onStack < was.flags&onStack {
			sigaction(signal, was, nil)
		}
	}
}

// sigaction fails only for a bad signal or address.
func sigaction(signal syscall.Signal, set, get *action) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION,
		uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), unsafe.Sizeof(set.mask), 0, 0)
}

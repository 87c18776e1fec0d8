package cuda

import "golang.org/x/sys/unix"

// preferHugePages makes memory that has not been touched yet quicker to pin and to copy.
func preferHugePages(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only advice
}

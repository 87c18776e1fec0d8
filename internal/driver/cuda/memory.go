package cuda

import (
	"fmt"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// notSupported is what cuMemHostRegister returns on a GPU or a system that lacks it.
const notSupported code = 801

func (d *device) Alloc(size int) (addr uint64, err error) {
	err = d.do("allocating GPU memory", func() (err error) {
		if size > d.info.Memory {
			return &driverError{code: outOfMemory}
		}
		addr, err = d.api.alloc(size)
		return err
	})
	if codeOf(err) == outOfMemory {
		return 0, fmt.Errorf("%w: no room for %d bytes on a GPU with %d in all", driver.ErrOutOfMemory, size, d.info.Memory)
	}
	return addr, err
}

func (d *device) Free(addr uint64) error {
	return d.do("freeing GPU memory", func() error { return d.api.free(addr) })
}

func (d *device) AllocHost(size int) (memory []byte, err error) {
	err = d.do("allocating pinned host memory", func() (err error) {
		memory, err = d.api.allocHost(size)
		return err
	})
	return memory, err
}

func (d *device) FreeHost(memory []byte) error {
	return d.do("freeing pinned host memory", func() error { return d.api.freeHost(memory) })
}

// Pin leaves the pages as they are where registering is not supported. The driver copies pageable memory too.
func (d *device) Pin(pages []byte) error {
	preferHugePages(pages)
	err := d.do("pinning host memory", func() error { return d.api.register(pages) })
	if codeOf(err) == notSupported {
		d.pageable.Store(driver.AddressOf(pages), true)
		return nil
	}
	return err
}

func (d *device) Unpin(pages []byte) error {
	if _, isPageable := d.pageable.LoadAndDelete(driver.AddressOf(pages)); isPageable {
		return nil
	}
	return d.do("unpinning host memory", func() error { return d.api.unregister(pages) })
}

// CheckMemory goes from one allocation to the next, as an allocator may map several end to end.
func (d *device) CheckMemory(addr uint64, size int) error {
	return d.do("it is not all memory that this GPU can reach", func() (err error) {
		for next := addr; next-addr < uint64(size) && err == nil; {
			if err = d.api.reach(next); err == nil {
				next, err = d.api.endOfAllocation(next)
			}
		}
		return err
	})
}

package cpu

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/native"
)

// Alloc maps memory outside Go's heap, where running out is an error and not a crash.
func (d *device) Alloc(size int) (uint64, error) {
	page, guard := os.Getpagesize(), 0
	if d.strict {
		guard = page
	}
	mapping, err := native.Map(roundUp(size, page) + 2*guard)
	if errors.Is(err, syscall.ENOMEM) {
		return 0, driver.ErrOutOfMemory
	}
	memory := mapping
	if err == nil && d.strict {
		memory, err = fence(mapping, size, guard)
	}
	if err != nil {
		return 0, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	addr := uint64(uintptr(unsafe.Pointer(&memory[0])))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mappings[addr] = mapping
	return addr, nil
}

// fence makes the two ends of a mapping fault, and returns size bytes that stop
// at the far one. Their start is not zero, which would hide a missing store.
func fence(mapping []byte, size, guard int) ([]byte, error) {
	end := len(mapping) - guard
	memory := mapping[end-roundUp(size, 16) : end]
	for i := range min(size, 1<<20) {
		memory[i] = 0xa5
	}
	return memory, errors.Join(native.Forbid(mapping[:guard]), native.Forbid(mapping[end:]))
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func (d *device) Free(addr uint64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	mapping := d.mappings[addr]
	delete(d.mappings, addr)
	return native.Unmap(mapping)
}

func (d *device) AllocHost(size int) ([]byte, error) { return native.Map(size) }

func (d *device) FreeHost(memory []byte) error { return native.Unmap(memory) }

// Pin has nothing to do, as this device reaches all of the host's memory.
func (d *device) Pin([]byte) error { return nil }

func (d *device) Unpin([]byte) error { return nil }

func (d *device) CheckMemory(addr uint64, size int) error {
	skipped := addr % uint64(os.Getpagesize())
	if !native.IsMapped(uintptr(addr-skipped), uintptr(skipped)+uintptr(size)) {
		return errors.New("it is not all this process's memory")
	}
	return nil
}

// bytesAt views mapped or pinned memory, which the collector neither moves nor frees.
func bytesAt(addr uint64, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
}

func copyMemory(dst, src uint64, size int) error {
	return inParallel(size, 1<<20, func(first, count int) error {
		copy(bytesAt(dst+uint64(first), count), bytesAt(src+uint64(first), count))
		return nil
	})
}

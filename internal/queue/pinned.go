package queue

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/native"
)

// Pinned is host memory that the device copies to and from by itself.
type Pinned struct {
	History
	Pages   []byte
	release func() error
}

// pinners keeps the memory of a device that was dropped and never closed, which the driver still has.
var pinners sync.Map

// Pin returns at least size bytes of zeros. They are on Go's heap, so a slice of them is safe to use after Unpin.
func (set *Set) Pin(size int) (*Pinned, error) {
	// The driver pins whole pages, and refuses one that is pinned already.
	page := os.Getpagesize()
	size = (max(size, 1) + page - 1) / page * page
	// Go ends the process where the system refuses memory, so ask the system first.
	trial, err := native.Map(size)
	if err != nil {
		return nil, fmt.Errorf("the host has no %s to pin: %w", humanize.IBytes(uint64(size)), err)
	}
	if err := native.Unmap(trial); err != nil {
		return nil, err
	}
	memory := make([]byte, size+page)
	pinner := new(runtime.Pinner)
	pinner.Pin(&memory[0])
	pinners.Store(pinner, true)
	unpinHeap := func() {
		pinner.Unpin()
		pinners.Delete(pinner)
	}
	skip := int(-driver.AddressOf(memory) % uint64(page))
	pages := memory[skip : skip+size : skip+size]
	if err := set.driver.Pin(pages); err != nil {
		unpinHeap()
		return nil, err
	}
	return &Pinned{Pages: pages, release: func() error {
		defer unpinHeap()
		return set.driver.Unpin(pages)
	}}, nil
}

// NewStaging returns a staging buffer, which no user sees. It is the driver's own, which every GPU can pin.
func (set *Set) NewStaging(size int) (*Pinned, error) {
	pages, err := set.driver.AllocHost(size)
	if err != nil {
		return nil, err
	}
	return &Pinned{Pages: pages, release: func() error { return set.driver.FreeHost(pages) }}, nil
}

// Unpin waits for the copies that use p, and releases its memory.
func (set *Set) Unpin(p *Pinned) error { return cmp.Or(set.Drain(&p.History), p.release()) }

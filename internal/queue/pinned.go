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

// onHeap keeps the memory of a device that was dropped and never closed, which the driver still has.
var onHeap sync.Map

// Pin returns at least size bytes of zeros. They are on Go's heap, so a slice of them is safe to use after Unpin.
func (set *Set) Pin(size int) (*Pinned, error) {
	// The driver pins whole pages, and refuses one that is pinned already.
	page := os.Getpagesize()
	size = (max(size, 1) + page - 1) / page * page
	// Go ends the process where the system refuses memory, so ask the system first.
	trial, err := mapPages(size)
	if err != nil {
		return nil, err
	}
	if err := native.Unmap(trial); err != nil {
		return nil, err
	}
	memory, pinner := make([]byte, size+page), new(runtime.Pinner)
	pinner.Pin(&memory[0])
	onHeap.Store(pinner, true)
	skip := int(-driver.AddressOf(memory) % uint64(page))
	return set.pin(memory[skip:skip+size:skip+size], func() error {
		pinner.Unpin()
		onHeap.Delete(pinner)
		return nil
	})
}

// newStage is Pin for memory that no user sees, which stays off Go's heap. The driver leaves its
// address in freed C memory, where a program's own launches through gorgonia.org/cu show it to the collector.
func (set *Set) newStage(size int) (*Pinned, error) {
	pages, err := mapPages(size)
	if err != nil {
		return nil, err
	}
	return set.pin(pages, func() error { return native.Unmap(pages) })
}

func mapPages(size int) ([]byte, error) {
	pages, err := native.Map(size)
	if err != nil {
		return nil, fmt.Errorf("the host has no %s to pin: %w", humanize.IBytes(uint64(size)), err)
	}
	return pages, nil
}

func (set *Set) pin(pages []byte, release func() error) (*Pinned, error) {
	if err := set.driver.Pin(pages); err != nil {
		return nil, cmp.Or(err, release())
	}
	return &Pinned{Pages: pages, release: release}, nil
}

// Unpin waits for the copies that use p, and lets its memory go.
func (set *Set) Unpin(p *Pinned) error {
	return cmp.Or(set.Drain(&p.History), set.driver.Unpin(p.Pages), p.release())
}

package queue

import (
	"cmp"
	"os"
	"runtime"
	"sync"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// Pinned is host memory that the device copies to and from by itself. It is on Go's heap,
// and not the driver's, so a slice of it that outlives it is still safe to use.
type Pinned struct {
	History
	Pages  []byte
	pinner runtime.Pinner
}

// allPinned keeps the memory of a device that was dropped and never closed, which the driver still has.
var allPinned sync.Map

// Pin returns at least size bytes of zeros.
func (set *Set) Pin(size int) (*Pinned, error) {
	// The driver pins whole pages, and refuses one that is pinned already.
	page := os.Getpagesize()
	size = (max(size, 1) + page - 1) / page * page
	memory := make([]byte, size+page)
	skip := int(-driver.AddressOf(memory) % uint64(page))
	p := &Pinned{Pages: memory[skip : skip+size : skip+size]}
	p.pinner.Pin(&memory[0])
	if err := set.driver.Pin(p.Pages); err != nil {
		p.pinner.Unpin()
		return nil, err
	}
	allPinned.Store(p, true)
	return p, nil
}

// Unpin waits for the copies that use p, and leaves its memory to the collector.
func (set *Set) Unpin(p *Pinned) error {
	defer allPinned.Delete(p)
	defer p.pinner.Unpin()
	return cmp.Or(set.Drain(&p.History), set.driver.Unpin(p.Pages))
}

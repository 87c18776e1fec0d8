// Package fakedriver is a device for tests of the code that orders work. It needs no compiler: its
// kernels are Go functions.
//
// A stream runs nothing until something waits for it, and then only as far as that wait needs.
// So work that lacks a dependency runs in the wrong order every time.
package fakedriver

import (
	"bytes"
	"errors"
	"maps"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// ErrInjected is what a call returns after [Device.Fail].
var ErrInjected = errors.New("injected failure")

// Device fails its test if memory or a handle is used after its release, or is never released.
//
// A call is named for its method, or in the case of Queue for its operation, such as "Launch".
// A call that releases something does so even when it fails.
type Device struct {
	driver.Device // nil: there are no images, graphs or timers

	tb testing.TB

	mu      sync.Mutex
	calls   map[string]int
	hooks   map[string]func() error
	live    map[string]int
	memory  map[uint64][]byte // by address
	streams map[driver.Stream]*stream
	events  map[driver.Event]position
	kernels []func() // function i+1 is kernels[i]
	handles uintptr  // how many have been made
}

// New returns a device that lasts as long as a test.
func New(tb testing.TB) *Device {
	tb.Helper()
	d := &Device{
		tb:      tb,
		calls:   map[string]int{},
		hooks:   map[string]func() error{},
		live:    map[string]int{},
		memory:  map[uint64][]byte{},
		streams: map[driver.Stream]*stream{},
		events:  map[driver.Event]position{},
	}
	tb.Cleanup(func() {
		maps.DeleteFunc(d.live, func(_ string, count int) bool { return count == 0 })
		if len(d.live) > 0 {
			tb.Errorf("these were never released: %v", d.live)
		}
	})
	return d
}

// Calls returns how often each call has been made.
func (d *Device) Calls() map[string]int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.calls)
}

// Live counts what has not been released of one kind: "device memory", "host memory", "pinned pages",
// "stream" or "event".
func (d *Device) Live(kind string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.live[kind]
}

// Before runs hook at the start of each later call of a name. It may block, and its error fails the call.
func (d *Device) Before(name string, hook func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hooks[name] = hook
}

// Fail makes the nth call of a name from now return [ErrInjected].
func (d *Device) Fail(name string, n int) {
	d.Before(name, func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		n--
		if n == 0 {
			return ErrInjected
		}
		return nil
	})
}

// begin counts a call and runs its hook.
func (d *Device) begin(name string) error {
	d.mu.Lock()
	d.calls[name]++
	hook := d.hooks[name]
	d.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook()
}

// call runs f under the lock, unless the call is to fail.
func (d *Device) call(name string, f func()) error {
	if err := d.begin(name); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
	return nil
}

// release is call for an f that releases something, which it does in any case.
func (d *Device) release(name, kind string, f func()) error {
	err := d.begin(name)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.live[kind]--
	f()
	return err
}

// lookup returns what a handle stands for.
func lookup[H comparable, T any](d *Device, all map[H]T, handle H) T {
	value, isLive := all[handle]
	if !isLive {
		d.tb.Errorf("%T %v was released, or never made", handle, handle)
	}
	return value
}

// Info names the CPU's back end, for which a waiter does not poll for long.
func (d *Device) Info() driver.Info { return driver.Info{Name: "fake", Backend: "cpu"} }

// garbage returns memory that is not zeros. Go aligns a multiple of 16 bytes to 16.
func garbage(size int) []byte { return bytes.Repeat([]byte{0xa5}, (size+15)&^15)[:size] }

func (d *Device) addMemory(name, kind string, memory []byte) error {
	return d.call(name, func() {
		d.live[kind]++
		d.memory[driver.AddressOf(memory)] = memory
	})
}

func (d *Device) removeMemory(name, kind string, addr uint64) error {
	return d.release(name, kind, func() {
		lookup(d, d.memory, addr)
		delete(d.memory, addr)
	})
}

// Alloc returns memory that is not zeros.
func (d *Device) Alloc(size int) (uint64, error) {
	memory := garbage(size)
	if err := d.addMemory("Alloc", "device memory", memory); err != nil {
		return 0, err
	}
	return driver.AddressOf(memory), nil
}

// Free does not wait for the work that uses the memory.
func (d *Device) Free(addr uint64) error { return d.removeMemory("Free", "device memory", addr) }

// AllocHost returns memory that is not zeros.
func (d *Device) AllocHost(size int) ([]byte, error) {
	memory := garbage(size)
	if err := d.addMemory("AllocHost", "host memory", memory); err != nil {
		return nil, err
	}
	return memory, nil
}

// FreeHost does not wait for the work that uses the memory.
func (d *Device) FreeHost(memory []byte) error {
	return d.removeMemory("FreeHost", "host memory", driver.AddressOf(memory))
}

// Pin lets copies reach some pages.
func (d *Device) Pin(pages []byte) error { return d.addMemory("Pin", "pinned pages", pages) }

// Unpin does not wait for the work that uses the pages.
func (d *Device) Unpin(pages []byte) error {
	return d.removeMemory("Unpin", "pinned pages", driver.AddressOf(pages))
}

// Bytes returns the memory at an address, for a kernel to use or a test to look at.
func (d *Device) Bytes(addr uint64, size int) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bytesAt(addr, size)
}

func (d *Device) bytesAt(addr uint64, size int) []byte {
	for base, memory := range d.memory {
		if base <= addr && addr+uint64(size) <= base+uint64(len(memory)) {
			return memory[addr-base:][:size]
		}
	}
	d.tb.Errorf("the %d bytes at %#x were released, or never allocated", size, addr)
	return make([]byte, size)
}

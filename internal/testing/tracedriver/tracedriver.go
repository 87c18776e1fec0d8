// Package tracedriver is a device that runs nothing and has no memory. It writes down the work that
// it is given, so a test can see the launches of any call, however large, with no compiler.
package tracedriver

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
)

// Device logs launches, copies, uploads and clears. Its addresses are the same in every run.
type Device struct {
	driver.Device // for streams and events

	// Sources has what was loaded. Function i+1 is Sources[i].
	Sources []string
	// Launched has the sources in the order of their first launches, and the log counts them from 1.
	// The order of Sources may vary, since a call loads its kernels side by side.
	Launched []string

	mu   sync.Mutex
	log  io.Writer
	next uint64 // the address of the next allocation

	numbers map[driver.Function]int // in the log
}

// alignment is that of CUDA's allocations.
const alignment = 256

// New returns a device that writes a line to log for each operation.
func New(log io.Writer) *Device {
	streams, _ := cpu.Open()
	return &Device{Device: streams, log: log, next: 1 << 40, numbers: map[driver.Function]int{}}
}

// Info claims so much memory that the pool never runs the collector.
func (d *Device) Info() driver.Info {
	return driver.Info{Name: "trace", Backend: "trace", Memory: 1 << 60}
}

// Alloc returns addresses that have nothing behind them.
func (d *Device) Alloc(size int) (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	addr := d.next
	d.next += (uint64(size) + alignment - 1) &^ (alignment - 1)
	return addr, nil
}

// Free does nothing.
func (d *Device) Free(uint64) error { return nil }

// Load takes what [Compiler] returns.
func (d *Device) Load(image []byte, _ string) (driver.Function, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Sources = append(d.Sources, string(image))
	return driver.Function(len(d.Sources)), nil
}

// number returns what the log calls a function that is being launched.
func (d *Device) number(f driver.Function) int {
	if d.numbers[f] == 0 {
		d.Launched = append(d.Launched, d.Sources[f-1])
		d.numbers[f] = len(d.Launched)
	}
	return d.numbers[f]
}

// Unload does nothing.
func (d *Device) Unload(driver.Function) error { return nil }

// Queue logs an operation that would touch memory, and queues any other.
func (d *Device) Queue(s driver.Stream, op *driver.Op) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch op.Kind {
	case driver.Launch:
		fmt.Fprintf(d.log, "launch %d <<<%d, %d>>> %x\n", d.number(op.Function), op.Blocks, op.Threads, op.Params)
	case driver.Upload:
		words := make([]uint64, len(op.Data)/8)
		if _, err := binary.Decode(op.Data, binary.LittleEndian, words); err != nil {
			return err
		}
		fmt.Fprintf(d.log, "upload %x %x\n", op.Dst, words)
	case driver.Copy:
		fmt.Fprintf(d.log, "copy %d bytes\n", op.Size)
	case driver.Zero:
		fmt.Fprintf(d.log, "zero %x, %d bytes\n", op.Dst, op.Size)
	default:
		return d.Device.Queue(s, op)
	}
	return nil
}

// Compiler gives each source back as its own image.
type Compiler struct{}

// Targets has one, which no real device loads.
func (Compiler) Targets() []string { return []string{"trace"} }

// Options returns none.
func (Compiler) Options(bool) string { return "" }

// Compile returns the source.
func (Compiler) Compile(source string, _ bool) (driver.Image, error) {
	return driver.Image{Target: "trace", Compiler: "trace", Code: []byte(source)}, nil
}

// Describe names the compiler.
func (Compiler) Describe() (name, origin string, err error) { return "trace", "", nil }
